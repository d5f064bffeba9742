// The thermostat over Streamable HTTP, on plain sockets and one thread: http PORT
//
// It listens on loopback, at /mcp. A session of the `initialize` era has one server for all of its
// requests, and a stateless request has one to itself. Each HTTP request has a TCP connection of
// its own, whose end also ends the answer's body.
#define _DEFAULT_SOURCE
#include <arpa/inet.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "../thermostat.h"
#include "http_request.h"

enum { EXCHANGES = 16, PEERS = 16, TICK_MS = 10, REQUEST_TIMEOUT_S = 30, SESSION_TIMEOUT_S = 600 };

typedef struct exchange exchange;

// One server: a session, or if its id is empty, a stateless request's.
typedef struct {
    bool is_used;
    char session_id[33];
    time_t heard_at;
    thermostat_connection connection;
    // Where the message that is being sent goes, or null if nobody waits for it.
    exchange *target;
} peer;

// One HTTP request and its answer, if its socket is not zero.
struct exchange {
    int socket;
    time_t opened_at;
    http_request request;

    // These are set once the request has been given to a server.
    peer *peer;
    unsigned long serial;
    bool is_get;
    mcpline_route_kind route;
    mcpline_json id;

    // The status depends on the first message, so its start waits here until the head is sent.
    char held[512];
    size_t held_size;
    mcpline_format format;
};

static peer peers[PEERS];
static exchange exchanges[EXCHANGES];

#define EACH(type, it, array) for (type *it = array; it < array + sizeof array / sizeof *array; it++)

static long now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

// ---- Answers.

// A client that has gone or stopped reading is shut out, and its exchange ends at the next read.
static void put(exchange *it, const void *bytes, size_t size) {
    if (write(it->socket, bytes, size) != (ssize_t)size) shutdown(it->socket, SHUT_RDWR);
}

static void put_head(exchange *it, uint32_t status, mcpline_format format) {
    static const char *const types[] = {"", "Content-Type: application/json\r\n",
                                        "Content-Type: text/event-stream\r\n"};
    char head[256], session[64] = "";
    if (it->route == MCPLINE_ROUTE_INITIALIZE && it->peer)
        snprintf(session, sizeof session, "Mcp-Session-Id: %s\r\n", it->peer->session_id);
    int size = snprintf(head, sizeof head, "HTTP/1.1 %u \r\nConnection: close\r\nCache-Control: no-store\r\n%s%s\r\n",
                        (unsigned)status, types[format], session);
    put(it, head, (size_t)size);
    it->format = format;
}

static void end(exchange *it) {
    if (it->peer && it->peer->target == it) it->peer->target = NULL;
    // A stateless client cancels by closing, and the call goes with its server.
    if (it->route == MCPLINE_ROUTE_STATELESS && it->peer) it->peer->is_used = false;
    close(it->socket);
    it->socket = 0, it->peer = NULL;
}

static void end_with(exchange *it, uint32_t status) {
    put_head(it, status, MCPLINE_FORMAT_NONE);
    end(it);
}

static void refuse(exchange *it, const mcpline_refusal *refusal) {
    char buffer[512];
    mcpline_writer writer = {0};
    mcpline_json json;
    mcpline_outgoing error = {.kind = MCPLINE_MESSAGE_ERROR, .id = it->id, .code = refusal->code, .text = refusal->reason};
    mcpline_writer_init(&writer, sizeof writer, buffer, sizeof buffer);
    mcpline_write_message(&writer, &error);
    bool has_body = mcpline_writer_finish(&writer, &json, NULL) == MCPLINE_OK;
    put_head(it, refusal->status, has_body ? MCPLINE_FORMAT_JSON : MCPLINE_FORMAT_NONE);
    if (has_body) put(it, json.data, json.size);
    end(it);
}

// ---- From a server to the exchanges that wait for it.

// The exchange for a message: that of the request that caused it, or else the session's GET.
static exchange *target_of(peer *from, const mcpline_fragment *fragment) {
    mcpline_json id = fragment->id;
    bool is_response = fragment->flags & MCPLINE_FRAGMENT_RESPONSE;
    exchange *post = NULL, *get = NULL;
    EACH(exchange, it, exchanges) {
        if (it->peer != from) continue;
        if (it->route == MCPLINE_ROUTE_STATELESS) return it;
        // A batch has no id, and neither has the array that answers it.
        bool has_id = it->id.size == id.size && (id.size ? !memcmp(it->id.data, id.data, id.size) : is_response);
        if (it->is_get) get = it;
        // If a client uses an id twice at once, the refusal is for the later request.
        else if (has_id && (!post || it->serial > post->serial)) post = it;
    }
    return post || is_response ? post : get;
}

