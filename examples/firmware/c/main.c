// An MCP server on a microcontroller's UART: four tools, both eras, no heap and no blocking.
#include <mcpline_macros.h>

#include "board.h"

// Inlined into main, a function would hold its stack for as long as the loop runs.
#define OUT_OF_LINE __attribute__((noinline))

static mcpline_server server;
static mcpline_server_slot slots[1];
static uint8_t line[1024], output[64];

// The deferred call of read_sensor, if its ticket is not zero.
static struct {
    mcpline_ticket ticket;
    uint16_t wanted, taken, highest;
} reading;

typedef struct {
    mcpline_str text;
} echo_args;

static mcpline_status echo(mcpline_call *call, const void *args) {
    return mcpline_reply_str(call, ((const echo_args *)args)->text);
}

typedef struct {
    bool on;
} led_args;

static mcpline_status set_led(mcpline_call *call, const void *args) {
    board_set_led(((const led_args *)args)->on);
    return mcpline_reply_text(call, "ok");
}

typedef struct {
    uint16_t samples;
} sensor_args;

static mcpline_status read_sensor(mcpline_call *call, const void *args) {
    // The server has one slot, so a second call is refused here while the first is in flight.
    mcpline_status status = mcpline_defer(call, &reading.ticket);
    if (status == MCPLINE_OK) {
        reading.wanted = ((const sensor_args *)args)->samples;
        reading.taken = reading.highest = 0;
    }
    return status;
}

// Stands in for an ADC, which the emulated boards lack: a sawtooth, in millivolts.
static uint16_t sample(uint16_t index) { return 1650 + index % 8 * 10; }

// Takes a sample at each tick, and answers after the last.
OUT_OF_LINE static void measure(bool has_ticked) {
    if (!reading.ticket) return;
    if (reading.taken == reading.wanted) {
        if (mcpline_finish_int(&server, reading.ticket, reading.highest) != MCPLINE_BUSY)
            reading.ticket = 0;
    } else if (has_ticked) {
        uint16_t millivolts = sample(reading.taken++);
        if (millivolts > reading.highest) reading.highest = millivolts;
        // A report that finds the wire busy is skipped: the next one says more.
        mcpline_status status =
            mcpline_progress(&server, reading.ticket, reading.taken, reading.wanted, NULL);
        if (status == MCPLINE_STALE) reading.ticket = 0;
    }
}

// Stands in for 1 MiB of external flash: lines that start with their own address.
static ptrdiff_t flash_log_read(void *context, uint64_t offset, uint8_t *buffer, size_t size) {
    static const char entry[32] = "00000 valve \"A\" open at 21 °C.\n";
    (void)context;
    size_t count = 0;
    for (uint32_t at = (uint32_t)offset; count < size && at < 1 << 20; at++) {
        uint32_t column = at % sizeof entry, address = at - column;
        buffer[count++] =
            column < 5 ? "0123456789abcdef"[address >> (16 - 4 * column) & 15] : entry[column];
    }
    return (ptrdiff_t)count;
}

static mcpline_status read_log(mcpline_call *call, const void *args) {
    (void)args;
    return mcpline_reply_stream(call, flash_log_read, NULL);
}

static const mcpline_tool tools[] = {
    MCPLINE_TOOL(echo, "Returns the text", MCPLINE_STR(echo_args, text)),
    MCPLINE_TOOL(set_led, "Switches the LED", MCPLINE_BOOL(led_args, on)),
    MCPLINE_TOOL(read_sensor, "Gives the peak in mV",
                 MCPLINE_UINT(sensor_args, samples, MCPLINE_RANGE(1, 1000), .default_json = "4")),
    MCPLINE_TOOL0(read_log, "Dumps the log"),
};

OUT_OF_LINE static bool start_server(void) {
    return !(mcpline_server_init(&server, sizeof server, "firmware", "1.0.0", line, sizeof line,
                                 output, sizeof output) ||
             mcpline_server_tools(&server, tools, MCPLINE_COUNT(tools)) ||
             mcpline_server_slots(&server, slots, sizeof slots) ||
             mcpline_server_serial_line(&server));
}

int main(void) {
    board_init();
    if (!start_server()) return 1;

    // A byte that the server cannot take yet waits here, and those behind it in the UART.
    uint8_t received;
    bool is_waiting = false;
    for (;;) {
        bool has_input = is_waiting || board_read(&received);
        is_waiting = has_input && !mcpline_feed(&server, &received, 1);

        measure(board_has_ticked());

        const uint8_t *bytes;
        size_t pending = mcpline_pending(&server, &bytes), count = 0;
        while (count < pending && board_write(bytes[count])) count++;
        mcpline_sent(&server, count);

        if (!pending && !has_input) board_sleep();
    }
}
