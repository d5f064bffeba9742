// What an Arduino core would give: start-up, Serial and millis, over the example firmware's drivers.
extern "C" {
#include "../../../firmware/c/board.h"

extern uint8_t stack_top[], data_image[], data_start[], data_end[], bss_start[], bss_end[];
extern void (*constructors_start[])(), (*constructors_end[])();

void __cxa_pure_virtual() {
    for (;;) {}
}
}

Uart Serial;
static unsigned long now;

// The drivers fix the rate at 115,200 baud.
void Uart::begin(unsigned long) {}

int Uart::available() { return peek() >= 0; }

int Uart::peek() {
    uint8_t byte;
    if (next < 0 && board_read(&byte)) next = byte;
    return next;
}

int Uart::read() {
    int byte = peek();
    next = -1;
    return byte;
}

size_t Uart::write(uint8_t byte) {
    while (!board_write(byte)) {}
    return 1;
}

unsigned long millis() { return now; }

extern "C" void reset() {
    __asm__ volatile("cpsid i");
    memcpy(data_start, data_image, static_cast<size_t>(data_end - data_start));
    memset(bss_start, 0, static_cast<size_t>(bss_end - bss_start));
    for (auto construct = constructors_start; construct != constructors_end; construct++) (*construct)();
    board_init();
    setup();
    for (;;) {
        if (board_has_ticked()) now += 10;
        loop();
        if (!Serial.available()) board_sleep();
    }
}

__attribute__((section(".start"), used)) static const struct {
    void *stack;
    void (*handlers[3])();
} vectors = {stack_top, {reset, __cxa_pure_virtual, __cxa_pure_virtual}};
