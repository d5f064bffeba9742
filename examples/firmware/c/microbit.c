// The BBC micro:bit's nRF51822, a Cortex-M0.
#include "board.h"

#define UART_START_RX REGISTER(0x40002000)
#define UART_START_TX REGISTER(0x40002008)
#define UART_RX_READY REGISTER(0x40002108)
#define UART_TX_READY REGISTER(0x4000211C)
#define UART_INTERRUPTS REGISTER(0x40002304)
#define UART_ENABLE REGISTER(0x40002500)
#define UART_TX_PIN REGISTER(0x4000250C)
#define UART_RX_PIN REGISTER(0x40002514)
#define UART_RX REGISTER(0x40002518)
#define UART_TX REGISTER(0x4000251C)
#define UART_BAUD_RATE REGISTER(0x40002524)

#define TIMER_START REGISTER(0x40008000)
#define TIMER_MATCHED REGISTER(0x40008140)
#define TIMER_SHORTCUTS REGISTER(0x40008200)
#define TIMER_INTERRUPTS REGISTER(0x40008304)
#define TIMER_PRESCALER REGISTER(0x40008510)
#define TIMER_COMPARE REGISTER(0x40008540)

#define GPIO_SET REGISTER(0x50000508)
#define GPIO_CLEAR REGISTER(0x5000050C)
#define GPIO_MAKE_OUTPUT REGISTER(0x50000518)

#define NVIC_ENABLE REGISTER(0xE000E100)
#define NVIC_CLEAR_PENDING REGISTER(0xE000E280)

// The interrupts of the UART and the timer.
#define WAKERS (1 << 2 | 1 << 8)
// The pins of the top left LED.
#define LED_ROW (1 << 13)
#define LED_COLUMN (1 << 4)

// Says whether an event has happened, and clears it.
static bool take(volatile uint32_t *event) {
    bool has_happened = *event;
    if (has_happened) *event = 0;
    return has_happened;
}

void board_init(void) {
    GPIO_MAKE_OUTPUT = LED_ROW | LED_COLUMN;

    UART_ENABLE = 4;
    UART_TX_PIN = 24;
    UART_RX_PIN = 25;
    UART_BAUD_RATE = 0x01D7E000; // 115,200
    UART_INTERRUPTS = 1 << 2;    // when a byte has come
    UART_START_RX = 1;
    UART_START_TX = 1;

    TIMER_PRESCALER = 4; // 1 MHz
    TIMER_COMPARE = 10000;
    TIMER_SHORTCUTS = 1;        // a match clears the count
    TIMER_INTERRUPTS = 1 << 16; // on a match
    TIMER_START = 1;

    NVIC_ENABLE = WAKERS;
}

bool board_read(uint8_t *byte) {
    if (!take(&UART_RX_READY)) return false;
    *byte = (uint8_t)UART_RX;
    return true;
}

bool board_write(uint8_t byte) {
    // The UART says when a byte has left, but not that it has never had one.
    static bool has_written;
    if (has_written && !take(&UART_TX_READY)) return false;
    UART_TX = byte;
    return has_written = true;
}

bool board_has_ticked(void) { return take(&TIMER_MATCHED); }

void board_set_led(bool on) { *(on ? &GPIO_SET : &GPIO_CLEAR) = LED_ROW; }

void board_sleep(void) {
    NVIC_CLEAR_PENDING = WAKERS;
    __asm__ volatile("wfi");
}
