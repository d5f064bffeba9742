# Builds the static library: cmake -DOUTPUT=libmcpline.a [-DNAME=VALUE...] -P archive.cmake
#
# The archive that cargo makes also holds Rust's own sinf, memcpy and hundreds more, which would
# replace those of the program that links it. This one holds only the object that link-time
# optimisation leaves, in which every name but mcpline_* is local.
#
#   CARGO, AR    The programs to run. By default, `cargo` and `ar`.
#   OBJCOPY      The target's objcopy. Without it, GNU ld for a Cortex-M may warn about the stack.
#   PANIC        `trap`, the default, or `unlinkable`: see the features in ../Cargo.toml.
#   CARGO_DIR, RUST_TARGET, SMALL, BUILD_STD, FUNCTIONS
#                As the options of ../CMakeLists.txt whose names have MCPLINE_ before these.
cmake_minimum_required(VERSION 3.21)

get_filename_component(root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT OUTPUT)
  message(FATAL_ERROR "Name the archive to write with -DOUTPUT=FILE, before -P.")
endif()
set(CARGO cargo CACHE STRING "")
set(AR ar CACHE STRING "")
set(PANIC trap CACHE STRING "")
set(CARGO_DIR "${root}/target" CACHE PATH "")
get_filename_component(CARGO_DIR "${CARGO_DIR}" ABSOLUTE)
get_filename_component(OUTPUT "${OUTPUT}" ABSOLUTE)

function(run)
  execute_process(COMMAND ${ARGV} WORKING_DIRECTORY "${root}" COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# LLVM puts all constants of 4, 8, 16 or 32 bytes in one section for each size, and GNU ld keeps or
# drops a section whole. With a section each, the texts of unused features are dropped too.
function(separate_constants variable)
  string(REGEX REPLACE "([%@]object\n)\t\\.section\t\\.rodata\\.(cst|str)[^\n]*\n" "\\1"
    text "${${variable}}")
  # Every other object is followed by a section of its own, and not by its alignment or label.
  string(REGEX REPLACE "\t\\.type\t\"?([^\n,\"]*)\"?,[%@]object\n(\t\\.p2align|[^\t])"
    "\t.section\t\".rodata.\\1\",\"a\"\n\\0" text "${text}")
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

# On Arm, LLVM calls memcpy and its kin by names such as __aeabi_memcpy4. Small C libraries lack
# those, and in newlib they are second copies.
function(use_standard_memory_functions variable)
  string(REGEX REPLACE "__aeabi_(memcpy|memmove)[48]?" "\\1" text "${${variable}}")
  string(REGEX REPLACE "__aeabi_memclr[48]?" "clear_memory" text "${text}")
  string(REGEX REPLACE "__aeabi_memset[48]?" "fill_memory" text "${text}")
  file(READ "${root}/bindings/c/assembler/thumb.s" adapters)
  set(${variable} "${text}${adapters}" PARENT_SCOPE)
endfunction()

set(profile c)
set(features panic-${PANIC})
if(SMALL)
  set(profile small)
  string(APPEND features ",small")
endif()

set(cargo "${CARGO}" rustc --locked --target-dir "${CARGO_DIR}")
if(RUST_TARGET)
  list(APPEND cargo --target ${RUST_TARGET})
endif()
if(BUILD_STD)
  set(ENV{RUSTC_BOOTSTRAP} 1)
  list(APPEND cargo -Zbuild-std=core)
endif()

set(flags "")
if(FUNCTIONS)
  # The optimiser must assume that each exported function is called. Once the others are private
  # it drops them, and can fit what remains to its few callers. `core` needs the panic handler.
  string(REGEX REPLACE "[ \t\r\n;,]+" "," exported "${FUNCTIONS} *rust_begin_unwind")
  set(flags "-Cpasses=internalize globaldce" "-Cllvm-args=-internalize-public-api-list=${exported}")
endif()

# Cargo writes nothing when it has seen the same build before, so each build has a folder of its own.
# The date gives it a new name after these folders were deleted, which cargo may not have noticed.
set(folders "${CARGO_DIR}/${RUST_TARGET}/${profile}/mcpline-objects")
file(LOCK "${folders}" DIRECTORY)
if(NOT EXISTS "${folders}/created")
  file(TOUCH "${folders}/created")
endif()
file(TIMESTAMP "${folders}/created" created UTC)
execute_process(COMMAND "${CARGO}" --version OUTPUT_VARIABLE version WORKING_DIRECTORY "${root}"
  COMMAND_ERROR_IS_FATAL ANY)
string(MD5 build
  "${created} ${root} ${version} ${BUILD_STD} ${features} ${flags} ${OBJCOPY} $ENV{RUSTFLAGS}")
set(folder "${folders}/${build}")
file(MAKE_DIRECTORY "${folder}")
set(object "${folder}/mcpline.o")

set(library ${cargo} --package mcpline-c --crate-type staticlib --profile ${profile}
  --features ${features} -- ${flags})
if(RUST_TARGET MATCHES "^(thumb|riscv).*-none-")
  run(${library} "--emit=asm=${folder}/compiled.s")
  file(READ "${folder}/compiled.s" assembly)
  separate_constants(assembly)
  if(RUST_TARGET MATCHES "^thumb")
    use_standard_memory_functions(assembly)
  endif()
  set(ENV{MCPLINE_ASSEMBLY} "${folder}/edited.s")
  file(WRITE "${folder}/next.s" "${assembly}")
  file(COPY_FILE "${folder}/next.s" "$ENV{MCPLINE_ASSEMBLY}" ONLY_IF_DIFFERENT)
  run(${cargo} --manifest-path bindings/c/assembler/Cargo.toml --profile small
    -- -Clinker-plugin-lto=no -Cembed-bitcode=no "--emit=obj=${object}")
else()
  run(${library} "--emit=obj=${object}")
endif()

set(archive "${folder}/mcpline.lib")
if("${object}" IS_NEWER_THAN "${archive}")
  file(REMOVE "${archive}")
  if(OBJCOPY AND RUST_TARGET MATCHES "^thumb.*-none-")
    # If one object says that the stack is not executable, ld warns of all those that say nothing.
    run("${OBJCOPY}" --remove-section=.note.GNU-stack "${object}")
  endif()
  get_filename_component(archiver "${AR}" NAME_WE)
  if(archiver MATCHES "(^|-)lib$")
    run("${AR}" /nologo "/OUT:${archive}" "${object}")
  else()
    run("${AR}" rcs "${archive}" "${object}")
  endif()
endif()
get_filename_component(destination "${OUTPUT}" DIRECTORY)
file(MAKE_DIRECTORY "${destination}")
file(COPY_FILE "${archive}" "${OUTPUT}" ONLY_IF_DIFFERENT)
