// The client's end of mqtt.c, for a host to run as a stdio server: mqtt_relay HOST PORT NAME
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>

#include <mosquitto.h>

enum { QOS = 1 };

// Each payload becomes one line. To JSON, a line break is only white space.
static void on_message(struct mosquitto *broker, void *unused, const struct mosquitto_message *message) {
    (void)broker, (void)unused;
    for (const char *at = message->payload; at < (char *)message->payload + message->payloadlen; at++)
        putchar(*at == '\n' || *at == '\r' ? '\t' : *at);
    putchar('\n');
    fflush(stdout);
}

int main(int argc, char **argv) {
    char in[128], out[128], *line = NULL;
    if (argc != 4 || snprintf(out, sizeof out, "thermostat/%s/out", argv[3]) >= (int)sizeof out)
        return fputs("usage: mqtt_relay HOST PORT NAME, with a name of at most 112 bytes\n", stderr), 2;
    snprintf(in, sizeof in, "thermostat/%s/in", argv[3]);

    mosquitto_lib_init();
    struct mosquitto *broker = mosquitto_new(NULL, true, NULL);
    if (!broker) return perror("mosquitto_new"), 1;
    mosquitto_message_callback_set(broker, on_message);
    int error = mosquitto_will_set(broker, in, 0, NULL, QOS, false);
    if (!error) error = mosquitto_connect(broker, argv[1], atoi(argv[2]), 60);
    // The broker takes packets in order, so the subscription is in place before any reply.
    if (!error) error = mosquitto_subscribe(broker, NULL, out, QOS);
    if (!error) error = mosquitto_loop_start(broker);

    size_t capacity = 0;
    for (ssize_t size; !error && (size = getline(&line, &capacity, stdin)) > 0;)
        error = mosquitto_publish(broker, NULL, in, (int)size, line, QOS, false);
    if (error) fprintf(stderr, "the broker: %s\n", mosquitto_strerror(error));
    // Leaving without a word has the broker publish the will, which frees the device's server.
    return error != 0;
}
