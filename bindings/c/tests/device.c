// What a device needs of the server: structs, fixed point, whole messages and a lossy UART.
#include <stdbool.h>

#include "check.h"

typedef struct {
    uint16_t minute;
    int16_t tenths;
    float gain;
} entry;

typedef struct {
    entry entries[28];
    size_t count;
} schedule;

static const mcpline_record entry_record = MCPLINE_RECORD(
    MCPLINE_UINT(entry, minute, MCPLINE_RANGE(0, 1439)),
    MCPLINE_FIXED(entry, tenths, 1, MCPLINE_RANGE(-50, 305), .default_json = "20.5"),
    MCPLINE_NUMBER(entry, gain, .default_json = "21.3"));
static const mcpline_record schedule_record =
    MCPLINE_RECORD(MCPLINE_STRUCTS(schedule, entries, count, entry_record));

static schedule stored;
static int runs;

static mcpline_status store(mcpline_call *call, const void *args) {
    stored = *(const schedule *)args, runs++;
    return mcpline_reply_stream_struct(call, &schedule_record, &stored);
}

static mcpline_status write_piece(void *context, size_t piece, mcpline_writer *writer) {
    (void)context;
    if (piece == 0) {
        mcpline_write_object(writer);
        mcpline_write_key(writer, "log");
        return mcpline_write_array(writer);
    }
    if (piece <= 200) return mcpline_write_fixed(writer, (int64_t)piece - 2, 2);
    mcpline_write_end(writer);
    return mcpline_write_end(writer);
}

static mcpline_status history(mcpline_call *call, const void *args) {
    (void)args;
    return mcpline_reply_stream_structured(call, write_piece, NULL);
}

static mcpline_status give_float(mcpline_call *call, const void *args) {
    (void)args;
    return mcpline_reply_float(call, 21.3f);
}

static mcpline_status give_fixed(mcpline_call *call, const void *args) {
    (void)args;
    return mcpline_reply_fixed(call, -5, 2);
}

static const mcpline_tool tools[] = {
    {MCPLINE_HANDLER(store, "Stores"),
     MCPLINE_PARAMS(MCPLINE_STRUCTS(schedule, entries, count, entry_record)),
     MCPLINE_OUTPUT(schedule_record)},
    MCPLINE_TOOL0(history, "Streams"),
    MCPLINE_TOOL0(give_float, "Gives a float"),
    MCPLINE_TOOL0(give_fixed, "Gives a fixed-point number"),
};

static mcpline_server server;
static char wire[1 << 14], answered_id[8];

// Gives the one message that the server has to send, five bytes at a time.
static const char *take_message(void) {
    mcpline_fragment fragment;
    size_t length = 0;
    bool has_ended = false;
    while (mcpline_pending_fragment(&server, &fragment) == MCPLINE_OK) {
        size_t count = fragment.size < 5 ? fragment.size : 5;
        CHECK(!has_ended && length + count < sizeof wire && fragment.id.size < sizeof answered_id);
        CHECK(!(fragment.flags & MCPLINE_FRAGMENT_FIRST) == (length > 0));
        CHECK(fragment.flags & MCPLINE_FRAGMENT_RESPONSE);
        snprintf(answered_id, sizeof answered_id, "%.*s", (int)fragment.id.size, fragment.id.data);
        memcpy(wire + length, fragment.bytes, count);
        length += count;
        has_ended = (fragment.flags & MCPLINE_FRAGMENT_LAST) && count == fragment.size;
        OK(mcpline_fragment_sent(&server, count));
        CHECK(mcpline_server_is_between_lines(&server) == has_ended);
    }
    CHECK(has_ended);
    wire[length] = 0;
    return wire;
}

static const char *ask(const char *message) {
    OK(mcpline_server_receive(&server, mcpline_json_of(message)));
    return take_message();
}

#define MESSAGE(method, params)                                                                    \
    "{\n  \"jsonrpc\": \"2.0\",\n  \"id\": \"a\",\n  \"method\": \"" method "\",\n  \"params\": " params "\n}"
