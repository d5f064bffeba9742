// The hardware: a UART that never blocks, a tick every 10 ms, an LED, and sleep.
//
// Interrupts stay masked. They only end a sleep, so there are no handlers and no shared state.
#ifndef BOARD_H
#define BOARD_H

#include <stdbool.h>
#include <stdint.h>

// For a board's own file.
#define REGISTER(address) (*(volatile uint32_t *)(address))

void board_init(void);

// Each says whether the UART gave, or took, a byte.
bool board_read(uint8_t *byte);
bool board_write(uint8_t byte);

bool board_has_ticked(void);
void board_set_led(bool on);

// Waits for a byte or a tick. One that has come and not been taken ends the wait at once.
void board_sleep(void);

#endif
