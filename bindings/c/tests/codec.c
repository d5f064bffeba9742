// JSON, the decoder and the encoder, and what every state block refuses.
#include <math.h>

#include "check.h"

static void json_is_read_without_coercion(void) {
    mcpline_json point = mcpline_json_of(" {\"x\": 1.0, \"y\": {\"z\": -2.5}, \"l\\u0069t\": true,\n"
                                         "\"s\": \"caf\\u00e9\", \"b\": \"AAH/\", \"x\": 3} ");
    int64_t integer;
    uint64_t natural;
    uint32_t flag;
    double number;
    uint8_t bytes[3];
    size_t length;
    mcpline_json z = mcpline_json_get(mcpline_json_get(point, "y"), "z");
    OK(mcpline_json_int(mcpline_json_get(point, "x"), &integer));
    OK(mcpline_json_bool(mcpline_json_get(point, "lit"), &flag));
    OK(mcpline_json_number(z, &number));
    CHECK(integer == 3 && flag == 1 && number == -2.5 && mcpline_json_kind(z) == MCPLINE_KIND_NUMBER);
    IS(MCPLINE_WRONG_TYPE, mcpline_json_int(z, &integer));
    IS(MCPLINE_INVALID_VALUE, mcpline_json_uint(MCPLINE_LITERAL(-1), &natural));
    IS(MCPLINE_MISSING, mcpline_json_int(mcpline_json_get(mcpline_json_get(point, "no"), "z"), &integer));
    IS(MCPLINE_OVERFLOW, mcpline_json_base64(mcpline_json_get(point, "b"), bytes, 2, &length));
    OK(mcpline_json_base64(mcpline_json_get(point, "b"), bytes, length, &length));
    CHECK(length == 3 && bytes[2] == 0xFF);
    IS(MCPLINE_INVALID_VALUE, mcpline_json_base64(mcpline_json_get(point, "s"), bytes, 3, &length));
}

static void numbers_are_read_and_written_as_firmware_has_them(void) {
    float single;
    int64_t scaled;
    OK(mcpline_json_float(MCPLINE_LITERAL(21.3), &single));
    OK(mcpline_json_fixed(MCPLINE_LITERAL(-21.3), 2, &scaled));
    CHECK(single == 21.3f && scaled == -2130);
    IS(MCPLINE_INVALID_VALUE, mcpline_json_float(MCPLINE_LITERAL(1e39), &single));
    IS(MCPLINE_INVALID_VALUE, mcpline_json_fixed(MCPLINE_LITERAL(21.35), 1, &scaled));
    IS(MCPLINE_WRONG_TYPE, mcpline_json_fixed(MCPLINE_LITERAL("1"), 1, &scaled));

    char buffer[32];
    mcpline_writer writer = {0};
    mcpline_json json;
    OK(mcpline_writer_init(&writer, sizeof writer, buffer, sizeof buffer));
    mcpline_write_array(&writer);
    mcpline_write_float(&writer, 21.3f);
    mcpline_write_fixed(&writer, -2130, 2);
    mcpline_write_end(&writer);
    OK(mcpline_writer_finish(&writer, &json, NULL));
    SAME(json, "[21.3,-21.30]");
}

