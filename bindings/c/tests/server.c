// The server, as its client sees it on the wire.
#include "greenhouse.h"

static char wire[1 << 20];

// Feeds `input`, and gives all that the server then sends.
static const char *exchange(const char *input) {
    size_t length = 0, left = strlen(input), count;
    const uint8_t *bytes;
    for (int quiet = 0; left > 0 || quiet < 2; quiet++) {
        size_t taken = mcpline_feed(house.server, input, left < 7 ? left : 7);
        input += taken, left -= taken;
        if (taken) quiet = -1;
        if (!(count = mcpline_pending(house.server, &bytes))) continue;
        CHECK(length + count < sizeof wire);
        memcpy(wire + length, bytes, count);
        OK(mcpline_sent(house.server, count));
        length += count, quiet = -1;
    }
    wire[length] = 0;
    return wire;
}

#define LINE(method, params) "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"" method "\",\"params\":" params "}\n"
#define REQUEST(method, ...) exchange(LINE(method, #__VA_ARGS__))
#define CALL(...) exchange(LINE("tools/call", #__VA_ARGS__))

static void shake_hands(void) {
    REQUEST("initialize", {"protocolVersion":"2025-11-25","capabilities":{"elicitation":{}}});
    HAS(wire, "protocolVersion":"2025-11-25");
    exchange("{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n");
}

static mcpline_server *connect(void) {
    open_house();
    shake_hands();
    return house.server;
}

static void a_declaration_yields_the_schema(void) {
    connect();
    REQUEST("tools/list", {});
    HAS(wire, "on":{"type":"boolean","description":"Whether lit"});
    HAS(wire, "trim":{"type":"integer","minimum":-128,"maximum":127});
    HAS(wire, "level":{"type":"integer","minimum":1,"maximum":1000,"default":50});
    HAS(wire, "gain":{"type":"number","minimum":0.0,"maximum":1.5,"default":1});
    HAS(wire, "fade":{"type":"string","enum":["slow","fast"],"default":"slow"});
    HAS(wire, "room":{"type":"string","maxLength":5,"description":"(within 5 bytes of UTF-8)"});
    HAS(wire, "items":{"type":"integer","minimum":0},"minItems":1,"maxItems":2});
    HAS(wire, "annotations":{"idempotentHint":true},"inputSchema":{"type":"object");
    HAS(wire, "extra":{"type":"object"}},"required":["on"]});
    HAS(wire, "file":{"type":"string","contentEncoding":"base64"});
}

static void arguments_arrive_in_their_fields(void) {
    connect();
    HAS(CALL({"name":"dim","arguments":{"on":false}}), "0 0 50 1 0 0 <>  0");
    CALL({"name":"dim","arguments":{"on":true,"trim":-128,"level":1e3,"gain":0.25,"ratio":-1.5,
          "fade":"fast","room":"a\tb","pins":[2,3],"extra":{}}});
    HAS(wire, "1 -128 1000 0.25 -1.5 1 <a\tb> [2,3] 6");
}

static void an_argument_that_does_not_fit_is_named_to_the_model(void) {
    connect();
    HAS(CALL({"name":"dim"}), `on` is missing);
    HAS(CALL({"name":"dim","arguments":{"on":true,"trim":128}}), from -128 to 127);
    HAS(CALL({"name":"dim","arguments":{"on":true,"fade":"off"}}), one of: slow, fast);
    HAS(CALL({"name":"dim","arguments":{"on":true,"room":"cellar"}}), at most 5 characters);
    // Five characters pass the schema, and are too many bytes.
    HAS(CALL({"name":"dim","arguments":{"on":true,"room":"ééééé"}}), within 5 bytes of UTF-8);
    HAS(wire, "isError":true);
    exchange(LINE("tools/call", "{\"name\":\"dim\",\"arguments\":{\"on\":true,\"room\":\"a\\u0000\"}}"));
    HAS(wire, room: the value is too large, or holds U+0000);
}

