// Takes the place of Arduino.h on Arm's MPS2, for which there is no Arduino core. Stream and Print
// are Arduino's own classes.
#define Arduino_h

#include <Stream.h>

class Uart : public Stream {
public:
    void begin(unsigned long baud);
    int available() override;
    int peek() override;
    int read() override;
    size_t write(uint8_t byte) override;
    using Print::write;

private:
    int next = -1;
};

extern Uart Serial;

unsigned long millis();
void setup();
void loop();