static void check_call(const mcpline_message *message) {
    mcpline_node params = mcpline_node_payload(message), item;
    mcpline_node name = mcpline_node_get(params, "name");
    mcpline_node pins = mcpline_node_get(mcpline_node_get(params, "arguments"), "pins");
    mcpline_children children;
    mcpline_str key;
    char text[8];
    size_t length;
    OK(mcpline_node_copy(&name, text, sizeof text, NULL));
    CHECK(name.kind == MCPLINE_KIND_STRING && name.text.is_escaped && !strcmp(text, "a\nb"));
    IS(MCPLINE_OVERFLOW, mcpline_node_copy(&name, text, 3, &length));
    CHECK(length == 3);
    IS(MCPLINE_WRONG_TYPE, mcpline_node_copy(&pins, text, sizeof text, NULL));
    IS(MCPLINE_WRONG_TYPE, mcpline_node_iterate(&name, &children));

    const char *items[] = {"null", "true", "-2.5", "\"x\"", "[]", "{\"a\":1}"};
    OK(mcpline_node_iterate(&pins, &children));
    for (mcpline_kind kind = MCPLINE_KIND_NULL; kind <= MCPLINE_KIND_OBJECT; kind++) {
        OK(mcpline_node_next(&children, &key, &item));
        SAME(item.json, items[kind - 1]);
        SAME(item.text, kind == MCPLINE_KIND_STRING ? "x" : "");
        CHECK(item.kind == kind && key.size == 0);
    }
    IS(MCPLINE_MISSING, mcpline_node_next(&children, NULL, &item));
    IS(MCPLINE_BAD_POINTER, mcpline_node_next(&children, NULL, NULL));

    mcpline_walk walk;
    mcpline_visit visits[3];
    char walked[64] = "";
    OK(mcpline_node_walk(&pins, &walk));
    for (size_t count; (count = mcpline_walk_next(&walk, visits, 3));) {
        for (size_t at = 0; at < count; at++) {
            OK(mcpline_visit_copy(&visits[at], text, sizeof text, NULL));
            sprintf(walked + strlen(walked), "%s:%d ", text, (int)visits[at].kind);
        }
    }
    CHECK(!strcmp(walked, "[:5 null:1 true:2 -2.5:3 x:4 [:5 ]:0 {:6 a:4 1:3 }:0 ]:0 "));

    mcpline_node whole = mcpline_node_whole(message), none = mcpline_node_get(mcpline_node_get(whole, "no"), "x");
    IS(MCPLINE_MISSING, mcpline_node_iterate(&none, &children));
    OK(mcpline_node_iterate(&whole, &children));
    OK(mcpline_node_next(&children, &key, &item));
    SAME(key, "id");
    SAME(item.json, "1");
}

static void nodes_read_the_same_with_any_room_for_the_index(void) {
    static const char line[] = "{\"id\":1,\"jsonrpc\":\"2.0\",\"method\":\"m\",\"params\":{\"name\":0, \"n\\u0061me\":\"a\\nb\","
                               "\"arguments\":{\"pins\":[null,true, -2.5,\"x\",[],{\"a\":1} ]}}}\n";
    static char buffer[512];
    for (size_t room = sizeof line; room <= sizeof buffer; room++) {
        const uint8_t *bytes = (const uint8_t *)line;
        size_t size = sizeof line - 1;
        mcpline_decoder decoder = {0};
        mcpline_message message;
        mcpline_node node;
        OK(mcpline_decoder_init(&decoder, sizeof decoder, buffer, room));
        OK(mcpline_decode(&decoder, &bytes, &size, &message));
        check_call(&message);
        OK(mcpline_node_parse(mcpline_json_of(line), buffer, room, &node));
        SAME(mcpline_node_get(node, "method").text, "m");
        IS(MCPLINE_INVALID_JSON, mcpline_node_parse(mcpline_json_of("[1,]"), buffer, room, &node));
    }
}

static void a_string_is_compared_and_copied_unescaped(void) {
    mcpline_str text;
    char copy[6];
    size_t length;
    OK(mcpline_json_str(mcpline_json_of("\"caf\\u00e9\""), &text));
    CHECK(mcpline_str_equals(text, "caf\xC3\xA9") && !mcpline_str_equals(text, "caf"));
    IS(MCPLINE_OVERFLOW, mcpline_str_copy(text, copy, 5, &length));
    OK(mcpline_str_copy(text, copy, length + 1, NULL));
    CHECK(!strcmp(copy, "caf\xC3\xA9"));
    OK(mcpline_json_str(mcpline_json_of("\"a\\u0000b\""), &text));
    IS(MCPLINE_INVALID_VALUE, mcpline_str_copy(text, copy, sizeof copy, NULL));
    OK(mcpline_str_copy(text, copy, sizeof copy, &length));
    CHECK(length == 3);
}

