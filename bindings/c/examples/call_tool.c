// Starts a server, calls one of its tools, and prints the text of the result:
//
//     call_tool echo '{"text": "hello"}' ./echo_server
#define _POSIX_C_SOURCE 200809L

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <mcpline.h>

enum { SUCCEEDED, TOOL_FAILED, USAGE, BROKEN, GO_ON };

static mcpline_client client;
static mcpline_client_slot calls[1];
static mcpline_ask_slot asks[1];
static uint8_t line[1 << 20], output[1 << 12], input[1 << 16];
static size_t input_start, input_end;

static pid_t child;
static int to_child, from_child;

static uint64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static void start(char **command) {
    int down[2], up[2];
    if (pipe(down) != 0 || pipe(up) != 0 || (child = fork()) < 0) {
        perror("call_tool");
        exit(BROKEN);
    }
    if (child == 0) {
        dup2(down[0], STDIN_FILENO);
        dup2(up[1], STDOUT_FILENO);
        close(down[0]), close(down[1]), close(up[0]), close(up[1]);
        execvp(command[0], command);
        perror(command[0]);
        _exit(127);
    }
    close(down[0]), close(up[1]);
    to_child = down[1], from_child = up[0];
    // A client must go on reading while it cannot write, or each side may wait for the other.
    fcntl(to_child, F_SETFL, O_NONBLOCK);
}

// Closing its input asks a server to exit. One that has not done so in two seconds is killed.
static void stop(void) {
    const struct timespec pause = {0, 10 * 1000 * 1000};
    close(to_child), close(from_child);
    for (int turns = 0; waitpid(child, NULL, WNOHANG) == 0; turns++) {
        if (turns == 200) kill(child, SIGKILL);
        nanosleep(&pause, NULL);
    }
}

// The server's text may hold control characters, which must not reach a terminal.
static void print(FILE *stream, mcpline_str text) {
    static char copy[sizeof line + 1];
    size_t length;
    mcpline_status status = mcpline_str_copy(text, copy, sizeof copy, &length);
    if (status != MCPLINE_OK) length = 0, fputs(mcpline_status_text(status), stderr);
    for (size_t at = 0; at < length; at++) {
        unsigned char byte = (unsigned char)copy[at];
        int is_c1 = byte == 0xC2 && (unsigned char)copy[at + 1] < 0xA0;
        int is_control = (byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7F || is_c1;
        fputc(is_control ? '?' : byte, stream);
        at += is_c1;
    }
    fputc('\n', stream);
}

static int print_result(mcpline_json result) {
    mcpline_iterator blocks;
    mcpline_json block;
    mcpline_str text;
    uint32_t is_error = 0;
    if (mcpline_json_iterate(mcpline_json_get(result, "content"), &blocks) != MCPLINE_OK) {
        fputs("call_tool: the result has no content\n", stderr);
        return BROKEN;
    }
    while (mcpline_json_next(&blocks, NULL, &block) == MCPLINE_OK) {
        int is_text = mcpline_json_str(mcpline_json_get(block, "text"), &text) == MCPLINE_OK;
        print(stdout, is_text ? text : mcpline_str_of("(a block that is not text)"));
    }
    mcpline_json_bool(mcpline_json_get(result, "isError"), &is_error);
    return is_error ? TOOL_FAILED : SUCCEEDED;
}

static int handle(const mcpline_client_event *event, mcpline_request *request, char **command) {
    mcpline_status status;
    switch (event->kind) {
    case MCPLINE_CLIENT_INPUT_REQUIRED:
        // This client declares no capabilities, so the server can only want it to retry with the
        // `requestState` that is in the sequel.
        request->sequel = event->sequel;
        status = mcpline_client_request(&client, request, now_ms(), NULL);
        break;
    case MCPLINE_CLIENT_READY:
        status = mcpline_client_stream(&client, request, now_ms(), NULL);
        break;
    case MCPLINE_CLIENT_RESTART:
        stop();
        start(command);
        input_start = input_end;
        status = mcpline_client_reconnect(&client);
        break;
    case MCPLINE_CLIENT_RESULT:
        return print_result(event->value);
    case MCPLINE_CLIENT_FAILED:
    case MCPLINE_CLIENT_CLOSED:
        fputs("call_tool: ", stderr);
        print(stderr, event->text);
        return BROKEN;
    default:
        return GO_ON;
    }
    if (status == MCPLINE_OK) return GO_ON;
    fprintf(stderr, "call_tool: %s: ", mcpline_status_text(status));
    print(stderr, mcpline_client_reason(&client));
    return BROKEN;
}

// Waits until a pipe is ready or the client's deadline has come, and then writes and reads what it can.
static void move_bytes(void) {
    if (input_start == input_end) {
        const uint8_t *pending;
        size_t count = mcpline_client_pending(&client, &pending);
        struct pollfd ends[] = {{from_child, POLLIN, 0}, {count ? to_child : -1, POLLOUT, 0}};
        uint64_t now = now_ms(), deadline = mcpline_client_deadline(&client);
        poll(ends, 2, deadline <= now ? 0 : deadline - now > 1000 ? 1000 : (int)(deadline - now));
        if (ends[1].revents) {
            ssize_t written = write(to_child, pending, count);
            // A server that has gone takes nothing more, and the end of its output will say so.
            if (written >= 0 || errno == EPIPE)
                mcpline_client_sent(&client, written >= 0 ? (size_t)written : count);
        }
        if (!ends[0].revents) return;
        ssize_t got = read(from_child, input, sizeof input);
        if (got == 0 || (got < 0 && errno != EINTR)) mcpline_client_end_input(&client);
        input_start = 0, input_end = got > 0 ? (size_t)got : 0;
    }
    input_start += mcpline_client_feed(&client, input + input_start, input_end - input_start);
}

int main(int count, char **words) {
    if (count < 4 || mcpline_json_kind(mcpline_json_of(words[2])) != MCPLINE_KIND_OBJECT) {
        fputs("usage: call_tool TOOL JSON-OBJECT SERVER [ARGUMENT...]\n", stderr);
        return USAGE;
    }
    mcpline_request request = {.tool = words[1], .params = mcpline_json_of(words[2])};
    const mcpline_client_config config = {
        .name = "call_tool", .version = "1.0.0",
        .line = line,        .line_size = sizeof line,
        .output = output,    .output_size = sizeof output,
        .calls = calls,      .calls_size = sizeof calls,
        .asks = asks,        .asks_size = sizeof asks,
    };
    mcpline_status status = mcpline_client_init(&client, sizeof client, &config);
    if (status != MCPLINE_OK) {
        fprintf(stderr, "call_tool: %s\n", mcpline_status_text(status));
        return BROKEN;
    }

    start(words + 3);
    signal(SIGPIPE, SIG_IGN);
    int outcome = GO_ON;
    while (outcome == GO_ON) {
        mcpline_client_event event;
        if (mcpline_client_poll(&client, now_ms(), &event) == MCPLINE_OK)
            outcome = handle(&event, &request, words + 3);
        else
            move_bytes();
    }
    stop();
    return outcome;
}
