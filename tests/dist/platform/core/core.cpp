#include "Arduino.h"

extern "C" {
#include "board.h"
}

int HardwareSerial::peek() {
    uint8_t byte;
    if (next < 0 && board_read(&byte)) next = byte;
    return next;
}

int HardwareSerial::read() {
    int byte = peek();
    next = -1;
    return byte;
}

size_t HardwareSerial::write(uint8_t byte) {
    board_write(byte);
    return 1;
}

void pinMode(int, int) {}
void digitalWrite(int, int) {}
int analogRead(int pin) { return 100 * pin; }

HardwareSerial Serial;

// From the linker script. The board's start-up code is for C, and runs no constructors.
extern "C" void (*constructors_start[])(), (*constructors_end[])();

int main() {
    for (auto construct = constructors_start; construct != constructors_end; construct++) (*construct)();
    setup();
    for (;;) loop();
}