static void objects_and_arrays_are_walked_in_order(void) {
    mcpline_iterator members, items;
    mcpline_str key;
    mcpline_json value;
    OK(mcpline_json_iterate(MCPLINE_LITERAL({"a": [1, "]"], "b": null}), &members));
    OK(mcpline_json_next(&members, &key, &value));
    SAME(key, "a");
    OK(mcpline_json_iterate(value, &items));
    OK(mcpline_json_next(&items, NULL, &value));
    OK(mcpline_json_next(&items, NULL, &value));
    SAME(value, "\"]\"");
    IS(MCPLINE_MISSING, mcpline_json_next(&items, NULL, &value));
    OK(mcpline_json_next(&members, &key, &value));
    CHECK(mcpline_json_kind(value) == MCPLINE_KIND_NULL);
    IS(MCPLINE_WRONG_TYPE, mcpline_json_iterate(value, &items));
}

static void a_span_that_is_made_up_or_has_changed_is_refused(void) {
    const char *json[] = {"\"\xFF\"", "\"\xC3", "\"\xC3\001\xA9\"", "\"\\\001\"", "1\001", "{\001:1}", "1 2",
                          "\xEF\xBB\xBF\"a\""};
    const char *escaped[] = {"\xC3", "\\", "\\u00", "a\"b", "\",\"", "\n"};
    char copy[16], source[] = "{\"key\":\"text\"}";
    mcpline_str text;
    mcpline_json value;
    mcpline_iterator members;
    for (size_t index = 0; index < MCPLINE_COUNT(json); index++)
        IS(MCPLINE_INVALID_JSON, mcpline_json_str(mcpline_json_of(json[index]), &text));
    for (size_t index = 0; index < MCPLINE_COUNT(escaped); index++) {
        text = (mcpline_str){escaped[index], strlen(escaped[index]), 1};
        IS(MCPLINE_INVALID_JSON, mcpline_str_copy(text, copy, sizeof copy, NULL));
    }
    IS(MCPLINE_BAD_POINTER, mcpline_json_str((mcpline_json){NULL, 4}, &text));
    IS(MCPLINE_BAD_POINTER, mcpline_json_str((mcpline_json){"1", SIZE_MAX}, &text));
    OK(mcpline_json_iterate(mcpline_json_of(source), &members));
    OK(mcpline_json_str(mcpline_json_get(mcpline_json_of(source), "key"), &text));
    source[3] = source[9] = '\xF0';
    IS(MCPLINE_NOT_UTF8, mcpline_str_copy(text, copy, sizeof copy, NULL));
    IS(MCPLINE_INVALID_JSON, mcpline_json_next(&members, NULL, &value));
}

static void the_writer_makes_one_valid_value_or_says_why_not(void) {
    mcpline_writer writer = {0};
    char buffer[128];
    mcpline_json json;
    size_t needed;
    OK(mcpline_writer_init(&writer, sizeof writer, buffer, sizeof buffer));
    mcpline_write_object(&writer);
    mcpline_write_key(&writer, "a");
    mcpline_write_array(&writer);
    mcpline_write_null(&writer);
    mcpline_write_bool(&writer, 2);
    mcpline_write_int(&writer, -1);
    mcpline_write_uint(&writer, UINT64_MAX);
    mcpline_write_number(&writer, 0.5);
    mcpline_write_text(&writer, "\n");
    mcpline_write_base64(&writer, "\xFF", 1);
    mcpline_write_json(&writer, MCPLINE_LITERAL({ "b": 1 }));
    mcpline_write_string(&writer);
    mcpline_write_part(&writer, mcpline_str_of("x"));
    mcpline_write_part(&writer, mcpline_str_of("y"));
    for (int open = 3; open > 0; open--) mcpline_write_end(&writer);
    OK(mcpline_writer_finish(&writer, &json, NULL));
    SAME(json, "{\"a\":[null,true,-1,18446744073709551615,0.5,\"\\n\",\"/w==\",{\"b\":1},\"xy\"]}");
    IS(MCPLINE_MISUSE, mcpline_write_null(&writer));

    OK(mcpline_writer_init(&writer, sizeof writer, buffer, 3));
    IS(MCPLINE_BAD_POINTER, mcpline_write_json(&writer, json));
    OK(mcpline_writer_init(&writer, sizeof writer, buffer, 3));
    mcpline_write_str(&writer, mcpline_str_of("four"));
    IS(MCPLINE_OVERFLOW, mcpline_writer_finish(&writer, &json, &needed));
    CHECK(needed == 6);
    OK(mcpline_writer_init(&writer, sizeof writer, buffer, sizeof buffer));
    mcpline_write_text(&writer, "\xFF");
    mcpline_write_null(&writer);
    IS(MCPLINE_NOT_UTF8, mcpline_writer_finish(&writer, &json, NULL));
    OK(mcpline_writer_init(&writer, sizeof writer, buffer, sizeof buffer));
    mcpline_write_number(&writer, NAN);
    IS(MCPLINE_INVALID_VALUE, mcpline_writer_finish(&writer, &json, NULL));
}

