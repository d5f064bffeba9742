// The tools are in C, where a line of macros declares each. That line gives the tool's schema and
// the checks on its arguments, and the table stays in flash. Change the ranges to suit your board.
#include <Arduino.h>
#include <mcpline_macros.h>

typedef struct {
  uint8_t pin;
  bool high;
} pin_args;

static mcpline_status write_digital(mcpline_call *call, const void *args) {
  const pin_args *wanted = args;
  pinMode(wanted->pin, OUTPUT);
  digitalWrite(wanted->pin, wanted->high ? HIGH : LOW);
  return mcpline_reply_text(call, "ok");
}

static mcpline_status read_analog(mcpline_call *call, const void *args) {
  return mcpline_reply_int(call, analogRead(((const pin_args *)args)->pin));
}

static const mcpline_tool tools[] = {
  MCPLINE_TOOL(write_digital, "Drives a digital pin high or low",
               MCPLINE_UINT(pin_args, pin, MCPLINE_RANGE(2, 13)), MCPLINE_BOOL(pin_args, high)),
  MCPLINE_TOOL(read_analog, "Reads an analog input, in the converter's own units",
               MCPLINE_UINT(pin_args, pin, MCPLINE_RANGE(0, 5))),
};

mcpline_status add_tools(mcpline_server *server) {
  return mcpline_server_tools(server, tools, MCPLINE_COUNT(tools));
}
