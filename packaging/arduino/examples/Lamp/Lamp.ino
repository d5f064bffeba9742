// An MCP server on the serial port, with one tool that switches the board's LED. Upload it, close
// the serial monitor, and call it from your computer:
//
//     mcpline call set_led on=true --serial /dev/ttyACM0
#include <mcpline.h>

#ifndef LED_BUILTIN
#define LED_BUILTIN 2
#endif

struct LedArguments {
  bool on;
};

// The server has checked the arguments before it calls a tool.
mcpline_status setLed(mcpline_call *call, const void *arguments) {
  bool on = static_cast<const LedArguments *>(arguments)->on;
  digitalWrite(LED_BUILTIN, on ? HIGH : LOW);
  return mcpline_reply_text(call, on ? "The LED is on" : "The LED is off");
}

mcpline_param parameter;
mcpline_tool tool;
mcpline_server server;
uint8_t line[1024], output[128];

void setup() {
  pinMode(LED_BUILTIN, OUTPUT);
  Serial.begin(115200);

  parameter.name = "on";
  parameter.type_of = mcpline_type_bool;
  parameter.offset = offsetof(LedArguments, on);
  parameter.size = sizeof(bool);
  parameter.args_size = sizeof(LedArguments);

  tool.name = "set_led";
  tool.description = "Switches the LED";
  tool.handler = setLed;
  tool.params = &parameter;
  tool.param_count = 1;

  mcpline_server_init(&server, sizeof server, "lamp", "1.0.0", line, sizeof line, output, sizeof output);
  mcpline_server_tools(&server, &tool, 1);
  mcpline_server_serial_line(&server);
}

void loop() {
  // A byte that the server cannot take yet stays in Serial's buffer.
  while (Serial.available()) {
    uint8_t received = Serial.peek();
    if (!mcpline_feed(&server, &received, 1)) break;
    Serial.read();
  }

  const uint8_t *bytes;
  size_t count = mcpline_pending(&server, &bytes);
  if (count) mcpline_sent(&server, Serial.write(bytes, count));
}
