// The smallest MCP server: one tool, over standard input and output. Try it with:
//
//     mcpline call echo text=hello -- ./echo_server
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include <mcpline_macros.h>

typedef struct {
    mcpline_str text;
} echo_args;

static mcpline_status echo(mcpline_call *call, const void *args) {
    return mcpline_reply_str(call, ((const echo_args *)args)->text);
}

static const mcpline_tool tools[] = {
    MCPLINE_TOOL(echo, "Returns the text it is given", MCPLINE_STR(echo_args, text)),
};

static mcpline_server server;
static uint8_t line[1 << 20], output[1 << 16], input[1 << 16];

// Runs the handler of a request that has arrived, and writes all that the server has to send.
static void write_pending(void) {
    const uint8_t *bytes;
    size_t count;
    while ((count = mcpline_pending(&server, &bytes))) {
        fwrite(bytes, 1, count, stdout);
        mcpline_sent(&server, count);
    }
}

int main(void) {
    mcpline_status status = mcpline_server_init(&server, sizeof server, "echo", "1.0.0", line,
                                                sizeof line, output, sizeof output);
    if (status == MCPLINE_OK) status = mcpline_server_tools(&server, tools, MCPLINE_COUNT(tools));
    if (status != MCPLINE_OK) {
        fprintf(stderr, "echo_server: %s\n", mcpline_status_text(status));
        return 1;
    }

    ssize_t count;
    do {
        do count = read(STDIN_FILENO, input, sizeof input);
        while (count < 0 && errno == EINTR);
        if (count == 0) mcpline_server_end_input(&server);
        // The server stops after each request, so a chunk may take several turns.
        ssize_t taken = 0;
        do {
            if (taken < count) taken += mcpline_feed(&server, input + taken, count - taken);
            write_pending();
        } while (taken < count);
        if (count < 0 || fflush(stdout) != 0 || ferror(stdout)) {
            perror("echo_server");
            return 1;
        }
    } while (count > 0);
    return 0;
}