static void any_chunking_gives_the_same_messages(void) {
    const char *input = "{\"jsonrpc\":\"2.0\",\"method\":\"a\",\"id\":\"7\"}\r\n\nnoise\n"
                        "{\"jsonrpc\":\"2.0\",\"id\":7,\"error\":{\"code\":-5,\"message\":\"m\"}}\n"
                        "{\"jsonrpc\":\"2.0\",\"id\":8,\"result\":[1]}";
    for (size_t step = 1, length = strlen(input); step <= length; step++) {
        mcpline_decoder decoder = {0};
        mcpline_message message;
        uint8_t buffer[128];
        int seen = 0;
        OK(mcpline_decoder_init(&decoder, sizeof decoder, buffer, sizeof buffer));
        for (size_t at = 0; at < length; at += step) {
            const uint8_t *bytes = (const uint8_t *)input + at;
            size_t size = length - at < step ? length - at : step;
            while (mcpline_decode(&decoder, &bytes, &size, &message) == MCPLINE_OK) {
                if (++seen == 1) SAME(message.id, "\"7\""), SAME(message.method, "a"), SAME(message.payload, "{}");
                if (seen == 2) CHECK(message.fault.kind == MCPLINE_FAULT_INVALID_JSON), SAME(message.fault.text, "noise");
                if (seen == 3) CHECK(message.kind == MCPLINE_MESSAGE_ERROR && message.code == -5);
            }
            CHECK(size == 0);
        }
        OK(mcpline_decoder_finish(&decoder, &message));
        CHECK(seen == 3 && message.kind == MCPLINE_MESSAGE_RESPONSE);
        IS(MCPLINE_MISSING, mcpline_decoder_finish(&decoder, &message));
    }
}

static struct {
    const char *stub;
    size_t bytes;
    int steps[7];
} spilled;

static mcpline_plan plan(void *context, mcpline_site *site) {
    (void)context;
    site->longer_than = 16;
    return mcpline_site_is(site, "params/logs/*") ? MCPLINE_PLAN_TEXT : MCPLINE_PLAN_KEEP;
}

static void take(void *decoder, mcpline_step step, const mcpline_site *site, mcpline_str bytes) {
    mcpline_message message;
    IS(MCPLINE_REENTERED, mcpline_decoder_finish(decoder, &message));
    if (step == MCPLINE_STEP_BEGIN) CHECK(site->path[2].index == 1), spilled.stub = site->stub;
    spilled.steps[step]++;
    spilled.bytes += bytes.size;
}

