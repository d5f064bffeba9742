# Defines mcpline_archive for an Xtensa chip. Only Espressif's fork of Rust can compile for one, so
# the component has no archive for it, and builds one from source.tar.gz.
find_program(MCPLINE_CARGO cargo PATHS ENV PATH "$ENV{HOME}/.cargo/bin"
  NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
execute_process(COMMAND "${MCPLINE_CARGO}" +esp --version RESULT_VARIABLE has_failed
  OUTPUT_QUIET ERROR_QUIET)
if(has_failed)
  message(FATAL_ERROR "For the ${CONFIG_IDF_TARGET}, an Xtensa chip, mcpline is built from source with "
    "Espressif's Rust toolchain, which `cargo +esp --version` did not find. Install rustup from "
    "https://rustup.rs, run\n  cargo install espup --locked\n  espup install\n"
    "and build again. The RISC-V chips (ESP32-C, -H and -P) need no Rust.")
endif()

# The hash gives each release a folder of its own, since its files all have the same date.
set(packed "${CMAKE_CURRENT_LIST_DIR}/source.tar.gz")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${packed}")
file(MD5 "${packed}" hash)
string(SUBSTRING ${hash} 0 8 hash)
set(source "${CMAKE_CURRENT_BINARY_DIR}/${hash}")
file(ARCHIVE_EXTRACT INPUT "${packed}" DESTINATION "${source}")

set(archive "${source}/libmcpline.a")
add_custom_command(OUTPUT "${archive}"
  COMMAND ${CMAKE_COMMAND} -E env RUSTUP_TOOLCHAIN=esp
    ${CMAKE_COMMAND} "-DOUTPUT=${archive}" "-DCARGO=${MCPLINE_CARGO}" "-DAR=${CMAKE_AR}"
    -DRUST_TARGET=xtensa-${CONFIG_IDF_TARGET}-none-elf -DSMALL=ON -DBUILD_STD=ON
    -P "${source}/bindings/c/cmake/archive.cmake"
  COMMENT "Building mcpline with Espressif's Rust toolchain"
  USES_TERMINAL VERBATIM)
add_custom_target(mcpline_cargo DEPENDS "${archive}")
add_prebuilt_library(mcpline_archive "${archive}")
add_dependencies(mcpline_archive mcpline_cargo)
