// The least that speaks MCP on a UART: the codec and the session, with no server on top. It answers
// initialize, server/discover and ping, and says of any other method that it is not found.
#include <mcpline.h>

#include "board.h"

static mcpline_session session;
static uint8_t line[1024], output[384];

int main(void) {
    board_init();
    if (mcpline_session_init(&session, sizeof session, "handshake", "1.0.0", 0, line, sizeof line,
                             output, sizeof output))
        return 1;

    for (;;) {
        uint8_t received;
        if (!board_read(&received)) {
            board_sleep();
            continue;
        }
        mcpline_session_feed(&session, &received, 1);

        // A program with methods of its own answers them here, when the event is a request.
        mcpline_session_event event;
        while (mcpline_session_poll(&session, &event) != MCPLINE_MISSING) {
            const uint8_t *bytes;
            if (mcpline_session_pending(&session, &bytes))
                mcpline_session_sent(&session, board_write(*bytes));
        }
    }
}
