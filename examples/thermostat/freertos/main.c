// The thermostat on FreeRTOS, on Arm's MPS2. The UART's interrupt fills a queue, and one task owns
// the server: no other task or interrupt may call it.
#include <string.h>

#include <FreeRTOS.h>
#include <queue.h>
#include <task.h>

#include "../thermostat.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define UART_DATA REGISTER(0x40004000)
#define UART_STATE REGISTER(0x40004004)
#define UART_CONTROL REGISTER(0x40004008)
#define UART_CLEAR_INTERRUPTS REGISTER(0x4000400C)
#define UART_DIVIDER REGISTER(0x40004010)
// The UART's receiver has interrupt 0.
#define NVIC_ENABLE REGISTER(0xE000E100)
#define NVIC_DISABLE REGISTER(0xE000E180)
#define NVIC_PRIORITY REGISTER(0xE000E400)

enum { TX = 1 << 0, RX = 1 << 1, RX_OVERRUN = 1 << 3, RX_INTERRUPT = 1 << 3 };

// An item of the queue is a byte, and this bit if input was lost just before it.
enum { AFTER_LOSS = 0x100, QUEUE_LENGTH = 128 };

static QueueHandle_t received;
static thermostat_connection connection;
static StackType_t server_stack[1024];

static void on_uart(void) {
    if (xQueueIsQueueFullFromISR(received)) {
        // The byte stays in the UART until the task has made room. If another comes first, the
        // UART notes an overrun.
        NVIC_DISABLE = 1;
        return;
    }
    UART_CLEAR_INTERRUPTS = RX;
    if (!(UART_STATE & RX)) return;
    uint16_t item = (uint8_t)UART_DATA;
    if (UART_STATE & RX_OVERRUN) {
        UART_STATE = RX_OVERRUN;
        item |= AFTER_LOSS;
    }
    BaseType_t has_woken = pdFALSE;
    xQueueSendFromISR(received, &item, &has_woken);
    portYIELD_FROM_ISR(has_woken);
}

// Gives the server an item, and says whether it took all of it.
static bool offer(mcpline_server *server, uint16_t *item) {
    if (*item & AFTER_LOSS && mcpline_server_input_lost(server) == MCPLINE_BUSY) return false;
    uint8_t byte = (uint8_t)*item;
    *item = byte;
    return mcpline_feed(server, &byte, 1);
}

static void serve(void *unused) {
    mcpline_server *server = &connection.server;
    TickType_t last_tick = 0;
    uint16_t item;
    bool has_item = false;
    (void)unused;
    for (;;) {
        TickType_t now = xTaskGetTickCount();
        thermostat_work(&connection, now != last_tick);
        last_tick = now;

        const uint8_t *bytes;
        size_t pending = mcpline_pending(server, &bytes), count = 0;
        while (count < pending && !(UART_STATE & TX)) UART_DATA = bytes[count++];
        mcpline_sent(server, count);

        // With nothing to send, the task sleeps until a byte or the next tick.
        NVIC_ENABLE = 1;
        if (!has_item) has_item = xQueueReceive(received, &item, pending ? 0 : 1);
        if (has_item) has_item = !offer(server, &item);
    }
}

int main(void) {
    static StaticQueue_t queue;
    static StaticTask_t task;
    static uint8_t items[QUEUE_LENGTH * sizeof(uint16_t)];
    if (thermostat_connect(&connection) || mcpline_server_serial_line(&connection.server)) return 1;
    received = xQueueCreateStatic(QUEUE_LENGTH, sizeof(uint16_t), items, &queue);
    xTaskCreateStatic(serve, "mcp", sizeof server_stack / sizeof *server_stack, NULL, 1, server_stack, &task);

    UART_DIVIDER = configCPU_CLOCK_HZ / 115200;
    UART_CONTROL = TX | RX | RX_INTERRUPT;
    NVIC_PRIORITY = configMAX_SYSCALL_INTERRUPT_PRIORITY;
    vTaskStartScheduler();
    return 1;
}

// ---- What a vendor's start-up code would give.

static void halt(void) {
    for (;;) {}
}

void vApplicationIdleHook(void) { __asm__ volatile("wfi"); }

void vApplicationStackOverflowHook(TaskHandle_t task, char *name) {
    (void)task, (void)name;
    halt();
}

extern uint8_t stack_top[], data_image[], data_start[], data_end[], bss_start[], bss_end[];
void vPortSVCHandler(void), xPortPendSVHandler(void), xPortSysTickHandler(void);

void reset(void) {
    memcpy(data_start, data_image, (uintptr_t)data_end - (uintptr_t)data_start);
    memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
    main();
    halt();
}

__attribute__((section(".start"), used)) static const struct {
    void *stack;
    void (*handlers[16])(void);
} vectors = {
    stack_top,
    {reset, halt, halt, [10] = vPortSVCHandler, [13] = xPortPendSVHandler, xPortSysTickHandler, on_uart},
};
