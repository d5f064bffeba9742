// A libFuzzer target for a server's tool handlers, one of which has a fault to be found.
//
//     clang -fsanitize=fuzzer,address fuzz_tools.c -lmcpline_mutator -lmcpline
//
// With -DPLAIN it uses libFuzzer's own mutator, for comparison.
#include <stdlib.h>
#include <string.h>

#include <mcpline_macros.h>
#include <mcpline_mutator.h>

enum { ONCE, DAILY, WEEKLY };

typedef struct {
    uint8_t repeat;
    uint16_t minute;
    uint8_t zone;
} schedule_args;

static uint8_t timetable[1440];

static mcpline_status schedule(mcpline_call *call, const void *given) {
    const schedule_args *args = given;
    if (args->repeat != WEEKLY || args->zone == 0) return mcpline_reply_text(call, "noted");
    // The fault: the schema allows 1440, for the end of the day, and the table stops at 1439.
    timetable[args->minute] = args->zone;
    return mcpline_reply_int(call, timetable[args->minute / 2]);
}

typedef struct {
    mcpline_str text;
} echo_args;

static mcpline_status echo(mcpline_call *call, const void *args) {
    return mcpline_reply_str(call, ((const echo_args *)args)->text);
}

static const mcpline_tool tools[] = {
    MCPLINE_TOOL(echo, "Returns the text it is given", MCPLINE_STR(echo_args, text)),
    MCPLINE_TOOL(schedule, "Waters a zone at a minute of the day",
                 MCPLINE_CHOICE(schedule_args, repeat, MCPLINE_CHOICES("once", "daily", "weekly")),
                 MCPLINE_UINT(schedule_args, minute, MCPLINE_RANGE(0, 1440)),
                 MCPLINE_UINT(schedule_args, zone, MCPLINE_RANGE(0, 7))),
};

static char replies[8192];

// Gives `input` to a new server. Returns how much of its output is in `replies`.
static size_t serve(const uint8_t *input, size_t size) {
    static mcpline_server server;
    static uint8_t line[1024], output[256];
    if (mcpline_server_init(&server, sizeof server, "garden", "1.0", line, sizeof line, output,
                            sizeof output) != MCPLINE_OK ||
        mcpline_server_tools(&server, tools, MCPLINE_COUNT(tools)) != MCPLINE_OK)
        abort();
    size_t taken = 0, kept = 0, count;
    while (taken < size) {
        taken += mcpline_feed(&server, input + taken, size - taken);
        for (const uint8_t *bytes; (count = mcpline_pending(&server, &bytes));) {
            if (count <= sizeof replies - kept) {
                memcpy(replies + kept, bytes, count);
                kept += count;
            }
            mcpline_sent(&server, count);
        }
    }
    return kept;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    serve(data, size);
    return 0;
}

#ifndef PLAIN
MCPLINE_DEFINE_MUTATOR

// Asks the server for its tools, and shows them to the mutator.
int LLVMFuzzerInitialize(int *argc, char ***argv) {
    static const char ask[] = "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"initialize\","
                              "\"params\":{\"protocolVersion\":\"2025-11-25\"}}\n"
                              "{\"jsonrpc\":\"2.0\",\"id\":2,\"method\":\"tools/list\"}\n";
    (void)argc, (void)argv;
    if (!mcpline_mutator_learn(replies, serve((const uint8_t *)ask, sizeof ask - 1))) abort();
    return 0;
}
#endif
