// An MCP server on the serial port, with one tool that switches the board's LED. Upload it, close
// the serial monitor, and call it from your computer:
//
//     mcpline call set_led on=true --serial /dev/ttyACM0
#include <mcpline.hpp>

#ifndef LED_BUILTIN
#define LED_BUILTIN 2
#endif

mcpline::Server<> server("lamp", "1.0.0");

void setup() {
  pinMode(LED_BUILTIN, OUTPUT);
  Serial.begin(115200);
  // This sends a line feed first, so that noise from the boot does not spoil the first message.
  server.serial_line();

  // The function's parameters give the tool's schema, and the checks on its arguments.
  server.tool("set_led", "Switches the LED", [](bool on) {
    digitalWrite(LED_BUILTIN, on ? HIGH : LOW);
    return on ? "The LED is on" : "The LED is off";
  }, "on");
}

void loop() {
  server.poll(Serial);
}
