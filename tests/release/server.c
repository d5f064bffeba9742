// A C server with every feature of the first release, as a shared object for src/main.rs to drive.
#include <mcpline_macros.h>
#include <stdbool.h>
#include <string.h>

static mcpline_server server;
static mcpline_server_slot slots[4];
static mcpline_subscription subscriptions[4];
static uint8_t line[4096], output[1024], notes[4096], uris[256], switches[1];
static mcpline_ticket tickets[3];
static bool is_stalled;
// A checksum of all that the callbacks have been told.
static uint32_t heard;

static void hear(uint32_t number) { heard = heard * 31 + number; }

static ptrdiff_t read_text(void *fails, uint64_t offset, uint8_t *buffer, size_t size) {
    static const char text[] = "a \"quoted\" line\nof caf\xC3\xA9 and \xE2\x80\xA8, to some length or other";
    size_t rest = sizeof text - 1 - offset, count = size < rest ? size : rest;
    if (is_stalled) return MCPLINE_BUSY;
    if (fails && offset > 20) return MCPLINE_FAILED;
    memcpy(buffer, text + offset, count);
    return (ptrdiff_t)count;
}

static mcpline_status perform(mcpline_call *call, uint8_t action) {
    mcpline_json answer;
    mcpline_str state;
    char variable[16];
    switch (action % 26) {
    case 0: return mcpline_reply_text(call, "short");
    case 1: return mcpline_reply_str(call, mcpline_call_subject(call));
    case 2: return mcpline_reply_int(call, INT64_MIN);
    case 3: return mcpline_reply_blob(call, "image/gif", "GIF", 3);
    case 4: return mcpline_reply_stream(call, read_text, NULL);
    case 5: return mcpline_reply_stream(call, read_text, &server);
    case 6: return mcpline_reply_stream_blob(call, "application/zip", read_text, NULL);
    case 7:
    case 8: return mcpline_defer(call, &tickets[action % 3]);
    case 9: return mcpline_fail(call, "no \"good\"");
    case 10: return mcpline_refuse(call, -32000, "no", MCPLINE_LITERAL([1, 2]));
    case 11: return mcpline_reply_not_found(call);
    case 12: return MCPLINE_FAILED;
    case 13: return mcpline_call_progress(call, action, 0, "working");
    case 14: return mcpline_call_log(call, MCPLINE_LOG_ERROR, "act", MCPLINE_LITERAL(1));
    case 15: return mcpline_reply_structured(call, MCPLINE_LITERAL({"a": 3}));
    case 16: return mcpline_reply_member(call, "_meta", MCPLINE_LITERAL({"b": 1}));
    case 17:
        if (!mcpline_call_answer(call, "roots", &answer)) return MCPLINE_OK;
        return mcpline_ask(call, "roots", "roots/list", MCPLINE_NO_JSON);
    case 18:
        if (!mcpline_call_remembered(call, &state)) return mcpline_reply_str(call, state);
        return mcpline_remember(call, mcpline_str_of("state"));
    case 19: return mcpline_require(call, MCPLINE_CAN_SAMPLING);
    case 20: return mcpline_reply_cache(call, 5, 1);
    case 21: return mcpline_call_change(call, action & 32 ? MCPLINE_CHANGE_ENABLE_TOOL : MCPLINE_CHANGE_DISABLE_TOOL, "echo");
    case 22: return mcpline_reply_result(call, MCPLINE_LITERAL({"content": []}));
    case 23: return mcpline_reply_as_assistant(call, 1) || mcpline_reply_item(call, MCPLINE_LITERAL({"type": "text", "text": ""}));
    case 24: return mcpline_call_variable(call, "action", variable, sizeof variable) || mcpline_reply_text(call, variable);
    default: return mcpline_reply_text(call, "\xFF");
    }
}

typedef struct { uint8_t first, second; } act_args;

static mcpline_status act(mcpline_call *call, const void *args) {
    mcpline_str subject = mcpline_call_subject(call);
    act_args actions = {(uint8_t)subject.size, subject.size ? subject.data[subject.size - 1] : 0};
    if (args) actions = *(const act_args *)args;
    mcpline_status status = perform(call, actions.first);
    hear((uint32_t)status);
    // A careless handler goes on after an error.
    if (status && actions.first < 128) return status;
    return actions.second % 2 ? perform(call, actions.second) : MCPLINE_OK;
}

typedef struct { mcpline_str text; } echo_args;

static mcpline_status echo(mcpline_call *call, const void *args) {
    return mcpline_reply_str(call, ((const echo_args *)args)->text);
}

typedef struct {
    double gain;
    float ratio;
    int16_t offset;
    uint8_t mode;
    bool on;
    mcpline_json list, any;
} mix_args;

static mcpline_status mix(mcpline_call *call, const void *args) {
    const mix_args *it = args;
    hear(it->offset + it->mode + it->on + it->list.size + it->any.size);
    return mcpline_reply_number(call, it->gain + it->ratio);
}

static mcpline_status saved(mcpline_call *call, const void *args) {
    (void)args;
    return mcpline_reply_text(call, "saved");
}

