# Builds mcpline's C library with cargo. Targets: mcpline::static, mcpline::shared, and
# mcpline::mcpline, which is the static one unless BUILD_SHARED_LIBS is set.
cmake_minimum_required(VERSION 3.21)

get_filename_component(root "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
file(STRINGS "${root}/Cargo.toml" version REGEX "^version = \"" LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(mcpline VERSION ${version} LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

get_property(has_shared_libraries GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
if(MSVC)
  set(has_shared_libraries OFF)
endif()

find_program(MCPLINE_CARGO cargo PATHS ENV PATH "$ENV{HOME}/.cargo/bin"
  NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
set(MCPLINE_RUST_TARGET "" CACHE STRING "Rust's name for the target, such as thumbv7em-none-eabi")
set(MCPLINE_CARGO_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
set(MCPLINE_FUNCTIONS "" CACHE STRING "The only functions to build, or nothing for all of them")
option(MCPLINE_SMALL "Build for the least flash, and not for speed" OFF)
option(MCPLINE_BUILD_STD "Build Rust's core from source, for a target that is not installed" OFF)
option(MCPLINE_SHARED "Build the shared library too" ${has_shared_libraries})
option(MCPLINE_EXAMPLES "Build the examples, which need POSIX" OFF)
option(MCPLINE_INSTALL "Install the library" ${PROJECT_IS_TOP_LEVEL})

set(rust_target "${MCPLINE_RUST_TARGET}")
if(CMAKE_CROSSCOMPILING AND NOT rust_target)
  include(cmake/target.cmake)
  mcpline_find_target(rust_target)
  if(NOT rust_target)
    message(FATAL_ERROR "mcpline cannot tell the target from the compiler's flags. Set "
      "MCPLINE_RUST_TARGET to one of `rustc --print target-list`, such as thumbv7em-none-eabihf "
      "for a Cortex-M4 with hard floats.")
  endif()
endif()

set(archive_name "${CMAKE_STATIC_LIBRARY_PREFIX}mcpline${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(archive "${CMAKE_CURRENT_BINARY_DIR}/${archive_name}")
string(REGEX REPLACE "[ \t\r\n;]+" "," functions "${MCPLINE_FUNCTIONS}")

# This always runs, because cargo knows best what is out of date.
add_custom_target(mcpline_cargo ALL
  COMMAND ${CMAKE_COMMAND} "-DOUTPUT=${archive}" "-DAR=${CMAKE_AR}" "-DOBJCOPY=${CMAKE_OBJCOPY}"
    "-DCARGO=${MCPLINE_CARGO}" "-DCARGO_DIR=${MCPLINE_CARGO_DIR}"
    "-DRUST_TARGET=${rust_target}" "-DSMALL=${MCPLINE_SMALL}"
    "-DBUILD_STD=${MCPLINE_BUILD_STD}" "-DFUNCTIONS=${functions}"
    -P "${CMAKE_CURRENT_LIST_DIR}/cmake/archive.cmake"
  BYPRODUCTS "${archive}"
  WORKING_DIRECTORY "${root}"
  USES_TERMINAL VERBATIM)

# The archive's code is one object, so a program gets only what it uses if the linker drops the rest.
if(APPLE)
  set(drop_unused "-Wl,-dead_strip")
elseif(MSVC)
  set(drop_unused "/OPT:REF")
else()
  set(drop_unused "-Wl,--gc-sections")
endif()

add_library(mcpline::static STATIC IMPORTED GLOBAL)
add_dependencies(mcpline::static mcpline_cargo)
set_target_properties(mcpline::static PROPERTIES
  IMPORTED_LOCATION "${archive}"
  INTERFACE_INCLUDE_DIRECTORIES "${root}/include"
  INTERFACE_LINK_OPTIONS "${drop_unused}")

if(MCPLINE_SHARED)
  # It is linked from the archive by the C toolchain, which is the one that knows the target.
  add_library(mcpline_shared SHARED cmake/shared.c)
  add_library(mcpline::shared ALIAS mcpline_shared)
  set_target_properties(mcpline_shared PROPERTIES
    OUTPUT_NAME mcpline EXPORT_NAME shared VERSION ${PROJECT_VERSION} SOVERSION 0)
  target_link_libraries(mcpline_shared PRIVATE "$<BUILD_INTERFACE:mcpline::static>")
  target_include_directories(mcpline_shared INTERFACE
    "$<BUILD_INTERFACE:${root}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  if(APPLE)
    target_link_options(mcpline_shared PRIVATE "LINKER:-exported_symbol,_mcpline_*")
  else()
    target_link_options(mcpline_shared PRIVATE
      "LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/cmake/exports.map")
  endif()
endif()

add_library(mcpline::mcpline INTERFACE IMPORTED GLOBAL)
if(MCPLINE_SHARED AND BUILD_SHARED_LIBS)
  target_link_libraries(mcpline::mcpline INTERFACE mcpline::shared)
else()
  target_link_libraries(mcpline::mcpline INTERFACE mcpline::static)
endif()

if(MCPLINE_EXAMPLES)
  foreach(example echo_server call_tool)
    add_executable(${example} examples/${example}.c)
    target_link_libraries(${example} PRIVATE mcpline::mcpline)
  endforeach()
endif()

if(MCPLINE_INSTALL)
  set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/mcpline")
  configure_package_config_file(cmake/mcpline-config.cmake.in mcpline-config.cmake
    INSTALL_DESTINATION "${package_dir}" PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
  write_basic_package_version_file(mcpline-config-version.cmake COMPATIBILITY SameMajorVersion)
  # Relative paths let the installed tree move.
  file(RELATIVE_PATH to_include
    "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  configure_file(cmake/mcpline.pc.in mcpline.pc @ONLY)

  install(DIRECTORY "${root}/include/" TYPE INCLUDE)
  install(FILES "${archive}" TYPE LIB)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/mcpline.pc"
    DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/mcpline-config.cmake"
    "${CMAKE_CURRENT_BINARY_DIR}/mcpline-config-version.cmake" DESTINATION "${package_dir}")
  if(MCPLINE_SHARED)
    install(TARGETS mcpline_shared EXPORT mcpline-shared)
    install(EXPORT mcpline-shared NAMESPACE mcpline:: DESTINATION "${package_dir}")
  endif()
endif()
