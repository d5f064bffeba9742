// A server that uses every feature. Its memory is from malloc, so that valgrind sees its bounds.
#include <stdbool.h>

#include "check.h"

static struct house {
    mcpline_server *server;
    void *memory[7];
    mcpline_ticket ticket, cancelled;
    mcpline_call *kept_call;
    mcpline_status seen[5];
    int tries, events[7], steps[5];
    size_t uploaded;
} house;

typedef struct {
    mcpline_str text;
} echo_args;

static mcpline_status echo(mcpline_call *call, const void *args) {
    return mcpline_reply_str(call, ((const echo_args *)args)->text);
}

typedef struct {
    bool on;
    int8_t trim;
    uint16_t level;
    float gain;
    double ratio;
    enum { SLOW, FAST } fade;
    char room[6];
    mcpline_json pins, extra;
    char padding[200];
} dim_args;

static mcpline_status dim(mcpline_call *call, const void *untyped) {
    const dim_args *args = untyped;
    char text[128];
    snprintf(text, sizeof text, "%d %d %d %g %g %d <%s> %.*s %d", args->on, args->trim, args->level,
             args->gain, args->ratio, (int)args->fade, args->room, (int)args->pins.size,
             args->pins.size ? args->pins.data : "", (int)mcpline_json_kind(args->extra));
    return mcpline_reply_text(call, text);
}

static mcpline_status water(mcpline_call *call, const void *args) {
    (void)args;
    return mcpline_defer(call, &((struct house *)mcpline_call_context(call))->ticket);
}

static mcpline_status read_log(mcpline_call *call, const void *args) {
    (void)args;
    return mcpline_reply_stream(call, read_log_lines, &house.tries);
}

static mcpline_status bad_log(mcpline_call *call, const void *args) {
    (void)args;
    return mcpline_reply_stream(call, read_bad_text, NULL);
}

static mcpline_status bad_text(mcpline_call *call, const void *args) {
    (void)args;
    return mcpline_reply_text(call, "caf\xE9");
}

static mcpline_status stuck(mcpline_call *call, const void *args) {
    (void)args;
    return mcpline_fail(call, "the roof is stuck");
}

static mcpline_status survey(mcpline_call *call, const void *args) {
    (void)args;
    OK(mcpline_call_progress(call, 1, 2, "looking"));
    OK(mcpline_call_log(call, MCPLINE_LOG_ERROR, "survey", MCPLINE_LITERAL("frost")));
    OK(mcpline_reply_int(call, INT64_MIN));
    OK(mcpline_reply_number(call, 21.5));
    OK(mcpline_reply_blob(call, "image/gif", "GIF", 3));
    OK(mcpline_reply_item(call, MCPLINE_LITERAL({"type": "resource_link", "uri": "a:b", "name": "b"})));
    return mcpline_reply_structured(call, MCPLINE_LITERAL({"dry": true}));
}

static mcpline_status upload(mcpline_call *call, const void *args) {
    (void)args;
    return mcpline_reply_int(call, (int64_t)house.uploaded);
}

static mcpline_status plant(mcpline_call *call, const void *args) {
    mcpline_json answer;
    mcpline_str text;
    (void)args;
    if (mcpline_call_answer(call, "which", &answer) == MCPLINE_MISSING) {
        mcpline_status status = mcpline_ask(call, "which", "elicitation/create", MCPLINE_LITERAL(
            {"message": "Which?", "requestedSchema": {"type": "object", "properties": {}}}));
        return status == MCPLINE_OK ? mcpline_remember(call, mcpline_str_of("bed 4")) : status;
    }
    OK(mcpline_call_remembered(call, &text));
    OK(mcpline_reply_str(call, text));
    OK(mcpline_json_str(mcpline_json_get(mcpline_json_get(answer, "content"), "plant"), &text));
    return mcpline_reply_str(call, text);
}

// Does what a handler must not.
static mcpline_status meddle(mcpline_call *call, const void *args) {
    static uint8_t line[64], output[64];
    const uint8_t *bytes;
    (void)args;
    house.kept_call = call;
    house.seen[0] = mcpline_server_reset(house.server);
    house.seen[1] = mcpline_finish_text(house.server, house.ticket, "now");
    house.seen[2] = mcpline_server_init(house.server, sizeof *house.server, "a", "1", line,
                                        sizeof line, output, sizeof output);
    house.seen[3] = mcpline_server_status(house.server);
    house.seen[4] = mcpline_decoder_init((void *)house.server, sizeof *house.server, line, sizeof line);
    CHECK(mcpline_feed(house.server, "\n", 1) == 0 && mcpline_pending(house.server, &bytes) == 0);
    return mcpline_reply_text(call, "unharmed");
}

