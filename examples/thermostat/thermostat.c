// Every schema, and every check on an argument, comes from the declarations in this file.
#include "thermostat.h"

#include <string.h>

#include <mcpline_macros.h>

#define VERSION "1.4.2"
#define STATE_URI "thermostat://state"
#define CELSIUS MCPLINE_BETWEEN(5, 30.5), .description = "Degrees Celsius"
#define READ_ONLY .annotations = MCPLINE_JSON_TEXT({"readOnlyHint": true})
#define IDEMPOTENT .annotations = MCPLINE_JSON_TEXT({"idempotentHint": true})

// The temperature and the humidity stand in for sensors.
static thermostat_state state = {"hall", 21.3f, 20.5f, 457, MODE_HEAT, false};
static thermostat_schedule schedule;
static uint32_t changes;

static const char *const modes[] = {"off", "heat", "cool", "auto", NULL};

static const mcpline_record state_record = MCPLINE_RECORD(
    MCPLINE_STRING(thermostat_state, name), MCPLINE_NUMBER(thermostat_state, temperature),
    MCPLINE_NUMBER(thermostat_state, set_point), MCPLINE_UFIXED(thermostat_state, humidity, 1),
    MCPLINE_CHOICE(thermostat_state, mode, .choices = modes), MCPLINE_BOOL(thermostat_state, fan));

static const mcpline_record entry_record = MCPLINE_RECORD(
    MCPLINE_UINT(thermostat_entry, day, MCPLINE_RANGE(0, 6), .description = "Monday is 0"),
    MCPLINE_UINT(thermostat_entry, minute, MCPLINE_RANGE(0, 1439), .description = "Since midnight"),
    MCPLINE_NUMBER(thermostat_entry, celsius, CELSIUS));

#define ENTRIES MCPLINE_STRUCTS(thermostat_schedule, entries, count, entry_record)
static const mcpline_record schedule_record = MCPLINE_RECORD(ENTRIES);

// ---- Settings. Each of these tools declares one field of the state as its argument.

static mcpline_status changed(mcpline_call *call) {
    changes++;
    return mcpline_reply_text(call, "ok");
}

static mcpline_status set_fan(mcpline_call *call, const void *args) {
    state.fan = ((const thermostat_state *)args)->fan;
    return changed(call);
}

static mcpline_status set_name(mcpline_call *call, const void *args) {
    strcpy(state.name, ((const thermostat_state *)args)->name);
    return changed(call);
}

static mcpline_status set_point(mcpline_call *call, const void *args) {
    state.set_point = ((const thermostat_state *)args)->set_point;
    return changed(call);
}

static mcpline_status set_mode(mcpline_call *call, const void *args) {
    state.mode = ((const thermostat_state *)args)->mode;
    return changed(call);
}

static mcpline_status set_schedule(mcpline_call *call, const void *args) {
    schedule = *(const thermostat_schedule *)args;
    return mcpline_reply_int(call, (int64_t)schedule.count);
}

// ---- Readings, which are many times longer than the output buffer.

static mcpline_status get_version(mcpline_call *call, const void *args) {
    (void)args;
    return mcpline_reply_text(call, VERSION);
}

static mcpline_status get_reading(mcpline_call *call, const void *args) {
    thermostat_connection *connection = mcpline_call_context(call);
    (void)args;
    connection->reply.state = state;
    return mcpline_reply_stream_struct(call, &state_record, &connection->reply.state);
}

static mcpline_status get_schedule(mcpline_call *call, const void *args) {
    thermostat_connection *connection = mcpline_call_context(call);
    (void)args;
    connection->reply.schedule = schedule;
    return mcpline_reply_stream_struct(call, &schedule_record, &connection->reply.schedule);
}

static ptrdiff_t read_text(void *text, uint64_t offset, uint8_t *buffer, size_t size) {
    const char *rest = (const char *)text + offset;
    size_t count = strlen(rest) < size ? strlen(rest) : size;
    memcpy(buffer, rest, count);
    return (ptrdiff_t)count;
}

static mcpline_status read_state(mcpline_call *call, const void *args) {
    thermostat_connection *connection = mcpline_call_context(call);
    char *text = connection->reply.text;
    mcpline_writer writer = {0};
    mcpline_json json;
    (void)args;
    mcpline_writer_init(&writer, sizeof writer, text, sizeof connection->reply.text - 1);
    mcpline_write_struct(&writer, &state_record, &state);
    mcpline_status status = mcpline_writer_finish(&writer, &json, NULL);
    if (status != MCPLINE_OK) return status;
    text[json.size] = '\0';
    return mcpline_reply_stream(call, read_text, text);
}

// ---- Slow work.

typedef struct {
    uint16_t samples;
} calibrate_args;

static mcpline_status calibrate(mcpline_call *call, const void *args) {
    thermostat_connection *connection = mcpline_call_context(call);
    // The server has one slot, so a second call is refused here while the first is in flight.
    mcpline_status status = mcpline_defer(call, &connection->calibration.ticket);
    if (status == MCPLINE_OK) {
        connection->calibration.done = 0;
        connection->calibration.total = ((const calibrate_args *)args)->samples;
    }
    return status;
}

