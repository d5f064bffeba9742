// The thermostat behind an MQTT broker: mqtt HOST PORT
//
// A client picks a NAME, publishes each message to thermostat/NAME/in, and subscribes to
// thermostat/NAME/out. An empty message ends its connection, so that makes a good last will.
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <mosquitto.h>

#include "../thermostat.h"

enum { PEERS = 4, QOS = 1, TICK_MS = 10 };

// A client, if its topic is not empty.
typedef struct {
    char topic[128];
    unsigned long heard;
    thermostat_connection connection;
    // MQTT sends a message's length first, so its fragments are gathered here.
    uint8_t message[8192];
    size_t size;
} peer;

static peer peers[PEERS];

// The peer whose replies go to `topic`. A new one takes the place of the one that has been silent
// for the longest, whose client must then initialize again.
static peer *peer_for(const char *topic) {
    peer *oldest = peers;
    for (peer *it = peers; it < peers + PEERS; it++) {
        if (!strcmp(it->topic, topic)) return it;
        if (it->heard < oldest->heard) oldest = it;
    }
    if (thermostat_connect(&oldest->connection)) return NULL;
    strcpy(oldest->topic, topic);
    return oldest;
}

// Publishes all that a peer's server has to send.
static void publish(struct mosquitto *broker, peer *it) {
    mcpline_server *server = &it->connection.server;
    mcpline_fragment fragment;
    while (mcpline_pending_fragment(server, &fragment) == MCPLINE_OK) {
        if (fragment.flags & MCPLINE_FRAGMENT_FIRST) it->size = 0;
        if (it->size + fragment.size <= sizeof it->message)
            memcpy(it->message + it->size, fragment.bytes, fragment.size);
        it->size += fragment.size;
        mcpline_fragment_sent(server, fragment.size);

        if (!(fragment.flags & MCPLINE_FRAGMENT_LAST) || fragment.flags & MCPLINE_FRAGMENT_ABANDONED) continue;
        int error = it->size > sizeof it->message
                        ? MOSQ_ERR_PAYLOAD_SIZE
                        : mosquitto_publish(broker, NULL, it->topic, (int)it->size, it->message, QOS, false);
        if (error) fprintf(stderr, "a message was not sent: %s\n", mosquitto_strerror(error));
    }
}

static void on_message(struct mosquitto *broker, void *unused, const struct mosquitto_message *message) {
    static unsigned long messages;
    char topic[sizeof peers->topic];
    (void)unused;
    // The subscription makes sure that the topic ends with "/in".
    int length = snprintf(topic, sizeof topic, "%.*s/out", (int)strlen(message->topic) - 3, message->topic);
    if (length >= (int)sizeof topic) {
        fputs("a client's name is too long\n", stderr);
    } else if (message->payloadlen == 0) {
        for (peer *it = peers; it < peers + PEERS; it++)
            if (!strcmp(it->topic, topic)) it->topic[0] = '\0', it->heard = 0;
    } else {
        peer *it = peer_for(topic);
        if (!it) return;
        it->heard = ++messages;
        // The server is never busy here, since all that it had to send has been published.
        mcpline_server_receive(&it->connection.server,
                               (mcpline_json){message->payload, (size_t)message->payloadlen});
        publish(broker, it);
    }
}

static void on_connect(struct mosquitto *broker, void *unused, int refusal) {
    (void)unused;
    if (!refusal) mosquitto_subscribe(broker, NULL, "thermostat/+/in", QOS);
}

static void on_subscribe(struct mosquitto *broker, void *unused, int id, int count, const int *granted) {
    (void)broker, (void)unused, (void)id, (void)count, (void)granted;
    puts("ready");
    fflush(stdout);
}

static long ticks(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (now.tv_sec * 1000 + now.tv_nsec / 1000000) / TICK_MS;
}

int main(int argc, char **argv) {
    if (argc != 3) return fputs("usage: mqtt HOST PORT\n", stderr), 2;
    mosquitto_lib_init();
    struct mosquitto *broker = mosquitto_new(NULL, true, NULL);
    if (!broker) return perror("mosquitto_new"), 1;
    mosquitto_connect_callback_set(broker, on_connect);
    mosquitto_subscribe_callback_set(broker, on_subscribe);
    mosquitto_message_callback_set(broker, on_message);

    int error = mosquitto_connect(broker, argv[1], atoi(argv[2]), 60);
    for (long last = ticks(), now; !error; last = now) {
        error = mosquitto_loop(broker, TICK_MS, 1);
        now = ticks();
        for (peer *it = peers; !error && it < peers + PEERS; it++) {
            if (!it->topic[0]) continue;
            thermostat_work(&it->connection, now != last);
            publish(broker, it);
        }
    }
    fprintf(stderr, "the broker: %s\n", mosquitto_strerror(error));
    return 1;
}
