// The server's handshake state machine.
#include "check.h"

#define RPC(...) "{\"jsonrpc\":\"2.0\"," #__VA_ARGS__ "}"
#define STATELESS(id, method)                                                                      \
    "{\"jsonrpc\":\"2.0\",\"id\":" #id ",\"method\":\"" method "\",\"params\":{\"_meta\":{"        \
    "\"progressToken\":\"p\",\"io.modelcontextprotocol/protocolVersion\":\"2026-07-28\","          \
    "\"io.modelcontextprotocol/logLevel\":\"error\","                                              \
    "\"io.modelcontextprotocol/clientCapabilities\":{\"roots\":{}}}}}"
#define SENDS(text) CHECK(!strcmp(sent(), text))

static mcpline_session session;
static mcpline_session_event event;
static mcpline_server_slot slots[1];
static char line[512], output[512], wire[2048];
static size_t wire_size;

static void start(size_t output_size) {
    OK(mcpline_session_init(&session, sizeof session, "lamp", "1.2", MCPLINE_CAN_TOOLS_LIST_CHANGED,
                            line, sizeof line, output, output_size));
    wire_size = 0;
}

// Takes the output a byte at a time.
static void flush(void) {
    const uint8_t *bytes;
    while (mcpline_session_pending(&session, &bytes)) {
        wire[wire_size++] = (char)*bytes;
        OK(mcpline_session_sent(&session, 1));
    }
}

// What has been sent since this was last called.
static const char *sent(void) {
    flush();
    wire[wire_size] = 0;
    wire_size = 0;
    return wire;
}

// The kind of the next event, or zero.
static mcpline_session_event_kind next(void) {
    mcpline_status status;
    while ((status = mcpline_session_poll(&session, &event)) == MCPLINE_BUSY) flush();
    if (status == MCPLINE_MISSING) return 0;
    OK(status);
    return event.kind;
}

static void give(const char *text) {
    while (next()) {}
    CHECK(mcpline_session_feed(&session, text, strlen(text)) == strlen(text));
    CHECK(mcpline_session_feed(&session, "\n", 1) == 1);
}

static mcpline_session_event_kind hear(const char *text) {
    give(text);
    return next();
}

static void initialize(const char *revision) {
    char request[200];
    snprintf(request, sizeof request,
             RPC("id":0,"method":"initialize","params":{"protocolVersion":"%s","capabilities":{"sampling":{}}}),
             revision);
    CHECK(hear(request) == MCPLINE_SESSION_INITIALIZE);
    flush();
    IS(MCPLINE_MISUSE, mcpline_session_answer(&session, 0, MCPLINE_LITERAL({})));
}

