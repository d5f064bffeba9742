// A thermostat's ten tools and one resource, for any link. The tables and the thermostat's state
// are shared; each connection has a server of its own.
#ifndef THERMOSTAT_H
#define THERMOSTAT_H

#include <stdbool.h>

#include <mcpline.h>

typedef enum { MODE_OFF, MODE_HEAT, MODE_COOL, MODE_AUTO } thermostat_mode;

typedef struct {
    char name[24];
    float temperature, set_point;
    // In tenths of a percent.
    uint16_t humidity;
    thermostat_mode mode;
    bool fan;
} thermostat_state;

typedef struct {
    uint8_t day;
    uint16_t minute;
    float celsius;
} thermostat_entry;

typedef struct {
    thermostat_entry entries[28];
    size_t count;
} thermostat_schedule;

// All the memory of one connection.
typedef struct {
    mcpline_server server;
    mcpline_server_slot slots[1];
    mcpline_subscription subscriptions[1];
    // A full schedule takes about 1,200 bytes of the line.
    uint8_t line[2048], output[64], uris[32];

    // A reply streams from a copy, which no other connection or task can change meanwhile.
    union {
        thermostat_state state;
        thermostat_schedule schedule;
        char text[288];
    } reply;

    // The deferred call of calibrate, if its ticket is not zero.
    struct {
        mcpline_ticket ticket;
        uint16_t done, total;
    } calibration;

    struct {
        uint32_t size, crc;
    } upload;

    // How many changes to the state this connection has been told of.
    uint32_t changes;
} thermostat_connection;

// Sets a connection up, or starts it afresh.
mcpline_status thermostat_connect(thermostat_connection *connection);

// Does a connection's deferred work. Call it often, and with `has_ticked` every 10 ms or so.
void thermostat_work(thermostat_connection *connection, bool has_ticked);

#endif