static void forward(exchange *it, const mcpline_fragment *fragment) {
    bool is_first = fragment->flags & MCPLINE_FRAGMENT_FIRST, is_last = fragment->flags & MCPLINE_FRAGMENT_LAST;
    bool is_response = fragment->flags & MCPLINE_FRAGMENT_RESPONSE;
    const void *bytes = fragment->bytes;
    size_t size = fragment->size;

    if (it->format == MCPLINE_FORMAT_NONE) {
        memcpy(it->held + it->held_size, bytes, size);
        it->held_size += size;
        if (!is_last && it->held_size + sizeof it->peer->connection.output <= sizeof it->held) return;
        bytes = it->held, size = it->held_size, is_first = true;
        // The errors that have a status of their own are all short enough to be held whole.
        uint32_t status = 200;
        mcpline_format format = is_response ? MCPLINE_FORMAT_JSON : MCPLINE_FORMAT_EVENT_STREAM;
        if (is_last) mcpline_http_answer(it->route, (mcpline_json){bytes, size}, &status, &format);
        put_head(it, status, format);
    }

    // A message is one line, so it is one event's data.
    bool is_event = it->format == MCPLINE_FORMAT_EVENT_STREAM;
    if (is_event && is_first) put(it, "data: ", 6);
    put(it, bytes, size);
    if (is_event && is_last) put(it, "\n", 1);
    if (is_last && is_response) end(it);
}

static void drain(peer *it) {
    mcpline_fragment fragment;
    while (it->is_used && mcpline_pending_fragment(&it->connection.server, &fragment) == MCPLINE_OK) {
        if (fragment.flags & MCPLINE_FRAGMENT_FIRST) it->target = target_of(it, &fragment);
        if (it->target) forward(it->target, &fragment);
        mcpline_fragment_sent(&it->connection.server, fragment.size);
    }
}

// ---- From an exchange to its server.

static peer *new_peer(bool is_session) {
    EACH(peer, it, peers) {
        unsigned char secret[16];
        if (it->is_used) continue;
        if (thermostat_connect(&it->connection) || getentropy(secret, sizeof secret)) return NULL;
        it->is_used = true, it->session_id[0] = '\0', it->target = NULL;
        for (size_t i = 0; is_session && i < sizeof secret; i++) sprintf(it->session_id + 2 * i, "%02x", secret[i]);
        return it;
    }
    return NULL;
}

static peer *find_session(mcpline_str id) {
    EACH(peer, it, peers)
        if (it->is_used && it->session_id[0] && mcpline_str_equals(id, it->session_id)) return it;
    return NULL;
}

static void end_session(peer *session) {
    EACH(exchange, it, exchanges)
        if (it->peer == session) it->format ? end(it) : end_with(it, 404);
    session->is_used = false;
}

// Each of these three returns false if it has filled in a refusal.

static bool post(exchange *it, mcpline_refusal *refusal) {
    static unsigned long posts;
    http_request *request = &it->request;
    mcpline_message message = {0};
    mcpline_route route;
    mcpline_message_parse(request->body, &message);
    it->id = message.id;
    if (mcpline_http_check_post(request->headers, request->header_count, refusal) ||
        mcpline_http_route(request->headers, request->header_count, request->body, &route, refusal))
        return false;

    bool is_in_session = route.kind == MCPLINE_ROUTE_SESSION;
    peer *to = is_in_session ? find_session(route.session_id) : new_peer(route.kind == MCPLINE_ROUTE_INITIALIZE);
    if (!to) return end_with(it, is_in_session ? 404 : 503), true;
    it->peer = to, it->route = route.kind, it->serial = ++posts;
    to->heard_at = now_ms() / 1000;

    // The server is never busy here, since it is drained after everything that it is given.
    mcpline_server_receive(&to->connection.server, request->body);
    if (!route.expects_reply) end_with(it, 202);
    drain(to);
    return true;
}

