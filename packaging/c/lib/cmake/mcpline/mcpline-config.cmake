# mcpline's prebuilt C library. Targets: mcpline::mcpline, and mcpline::static, which is the same.
#
# The archive is chosen by asking the compiler what it builds for. A project that gives flags such
# as -mcpu to single targets sets MCPLINE_RUST_TARGET to the name of a folder in lib instead.
if(TARGET mcpline::mcpline)
  return()
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.21)
include("${CMAKE_CURRENT_LIST_DIR}/target.cmake")

function(mcpline_import)
  get_filename_component(root "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../.." ABSOLUTE)
  set(target "${MCPLINE_RUST_TARGET}")
  if(NOT target)
    mcpline_find_target(target)
  endif()

  set(archive "${root}/lib/${target}/libmcpline.a")
  if(NOT EXISTS "${archive}")
    file(GLOB known RELATIVE "${root}/lib" "${root}/lib/*-*")
    list(JOIN known "\n  " known)
    if(NOT target)
      set(target "the processor that the compiler's flags (\"${CMAKE_C_FLAGS}\") select")
    endif()
    string(CONCAT problem "This package has no archive for ${target}. Put flags such as -mcpu in "
      "CMAKE_C_FLAGS, or build mcpline from source, or set MCPLINE_RUST_TARGET to one of:\n  ${known}")
    if(NOT CMAKE_FIND_PACKAGE_NAME)
      message(FATAL_ERROR "${problem}")
    endif()
    set(mcpline_FOUND FALSE PARENT_SCOPE)
    set(mcpline_NOT_FOUND_MESSAGE "${problem}" PARENT_SCOPE)
    return()
  endif()

  if(NOT mcpline_FIND_QUIETLY)
    message(STATUS "mcpline: the archive for ${target}")
  endif()
  # The archive's code is one object, so a program gets only what it uses if the linker drops the rest.
  add_library(mcpline::static STATIC IMPORTED GLOBAL)
  set_target_properties(mcpline::static PROPERTIES
    IMPORTED_LOCATION "${archive}"
    INTERFACE_INCLUDE_DIRECTORIES "${root}/include"
    INTERFACE_LINK_OPTIONS "LINKER:--gc-sections")
  add_library(mcpline::mcpline INTERFACE IMPORTED GLOBAL)
  target_link_libraries(mcpline::mcpline INTERFACE mcpline::static)
endfunction()

mcpline_import()
cmake_policy(POP)
