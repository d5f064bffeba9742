// Never compiles: its error message gives Rust's name for the target that the compiler builds for.
// A processor that has no name of its own gets that of one whose instructions it also has.

#if defined(__linux__) && defined(__x86_64__) && defined(__LP64__)
#error mcpline_target=x86_64-unknown-linux-gnu
#elif defined(__linux__) || defined(__ARM_BIG_ENDIAN)
#error mcpline_target=

#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#if __ARM_ARCH_ISA_THUMB == 1 || defined(__ARM_ARCH_8M_BASE__)
#error mcpline_target=thumbv6m-none-eabi
#elif __ARM_ARCH >= 8 && defined(__ARM_PCS_VFP)
#error mcpline_target=thumbv8m.main-none-eabihf
#elif __ARM_ARCH >= 8
#error mcpline_target=thumbv8m.main-none-eabi
#elif defined(__ARM_PCS_VFP)
#error mcpline_target=thumbv7em-none-eabihf
#elif defined(__ARM_FEATURE_DSP)
#error mcpline_target=thumbv7em-none-eabi
#else
#error mcpline_target=thumbv7m-none-eabi
#endif

#elif defined(__riscv_mul) && defined(__riscv_compressed) && __riscv_xlen == 32 && !defined(__riscv_abi_rve)
#if defined(__riscv_float_abi_single) && defined(__riscv_atomic)
#error mcpline_target=riscv32imafc-unknown-none-elf
#elif !defined(__riscv_float_abi_soft)
#error mcpline_target=
#elif defined(__riscv_atomic)
#error mcpline_target=riscv32imac-unknown-none-elf
#else
#error mcpline_target=riscv32imc-unknown-none-elf
#endif

#else
#error mcpline_target=
#endif
