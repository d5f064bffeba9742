// Without this, a board that has no archive would get only a list of undefined references.
#if defined(__XTENSA__)
#error "mcpline is not built for Xtensa (ESP32, ESP32-S2, ESP32-S3, ESP8266). For the ESP32 family, use its ESP-IDF component."
#elif !defined(__arm__) && !defined(__riscv) && !defined(__x86_64__)
#error "mcpline needs a 32-bit board with an Arm Cortex-M or a RISC-V processor."
#endif

// C does not allow an empty file.
typedef int mcpline_board_is_supported;