static bool get_or_delete(exchange *it, bool is_get, mcpline_refusal *refusal) {
    http_request *request = &it->request;
    mcpline_str id;
    if ((is_get && mcpline_http_check_get(request->headers, request->header_count, refusal)) ||
        mcpline_http_session_id(request->headers, request->header_count, &id, refusal))
        return false;

    peer *session = find_session(id);
    if (session && is_get) {
        it->peer = session, it->is_get = true;
        put_head(it, 200, MCPLINE_FORMAT_EVENT_STREAM);
    } else {
        if (session) end_session(session);
        end_with(it, session ? 200 : 404);
    }
    return true;
}

static bool dispatch(exchange *it, mcpline_refusal *refusal) {
    http_request *request = &it->request;
    if (mcpline_http_check_host(request->headers, request->header_count, NULL, refusal) ||
        mcpline_http_check_origin(request->headers, request->header_count, NULL, refusal))
        return false;
    if (!mcpline_str_equals(request->path, "/mcp")) return end_with(it, 404), true;
    if (mcpline_str_equals(request->method, "POST")) return post(it, refusal);
    if (mcpline_str_equals(request->method, "GET")) return get_or_delete(it, true, refusal);
    if (mcpline_str_equals(request->method, "DELETE")) return get_or_delete(it, false, refusal);
    return end_with(it, 405), true;
}

// ---- Sockets.

static void on_readable(exchange *it) {
    // Nothing should follow a request, so this is the client's end of the connection closing.
    int outcome = it->peer ? HTTP_CLOSED : http_read(&it->request, it->socket);
    mcpline_refusal refusal = {.status = 400, .code = -32600, .reason = mcpline_str_of("bad request")};
    if (outcome == HTTP_CLOSED) end(it);
    else if (outcome > HTTP_WHOLE) end_with(it, (uint32_t)outcome);
    else if (outcome == HTTP_WHOLE && !dispatch(it, &refusal)) refuse(it, &refusal);
}

static void on_connection(int listener, exchange *it) {
    int socket = accept(listener, NULL, NULL);
    if (socket < 0) return;
    setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = 1}, sizeof(struct timeval));
    memset(it, 0, sizeof *it);
    it->socket = socket, it->opened_at = now_ms() / 1000;
}

static void do_timed_work(bool has_ticked) {
    time_t now = now_ms() / 1000;
    EACH(exchange, it, exchanges) {
        if (it->peer) it->peer->heard_at = now;
        else if (it->socket && now - it->opened_at > REQUEST_TIMEOUT_S) end_with(it, 408);
    }
    EACH(peer, it, peers) {
        if (it->is_used && now - it->heard_at > SESSION_TIMEOUT_S) end_session(it);
        if (it->is_used) thermostat_work(&it->connection, has_ticked);
        drain(it);
    }
}

int main(int argc, char **argv) {
    if (argc != 2) return fputs("usage: http PORT, where 0 stands for any that is free\n", stderr), 2;
    signal(SIGPIPE, SIG_IGN);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons((uint16_t)atoi(argv[1])),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(listener, (struct sockaddr *)&address, size) || listen(listener, EXCHANGES) ||
        getsockname(listener, (struct sockaddr *)&address, &size))
        return perror("cannot listen"), 1;
    printf("http://127.0.0.1:%u/mcp\n", ntohs(address.sin_port));
    fflush(stdout);

    for (long last = 0, now;; last = now) {
        // While every exchange is in use, new connections wait in the listener's queue.
        struct pollfd watched[EXCHANGES + 1];
        exchange *vacant = NULL;
        EACH(exchange, it, exchanges) {
            watched[it - exchanges] = (struct pollfd){it->socket ? it->socket : -1, POLLIN, 0};
            if (!it->socket) vacant = it;
        }
        watched[EXCHANGES] = (struct pollfd){vacant ? listener : -1, POLLIN, 0};
        poll(watched, EXCHANGES + 1, TICK_MS);

        EACH(exchange, it, exchanges)
            if (it->socket && watched[it - exchanges].revents) on_readable(it);
        if (watched[EXCHANGES].revents) on_connection(listener, vacant);
        now = now_ms() / TICK_MS;
        do_timed_work(now != last);
    }
}
