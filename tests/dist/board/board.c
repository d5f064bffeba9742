// QEMU's virt for RISC-V, its microbit for a Cortex-M0, and its MPS2 boards for the other Arm cores.
#include "board.h"

#include <string.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

#if defined(__riscv)

#define UART ((volatile uint8_t *)0x10000000)

static void start_uart(void) {}

bool board_read(uint8_t *byte) { return UART[5] & 1 && (*byte = UART[0], true); }

void board_write(uint8_t byte) {
    while (!(UART[5] & 0x20)) {}
    UART[0] = byte;
}

#elif __ARM_ARCH == 6

#define UART(offset) REGISTER(0x40002000 + (offset))
enum { START_RX = 0, START_TX = 8, HAS_READ = 0x108, HAS_WRITTEN = 0x11C, ENABLE = 0x500, RX = 0x518, TX = 0x51C };

static void start_uart(void) {
    UART(ENABLE) = 4;
    UART(START_RX) = UART(START_TX) = 1;
}

bool board_read(uint8_t *byte) {
    if (!UART(HAS_READ)) return false;
    UART(HAS_READ) = 0;
    *byte = UART(RX);
    return true;
}

void board_write(uint8_t byte) {
    UART(TX) = byte;
    while (!UART(HAS_WRITTEN)) {}
    UART(HAS_WRITTEN) = 0;
}

#else

#define UART(offset) REGISTER((__ARM_ARCH == 8 ? 0x50200000 : 0x40004000) + (offset))
enum { DATA = 0, STATE = 4, CONTROL = 8, DIVIDER = 16 };

static void start_uart(void) {
    UART(DIVIDER) = 16;
    UART(CONTROL) = 3;
    // Only a read makes QEMU offer the input that came while the receiver was off.
    (void)UART(DATA);
}

bool board_read(uint8_t *byte) { return UART(STATE) & 2 && (*byte = UART(DATA), true); }

void board_write(uint8_t byte) {
    while (UART(STATE) & 1) {}
    UART(DATA) = byte;
}

#endif

// From the linker script.
extern uint8_t stack_top[], data_image[], data_start[], data_end[], bss_start[], bss_end[];

int main(void);

void start(void) {
    memcpy(data_start, data_image, (uintptr_t)data_end - (uintptr_t)data_start);
    memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
    start_uart();
    main();
}

// Each reset turns the FPU on, if the program uses one.
#if defined(__riscv)
__attribute__((section(".start"), naked)) void reset(void) {
#ifdef __riscv_flen
    __asm__("li t0, 1 << 13; csrs mstatus, t0");
#endif
    __asm__("la sp, stack_top; j start");
}
#else
void reset(void) {
#ifdef __ARM_FP
    REGISTER(0xE000ED88) |= 0xF << 20;
    __asm__ volatile("dsb; isb");
#endif
    start();
}

__attribute__((section(".start"), used)) static void *const vectors[] = {stack_top, reset};
#endif
