#include <cjson/cJSON.h>
#include <string.h>

#include "found.h"

bool cjson(const char *line, size_t length, struct found *out) {
    /* The tree outlives the call, because `out` points into it. */
    static cJSON *message;
    cJSON_Delete(message);
    message = cJSON_ParseWithLength(line, length);
    const cJSON *member;
    cJSON_ArrayForEach(member, message) {
        const char *key = member->string ? member->string : "";
        if (!strcmp(key, "id") && cJSON_IsNumber(member)) {
            out->id_form = ID_NUMBER;
            out->id_number = (int64_t)member->valuedouble;
        } else if (!strcmp(key, "id") && cJSON_IsString(member)) {
            out->id_form = ID_TEXT;
            out->id = member->valuestring;
            out->id_length = strlen(out->id);
        } else if (!strcmp(key, "method") && cJSON_IsString(member)) {
            out->method = member->valuestring;
            out->method_length = strlen(out->method);
        } else if (!strcmp(key, "params") || !strcmp(key, "result") || !strcmp(key, "error")) {
            out->has_payload = true;
        }
    }
    return message != NULL;
}
