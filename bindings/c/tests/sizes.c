// The formulas for buffer sizes in docs/c.md and docs/session.md. Where one is exact, a byte less
// must fail.
#include "check.h"

#define ASKED "{\"message\":\"Sure?\",\"requestedSchema\":{\"type\":\"object\",\"properties\":{}}}"
#define STRUCTURED "{\"a\":\"b\"}"
#define LENGTH(literal) (sizeof(literal) - 1)
#define REQUEST(method, params) "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"" method "\",\"params\":" params "}"
#define CALL(tool) REQUEST("tools/call", "{\"name\":\"" tool "\"}")

static mcpline_status text(mcpline_call *call, const void *args) {
    (void)args;
    return mcpline_reply_text(call, "a\"b");
}

static mcpline_status assistant(mcpline_call *call, const void *args) {
    OK(mcpline_reply_as_assistant(call, 1));
    return text(call, args);
}

static mcpline_status twice(mcpline_call *call, const void *args) {
    mcpline_status status = text(call, args);
    return status == MCPLINE_OK ? text(call, args) : status;
}

static mcpline_status image(mcpline_call *call, const void *args) {
    (void)args;
    return mcpline_reply_blob(call, "image/png", "123456", 6);
}

static mcpline_status structured(mcpline_call *call, const void *args) {
    (void)args;
    return mcpline_reply_structured(call, mcpline_json_of(STRUCTURED));
}

static mcpline_status ask(mcpline_call *call, const void *args) {
    mcpline_json answer;
    if (mcpline_call_answer(call, "sure", &answer) == MCPLINE_OK) return text(call, args);
    return mcpline_ask(call, "sure", "elicitation/create", mcpline_json_of(ASKED));
}

static const mcpline_tool tools[] = {
    MCPLINE_TOOL0(text, ""),       MCPLINE_TOOL0(twice, ""), MCPLINE_TOOL0(image, ""),
    MCPLINE_TOOL0(structured, ""), MCPLINE_TOOL0(ask, ""),
};
static const mcpline_prompt prompts[] = {MCPLINE_PROMPT0(text, ""), MCPLINE_PROMPT0(assistant, "")};
static const mcpline_resource resources[] = {
    MCPLINE_RESOURCE("a://b", "b", text, .mime_type = "text/plain"),
};

static mcpline_server server;
static uint8_t line[1024], output[512], notes[1024], uris[64];

static const char *exchange(const char *message) {
    static char reply[1024];
    const uint8_t *bytes;
    size_t length = 0;
    OK(mcpline_server_receive(&server, mcpline_json_of(message)));
    for (size_t count; (count = mcpline_pending(&server, &bytes)); length += count) {
        CHECK(length + count < sizeof reply);
        memcpy(reply + length, bytes, count);
        OK(mcpline_sent(&server, count));
    }
    reply[length] = 0;
    return reply;
}

// Makes a server with two slots and two subscriptions, and completes its handshake.
static void start(size_t output_size, size_t notes_size, size_t uris_size) {
    static mcpline_server_slot slots[2];
    static mcpline_subscription subscriptions[2];
    CHECK(output_size <= sizeof output && notes_size <= sizeof notes && uris_size <= sizeof uris);
    OK(mcpline_server_init(&server, sizeof server, "s", "1", line, sizeof line, output, output_size));
    OK(mcpline_server_tools(&server, tools, MCPLINE_COUNT(tools)));
    OK(mcpline_server_prompts(&server, prompts, MCPLINE_COUNT(prompts)));
    OK(mcpline_server_resources(&server, resources, MCPLINE_COUNT(resources)));
    OK(mcpline_server_slots(&server, slots, sizeof slots));
    OK(mcpline_server_notes(&server, notes, notes_size, 0));
    OK(mcpline_server_subscriptions(&server, subscriptions, sizeof subscriptions, uris, uris_size));
    exchange(REQUEST("initialize", "{\"protocolVersion\":\"2025-11-25\",\"capabilities\":{\"elicitation\":{}}}"));
    exchange("{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}");
}

