// As much of an Arduino core as the example sketches use. The test adds Arduino's own Stream and
// Print, and the board's files.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define LED_BUILTIN 13
enum { LOW, HIGH, OUTPUT };

#ifdef __cplusplus
#include "Stream.h"

class HardwareSerial : public Stream {
  public:
    void begin(unsigned long) {}
    int available() override { return peek() >= 0; }
    int peek() override;
    int read() override;
    size_t write(uint8_t byte) override;
    int availableForWrite() override { return 1; }
    using Print::write;

  private:
    int next = -1;
};

extern HardwareSerial Serial;

void setup(), loop();

extern "C" {
#endif

void pinMode(int pin, int mode), digitalWrite(int pin, int level);
int analogRead(int pin);

#ifdef __cplusplus
}
#endif
