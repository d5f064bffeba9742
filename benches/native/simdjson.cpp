// Each line is followed by at least SIMDJSON_PADDING readable bytes, so neither parser copies it.
#include <simdjson.h>

#include "found.h"

template <typename Value> static void note(std::string_view key, Value value, found *out) {
    std::string_view text;
    if (key == "id") {
        if (!value.get(out->id_number)) {
            out->id_form = ID_NUMBER;
        } else if (!value.get(text)) {
            out->id_form = ID_TEXT;
            out->id = text.data();
            out->id_length = text.size();
        }
    } else if (key == "method" && !value.get(text)) {
        out->method = text.data();
        out->method_length = text.size();
    } else if (key == "params" || key == "result" || key == "error") {
        out->has_payload = true;
    }
}

extern "C" bool simdjson_dom(const char *line, size_t length, found *out) {
    static simdjson::dom::parser parser;
    simdjson::dom::object message;
    if (parser.parse(line, length, false).get(message)) return false;
    for (auto member : message) note(member.key, member.value, out);
    return true;
}

extern "C" bool simdjson_on_demand(const char *line, size_t length, found *out) {
    static simdjson::ondemand::parser parser;
    auto document = parser.iterate(line, length, length + simdjson::SIMDJSON_PADDING);
    for (auto member : document.get_object()) {
        std::string_view key;
        if (member.unescaped_key().get(key)) return false;
        note(key, member.value(), out);
    }
    return true;
}
