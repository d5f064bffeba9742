# mcpline_find_target(VARIABLE) sets the variable to Rust's name for the target of the
# project's compiler, or to nothing if target.c does not know it. The compiler is given
# CMAKE_C_FLAGS and the options of add_compile_options.
function(mcpline_find_target variable)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/mcpline-target")
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  set(probe "${folder}/target.cpp")
  if("C" IN_LIST languages)
    set(probe "${folder}/target.c")
  endif()
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/target.c" "${probe}" COPYONLY)

  get_directory_property(options COMPILE_OPTIONS)
  string(GENEX_STRIP "${options}" options)
  list(TRANSFORM options REPLACE "^SHELL:" "")
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  try_compile(MCPLINE_PROBE "${folder}" "${probe}" COMPILE_DEFINITIONS ${options} OUTPUT_VARIABLE log)
  unset(MCPLINE_PROBE CACHE)
  if(NOT log MATCHES "mcpline_target=([a-z0-9_.-]*)")
    message(FATAL_ERROR "mcpline could not ask the compiler for its target:\n${log}")
  endif()
  set(${variable} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()
