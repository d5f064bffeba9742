// An MCP server on the console's UART. Flash it, and call it from your computer:
//
//     mcpline call uptime --serial /dev/ttyACM0
#include <mcpline_macros.h>
#include <zephyr/device.h>
#include <zephyr/drivers/uart.h>
#include <zephyr/kernel.h>

static mcpline_status uptime(mcpline_call *call, const void *args) {
    return mcpline_reply_int(call, k_uptime_get());
}

static const mcpline_tool tools[] = {
    MCPLINE_TOOL0(uptime, "Gives the milliseconds since the board started"),
};

static const struct device *const uart = DEVICE_DT_GET(DT_CHOSEN(zephyr_console));
static mcpline_server server;
// `line` holds one request, and `output` one reply: a text of up to 93 bytes.
static uint8_t line[1024], output[128];

// What arrives while a reply is being sent waits here.
K_MSGQ_DEFINE(received, 1, sizeof line, 1);

static void on_interrupt(const struct device *device, void *context) {
    uint8_t byte;
    uart_irq_update(device);
    if (uart_irq_rx_ready(device) <= 0) return;
    while (k_msgq_num_free_get(&received) && uart_fifo_read(device, &byte, 1) == 1)
        k_msgq_put(&received, &byte, K_NO_WAIT);
    // The rest stays in the UART, which holds the sender back if it has flow control.
    if (!k_msgq_num_free_get(&received)) uart_irq_rx_disable(device);
}

static void send_pending(void) {
    const uint8_t *bytes;
    size_t count;
    while ((count = mcpline_pending(&server, &bytes))) {
        for (size_t i = 0; i < count; i++) uart_poll_out(uart, bytes[i]);
        mcpline_sent(&server, count);
    }
}

int main(void) {
    if (!device_is_ready(uart) || uart_irq_callback_user_data_set(uart, on_interrupt, NULL)) return 1;

    mcpline_server_init(&server, sizeof server, "zephyr", "1.0.0", line, sizeof line, output,
                        sizeof output);
    mcpline_server_tools(&server, tools, MCPLINE_COUNT(tools));
    mcpline_server_serial_line(&server);

    for (;;) {
        send_pending();
        uint8_t byte;
        uart_irq_rx_enable(uart);
        k_msgq_get(&received, &byte, K_FOREVER);
        // The server takes no more input until it has sent its reply.
        while (!mcpline_feed(&server, &byte, 1)) send_pending();
    }
}
