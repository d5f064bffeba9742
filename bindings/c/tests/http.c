// Server-sent events, and the rules of Streamable HTTP.
#include "check.h"

#define HEADER(name, value) {mcpline_str_of(name), mcpline_str_of(value)}
#define ALL(headers) headers, MCPLINE_COUNT(headers)

static mcpline_refusal refusal;

static void events_carry_messages_and_ids(void) {
    static mcpline_event_encoder encoder;
    static mcpline_event_decoder decoder;
    uint8_t output[256], data[64], ids[8];
    const char *line = "{\"jsonrpc\":\"2.0\",\"method\":\"two\"}\n";
    mcpline_outgoing one = {.kind = MCPLINE_MESSAGE_NOTIFICATION, .text = mcpline_str_of("one")};
    size_t taken;
    OK(mcpline_event_encoder_init(&encoder, sizeof encoder, output, sizeof output));
    OK(mcpline_event_encoder_prime(&encoder, "0", 250));
    OK(mcpline_event_encoder_keep_alive(&encoder));
    IS(MCPLINE_INVALID_VALUE, mcpline_event_encode(&encoder, "1\ndata: x", &one));
    OK(mcpline_event_encode(&encoder, "1", &one));
    OK(mcpline_event_encoder_relay(&encoder, "2", line, strlen(line), &taken));
    CHECK(taken == strlen(line));
    OK(mcpline_event_encoder_relay(&encoder, "3", line, 5, &taken));

    const uint8_t *bytes;
    size_t size = mcpline_event_encoder_pending(&encoder, &bytes);
    mcpline_message message;
    mcpline_str id;
    uint32_t retry;
    OK(mcpline_event_decoder_init(&decoder, sizeof decoder, data, sizeof data, ids, sizeof ids));
    IS(MCPLINE_MISSING, mcpline_event_decoder_last_id(&decoder, &id));
    OK(mcpline_event_decode(&decoder, &bytes, &size, &message));
    SAME(message.method, "one");
    OK(mcpline_event_decode(&decoder, &bytes, &size, &message));
    SAME(message.method, "two");
    IS(MCPLINE_MISSING, mcpline_event_decode(&decoder, &bytes, &size, &message));
    OK(mcpline_event_decoder_finish(&decoder, &message));
    CHECK(message.fault.kind == MCPLINE_FAULT_CUT_OFF);
    OK(mcpline_event_decoder_last_id(&decoder, &id)), OK(mcpline_event_decoder_retry(&decoder, &retry));
    SAME(id, "2"), CHECK(retry == 250);
    OK(mcpline_event_encoder_sent(&encoder, SIZE_MAX));
    CHECK(!mcpline_event_encoder_pending(&encoder, &bytes));
}

static void a_foreign_host_or_origin_is_refused_unless_it_is_allowed(void) {
    const mcpline_header headers[] = {HEADER("HOST", "lamp.test:80"), HEADER("Origin", "https://app.test")};
    const char *const allowed[] = {"other.test", "lamp.test", "https://app.test", NULL};
    IS(MCPLINE_REFUSED, mcpline_http_check_host(ALL(headers), NULL, &refusal));
    CHECK(refusal.status == 403);
    IS(MCPLINE_REFUSED, mcpline_http_check_origin(ALL(headers), allowed + 3, &refusal));
    OK(mcpline_http_check_host(ALL(headers), allowed, &refusal));
    OK(mcpline_http_check_origin(ALL(headers), allowed, &refusal));
    const mcpline_header broken[] = {{{NULL, 1, 0}, {NULL, 0, 0}}, HEADER("Origin", "https://app.test")};
    IS(MCPLINE_BAD_POINTER, mcpline_http_check_origin(ALL(broken), NULL, &refusal));
}

