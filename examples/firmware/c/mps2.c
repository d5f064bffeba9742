// Arm's MPS2 with the AN386 image, a Cortex-M4 at 25 MHz.
#include "board.h"

#define UART_DATA REGISTER(0x40004000)
#define UART_STATE REGISTER(0x40004004)
#define UART_CONTROL REGISTER(0x40004008)
#define UART_CLEAR_INTERRUPTS REGISTER(0x4000400C)
#define UART_DIVIDER REGISTER(0x40004010)

#define TIMER_CONTROL REGISTER(0x40000000)
#define TIMER_VALUE REGISTER(0x40000004)
#define TIMER_RELOAD REGISTER(0x40000008)
#define TIMER_EXPIRED REGISTER(0x4000000C)

#define LEDS REGISTER(0x40028000)

#define NVIC_ENABLE REGISTER(0xE000E100)
#define NVIC_CLEAR_PENDING REGISTER(0xE000E280)

#define CLOCK_HZ 25000000
// The interrupts of the UART's receiver and the timer.
#define WAKERS (1 << 0 | 1 << 8)

enum { TX = 1 << 0, RX = 1 << 1, ENABLE = 1 << 0, INTERRUPT = 1 << 3 };

void board_init(void) {
    UART_DIVIDER = CLOCK_HZ / 115200;
    UART_CONTROL = TX | RX | INTERRUPT;

    TIMER_RELOAD = CLOCK_HZ / 100;
    TIMER_VALUE = CLOCK_HZ / 100;
    TIMER_CONTROL = ENABLE | INTERRUPT;

    NVIC_ENABLE = WAKERS;
}

bool board_read(uint8_t *byte) {
    if (!(UART_STATE & RX)) return false;
    UART_CLEAR_INTERRUPTS = RX;
    *byte = (uint8_t)UART_DATA;
    return true;
}

bool board_write(uint8_t byte) {
    if (UART_STATE & TX) return false;
    UART_DATA = byte;
    return true;
}

bool board_has_ticked(void) {
    bool has_ticked = TIMER_EXPIRED;
    if (has_ticked) TIMER_EXPIRED = 1;
    return has_ticked;
}

void board_set_led(bool on) { LEDS = on; }

void board_sleep(void) {
    NVIC_CLEAR_PENDING = WAKERS;
    __asm__ volatile("wfi");
}
