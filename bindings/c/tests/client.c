// The client, against the server, in each era.
#include "greenhouse.h"

static mcpline_client client;
static mcpline_client_event event;
static mcpline_revision era;
static uint64_t now;

// Moves bytes both ways until the client has an event, and says whether it has.
static int next(void) {
    const uint8_t *bytes;
    for (int quiet = 0; quiet < 4; quiet++) {
        if (mcpline_client_poll(&client, now, &event) == MCPLINE_OK) return 1;
        size_t count = mcpline_client_pending(&client, &bytes);
        size_t up = mcpline_feed(house.server, bytes, count);
        OK(mcpline_client_sent(&client, up));
        count = mcpline_pending(house.server, &bytes);
        size_t down = mcpline_client_feed(&client, bytes, count);
        OK(mcpline_sent(house.server, down));
        if (up || down) quiet = 0;
    }
    return 0;
}

#define EXPECT(wanted) (CHECK(next()), CHECK(event.kind == (wanted)))

static const char *value(void) {
    static char text[4096];
    snprintf(text, sizeof text, "%.*s", (int)event.value.size, event.value.data);
    return text;
}

static void connect(void) {
    static mcpline_client_slot calls[2];
    static mcpline_ask_slot asks[2];
    static uint8_t line[2048], output[512];
    const mcpline_client_config config = {
        .name = "probe", .version = "1", .line = line, .line_size = sizeof line,
        .output = output, .output_size = sizeof output, .calls = calls, .calls_size = sizeof calls,
        .asks = asks, .asks_size = sizeof asks, .capabilities = MCPLINE_CAN_ELICITATION_FORM,
        .revision = era, .timeout_ms = 100, .details = MCPLINE_JSON_TEXT({"title": "Probe"}),
    };
    open_house();
    OK(mcpline_client_init(&client, sizeof client, &config));
    IS(MCPLINE_MISUSE, mcpline_client_request(&client, &(mcpline_request){.tool = "echo"}, now, NULL));
    EXPECT(MCPLINE_CLIENT_DESCRIBED);
    HAS(value(), "Be kind.");
    EXPECT(MCPLINE_CLIENT_READY);
    CHECK(event.revision == era && mcpline_client_revision(&client) == era);
    CHECK(mcpline_client_server_capabilities(&client) & MCPLINE_CAN_PROMPTS);
    CHECK(!next());
}

static mcpline_call_id send(mcpline_request request) {
    mcpline_call_id id;
    OK(mcpline_client_request(&client, &request, now, &id));
    return id;
}

static void a_call_ends_with_its_result_or_the_servers_error(void) {
    connect();
    mcpline_call_id id = send((mcpline_request){.tool = "echo", .params = MCPLINE_LITERAL({"text": "hi"})});
    EXPECT(MCPLINE_CLIENT_RESULT);
    CHECK(event.id == id);
    HAS(value(), "text":"hi");
    send((mcpline_request){.resource = "house:rules"});
    EXPECT(MCPLINE_CLIENT_RESULT);
    HAS(value(), "uri":"house:rules");
    send((mcpline_request){.prompt = "none"});
    EXPECT(MCPLINE_CLIENT_FAILED);
    CHECK(event.failure == MCPLINE_FAILURE_REJECTED && event.message.code == -32602);
    SAME(event.text, "unknown prompt: none");
}

static void a_bad_request_changes_nothing(void) {
    const uint8_t *bytes;
    connect();
    IS(MCPLINE_BAD_POINTER, mcpline_client_request(&client, &(mcpline_request){0}, now, NULL));
    IS(MCPLINE_NOT_UTF8, mcpline_client_request(&client, &(mcpline_request){.tool = "\xFF"}, now, NULL));
    mcpline_request request = {.tool = "echo", .params = MCPLINE_LITERAL([1])};
    IS(MCPLINE_WRONG_TYPE, mcpline_client_stream(&client, &request, now, NULL));
    SAME(mcpline_client_reason(&client), "expected an object");
    CHECK(!next() && !mcpline_client_pending(&client, &bytes));
}

static void a_list_is_followed_through_its_pages(void) {
    int pages = 1;
    connect();
    OK(mcpline_server_page_size(house.server, 2));
    send((mcpline_request){.method = "tools/list"});
    for (; next() && event.kind == MCPLINE_CLIENT_PAGE; pages++)
        send((mcpline_request){.method = "tools/list", .sequel = event.sequel});
    CHECK(event.kind == MCPLINE_CLIENT_RESULT && pages == (MCPLINE_COUNT(tools) + 1) / 2);
}

