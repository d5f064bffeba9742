// What the manual's programs for a board use of one. board.cpp has them for a PC.
#include <stddef.h>
#include <stdint.h>

extern struct HardwareSerial {
    void begin(unsigned long baud);
    int available();
    int read();
    size_t write(const uint8_t *bytes, size_t size);
} Serial;

void analogWrite(int pin, int value);
int analogRead(int pin);

void setup();
void loop();

extern "C" {
size_t uart_peek(const uint8_t **bytes);
void uart_drop(size_t count);
size_t uart_try_write(const uint8_t *bytes, size_t count);
}
