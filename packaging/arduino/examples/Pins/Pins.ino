// An MCP server with several tools, which are in the tab tools.c. Upload it, close the serial
// monitor, and try it from your computer:
//
//     mcpline tools --serial /dev/ttyACM0
//     mcpline call read_analog pin=0 --serial /dev/ttyACM0
#include <mcpline.h>

extern "C" mcpline_status add_tools(mcpline_server *server);

mcpline_server server;
// `line` holds one request, and `output` one reply: a text of up to 93 bytes.
uint8_t line[1024], output[128];

void setup() {
  Serial.begin(115200);
  mcpline_server_init(&server, sizeof server, "pins", "1.0.0", line, sizeof line, output, sizeof output);
  add_tools(&server);
  mcpline_server_serial_line(&server);
}

void loop() {
  // A byte that the server cannot take yet stays in Serial's buffer.
  while (Serial.available()) {
    uint8_t received = Serial.peek();
    if (!mcpline_feed(&server, &received, 1)) break;
    Serial.read();
  }

  // This runs the tool that was called, and gives its reply a piece at a time.
  const uint8_t *bytes;
  size_t count = mcpline_pending(&server, &bytes);
  if (count) mcpline_sent(&server, Serial.write(bytes, count));
}