static void the_handshake_declares_what_the_program_says(void) {
    start(sizeof output);
    OK(mcpline_session_describe(&session, "Lamp", "Be brief"));
    OK(mcpline_session_extensions(&session, MCPLINE_LITERAL({"x/old": {}})));
    OK(mcpline_session_extensions(&session, MCPLINE_LITERAL({"x/y": {}})));
    IS(MCPLINE_WRONG_TYPE, mcpline_session_extensions(&session, MCPLINE_LITERAL([])));
    initialize("2025-06-18");
    CHECK(event.revision == MCPLINE_2025_06_18 && event.capabilities == MCPLINE_CAN_SAMPLING);
    const char *reply = sent();
    HAS(reply, "protocolVersion":"2025-06-18","serverInfo":{"name":"lamp","title":"Lamp","version":"1.2"});
    HAS(reply, "capabilities":{"tools":{"listChanged":true},"extensions":{"x/y":{}}},"instructions":"Be brief");
    CHECK(mcpline_session_revision(&session) == MCPLINE_2025_06_18 && !mcpline_session_is_ready(&session));
    CHECK(hear(RPC("method":"notifications/initialized")) == MCPLINE_SESSION_NOTIFICATION);
    CHECK(mcpline_session_is_ready(&session));

    CHECK(!hear(RPC("id":"a","method":"ping")));
    SENDS(RPC("id":"a","result":{}) "\n");
    CHECK(!hear(STATELESS(1, "server/discover")));
    HAS(sent(), "supportedVersions":["2026-07-28");

    give(RPC("id":2,"method":"tools/list"));
    OK(mcpline_session_reset(&session));
    CHECK(!next() && !mcpline_session_revision(&session));
}

static void what_must_not_run_is_refused(void) {
    start(sizeof output);
    CHECK(!hear(RPC("id":1,"method":"tools/list")));
    HAS(sent(), "id":1,"error":{"code":-32602);
    CHECK(!hear(RPC("id":2,"method":"x","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"1999"}})));
    HAS(sent(), "requested":"1999");
    CHECK(!hear(RPC("id":3,"method":"ping","params":oops)));
    HAS(sent(), "id":3,"error":{"code":-32700);
    CHECK(hear("boot: ok") == MCPLINE_SESSION_UNANSWERED);
    mcpline_message message;
    OK(mcpline_session_message(&session, &message));
    SAME(message.fault.text, "boot: ok");
    SENDS("");

    // The head of one request and the tail of another would be valid, but for the mark between them.
    const char spliced[] = "{\"jsonrpc\":\"2.0\",\"id\":4,\"method\":\"pi\0ng\"}\n";
    CHECK(!next() && mcpline_session_feed(&session, spliced, sizeof spliced - 1) && !next());
    HAS(sent(), "id":4,"error");
}

static void revisions_can_be_narrowed_until_input_comes(void) {
    start(sizeof output);
    IS(MCPLINE_INVALID_VALUE, mcpline_session_revisions(&session, MCPLINE_2025_06_18, MCPLINE_2024_11_05));
    OK(mcpline_session_revisions(&session, MCPLINE_2024_11_05, MCPLINE_2025_03_26));
    OK(mcpline_session_slots(&session, slots, sizeof slots));
    initialize("2025-11-25");
    HAS(sent(), "protocolVersion":"2025-03-26");
    IS(MCPLINE_MISUSE, mcpline_session_slots(&session, slots, sizeof slots));
    IS(MCPLINE_MISUSE, mcpline_session_revisions(&session, MCPLINE_2024_11_05, MCPLINE_2025_03_26));
}

static void other_requests_are_the_programs(void) {
    start(sizeof output);
    IS(MCPLINE_MISUSE, mcpline_session_answer(&session, 0, MCPLINE_LITERAL({})));
    CHECK(hear(STATELESS(1, "lamp/get")) == MCPLINE_SESSION_REQUEST);
    CHECK(event.revision == MCPLINE_2026_07_28 && event.capabilities == MCPLINE_CAN_ROOTS);
    CHECK(event.log_level == MCPLINE_LOG_ERROR && mcpline_str_equals(event.method, "lamp/get"));
    SAME(event.progress_token, "\"p\"");
    CHECK(!mcpline_session_feed(&session, "{", 1));
    IS(MCPLINE_WRONG_TYPE, mcpline_session_answer(&session, 0, MCPLINE_LITERAL(1)));
    IS(MCPLINE_BAD_POINTER, mcpline_session_answer(&session, 0, (mcpline_json){output, 2}));

    mcpline_outgoing note = {.kind = MCPLINE_MESSAGE_NOTIFICATION, .text = mcpline_str_of("n")};
    OK(mcpline_session_send(&session, &note));
    IS(MCPLINE_BUSY, mcpline_session_answer(&session, 0, MCPLINE_LITERAL({"on": true})));
    SENDS(RPC("method":"n") "\n");
    OK(mcpline_session_answer(&session, 0, MCPLINE_LITERAL({"on": true})));
    SENDS(RPC("id":1,"result":{"resultType":"complete","on":true}) "\n");

    hear(STATELESS(2, "lamp/get"));
    OK(mcpline_session_answer(&session, 0, MCPLINE_LITERAL({"resultType": "input_required"})));
    SENDS(RPC("id":2,"result":{"resultType":"input_required"}) "\n");
    hear(STATELESS(3, "lamp/get"));
    OK(mcpline_session_refuse(&session, 0, 5, "broken", MCPLINE_LITERAL([1])));
    SENDS(RPC("id":3,"error":{"code":5,"message":"broken","data":[1]}) "\n");
    CHECK(hear(STATELESS(4, "lamp/get")) && !next());
    HAS(sent(), "id":4,"error":{"code":-32601);
}

static void a_deferred_call_is_finished_or_cancelled(void) {
    mcpline_ticket ticket, other;
    start(sizeof output);
    OK(mcpline_session_slots(&session, slots, sizeof slots));
    initialize("2025-11-25");
    hear(RPC("id":"a","method":"slow"));
    OK(mcpline_session_defer(&session, &ticket));
    sent();
    CHECK(!hear(RPC("id":"a","method":"slow")));
    HAS(sent(), still in flight);
    hear(RPC("id":"b","method":"slow"));
    IS(MCPLINE_FULL, mcpline_session_defer(&session, &other));
    OK(mcpline_session_answer(&session, ticket, MCPLINE_LITERAL({})));
    SENDS(RPC("id":"a","result":{}) "\n");
    IS(MCPLINE_STALE, mcpline_session_answer(&session, ticket, MCPLINE_LITERAL({})));

    OK(mcpline_session_defer(&session, &other));
    CHECK(hear(RPC("method":"notifications/cancelled","params":{"requestId":"b"})) == MCPLINE_SESSION_CANCELLED);
    CHECK(event.ticket == other);
    IS(MCPLINE_STALE, mcpline_session_refuse(&session, other, 1, "late", MCPLINE_NO_JSON));
    SENDS("");
}

static void a_batch_is_answered_with_one_array(void) {
    mcpline_ticket ticket, waiting;
    const char *batch = "[" RPC("id":1,"method":"ping") "," RPC("method":"n") ",[]," RPC("id":2,"method":"x") "]";
    start(sizeof output);
    OK(mcpline_session_slots(&session, slots, sizeof slots));
    initialize("2025-03-26");
    hear(RPC("id":9,"method":"slow"));
    OK(mcpline_session_defer(&session, &waiting));
    sent();
    CHECK(hear(batch) == MCPLINE_SESSION_NOTIFICATION);
    CHECK(next() == MCPLINE_SESSION_UNANSWERED && next() == MCPLINE_SESSION_REQUEST);
    IS(MCPLINE_UNSUPPORTED, mcpline_session_defer(&session, &ticket));
    IS(MCPLINE_BUSY, mcpline_session_answer(&session, waiting, MCPLINE_LITERAL({})));
    OK(mcpline_session_answer(&session, 0, MCPLINE_LITERAL({"a": 1})));
    CHECK(!next());
    SENDS("[" RPC("id":1,"result":{}) "," RPC("id":2,"result":{"a":1}) "]\n");
    CHECK(hear("[" RPC("method":"n") "]") && !next());
    SENDS("");

    initialize("2025-11-25");
    sent();
    CHECK(!hear(batch));
    HAS(sent(), "code":-32600);
}

static void a_whole_message_may_span_lines(void) {
    start(sizeof output);
    mcpline_json ping = mcpline_json_of("{\n \"jsonrpc\": \"2.0\",\n \"id\": 1,\n \"method\": \"ping\"\n}\n");
    OK(mcpline_session_receive(&session, ping));
    IS(MCPLINE_BUSY, mcpline_session_receive(&session, ping));
    CHECK(!next());
    SENDS(RPC("id":1,"result":{}) "\n");
}

static void a_reply_that_does_not_fit_becomes_an_error(void) {
    start(128);
    give(STATELESS(1, "server/discover"));
    IS(MCPLINE_OVERFLOW, mcpline_session_poll(&session, &event));
    HAS(sent(), "id":1,"error":{"code":-32603);

    // The reply takes 296 bytes with its line feed.
    for (size_t size = 295; size <= 296; size++) {
        start(size);
        hear(STATELESS(2, "x"));
        mcpline_json result = mcpline_json_of(STATELESS(0, "long"));
        IS(size == 296 ? MCPLINE_OK : MCPLINE_OVERFLOW, mcpline_session_answer(&session, 0, result));
        CHECK(!next());
        const char *reply = sent();
        CHECK(size == 296 ? strlen(reply) == size : strstr(reply, "bytes needed: 296") != NULL);
    }
}

int main(void) {
    RUN(the_handshake_declares_what_the_program_says);
    RUN(what_must_not_run_is_refused);
    RUN(revisions_can_be_narrowed_until_input_comes);
    RUN(other_requests_are_the_programs);
    RUN(a_deferred_call_is_finished_or_cancelled);
    RUN(a_batch_is_answered_with_one_array);
    RUN(a_whole_message_may_span_lines);
    RUN(a_reply_that_does_not_fit_becomes_an_error);
    return 0;
}
