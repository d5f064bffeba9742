// The decoder and the encoder alone, to measure them from C: every request gets an empty result.
#include <mcpline.h>

#include "board.h"

static mcpline_decoder decoder;
static mcpline_encoder encoder;
static uint8_t line[1024], output[256];

int main(void) {
    board_init();
    if (mcpline_decoder_init(&decoder, sizeof decoder, line, sizeof line) ||
        mcpline_encoder_init(&encoder, sizeof encoder, output, sizeof output))
        return 1;

    for (;;) {
        uint8_t received;
        const uint8_t *bytes = &received;
        size_t size = board_read(&received);
        mcpline_message message;
        if (mcpline_decode(&decoder, &bytes, &size, &message)) continue;

        mcpline_outgoing reply = {.kind = MCPLINE_MESSAGE_RESPONSE, .id = message.id};
        if (message.kind == MCPLINE_MESSAGE_FAULT && message.id.size) {
            reply.kind = MCPLINE_MESSAGE_ERROR;
            reply.code = -32600;
            reply.text = mcpline_str_of("bad line");
        } else if (message.kind != MCPLINE_MESSAGE_REQUEST) {
            continue;
        }
        // A reply that does not fit, because its id is too long, is not sent.
        mcpline_encode(&encoder, &reply);
        while (mcpline_encoder_pending(&encoder, &bytes))
            mcpline_encoder_sent(&encoder, board_write(*bytes));
    }
}