static void a_reply_holds_every_kind_of_content(void) {
    connect();
    CALL({"name":"survey","_meta":{"progressToken":"p"}});
    HAS(wire, "progressToken":"p","progress":1,"total":2,"message":"looking");
    HAS(wire, "level":"error","logger":"survey","data":"frost");
    HAS(wire, "text":"-9223372036854775808"},{"type":"text","text":"21.5"});
    HAS(wire, {"type":"image","mimeType":"image/gif","data":"R0lG"},{"type":"resource_link");
    HAS(wire, "structuredContent":{"dry":true});
    HAS(CALL({"name":"stuck"}), "the roof is stuck"}],"isError":true);
}

static void a_deferred_call_reports_progress_and_is_finished_once(void) {
    mcpline_server *server = connect();
    CHECK(!*CALL({"name":"water","_meta":{"progressToken":9}}));
    CHECK(mcpline_is_waiting(server, house.ticket) && !mcpline_server_is_idle(server));
    OK(mcpline_progress(server, house.ticket, 1, 0, NULL));
    IS(MCPLINE_BUSY, mcpline_finish_int(server, house.ticket, 5));
    HAS(exchange(""), "progressToken":9,"progress":1});
    IS(MCPLINE_INVALID_VALUE, mcpline_progress(server, house.ticket, 1, 0, NULL));
    SAME(mcpline_server_reason(server), "progress must rise");
    OK(mcpline_progress_amount(server, house.ticket, 1.5, 2, "soon"));
    HAS(exchange(""), "progress":1.5,"total":2.0,"message":"soon");
    OK(mcpline_finish_int(server, house.ticket, -5));
    HAS(exchange(""), "id":1,"result":{"content":[{"type":"text","text":"-5"}]});
    IS(MCPLINE_STALE, mcpline_finish_text(server, house.ticket, "again"));
    CHECK(mcpline_server_is_idle(server));

    CALL({"name":"water"});
    OK(mcpline_finish(server, house.ticket, read_log, NULL));
    CHECK(strlen(exchange("")) > 4 * LOG_LINES);
    CALL({"name":"water"});
    OK(mcpline_finish_failure(server, house.ticket, "dry"));
    HAS(exchange(""), "dry"}],"isError":true);
}

static void a_cancelled_or_reset_call_has_a_harmless_ticket(void) {
    mcpline_server *server = connect();
    CALL({"name":"water"});
    exchange("{\"jsonrpc\":\"2.0\",\"method\":\"notifications/cancelled\",\"params\":{\"requestId\":1}}\n");
    CHECK(house.cancelled == house.ticket);
    IS(MCPLINE_STALE, mcpline_finish_text(server, house.ticket, "late"));
    CALL({"name":"water"});
    OK(mcpline_server_reset(server));
    IS(MCPLINE_STALE, mcpline_progress(server, house.ticket, 1, 0, NULL));
    IS(MCPLINE_STALE, mcpline_finish_int(server, 0, 1));
    CHECK(!*exchange(""));
}

static void a_reply_of_any_length_streams(void) {
    mcpline_message reply;
    connect();
    OK(mcpline_message_parse(mcpline_json_of(CALL({"name":"read_log"})), &reply));
    CHECK(reply.kind == MCPLINE_MESSAGE_RESPONSE);
    CHECK(reply.payload.size == 4 * LOG_LINES + strlen("{'content':[{'type':'text','text':''}]}"));
}

