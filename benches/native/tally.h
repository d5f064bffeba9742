/* What a contender has read. It matches `Tally` in peers/read/mod.rs. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum job { JOB_ENVELOPE, JOB_USE, JOB_ALL };

struct tally {
    uint64_t sum;
    /* Whether each byte counts, and not only the lengths. */
    bool is_checking;
};

static inline void tally_text(struct tally *tally, const char *text, size_t length) {
    uint64_t hash = 1 + length;
    if (tally->is_checking)
        for (size_t at = 0; at < length; at++) hash = hash * 31 + (uint8_t)text[at];
    tally->sum += hash;
}

static inline void tally_number(struct tally *tally, double number) {
    uint64_t bits;
    number += 0.0; /* simdjson reads -0 as an integer, which has no sign. */
    memcpy(&bits, &number, sizeof bits);
    tally->sum += bits;
}

/* Any other value counts as its first byte. */
static inline void tally_other(struct tally *tally, char first) { tally->sum += (uint8_t)first; }

#define KEY_IS(data, size, literal) ((size) == sizeof literal - 1 && !memcmp(data, literal, sizeof literal - 1))
#define IS_READ_WHOLE(data, size) (KEY_IS(data, size, "name") || KEY_IS(data, size, "arguments"))
#define IS_LIST(data, size) (KEY_IS(data, size, "content") || KEY_IS(data, size, "tools"))
#define IS_READ_OF_ITEM(data, size) \
    (KEY_IS(data, size, "text") || KEY_IS(data, size, "data") || KEY_IS(data, size, "name") || \
     KEY_IS(data, size, "description"))