static const mcpline_tool tools[] = {
    MCPLINE_TOOL(echo, "Echoes", MCPLINE_STR(echo_args, text)),
    {MCPLINE_HANDLER(dim, "Dims"),
     MCPLINE_PARAMS(MCPLINE_BOOL(dim_args, on, .description = "Whether lit"),
                    MCPLINE_INT(dim_args, trim, .flags = MCPLINE_OPTIONAL),
                    MCPLINE_UINT(dim_args, level, MCPLINE_RANGE(1, 1000), .default_json = "50"),
                    MCPLINE_NUMBER(dim_args, gain, MCPLINE_BETWEEN(0, 1.5), .default_json = "1"),
                    MCPLINE_NUMBER(dim_args, ratio, MCPLINE_RANGE(-2, 2), .default_json = "0"),
                    MCPLINE_CHOICE(dim_args, fade, MCPLINE_CHOICES("slow", "fast"),
                                   .default_json = "\"slow\""),
                    MCPLINE_STRING(dim_args, room, .flags = MCPLINE_OPTIONAL),
                    MCPLINE_UINT(dim_args, pins, MCPLINE_ITEMS(1, 2), .flags = MCPLINE_OPTIONAL),
                    MCPLINE_OBJECT(dim_args, extra, .flags = MCPLINE_OPTIONAL)),
     .title = "Dim", .annotations = MCPLINE_JSON_TEXT({"idempotentHint": true})},
    MCPLINE_TOOL0(water, "Defers"),
    MCPLINE_TOOL0(read_log, "Streams"),
    MCPLINE_TOOL0(bad_log, "Streams what is not text"),
    MCPLINE_TOOL0(bad_text, "Replies with what is not text"),
    MCPLINE_TOOL0(stuck, "Fails"),
    MCPLINE_TOOL0(survey, "Gives every kind of content"),
    MCPLINE_TOOL(upload, "Takes a file", MCPLINE_STREAMED_BYTES("file")),
    MCPLINE_TOOL0(plant, "Asks"),
    MCPLINE_TOOL0(meddle, "Comes back in"),
};

static mcpline_status read_plant(mcpline_call *call, const void *args) {
    char name[8];
    (void)args;
    if (mcpline_call_variable(call, "name", name, sizeof name) != MCPLINE_OK)
        return mcpline_reply_not_found(call);
    return mcpline_reply_text(call, name);
}

static const uint8_t picture[] = {0xFF, 0, 1};
static const mcpline_resource resources[] = {
    MCPLINE_TEXT_RESOURCE("house:rules", "rules", "Shut the \"door\".", .mime_type = "text/plain"),
    MCPLINE_BLOB_RESOURCE("house:picture", "picture", picture),
    MCPLINE_TEMPLATE("house:plants/{name}", "plant", read_plant, .description = "One plant"),
};

static mcpline_status care(mcpline_call *call, const void *args) {
    OK(echo(call, args));
    OK(mcpline_reply_as_assistant(call, 1));
    OK(mcpline_reply_text(call, "Water it."));
    return mcpline_reply_member(call, "description", MCPLINE_LITERAL("Advice"));
}

static const mcpline_prompt prompts[] = {MCPLINE_PROMPT(care, "Asks", MCPLINE_STR(echo_args, text))};

static mcpline_status complete(mcpline_call *call, const void *args) {
    mcpline_str typed;
    (void)args;
    OK(mcpline_json_str(mcpline_json_get(mcpline_call_arguments(call), "value"), &typed));
    OK(mcpline_reply_str(call, typed));
    return mcpline_reply_str(call, mcpline_call_subject(call));
}

static mcpline_status fall_back(mcpline_call *call, const void *args) {
    mcpline_message request;
    (void)args;
    OK(mcpline_call_request(call, &request));
    if (mcpline_str_equals(request.method, "house/mirror"))
        return mcpline_reply_result(call, request.payload);
    if (mcpline_str_equals(request.method, "house/refuse"))
        return mcpline_refuse(call, 7, "no", MCPLINE_LITERAL([1]));
    return mcpline_reply_not_found(call);
}

static mcpline_status stage(void *context, mcpline_step step, mcpline_str bytes) {
    CHECK(context == &house);
    house.steps[step]++;
    if (step == MCPLINE_STEP_BEGIN) CHECK(mcpline_str_equals(bytes, "file")), house.uploaded = 0;
    if (step == MCPLINE_STEP_DATA) house.uploaded += bytes.size;
    return MCPLINE_OK;
}

static void listen_to(void *context, const mcpline_server_event *event) {
    CHECK(context == &house);
    house.events[event->kind]++;
    if (event->kind == MCPLINE_SERVER_CANCELLED) house.cancelled = event->ticket;
}

static void close_house(void) {
    free(house.server);
    for (size_t index = 0; index < MCPLINE_COUNT(house.memory); index++) free(house.memory[index]);
    memset(&house, 0, sizeof house);
}

static mcpline_server *open_house(void) {
    const size_t slots = 2 * sizeof(mcpline_server_slot), subscriptions = 2 * sizeof(mcpline_subscription);
    const size_t sizes[] = {1024, 640, slots, 2048, subscriptions, 64, 2};
    void **memory = house.memory;
    close_house();
    for (size_t index = 0; index < MCPLINE_COUNT(sizes); index++) memory[index] = malloc(sizes[index]);
    mcpline_server *server = house.server = calloc(1, sizeof *server);
    OK(mcpline_server_init(server, sizeof *server, "house", "1", memory[0], sizes[0], memory[1], sizes[1]));
    OK(mcpline_server_context(server, &house));
    OK(mcpline_server_describe(server, "The house", "Be kind."));
    OK(mcpline_server_tools(server, tools, MCPLINE_COUNT(tools)));
    OK(mcpline_server_resources(server, resources, MCPLINE_COUNT(resources)));
    OK(mcpline_server_prompts(server, prompts, MCPLINE_COUNT(prompts)));
    OK(mcpline_server_completions(server, complete));
    OK(mcpline_server_fallback(server, fall_back));
    OK(mcpline_server_logging(server));
    OK(mcpline_server_on_event(server, listen_to));
    OK(mcpline_server_slots(server, memory[2], slots));
    OK(mcpline_server_notes(server, memory[3], sizes[3], 1000));
    OK(mcpline_server_subscriptions(server, memory[4], subscriptions, memory[5], sizes[5]));
    OK(mcpline_server_switches(server, memory[6], sizes[6]));
    OK(mcpline_server_staging(server, stage));
    OK(mcpline_server_check(server, NULL));
    return server;
}