#define REQUEST(method, ...) ask(MESSAGE(method, #__VA_ARGS__))
#define CALL(...) ask(MESSAGE("tools/call", #__VA_ARGS__))

static void start(void) {
    static uint8_t line[512], output[64];
    OK(mcpline_server_init(&server, sizeof server, "device", "1", line, sizeof line, output, sizeof output));
    OK(mcpline_server_tools(&server, tools, MCPLINE_COUNT(tools)));
    OK(mcpline_server_check(&server, NULL));
}

static const char *shake_hands(void) {
    return REQUEST("initialize", {"protocolVersion":"2025-11-25","capabilities":{}});
}

static void a_record_gives_both_schemas(void) {
    start(), shake_hands();
    REQUEST("tools/list", {});
    CHECK(!strcmp(answered_id, "\"a\""));
    HAS(wire, "minute":{"type":"integer","minimum":0,"maximum":1439});
    HAS(wire, "maxItems":28);
    HAS(wire, "minimum":-5.0,"maximum":30.5);
    HAS(wire, "outputSchema":{"type":"object","properties":{"entries":{"type":"array");
}

static void structs_are_filled_checked_and_streamed_back(void) {
    start(), shake_hands();
    CALL({"name":"store","arguments":{"entries":[{"minute":1},{"minute":2,"tenths":-0.5,"gain":1}]}});
    CHECK(stored.count == 2 && stored.entries[0].tenths == 205 && stored.entries[1].tenths == -5);
    HAS(wire, "structuredContent":{"entries":[{"minute":1,"tenths":20.5,"gain":21.3},{"minute":2,"tenths":-0.5,"gain":1.0}]});
    CHECK(strstr(wire, "\"text\":\"{\\\"entries\\\":[{\\\"minute\\\":1,"));
    HAS(CALL({"name":"store","arguments":{"entries":[{"minute":1},{"minute":1440}]}}), `entries[1].minute`);
    HAS(CALL({"name":"store","arguments":{"entries":[{"minute":1,"tenths":1.25}]}}), `entries[0].tenths`);
    CHECK(stored.count == 2);
}

static void pieces_and_numbers_go_out_as_written(void) {
    start(), shake_hands();
    HAS(CALL({"name":"history"}), "structuredContent":{"log":[-0.01,0.00,0.01,);
    HAS(wire, 1.97,1.98]}});
    HAS(CALL({"name":"give_float"}), "text":"21.3");
    HAS(CALL({"name":"give_fixed"}), "text":"-0.05");
}

static void a_call_that_lost_bytes_is_refused(void) {
    const char first[] = "{\"jsonrpc\":\"2.0\",\"id\":7,\"method\":\"tools/call\",\"params\":{\"name\":\"store\",";
    const char second[] = "\"arguments\":{\"entries\":[]}}}\n";
    int before = runs;
    start(), shake_hands();
    CHECK(mcpline_feed(&server, first, strlen(first)) == strlen(first));
    OK(mcpline_server_input_lost(&server));
    CHECK(mcpline_feed(&server, second, strlen(second)) == strlen(second));
    HAS(take_message(), "id":7,"error");
    CHECK(runs == before);
}

static void capabilities_are_declared_as_the_program_says(void) {
    static mcpline_subscription subscriptions[1];
    static uint8_t uris[16];
    start();
    OK(mcpline_server_subscriptions(&server, subscriptions, sizeof subscriptions, uris, sizeof uris));
    HAS(shake_hands(), "tools":{"listChanged":true});
    OK(mcpline_server_fixed_lists(&server));
    OK(mcpline_server_declare(&server, MCPLINE_CAN_PROMPTS));
    HAS(shake_hands(), "tools":{});
    HAS(wire, "prompts":{});
}

int main(void) {
    RUN(a_record_gives_both_schemas);
    RUN(structs_are_filled_checked_and_streamed_back);
    RUN(pieces_and_numbers_go_out_as_written);
    RUN(a_call_that_lost_bytes_is_refused);
    RUN(capabilities_are_declared_as_the_program_says);
    return 0;
}