static const mcpline_tool tools[] = {
    MCPLINE_TOOL(act, "Acts", MCPLINE_UINT(act_args, first), MCPLINE_UINT(act_args, second)),
    {.name = "shaped", .handler = act, .title = "Shaped", .icons = "[{\"src\": \"data:,\"}]",
     .annotations = "{\"readOnlyHint\": true}", .meta = "{}", .output_schema = "{\"type\": \"object\"}",
     MCPLINE_PARAMS(MCPLINE_UINT(act_args, first, MCPLINE_RANGE(10, 20)))},
    MCPLINE_TOOL(echo, "Echoes", MCPLINE_STR(echo_args, text, MCPLINE_RANGE(1, 900))),
    MCPLINE_TOOL(mix, "Mixes", MCPLINE_NUMBER(mix_args, gain, MCPLINE_BETWEEN(-0.5, 2), .default_json = "1.5"),
                 MCPLINE_NUMBER(mix_args, ratio, MCPLINE_RANGE(0, 9), .description = "A ratio"),
                 MCPLINE_INT(mix_args, offset, .flags = MCPLINE_OPTIONAL),
                 MCPLINE_CHOICE(mix_args, mode, MCPLINE_CHOICES("a", "b")), MCPLINE_BOOL(mix_args, on),
                 MCPLINE_UINT(mix_args, list, MCPLINE_ITEMS(1, 3), .flags = MCPLINE_OPTIONAL),
                 MCPLINE_JSON(mix_args, any, .flags = MCPLINE_OPTIONAL)),
    {.name = "raw", .handler = saved, .output_schema = "{\"type\": \"array\"}",
     .input_schema = "{\"type\": \"object\", \"properties\": {\"x\": {\"type\": \"string\"}}}"},
    MCPLINE_TOOL(saved, "Takes bytes", MCPLINE_STREAMED_BYTES("image")),
};

static const mcpline_resource resources[] = {
    MCPLINE_TEXT_RESOURCE("test://notes", "notes", "Some \"notes\".", .mime_type = "text/plain"),
    MCPLINE_BLOB_RESOURCE("test://picture", "picture", "GIF", .title = "Picture"),
    MCPLINE_TEMPLATE("test://act/{action}", "act", act, .annotations = "{\"priority\": 1}"),
};

static const mcpline_prompt prompts[] = {
    MCPLINE_PROMPT(echo, "Echoes", MCPLINE_STR(echo_args, text, .description = "What to say")),
};

static mcpline_status stage(void *context, mcpline_step step, mcpline_str bytes) {
    (void)context;
    hear(step + bytes.size);
    return bytes.size == 5 ? MCPLINE_FAILED : MCPLINE_OK;
}

static void listen(void *context, const mcpline_server_event *event) {
    (void)context;
    hear(event->kind + event->ticket + event->status);
}

// `sizes` are those of the line, the output, the slots, the notes, the subscriptions and the URIs.
int32_t start(const size_t sizes[6], size_t setting) {
    heard = is_stalled = false;
    memset(tickets, 0, sizeof tickets);
    return mcpline_server_init(&server, sizeof server, "c", "1", line, sizes[0], output, sizes[1]) ||
           mcpline_server_tools(&server, tools, MCPLINE_COUNT(tools)) ||
           mcpline_server_resources(&server, resources, MCPLINE_COUNT(resources)) ||
           mcpline_server_prompts(&server, prompts, MCPLINE_COUNT(prompts)) ||
           mcpline_server_describe(&server, "C", "Be brief.") || mcpline_server_page_size(&server, 4) ||
           mcpline_server_logging(&server) || mcpline_server_completions(&server, act) ||
           mcpline_server_on_event(&server, listen) || mcpline_server_staging(&server, stage) ||
           mcpline_server_slots(&server, slots, sizes[2] * sizeof *slots) ||
           mcpline_server_notes(&server, notes, sizes[3], 200) ||
           mcpline_server_switches(&server, switches, sizeof switches) ||
           (sizes[4] && mcpline_server_subscriptions(&server, subscriptions, sizes[4] * sizeof *subscriptions, uris, sizes[5])) ||
           (setting == 0 && (mcpline_server_answer_noise(&server) || mcpline_server_serial_line(&server))) ||
           (setting == 1 && mcpline_server_fallback(&server, act)) || mcpline_server_check(&server, NULL);
}

size_t feed(const uint8_t *bytes, size_t size) { return mcpline_feed(&server, bytes, size); }

size_t take(uint8_t *buffer, size_t most) {
    const uint8_t *bytes;
    size_t count = mcpline_pending(&server, &bytes);
    if (count > most) count = most;
    if (count) memcpy(buffer, bytes, count);
    mcpline_sent(&server, count);
    return count;
}

uint32_t operate(uint8_t operation, uint8_t amount, uint8_t choice) {
    mcpline_ticket ticket = tickets[choice % 3];
    act_args actions = {amount, choice};
    uint32_t id;
    switch (operation) {
    case 0:
    case 1:
    case 2: hear(mcpline_finish(&server, ticket, act, &actions)); break;
    case 3: hear(mcpline_finish_int(&server, ticket, amount)); break;
    case 4: hear(mcpline_progress(&server, ticket, amount, 9, "so far")); break;
    case 5: hear(mcpline_server_log(&server, ticket, MCPLINE_LOG_ERROR, NULL, MCPLINE_LITERAL(1))); break;
    case 6: hear(mcpline_server_ping(&server, &id)); break;
    case 7: hear(mcpline_server_notify(&server, "notifications/own", MCPLINE_NO_JSON)); break;
    case 8: is_stalled = amount % 4 == 1; break;
    case 9:
    case 10:
    case 11: hear(mcpline_server_change(&server, 1 + amount % 4, "test://notes")); break;
    case 12: mcpline_server_end_subscriptions(&server); break;
    case 13: mcpline_server_tick(&server, amount * 4); break;
    case 14: if (amount > 200) mcpline_server_reset(&server); break;
    default: if (amount > 230) mcpline_server_end_input(&server);
    }
    return heard;
}