static void a_long_string_streams_out_of_one_small_buffer_and_spills_from_another(void) {
    static mcpline_writer writer;
    static mcpline_encoder encoder;
    static mcpline_decoder decoder;
    uint8_t params[64], output[64], line[128];
    int tries = 0;
    mcpline_outgoing outgoing = {.kind = MCPLINE_MESSAGE_NOTIFICATION, .text = mcpline_str_of("up"),
                                 .stream = {read_log_lines, &tries, 0}};
    OK(mcpline_writer_init(&writer, sizeof writer, params, sizeof params));
    mcpline_write_object(&writer), mcpline_write_key(&writer, "logs"), mcpline_write_array(&writer);
    mcpline_write_text(&writer, "short"), mcpline_write_stub(&writer);
    mcpline_write_end(&writer), mcpline_write_end(&writer);
    OK(mcpline_writer_finish(&writer, &outgoing.payload, NULL));
    OK(mcpline_encoder_init(&encoder, sizeof encoder, output, sizeof output));
    OK(mcpline_decoder_init(&decoder, sizeof decoder, line, sizeof line));
    OK(mcpline_decoder_spill(&decoder, &(mcpline_spill){.plan = plan, .take = take, .context = &decoder}));
    OK(mcpline_encoder_stream(&encoder, &outgoing));
    IS(MCPLINE_BUSY, mcpline_encoder_stream(&encoder, &outgoing));

    mcpline_message message;
    mcpline_status pumped, decoded;
    do {
        const uint8_t *bytes;
        pumped = mcpline_encoder_pump(&encoder);
        size_t count = mcpline_encoder_pending(&encoder, &bytes), left = count;
        decoded = mcpline_decode(&decoder, &bytes, &left, &message);
        OK(mcpline_encoder_sent(&encoder, count));
    } while (pumped == MCPLINE_BUSY);
    OK(pumped), OK(decoded);
    CHECK(spilled.bytes == 3 * LOG_LINES && spilled.steps[MCPLINE_STEP_END] == 1);
    CHECK(spilled.steps[MCPLINE_STEP_COMMIT] == 1);

    mcpline_iterator logs;
    mcpline_json log;
    mcpline_str text;
    OK(mcpline_json_iterate(mcpline_json_get(message.payload, "logs"), &logs));
    OK(mcpline_json_next(&logs, NULL, &log)), OK(mcpline_json_str(log, &text));
    OK(mcpline_json_next(&logs, NULL, &log));
    IS(MCPLINE_SPILLED, mcpline_json_str(log, &text));
    CHECK(log.data == spilled.stub);
    IS(MCPLINE_MISUSE, mcpline_encoder_pump(&encoder));
}

static void the_encoder_queues_whole_lines_or_nothing(void) {
    mcpline_encoder encoder = {0};
    uint8_t output[80];
    mcpline_str pending;
    const uint8_t *bytes;
    mcpline_outgoing reply = {.kind = MCPLINE_MESSAGE_ERROR, .code = -1, .text = mcpline_str_of("no")};
    OK(mcpline_encoder_init(&encoder, sizeof encoder, output, sizeof output));
    OK(mcpline_encode(&encoder, &reply));
    IS(MCPLINE_BUSY, mcpline_encode(&encoder, &reply));
    pending.size = mcpline_encoder_pending(&encoder, &bytes), pending.data = (const char *)bytes;
    SAME(pending, "{\"jsonrpc\":\"2.0\",\"error\":{\"code\":-1,\"message\":\"no\"}}\n");
    OK(mcpline_encoder_sent(&encoder, SIZE_MAX));
    reply.kind = MCPLINE_MESSAGE_RESPONSE;
    IS(MCPLINE_MISSING, mcpline_encode(&encoder, &reply));
    reply.id = MCPLINE_LITERAL(1.5);
    IS(MCPLINE_WRONG_TYPE, mcpline_encode(&encoder, &reply));
    reply.id = MCPLINE_LITERAL(1), reply.payload = mcpline_json_of("[" MCPLINE_STREAMED "]");
    IS(MCPLINE_SPILLED, mcpline_encode(&encoder, &reply));
    CHECK(mcpline_encoder_pending(&encoder, &bytes) == 0);

    char payload[] = "\"a message that is changed by its caller before all of it has been sent\"";
    reply.payload = mcpline_json_of(payload);
    IS(MCPLINE_OVERFLOW, mcpline_encode(&encoder, &reply));
    OK(mcpline_encoder_stream(&encoder, &reply));
    IS(MCPLINE_BUSY, mcpline_encoder_pump(&encoder));
    OK(mcpline_encoder_sent(&encoder, SIZE_MAX));
    payload[60] = '\xFF';
    IS(MCPLINE_FAILED, mcpline_encoder_pump(&encoder));
    CHECK(mcpline_encoder_pending(&encoder, &bytes) == 4 && !memcmp(bytes, " \\!\n", 4));
}