void thermostat_work(thermostat_connection *connection, bool has_ticked) {
    mcpline_server *server = &connection->server;
    if (connection->changes != changes) {
        connection->changes = changes;
        mcpline_server_change(server, MCPLINE_CHANGE_RESOURCE_UPDATED, STATE_URI);
    }

    mcpline_ticket *ticket = &connection->calibration.ticket;
    uint16_t *done = &connection->calibration.done, total = connection->calibration.total;
    if (!*ticket) return;
    if (*done == total) {
        if (mcpline_finish_text(server, *ticket, "calibrated") != MCPLINE_BUSY) *ticket = 0;
    } else if (has_ticked) {
        // A report that finds the wire busy is skipped: the next one says more.
        if (mcpline_progress(server, *ticket, ++*done, total, NULL) == MCPLINE_STALE) *ticket = 0;
    }
}

// ---- An upload of any length. A real device would write it to spare flash; this only sums it.

static mcpline_status stage(void *context, mcpline_step step, mcpline_str bytes) {
    thermostat_connection *connection = context;
    uint32_t *crc = &connection->upload.crc;
    if (step == MCPLINE_STEP_BEGIN) connection->upload.size = 0, *crc = UINT32_MAX;
    if (step != MCPLINE_STEP_DATA) return MCPLINE_OK;
    for (size_t i = 0; i < bytes.size; i++) {
        *crc ^= (uint8_t)bytes.data[i];
        for (int round = 0; round < 8; round++) *crc = *crc >> 1 ^ (*crc & 1 ? 0xEDB88320 : 0);
    }
    connection->upload.size += (uint32_t)bytes.size;
    return MCPLINE_OK;
}

typedef struct {
    uint32_t crc32;
} upload_args;

static mcpline_status upload_firmware(mcpline_call *call, const void *args) {
    thermostat_connection *connection = mcpline_call_context(call);
    if (((const upload_args *)args)->crc32 != ~connection->upload.crc)
        return mcpline_fail(call, "bad CRC");
    return mcpline_reply_int(call, connection->upload.size);
}

// ---- The tables, which stay in flash.

static const mcpline_tool tools[] = {
    {MCPLINE_HANDLER(get_version, "Gives the firmware's version"), READ_ONLY},
    {MCPLINE_HANDLER(get_reading, "Reads the sensors and the settings"), READ_ONLY,
     MCPLINE_OUTPUT(state_record)},
    {MCPLINE_HANDLER(set_fan, "Switches the fan"), IDEMPOTENT,
     MCPLINE_PARAMS(MCPLINE_BOOL(thermostat_state, fan))},
    MCPLINE_TOOL(set_name, "Names the room", MCPLINE_STRING(thermostat_state, name)),
    {MCPLINE_HANDLER(set_point, "Sets the target temperature"), IDEMPOTENT,
     MCPLINE_PARAMS(MCPLINE_NUMBER(thermostat_state, set_point, CELSIUS))},
    MCPLINE_TOOL(set_mode, "Sets the mode", MCPLINE_CHOICE(thermostat_state, mode, .choices = modes)),
    MCPLINE_TOOL(set_schedule, "Replaces the weekly schedule", ENTRIES),
    {MCPLINE_HANDLER(get_schedule, "Reads the weekly schedule"), READ_ONLY,
     MCPLINE_OUTPUT(schedule_record)},
    MCPLINE_TOOL(calibrate, "Calibrates the sensor",
                 MCPLINE_UINT(calibrate_args, samples, MCPLINE_RANGE(1, 1000), .default_json = "10")),
    MCPLINE_TOOL(upload_firmware, "Stages a firmware image", MCPLINE_STREAMED_BYTES("image"),
                 MCPLINE_UINT(upload_args, crc32)),
};

static const mcpline_resource resources[] = {
    MCPLINE_RESOURCE(STATE_URI, "state", read_state, .mime_type = "application/json"),
};

mcpline_status thermostat_connect(thermostat_connection *it) {
    mcpline_server *server = &it->server;
    memset(it, 0, sizeof *it);
    it->changes = changes;
    mcpline_status status = mcpline_server_init(server, sizeof *server, "thermostat", VERSION, it->line,
                                                sizeof it->line, it->output, sizeof it->output);
    if (!status) status = mcpline_server_context(server, it);
    if (!status) status = mcpline_server_fixed_lists(server);
    if (!status) status = mcpline_server_tools(server, tools, MCPLINE_COUNT(tools));
    if (!status) status = mcpline_server_resources(server, resources, MCPLINE_COUNT(resources));
    if (!status) status = mcpline_server_slots(server, it->slots, sizeof it->slots);
    if (!status) status = mcpline_server_staging(server, stage);
    if (status) return status;
    return mcpline_server_subscriptions(server, it->subscriptions, sizeof it->subscriptions, it->uris,
                                        sizeof it->uris);
}
