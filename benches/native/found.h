/* What a peer found in one line. It matches `Found` in peers/native.rs, and arrives zeroed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum id_form { ID_ABSENT, ID_NUMBER, ID_TEXT, ID_SOURCE };

struct found {
    int64_t id_number;
    const char *id, *method;
    size_t id_length, method_length;
    uint8_t id_form;
    bool has_payload;
};
