idf_component_register(INCLUDE_DIRS include)

if(CONFIG_IDF_TARGET_ARCH_XTENSA)
  include("${CMAKE_CURRENT_LIST_DIR}/xtensa.cmake")
else()
  if(CONFIG_IDF_TARGET_ARCH_RISCV AND CONFIG_SOC_CPU_HAS_FPU)
    set(rust_target riscv32imafc-unknown-none-elf)
  elseif(CONFIG_IDF_TARGET_ARCH_RISCV)
    # mcpline has no use for the atomic instructions that some chips add to these.
    set(rust_target riscv32imc-unknown-none-elf)
  elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    set(rust_target x86_64-unknown-linux-gnu)
  else()
    message(FATAL_ERROR "For the target `linux`, mcpline comes built only for x86-64 Linux.")
  endif()
  add_prebuilt_library(mcpline_archive "lib/${rust_target}/libmcpline.a")
endif()

target_link_libraries(${COMPONENT_LIB} INTERFACE mcpline_archive)
