// The jobs of peers/read/mod.rs from C: with nodes, and with the calls that validate each span.
#include <mcpline.h>

#include "tally.h"

struct reader {
    struct tally tally;
    char *scratch;
    size_t size;
};

static inline void read_str(struct reader *reader, mcpline_str text) {
    size_t length = text.size;
    if (text.is_escaped) mcpline_str_copy(text, reader->scratch, reader->size, &length);
    tally_text(&reader->tally, text.is_escaped ? reader->scratch : text.data, length);
}

static inline void read_scalar(struct reader *reader, mcpline_json value) {
    double number;
    if (value.data[0] <= '9' && mcpline_json_number(value, &number) == MCPLINE_OK)
        tally_number(&reader->tally, number);
    else
        tally_other(&reader->tally, value.data[0]);
}

static inline void read_visited(struct reader *reader, const mcpline_visit *visit) {
    size_t length = visit->text.size;
    if (visit->text.is_escaped) mcpline_visit_copy(visit, reader->scratch, reader->size, &length);
    tally_text(&reader->tally, visit->text.is_escaped ? reader->scratch : visit->text.data, length);
}

static void all_nodes(struct reader *reader, const mcpline_node *node) {
    mcpline_children children;
    mcpline_str key;
    mcpline_node child;
    size_t length;
    if (node->kind == MCPLINE_KIND_STRING && !node->text.is_escaped) {
        tally_text(&reader->tally, node->text.data, node->text.size);
    } else if (node->kind == MCPLINE_KIND_STRING) {
        mcpline_node_copy(node, reader->scratch, reader->size, &length);
        tally_text(&reader->tally, reader->scratch, length);
    } else if (node->kind == MCPLINE_KIND_OBJECT || node->kind == MCPLINE_KIND_ARRAY) {
        tally_other(&reader->tally, node->json.data[0]);
        mcpline_node_iterate(node, &children);
        while (mcpline_node_next(&children, &key, &child) == MCPLINE_OK) {
            if (node->kind == MCPLINE_KIND_OBJECT) read_str(reader, key);
            all_nodes(reader, &child);
        }
    } else {
        read_scalar(reader, node->json);
    }
}

static void walk(struct reader *reader, const mcpline_node *node) {
    mcpline_walk walk;
    mcpline_visit visits[64];
    mcpline_node_walk(node, &walk);
    for (size_t count; (count = mcpline_walk_next(&walk, visits, 64));) {
        for (const mcpline_visit *visit = visits; visit < visits + count; visit++) {
            if (visit->kind == MCPLINE_KIND_STRING)
                read_visited(reader, visit);
            else if (visit->kind != MCPLINE_KIND_NONE)
                read_scalar(reader, (mcpline_json){visit->text.data, visit->text.size});
        }
    }
}

static void use_nodes(struct reader *reader, const mcpline_node *payload) {
    mcpline_children members, items, fields;
    mcpline_str key;
    mcpline_node value, item, field;
    if (mcpline_node_iterate(payload, &members)) return;
    while (mcpline_node_next(&members, &key, &value) == MCPLINE_OK) {
        if (IS_READ_WHOLE(key.data, key.size)) all_nodes(reader, &value);
        if (!IS_LIST(key.data, key.size) || value.kind != MCPLINE_KIND_ARRAY) continue;
        mcpline_node_iterate(&value, &items);
        while (mcpline_node_next(&items, NULL, &item) == MCPLINE_OK) {
            if (mcpline_node_iterate(&item, &fields)) continue;
            while (mcpline_node_next(&fields, &key, &field) == MCPLINE_OK)
                if (IS_READ_OF_ITEM(key.data, key.size)) all_nodes(reader, &field);
        }
    }
}

static void all_spans(struct reader *reader, mcpline_json value) {
    mcpline_iterator children;
    mcpline_str text;
    mcpline_json child;
    if (value.data[0] == '"') {
        mcpline_json_str(value, &text);
        read_str(reader, text);
    } else if (value.data[0] == '{' || value.data[0] == '[') {
        tally_other(&reader->tally, value.data[0]);
        mcpline_json_iterate(value, &children);
        while (mcpline_json_next(&children, &text, &child) == MCPLINE_OK) {
            if (value.data[0] == '{') read_str(reader, text);
            all_spans(reader, child);
        }
    } else {
        read_scalar(reader, value);
    }
}

static void use_spans(struct reader *reader, mcpline_json payload) {
    mcpline_iterator members, items, fields;
    mcpline_str key;
    mcpline_json value, item, field;
    if (mcpline_json_iterate(payload, &members)) return;
    while (mcpline_json_next(&members, &key, &value) == MCPLINE_OK) {
        if (IS_READ_WHOLE(key.data, key.size)) all_spans(reader, value);
        if (!IS_LIST(key.data, key.size) || value.data[0] != '[') continue;
        mcpline_json_iterate(value, &items);
        while (mcpline_json_next(&items, NULL, &item) == MCPLINE_OK) {
            if (mcpline_json_iterate(item, &fields)) continue;
            while (mcpline_json_next(&fields, &key, &field) == MCPLINE_OK)
                if (IS_READ_OF_ITEM(key.data, key.size)) all_spans(reader, field);
        }
    }
}

// `memory` is a line buffer and then a scratch buffer, of `room` bytes each.
void read_from_c(const uint8_t *bytes, size_t size, enum job job, bool with_nodes, char *memory, size_t room,
                 struct tally *out) {
    struct reader reader = {*out, memory + room, room};
    mcpline_decoder decoder = {0};
    mcpline_message message;
    mcpline_decoder_init(&decoder, sizeof decoder, memory, room);
    while (mcpline_decode(&decoder, &bytes, &size, &message) == MCPLINE_OK) {
        if (job == JOB_ENVELOPE) {
            reader.tally.sum += message.id.size > 0;
            if (message.method.size > 0) read_str(&reader, message.method);
        } else if (job == JOB_ALL && with_nodes) {
            mcpline_node whole = mcpline_node_whole(&message);
            walk(&reader, &whole);
        } else if (job == JOB_ALL) {
            all_spans(&reader, message.whole);
        } else if (message.kind != MCPLINE_MESSAGE_ERROR && with_nodes) {
            mcpline_node payload = mcpline_node_payload(&message);
            use_nodes(&reader, &payload);
        } else if (message.kind != MCPLINE_MESSAGE_ERROR) {
            use_spans(&reader, message.payload);
        }
    }
    *out = reader.tally;
}