static void a_call_has_progress_and_can_time_out_or_be_cancelled(void) {
    connect();
    mcpline_call_id id = send((mcpline_request){.tool = "water", .wants_progress = 1});
    CHECK(!next() && mcpline_client_deadline(&client) == now + 100);
    OK(mcpline_progress(house.server, house.ticket, 1, 3, NULL));
    EXPECT(MCPLINE_CLIENT_PROGRESS);
    HAS(value(), "progress":1,"total":3);
    OK(mcpline_client_set_deadline(&client, id, now + 500));
    now += 499;
    CHECK(!next());
    now += 1;
    EXPECT(MCPLINE_CLIENT_FAILED);
    CHECK(event.failure == MCPLINE_FAILURE_TIMED_OUT && !next() && house.cancelled == house.ticket);

    id = send((mcpline_request){.tool = "water"});
    OK(mcpline_client_cancel(&client, id));
    EXPECT(MCPLINE_CLIENT_FAILED);
    CHECK(event.failure == MCPLINE_FAILURE_CANCELLED);
    IS(MCPLINE_STALE, mcpline_client_cancel(&client, id));
}

static void the_server_gets_the_input_that_it_asks_for(void) {
#define ANSWER "{\"action\": \"accept\", \"content\": {\"plant\": \"mint\"}}"
    connect();
    send((mcpline_request){.tool = "plant"});
    if (era == MCPLINE_2026_07_28) {
        EXPECT(MCPLINE_CLIENT_INPUT_REQUIRED);
        HAS(value(), "which":{"method":"elicitation/create");
        send((mcpline_request){.tool = "plant", .sequel = event.sequel,
                               .responses = mcpline_json_of("{\"which\": " ANSWER "}")});
    } else {
        EXPECT(MCPLINE_CLIENT_ASKED);
        SAME(event.text, "elicitation/create");
        OK(mcpline_client_answer(&client, event.id, mcpline_json_of(ANSWER)));
        IS(MCPLINE_STALE, mcpline_client_refuse(&client, event.id, 1, "late"));
    }
    EXPECT(MCPLINE_CLIENT_RESULT);
    HAS(value(), "bed 4"},{"type":"text","text":"mint");
}

static void changes_arrive_until_the_client_stops_listening(void) {
    mcpline_call_id id;
    connect();
    OK(mcpline_client_listen(&client, MCPLINE_CAN_TOOLS, "house:rules", now, &id));
    EXPECT(era == MCPLINE_2026_07_28 ? MCPLINE_CLIENT_LISTENING : MCPLINE_CLIENT_RESULT);
    OK(mcpline_server_change(house.server, MCPLINE_CHANGE_TOOLS, NULL));
    EXPECT(MCPLINE_CLIENT_CHANGED);
    CHECK(event.change == MCPLINE_CHANGE_TOOLS);
    OK(mcpline_server_change(house.server, MCPLINE_CHANGE_RESOURCE_UPDATED, "house:rules"));
    EXPECT(MCPLINE_CLIENT_CHANGED);
    SAME(event.text, "house:rules");
    OK(mcpline_client_unlisten(&client, id, "house:rules", now));
    while (next()) CHECK(event.kind != MCPLINE_CLIENT_CHANGED);
    OK(mcpline_server_change(house.server, MCPLINE_CHANGE_RESOURCE_UPDATED, "house:rules"));
    CHECK(!next());
}

static void a_request_of_any_length_streams(void) {
    int tries = 0;
    mcpline_request request = {.tool = "upload", .stream = {read_log_lines, &tries, 1},
                               .params = mcpline_json_of("{\"a\":[{}],\"file\":" MCPLINE_STREAMED "}")};
    connect();
    OK(mcpline_client_stream(&client, &request, now, NULL));
    IS(MCPLINE_BUSY, mcpline_client_stream(&client, &request, now, NULL));
    EXPECT(MCPLINE_CLIENT_RESULT);
    HAS(value(), "text":"300000");
    CHECK(!mcpline_client_is_sending(&client));

    request.stream = (mcpline_stream){read_bad_text, NULL, 0};
    OK(mcpline_client_stream(&client, &request, now, NULL));
    EXPECT(MCPLINE_CLIENT_FAILED);
    CHECK(event.failure == MCPLINE_FAILURE_LOCAL && event.status == MCPLINE_INVALID_VALUE);
}

static mcpline_plan plan_text(void *context, mcpline_site *site) {
    (void)context;
    return mcpline_site_is(site, "result/content/*/text") ? MCPLINE_PLAN_TEXT : MCPLINE_PLAN_KEEP;
}

static void count_bytes(void *total, mcpline_step step, const mcpline_site *site, mcpline_str bytes) {
    (void)step, (void)site;
    *(size_t *)total += bytes.size;
    IS(MCPLINE_REENTERED, mcpline_client_reconnect(&client));
}

static void a_result_of_any_length_spills(void) {
    size_t total = 0;
    connect();
    send((mcpline_request){.tool = "read_log"});
    EXPECT(MCPLINE_CLIENT_FAILED);
    CHECK(event.message.fault.kind == MCPLINE_FAULT_TOO_LONG);
    OK(mcpline_client_spill(&client, &(mcpline_spill){.plan = plan_text, .take = count_bytes, .context = &total}));
    send((mcpline_request){.tool = "read_log"});
    EXPECT(MCPLINE_CLIENT_RESULT);
    CHECK(total == 3 * LOG_LINES);
}

static mcpline_plan plan_to_drop_strings(void *context, mcpline_site *site) {
    (void)context;
    return site->kind == MCPLINE_KIND_STRING ? MCPLINE_PLAN_DROP : MCPLINE_PLAN_KEEP;
}

static void a_spill_never_gets_the_cursor(void) {
    size_t total = 0;
    char page[128];
    connect();
    const mcpline_spill spill = {.plan = plan_to_drop_strings, .take = count_bytes, .context = &total, .plans_every_line = 1};
    OK(mcpline_client_spill(&client, &spill));
    mcpline_call_id id = send((mcpline_request){.method = "tools/list"});
    snprintf(page, sizeof page, "{\"jsonrpc\":\"2.0\",\"id\":%u,\"result\":{\"tools\":[],\"nextCursor\":\"two\"}}", (unsigned)id);
    OK(mcpline_client_receive(&client, mcpline_json_of(page)));
    OK(mcpline_client_poll(&client, now, &event));
    CHECK(event.kind == MCPLINE_CLIENT_PAGE);
    CHECK(event.sequel.token.size == 5 && !memcmp(event.sequel.token.data, "\"two\"", 5));
}

static void a_listen_that_is_not_acknowledged_times_out(void) {
    mcpline_call_id id;
    connect();
    OK(mcpline_client_listen(&client, MCPLINE_CAN_TOOLS, "house:rules", now, &id));
    now += 100;
    OK(mcpline_client_poll(&client, now, &event));
    CHECK(event.id == id && event.failure == MCPLINE_FAILURE_TIMED_OUT);
}

static void a_message_can_come_whole_and_on_several_lines(void) {
    connect();
    mcpline_json news = mcpline_json_of("{\"jsonrpc\": \"2.0\",\n \"method\": \"news\"\n}\n");
    OK(mcpline_client_receive(&client, news));
    IS(MCPLINE_BUSY, mcpline_client_receive(&client, news));
    EXPECT(MCPLINE_CLIENT_NOTIFICATION);
    SAME(event.message.method, "news");
    CHECK(!next());
}

static void the_end_of_input_fails_the_calls_and_a_new_link_opens_again(void) {
    connect();
    send((mcpline_request){.tool = "water"});
    CHECK(!next() && mcpline_client_feed(&client, "{\"cut", 5) == 5);
    OK(mcpline_client_end_input(&client));
    EXPECT(MCPLINE_CLIENT_STRAY);
    CHECK(event.message.fault.kind == MCPLINE_FAULT_CUT_OFF);
    EXPECT(MCPLINE_CLIENT_FAILED);
    CHECK(event.failure == MCPLINE_FAILURE_CLOSED);
    EXPECT(MCPLINE_CLIENT_CLOSED);
    OK(mcpline_server_reset(house.server));
    OK(mcpline_client_reconnect(&client));
    EXPECT(MCPLINE_CLIENT_DESCRIBED);
    EXPECT(MCPLINE_CLIENT_READY);
}

int main(void) {
    for (era = MCPLINE_2025_11_25; era <= MCPLINE_2026_07_28; era++) {
        puts(mcpline_revision_name(era));
        RUN(a_call_ends_with_its_result_or_the_servers_error);
        RUN(a_bad_request_changes_nothing);
        RUN(a_list_is_followed_through_its_pages);
        RUN(a_call_has_progress_and_can_time_out_or_be_cancelled);
        RUN(the_server_gets_the_input_that_it_asks_for);
        RUN(changes_arrive_until_the_client_stops_listening);
        RUN(a_request_of_any_length_streams);
        RUN(a_result_of_any_length_spills);
        RUN(a_spill_never_gets_the_cursor);
        RUN(a_listen_that_is_not_acknowledged_times_out);
        RUN(a_message_can_come_whole_and_on_several_lines);
        RUN(the_end_of_input_fails_the_calls_and_a_new_link_opens_again);
    }
    close_house();
    return 0;
}