static void a_post_is_routed_and_its_answer_gets_a_status(void) {
    const mcpline_header headers[] = {HEADER("Content-Type", "application/json"), HEADER("Mcp-Session-Id", "c0ffee")};
    mcpline_route route;
    mcpline_str id;
    uint32_t status;
    mcpline_format format;
    OK(mcpline_http_check_post(ALL(headers), &refusal)), OK(mcpline_http_check_get(ALL(headers), &refusal));
    CHECK(mcpline_http_body_format(ALL(headers)) == MCPLINE_FORMAT_JSON);
    OK(mcpline_http_route(ALL(headers), MCPLINE_LITERAL({"jsonrpc": "2.0", "method": "a"}), &route, &refusal));
    CHECK(route.kind == MCPLINE_ROUTE_SESSION && !route.expects_reply), SAME(route.session_id, "c0ffee");
    IS(MCPLINE_REFUSED, mcpline_http_session_id(headers, 1, &id, &refusal));
    IS(MCPLINE_REFUSED, mcpline_http_route(ALL(headers), mcpline_json_of("{"), &route, &refusal));
    CHECK(refusal.status == 400 && refusal.code == -32700);

    static mcpline_writer writer;
    char buffer[256];
    mcpline_json body;
    OK(mcpline_writer_init(&writer, sizeof writer, buffer, sizeof buffer));
    OK(mcpline_write_message(&writer, &(mcpline_outgoing){.kind = MCPLINE_MESSAGE_ERROR, .code = -32601, .text = refusal.reason}));
    OK(mcpline_writer_finish(&writer, &body, NULL));
    OK(mcpline_http_answer(MCPLINE_ROUTE_STATELESS, body, &status, &format));
    CHECK(status == 404 && format == MCPLINE_FORMAT_JSON);
}

static struct {
    char text[8][2][64];
    mcpline_header headers[8];
    size_t count;
} sent;

static void keep(void *context, const mcpline_header *header) {
    char(*copy)[64] = sent.text[sent.count];
    CHECK(context == &sent);
    OK(mcpline_str_copy(header->name, copy[0], 64, NULL)), OK(mcpline_str_copy(header->value, copy[1], 64, NULL));
    sent.headers[sent.count++] = (mcpline_header)HEADER(copy[0], copy[1]);
}

static void a_clients_headers_pass_the_servers_checks(void) {
    mcpline_json schema = MCPLINE_LITERAL({"properties": {"zone": {"type": "string", "x-mcp-header": "Zone"}}});
    mcpline_json call = MCPLINE_LITERAL({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params":
        {"name": "t", "arguments": {"zone": "a\r\nb"}, "_meta": {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {}}}});
    char scratch[64], buffer[64];
    mcpline_route route;
    mcpline_str value, text;
    OK(mcpline_http_check_schema(schema));
    OK(mcpline_http_request_headers(call, 0, schema, scratch, sizeof scratch, keep, &sent));
    OK(mcpline_http_route(sent.headers, sent.count, call, &route, &refusal));
    CHECK(route.kind == MCPLINE_ROUTE_STATELESS && route.expects_reply);
    OK(mcpline_http_check_params(sent.headers, sent.count, call, schema, &refusal));
    IS(MCPLINE_REFUSED, mcpline_http_check_params(sent.headers, sent.count - 1, call, schema, &refusal));
    OK(mcpline_http_encode_value(mcpline_str_of("a\r\nb"), scratch, sizeof scratch, &value));
    SAME(value, sent.text[sent.count - 1][1]), SAME(value, "=?base64?YQ0KYg==?=");
    OK(mcpline_http_decode_value(value, buffer, sizeof buffer, &text));
    SAME(text, "a\r\nb");
}

int main(void) {
    RUN(events_carry_messages_and_ids);
    RUN(a_foreign_host_or_origin_is_refused_unless_it_is_allowed);
    RUN(a_post_is_routed_and_its_answer_gets_a_status);
    RUN(a_clients_headers_pass_the_servers_checks);
    return 0;
}
