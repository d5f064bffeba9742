// What the manual's C++ samples use of an Arduino core.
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
