// An MCP server on a UART, with two tools. ../README.md says how to flash it and call it.
#include <driver/uart.h>
#include <esp_err.h>
#include <freertos/FreeRTOS.h>
#include <freertos/task.h>
#include <mcpline_macros.h>

#define PORT UART_NUM_0

typedef struct {
    mcpline_str text;
} echo_args;

static mcpline_status echo(mcpline_call *call, const void *args) {
    return mcpline_reply_str(call, ((const echo_args *)args)->text);
}

static mcpline_status uptime(mcpline_call *call, const void *args) {
    return mcpline_reply_int(call, xTaskGetTickCount() / configTICK_RATE_HZ);
}

static const mcpline_tool tools[] = {
    MCPLINE_TOOL(echo, "Returns the text it is given", MCPLINE_STR(echo_args, text)),
    MCPLINE_TOOL0(uptime, "Gives the seconds since the chip started"),
};

static mcpline_server server;
// `line` holds one request, and `output` one reply: a text of up to 221 bytes. `echo` is not limited
// by that, as its text is sent straight from the request.
static uint8_t line[2048], output[256];

static void send_pending(void) {
    const uint8_t *bytes;
    size_t count;
    while ((count = mcpline_pending(&server, &bytes))) {
        int written = uart_write_bytes(PORT, bytes, count);
        ESP_ERROR_CHECK(written < 0 ? ESP_FAIL : ESP_OK);
        mcpline_sent(&server, written);
    }
}

void app_main(void) {
    const uart_config_t config = {
        .baud_rate = 115200,
        .data_bits = UART_DATA_8_BITS,
        .parity = UART_PARITY_DISABLE,
        .stop_bits = UART_STOP_BITS_1,
        .flow_ctrl = UART_HW_FLOWCTRL_DISABLE,
    };
    // The driver's buffer holds what arrives while a reply is being sent.
    ESP_ERROR_CHECK(uart_driver_install(PORT, 2 * sizeof line, 0, 0, NULL, 0));
    ESP_ERROR_CHECK(uart_param_config(PORT, &config));

    mcpline_server_init(&server, sizeof server, "esp32", "1.0.0", line, sizeof line, output,
                        sizeof output);
    mcpline_server_tools(&server, tools, MCPLINE_COUNT(tools));
    mcpline_server_serial_line(&server);

    for (;;) {
        send_pending();
        uint8_t byte;
        if (uart_read_bytes(PORT, &byte, 1, portMAX_DELAY) != 1) continue;
        // The server takes no more input until it has sent its reply.
        while (!mcpline_feed(&server, &byte, 1)) send_pending();
    }
}
