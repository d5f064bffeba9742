// Stands in for a board, with its UART on standard input and output. The program ends with its input.
#include "board.h"

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

// The buffers are as small as a UART's, so that a program must cope with partial reads and writes.
static uint8_t received[16];
static size_t start, end;
static bool has_written;

size_t uart_peek(const uint8_t **bytes) {
    pollfd input = {STDIN_FILENO, POLLIN, 0};
    if (start == end && poll(&input, 1, has_written ? 0 : 10) > 0) {
        ssize_t count = read(STDIN_FILENO, received, sizeof received);
        if (count <= 0) exit(0);
        start = 0, end = static_cast<size_t>(count);
    }
    has_written = false;
    *bytes = received + start;
    return end - start;
}

void uart_drop(size_t count) {
    if (count > end - start) abort();
    start += count;
}

size_t uart_try_write(const uint8_t *bytes, size_t count) {
    ssize_t written = write(STDOUT_FILENO, bytes, count < 16 ? count : 16);
    if (written < 0) exit(1);
    has_written = true;
    return static_cast<size_t>(written);
}

HardwareSerial Serial;

void HardwareSerial::begin(unsigned long) {}

int HardwareSerial::available() {
    const uint8_t *bytes;
    return static_cast<int>(uart_peek(&bytes));
}

int HardwareSerial::read() { return start < end ? received[start++] : -1; }
size_t HardwareSerial::write(const uint8_t *bytes, size_t size) { return uart_try_write(bytes, size); }

void analogWrite(int, int) {}
int analogRead(int) { return 512; }

#ifdef SKETCH
int main() {
    setup();
    for (;;) loop();
}
#endif
