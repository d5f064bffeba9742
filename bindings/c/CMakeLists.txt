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

find_program(MCPLINE_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH REQUIRED)
set(MCPLINE_RUST_TARGET "" CACHE STRING "Rust's name for the target, such as thumbv7em-none-eabi")
set(MCPLINE_CARGO_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
option(MCPLINE_SMALL "Build for the least flash, and not for speed" OFF)
option(MCPLINE_BUILD_STD "Build Rust's core from source, for a target that is not installed" OFF)
option(MCPLINE_SHARED "Build the shared library too" ${has_shared_libraries})
option(MCPLINE_EXAMPLES "Build the examples, which need POSIX" OFF)
option(MCPLINE_INSTALL "Install the library" ${PROJECT_IS_TOP_LEVEL})

if(CMAKE_CROSSCOMPILING AND NOT MCPLINE_RUST_TARGET)
  message(FATAL_ERROR "To cross-compile mcpline, set MCPLINE_RUST_TARGET: for a Cortex-M0 "
    "thumbv6m-none-eabi, for a Cortex-M4 thumbv7em-none-eabi, or with its FPU thumbv7em-none-eabihf")
endif()

set(profile c)
set(features panic-trap)
set(environment "")
set(options "")
if(MCPLINE_SMALL)
  set(profile small)
  string(APPEND features ",small")
endif()
if(MCPLINE_RUST_TARGET)
  list(APPEND options --target ${MCPLINE_RUST_TARGET})
endif()
if(MCPLINE_BUILD_STD)
  list(APPEND environment RUSTC_BOOTSTRAP=1)
  list(APPEND options -Zbuild-std=core)
endif()

set(prefix "${CMAKE_STATIC_LIBRARY_PREFIX}")
set(suffix "${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(archive_name "${prefix}mcpline${suffix}")
set(archive "${CMAKE_CURRENT_BINARY_DIR}/${archive_name}")

# This always runs, because cargo knows best what is out of date.
add_custom_target(mcpline_cargo ALL
  COMMAND ${CMAKE_COMMAND} -E env ${environment}
    "${MCPLINE_CARGO}" rustc --locked --package mcpline-c --crate-type staticlib
    --profile ${profile} --features ${features} --target-dir "${MCPLINE_CARGO_DIR}" ${options}
  COMMAND ${CMAKE_COMMAND} -E copy_if_different
    "${MCPLINE_CARGO_DIR}/${MCPLINE_RUST_TARGET}/${profile}/${prefix}mcpline_c${suffix}" "${archive}"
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

  install(FILES "${root}/include/mcpline.h" "${root}/include/mcpline_macros.h" TYPE INCLUDE)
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