static void needs_output(const char *request, size_t added) {
    start(10 + added, sizeof notes, sizeof uris);
    const char *reply = exchange(request);
    if (!reply[0] || strstr(reply, "\"error\"")) failed(__FILE__, __LINE__, request, reply);
    start(10 + added - 1, sizeof notes, sizeof uris);
    HAS(exchange(request), -32603);
}

static void the_output_buffer_is_ten_bytes_and_what_the_handler_adds(void) {
    const size_t escaped = 4;
    needs_output(CALL("text"), 25 + escaped);
    needs_output(CALL("twice"), 2 * (25 + escaped) + 1);
    needs_output(CALL("image"), 40 + LENGTH("image/png") + 8);
    needs_output(CALL("structured"), 47 + 2 * LENGTH(STRUCTURED) + 4);
    needs_output(REQUEST("resources/read", "{\"uri\":\"a://b\"}"), 34 + LENGTH("a://btext/plain") + escaped);
    needs_output(REQUEST("prompts/get", "{\"name\":\"text\"}"), 51 + escaped);
    needs_output(REQUEST("prompts/get", "{\"name\":\"assistant\"}"), 56 + escaped);
    needs_output(CALL("ask"), 44 + LENGTH("sure") + LENGTH("elicitation/create") + LENGTH(ASKED));
}

static void the_notes_hold_a_call_with_its_question_and_answer(void) {
    const char *answer = "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{\"action\":\"accept\"}}";
    size_t share = LENGTH(CALL("ask")) + 50 + LENGTH(ASKED) + LENGTH("{\"action\":\"accept\"}") +
                   2 * LENGTH("sure") + 55;
    start(sizeof output, 2 * share, sizeof uris);
    HAS(exchange(CALL("ask")), "Sure?");
    HAS(exchange(answer), "text":"a\"b");
    // The formula has a margin for the longest method, and for text that is remembered.
    start(sizeof output, 2 * (share - 40), sizeof uris);
    HAS(exchange(CALL("ask")), "Sure?");
    HAS(exchange(answer), too long);
}

static void a_subscription_keeps_its_uri_in_its_share(void) {
    const char *subscribe = REQUEST("resources/subscribe", "{\"uri\":\"a://b\"}");
    start(sizeof output, sizeof notes, 2 * (LENGTH("a://b") + 3));
    HAS(exchange(subscribe), "result":{});
    // Only a URI that another follows needs its third byte, for a comma.
    start(sizeof output, sizeof notes, 2 * (LENGTH("a://b") + 1));
    HAS(exchange(subscribe), -32603);
}

static mcpline_status answer_with_output(size_t size) {
    static mcpline_session session;
    mcpline_session_event event;
    OK(mcpline_session_init(&session, sizeof session, "s", "1", 0, line, sizeof line, output, size));
    OK(mcpline_session_receive(&session, mcpline_json_of(REQUEST("own", "{\"_meta\":{"
        "\"io.modelcontextprotocol/protocolVersion\":\"2026-07-28\","
        "\"io.modelcontextprotocol/clientCapabilities\":{}}}"))));
    OK(mcpline_session_poll(&session, &event));
    return mcpline_session_answer(&session, 0, mcpline_json_of(ASKED));
}

static void a_session_holds_a_whole_reply(void) {
    size_t size = LENGTH(ASKED) + LENGTH("1") + 58;
    OK(answer_with_output(size));
    IS(MCPLINE_OVERFLOW, answer_with_output(size - 1));
}

int main(void) {
    RUN(the_output_buffer_is_ten_bytes_and_what_the_handler_adds);
    RUN(the_notes_hold_a_call_with_its_question_and_answer);
    RUN(a_subscription_keeps_its_uri_in_its_share);
    RUN(a_session_holds_a_whole_reply);
    return 0;
}
