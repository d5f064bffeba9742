// The jobs of peers/read/mod.rs with simdjson's DOM, which validates all of a line as mcpline does.
#include <simdjson.h>

#include "tally.h"

using simdjson::dom::array;
using simdjson::dom::element;
using simdjson::dom::element_type;
using simdjson::dom::object;

static void all(element value, tally *out) {
    std::string_view text;
    if (!value.get(text)) return tally_text(out, text.data(), text.size());
    switch (value.type()) {
    case element_type::OBJECT:
        tally_other(out, '{');
        for (auto member : object(value)) {
            tally_text(out, member.key.data(), member.key.size());
            all(member.value, out);
        }
        return;
    case element_type::ARRAY:
        tally_other(out, '[');
        for (auto item : array(value)) all(item, out);
        return;
    case element_type::BOOL: return tally_other(out, bool(value) ? 't' : 'f');
    case element_type::NULL_VALUE: return tally_other(out, 'n');
    default: return tally_number(out, double(value));
    }
}

static void use(object payload, tally *out) {
    for (auto [key, value] : payload) {
        if (IS_READ_WHOLE(key.data(), key.size())) all(value, out);
        if (!IS_LIST(key.data(), key.size()) || !value.is_array()) continue;
        for (auto item : array(value))
            if (item.is_object())
                for (auto [name, member] : object(item))
                    if (IS_READ_OF_ITEM(name.data(), name.size())) all(member, out);
    }
}

extern "C" const char *simdjson_release() { return SIMDJSON_VERSION; }

// At least SIMDJSON_PADDING readable bytes follow the text, so no line is copied.
extern "C" void read_with_simdjson(const char *start, size_t size, job job, tally *out) {
    static simdjson::dom::parser parser;
    std::string_view text(start, size);
    for (size_t end; (end = text.find('\n')) != text.npos; text.remove_prefix(end + 1)) {
        element message = parser.parse(text.data(), end, false);
        if (job == JOB_ALL) {
            all(message, out);
        } else if (message.is_object()) {
            for (auto [key, value] : object(message)) {
                if (job == JOB_USE) {
                    if ((key == "params" || key == "result") && value.is_object()) use(object(value), out);
                } else if (key == "id") {
                    out->sum += !value.is_null();
                } else if (key == "method") {
                    all(value, out);
                }
            }
        }
    }
}