static void text_that_is_not_utf8_never_reaches_the_wire(void) {
    connect();
    HAS(CALL({"name":"bad_text"}), text is not UTF-8);
    CALL({"name":"bad_log"});
    CHECK(!strchr(wire, 0xFF) && house.events[MCPLINE_SERVER_ABANDONED] == 1);
    HAS(wire, "error":{"code":-32603);
}

static void an_argument_of_any_length_goes_to_the_stager(void) {
    static char file[40001];
    memset(file, 'Q', sizeof file - 1);
    connect();
    exchange("{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/call\",\"params\":{\"arguments\":{\"file\":\"");
    exchange(file);
    HAS(exchange("\"},\"name\":\"upload\"}}\n"), "text":"30000");
    CHECK(house.steps[MCPLINE_STEP_COMMIT] == 1 && house.steps[MCPLINE_STEP_ABORT] == 0);
}

static void resources_prompts_and_completions_come_from_their_tables(void) {
    connect();
    HAS(REQUEST("resources/list", {}), "name":"rules","uri":"house:rules","mimeType":"text/plain");
    HAS(REQUEST("resources/templates/list", {}), "uriTemplate":"house:plants/{name}");
    HAS(REQUEST("resources/read", {"uri":"house:rules"}), "text":"Shut the \"door\".");
    HAS(REQUEST("resources/read", {"uri":"house:picture"}), "blob":"/wAB");
    HAS(REQUEST("resources/read", {"uri":"house:plants/a%20b"}), "text":"a b");
    HAS(REQUEST("resources/read", {"uri":"house:plants/12345678"}), -32002);
    HAS(REQUEST("prompts/list", {}), "arguments":[{"name":"text","required":true}]);
    HAS(REQUEST("prompts/get", {"name":"care","arguments":{"text":"mint"}}), "role":"assistant");
    HAS(wire, "description":"Advice");
    REQUEST("completion/complete", {"ref":{"type":"ref/prompt","name":"care"},"argument":{"name":"text","value":"m"}});
    HAS(wire, "values":["m","care"]);
    HAS(REQUEST("house/mirror", {"a":[1]}), "result":{"a":[1]});
    HAS(REQUEST("house/refuse", {}), "code":7,"message":"no","data":[1]);
    HAS(REQUEST("house/other", {}), -32601);
}

static void changes_logs_and_pings_go_out_between_requests(void) {
    mcpline_server *server = connect();
    uint32_t id;
    OK(mcpline_server_change(server, MCPLINE_CHANGE_DISABLE_TOOL, "stuck"));
    HAS(exchange(""), notifications/tools/list_changed);
    HAS(CALL({"name":"stuck"}), unknown tool);
    IS(MCPLINE_INVALID_VALUE, mcpline_server_change(server, 99, NULL));
    OK(mcpline_server_log(server, 0, MCPLINE_LOG_DEBUG, NULL, MCPLINE_LITERAL(1)));
    CHECK(!*exchange(""));
    OK(mcpline_server_log(server, 0, MCPLINE_LOG_ALERT, NULL, MCPLINE_LITERAL(1)));
    OK(mcpline_server_notify(server, "house/news", MCPLINE_NO_JSON));
    OK(mcpline_server_ping(server, &id));
    HAS(exchange("noise\n"), "level":"alert","data":1);
    HAS(wire, "method":"house/news");
    HAS(wire, "method":"ping");
    CHECK(house.events[MCPLINE_SERVER_FAULT] == 1 && house.events[MCPLINE_SERVER_INITIALIZE] == 1);
}

static void a_request_for_input_times_out(void) {
    mcpline_server *server = connect();
    HAS(CALL({"name":"plant"}), "method":"elicitation/create");
    OK(mcpline_server_tick(server, 1));
    OK(mcpline_server_tick(server, 1001));
    HAS(exchange(""), timed out);
}

static void settings_shape_the_opening(void) {
    mcpline_server *server = open_house();
    OK(mcpline_server_serial_line(server));
    OK(mcpline_server_answer_noise(server));
    IS(MCPLINE_INVALID_VALUE, mcpline_server_revisions(server, 0, 9));
    OK(mcpline_server_revisions(server, MCPLINE_2024_11_05, MCPLINE_2025_06_18));
    CHECK(!strcmp(exchange(""), "\n"));
    HAS(exchange("noise\n"), -32700);
    HAS(REQUEST("initialize", {"protocolVersion":"2025-11-25"}), "protocolVersion":"2025-06-18");
    HAS(wire, "title":"The house");
    HAS(wire, "instructions":"Be kind.");
}

static void a_handler_cannot_come_back_into_its_server(void) {
    connect();
    HAS(CALL({"name":"meddle"}), "unharmed");
    for (size_t index = 0; index < MCPLINE_COUNT(house.seen); index++)
        IS(MCPLINE_REENTERED, house.seen[index]);
    IS(MCPLINE_BAD_STATE, mcpline_reply_text(house.kept_call, "late"));
    CHECK(mcpline_call_context(house.kept_call) == NULL);
}

static void setup_is_refused_when_it_would_do_harm(void) {
    static mcpline_server_slot slots[1];
    const uint8_t *bytes;
    mcpline_server *server = open_house();
    IS(MCPLINE_BAD_POINTER, mcpline_server_notes(server, house.memory[0], 8, 0));
    IS(MCPLINE_BAD_POINTER, mcpline_server_switches(server, server, 8));
    IS(MCPLINE_BAD_POINTER, mcpline_server_slots(server, NULL, sizeof slots));
    IS(MCPLINE_BAD_STATE, mcpline_server_slots(server, slots, sizeof slots - 1));
    IS(MCPLINE_BAD_POINTER, mcpline_server_tools(server, NULL, 1));
    shake_hands();
    CHECK(mcpline_feed(server, house.memory[0], 8) == 0);
    IS(MCPLINE_MISUSE, mcpline_server_slots(server, slots, sizeof slots));
    const char *list = "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/list\"}\n";
    CHECK(mcpline_feed(server, list, strlen(list)) && mcpline_pending(server, &bytes));
    IS(MCPLINE_BUSY, mcpline_server_tools(server, tools, 1));
    exchange("");
    OK(mcpline_server_tools(server, tools, 1));
    CHECK(!strstr(exchange(list), "dim"));
}

static void a_wrong_table_is_found_by_the_check_and_harmless_without_it(void) {
    static const mcpline_param outside = {.name = "x", .type_of = mcpline_type_json, .offset = 65535,
                                          .size = 16, .args_size = 8, .flags = MCPLINE_OPTIONAL};
    static const mcpline_param untyped = {.name = "x", .flags = MCPLINE_OPTIONAL};
    static const struct {
        mcpline_tool tool;
        mcpline_status status;
    } cases[] = {
        {{.name = "t"}, MCPLINE_BAD_POINTER},
        {{.name = "t", .handler = stuck, .description = "\xC0\x80"}, MCPLINE_NOT_UTF8},
        {{.name = "t", .handler = stuck, .annotations = "{"}, MCPLINE_INVALID_JSON},
        {{.name = "t", .handler = stuck, .input_schema = "{}"}, MCPLINE_INVALID_VALUE},
        {{.name = "t", .handler = stuck, .param_count = 3}, MCPLINE_BAD_POINTER},
        {{.name = "t", .handler = stuck, .params = &outside, .param_count = 1}, MCPLINE_OVERFLOW},
        {{.name = "t", .handler = stuck, .params = &untyped, .param_count = 1}, MCPLINE_BAD_POINTER},
    };
    mcpline_server *server = connect();
    for (size_t index = 0; index < MCPLINE_COUNT(cases); index++) {
        mcpline_str entry;
        OK(mcpline_server_tools(server, &cases[index].tool, 1));
        IS(cases[index].status, mcpline_server_check(server, &entry));
        SAME(entry, "t");
        CHECK(!strchr(REQUEST("tools/list", {}), 0xC0));
        HAS(CALL({"name":"t"}), "isError":true);
    }
}

int main(void) {
    RUN(a_declaration_yields_the_schema);
    RUN(arguments_arrive_in_their_fields);
    RUN(an_argument_that_does_not_fit_is_named_to_the_model);
    RUN(a_reply_holds_every_kind_of_content);
    RUN(a_deferred_call_reports_progress_and_is_finished_once);
    RUN(a_cancelled_or_reset_call_has_a_harmless_ticket);
    RUN(a_reply_of_any_length_streams);
    RUN(text_that_is_not_utf8_never_reaches_the_wire);
    RUN(an_argument_of_any_length_goes_to_the_stager);
    RUN(resources_prompts_and_completions_come_from_their_tables);
    RUN(changes_logs_and_pings_go_out_between_requests);
    RUN(a_request_for_input_times_out);
    RUN(settings_shape_the_opening);
    RUN(a_handler_cannot_come_back_into_its_server);
    RUN(setup_is_refused_when_it_would_do_harm);
    RUN(a_wrong_table_is_found_by_the_check_and_harmless_without_it);
    close_house();
    return 0;
}
