#define JSMN_STATIC
#define JSMN_STRICT
#define JSMN_PARENT_LINKS
#include <jsmn.h>
#include <string.h>

#include "found.h"

#define MAX_TOKENS (1 << 20)

static bool is(const char *line, const jsmntok_t *key, const char *name) {
    size_t length = (size_t)(key->end - key->start);
    return length == strlen(name) && !memcmp(line + key->start, name, length);
}

bool jsmn(const char *line, size_t length, struct found *out) {
    static jsmntok_t tokens[MAX_TOKENS];
    jsmn_parser parser;
    jsmn_init(&parser);
    int count = jsmn_parse(&parser, line, length, tokens, MAX_TOKENS);
    for (int index = 1; index + 1 < count; index++) {
        const jsmntok_t *key = &tokens[index], *value = key + 1;
        if (key->parent != 0) continue;
        if (is(line, key, "id")) {
            int quote = value->type == JSMN_STRING;
            out->id_form = ID_SOURCE;
            out->id = line + value->start - quote;
            out->id_length = (size_t)(value->end - value->start + 2 * quote);
        } else if (is(line, key, "method")) {
            out->method = line + value->start;
            out->method_length = (size_t)(value->end - value->start);
        } else if (is(line, key, "params") || is(line, key, "result") || is(line, key, "error")) {
            out->has_payload = true;
        }
    }
    return count > 0;
}
