// A server whose tool hands the library a double, which goes wrong if their float ABIs differ.
#include <mcpline_macros.h>

#include "board.h"

typedef struct {
    double value;
} halve_args;

static mcpline_status halve(mcpline_call *call, const void *args) {
    return mcpline_reply_number(call, ((const halve_args *)args)->value / 2);
}

static const mcpline_tool tools[] = {
    MCPLINE_TOOL(halve, "Halves a number", MCPLINE_NUMBER(halve_args, value)),
};

int main(void) {
    static mcpline_server server;
    static uint8_t line[1024], output[128];
    mcpline_server_init(&server, sizeof server, "test", "1", line, sizeof line, output, sizeof output);
    mcpline_server_tools(&server, tools, MCPLINE_COUNT(tools));

    uint8_t received;
    for (bool is_waiting = false;;) {
        is_waiting = (is_waiting || board_read(&received)) && !mcpline_feed(&server, &received, 1);
        const uint8_t *bytes;
        if (mcpline_pending(&server, &bytes)) {
            board_write(*bytes);
            mcpline_sent(&server, 1);
        }
    }
}