static void a_block_that_is_null_short_misaligned_blank_moved_or_foreign_is_refused(void) {
    static mcpline_server server, moved;
    static mcpline_decoder decoder;
    static uint8_t line[64], output[64];
    const uint8_t *bytes;
    void *misaligned = (char *)&server + 1, *foreign = &decoder;
#define INIT(server, size, line) mcpline_server_init(server, size, "a", "1", line, 64, output, 64)
    IS(MCPLINE_BAD_POINTER, INIT(NULL, sizeof server, line));
    IS(MCPLINE_BAD_POINTER, INIT(misaligned, sizeof server - 1, line));
    IS(MCPLINE_BAD_POINTER, INIT(&server, sizeof server, NULL));
    IS(MCPLINE_BAD_POINTER, INIT(&server, sizeof server, output));
    IS(MCPLINE_BAD_POINTER, INIT(&server, sizeof server, &server));
    IS(MCPLINE_BAD_STATE, INIT(&server, sizeof(void *), line));
    IS(MCPLINE_NOT_UTF8, mcpline_server_init(&server, sizeof server, "\xFF", "1", line, 64, output, 64));
    IS(MCPLINE_BAD_STATE, mcpline_sent(&server, 0));
    OK(INIT(&server, sizeof server, line));
    moved = server;
    IS(MCPLINE_BAD_STATE, mcpline_sent(&moved, 0));
    IS(MCPLINE_BAD_POINTER, mcpline_sent(misaligned, 0));
    OK(mcpline_decoder_init(&decoder, sizeof decoder, line, sizeof line));
    IS(MCPLINE_BAD_STATE, mcpline_sent(foreign, 0));
    IS(MCPLINE_BAD_POINTER, mcpline_decode(&decoder, NULL, NULL, NULL));
    IS(MCPLINE_BAD_POINTER, mcpline_reply_text(NULL, "text"));
    CHECK(!mcpline_feed(NULL, "a", 1) && !mcpline_feed(&server, NULL, 1));
    CHECK(!mcpline_pending(NULL, &bytes) && !mcpline_pending(&server, NULL));
}

static void each_status_has_a_text_of_its_own(void) {
    for (mcpline_status one = MCPLINE_OK; one >= MCPLINE_REFUSED; one--)
        for (mcpline_status other = one + 1; other <= 1; other++)
            CHECK(strcmp(mcpline_status_text(one), mcpline_status_text(other)));
}

int main(void) {
    RUN(json_is_read_without_coercion);
    RUN(numbers_are_read_and_written_as_firmware_has_them);
    RUN(nodes_read_the_same_with_any_room_for_the_index);
    RUN(a_string_is_compared_and_copied_unescaped);
    RUN(objects_and_arrays_are_walked_in_order);
    RUN(a_span_that_is_made_up_or_has_changed_is_refused);
    RUN(the_writer_makes_one_valid_value_or_says_why_not);
    RUN(any_chunking_gives_the_same_messages);
    RUN(a_long_string_streams_out_of_one_small_buffer_and_spills_from_another);
    RUN(the_encoder_queues_whole_lines_or_nothing);
    RUN(a_block_that_is_null_short_misaligned_blank_moved_or_foreign_is_refused);
    RUN(each_status_has_a_text_of_its_own);
    return 0;
}
