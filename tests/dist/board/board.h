// The UART of one of QEMU's boards. board.c starts the processor, and then calls main.
#include <stdbool.h>
#include <stdint.h>

bool board_read(uint8_t *byte);
void board_write(uint8_t byte);
