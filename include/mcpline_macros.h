// Declares mcpline's tables in a line for each entry.
//
//     typedef struct { uint8_t level; char room[16]; } dim_args;
//
//     static const mcpline_tool tools[] = {
//         MCPLINE_TOOL(dim, "Set the lamp's brightness",
//                      MCPLINE_UINT(dim_args, level, MCPLINE_RANGE(0, 100)),
//                      MCPLINE_STRING(dim_args, room, .flags = MCPLINE_OPTIONAL)),
//         MCPLINE_TOOL0(read_log, "Dump the flash log"),
//     };
//
// The tables are constant, so they stay in flash. The macros that make them need C99's designated
// initialisers and compound literals: a C++ program uses mcpline.hpp in their place.
#ifndef MCPLINE_MACROS_H
#define MCPLINE_MACROS_H

#include "mcpline.h"

// The number of entries in an array.
#define MCPLINE_COUNT(array) (sizeof(array) / sizeof((array)[0]))

// No JSON value, for an argument that may be left out.
#define MCPLINE_NO_JSON mcpline_json_of(NULL)

// JSON written as it is, as in MCPLINE_JSON_TEXT({"on": true}), as a string literal for a table...
#define MCPLINE_JSON_TEXT(...) #__VA_ARGS__
// ...and as a mcpline_json.
#define MCPLINE_LITERAL(...) mcpline_json_of(#__VA_ARGS__)

// Stands in the JSON of a mcpline_outgoing or a mcpline_request for the string that its `stream`
// gives, as in "{\"log\":" MCPLINE_STREAMED "}".
#define MCPLINE_STREAMED "\001"

// A tool that is named as its handler is, with one or more parameters...
#define MCPLINE_TOOL(function, about, ...)                                                         \
    { MCPLINE_HANDLER(function, about), MCPLINE_PARAMS(__VA_ARGS__) }
// ...or with none.
#define MCPLINE_TOOL0(function, about) { MCPLINE_HANDLER(function, about) }

// A prompt, likewise. Its parameters are MCPLINE_STRING, MCPLINE_STR or MCPLINE_CHOICE.
#define MCPLINE_PROMPT(function, about, ...) MCPLINE_TOOL(function, about, __VA_ARGS__)
#define MCPLINE_PROMPT0(function, about) MCPLINE_TOOL0(function, about)

// The parts of those, for an entry that sets more:
// { MCPLINE_HANDLER(dim, "..."), MCPLINE_PARAMS(...), .title = "Dim the lamp" }
#define MCPLINE_HANDLER(function, about)                                                           \
    .name = #function, .description = (about), .handler = function
#define MCPLINE_PARAMS(...)                                                                        \
    .params = (const mcpline_param[]){__VA_ARGS__},                                                \
    .param_count = sizeof((const mcpline_param[]){__VA_ARGS__}) / sizeof(mcpline_param)

// Resources. Each takes its URI and its name, then what is shown here, and then any members of
// mcpline_resource, such as .mime_type = "text/plain".
//
// A handler.
#define MCPLINE_RESOURCE(at, called, ...) { .uri = (at), .name = (called), .handler = __VA_ARGS__ }
// A handler, for every URI that matches.
#define MCPLINE_TEMPLATE(at, called, ...)                                                          \
    { .uri = (at), .name = (called), .flags = MCPLINE_RESOURCE_TEMPLATE, .handler = __VA_ARGS__ }
// A string literal.
#define MCPLINE_TEXT_RESOURCE(at, called, ...)                                                     \
    { .uri = (at), .name = (called), MCPLINE_CONTENTS_(1, __VA_ARGS__, .reserved = 0) }
// An array of bytes.
#define MCPLINE_BLOB_RESOURCE(at, called, ...)                                                     \
    { .uri = (at), .name = (called), .flags = MCPLINE_RESOURCE_BLOB,                               \
      MCPLINE_CONTENTS_(0, __VA_ARGS__, .reserved = 0) }

// Parameters. Each takes the type of the handler's `args`, and the field that gets the argument and
// gives it its name. Then come any rules from below, and any members of mcpline_param, such as
// .description = "In percent", .default_json = "50" or .flags = MCPLINE_OPTIONAL.
//
// A bool, or any integer.
#define MCPLINE_BOOL(args, ...) MCPLINE_FIELD_(mcpline_type_bool, args, __VA_ARGS__, .reserved = 0)
// A signed integer.
#define MCPLINE_INT(args, ...) MCPLINE_FIELD_(mcpline_type_int, args, __VA_ARGS__, .reserved = 0)
// An unsigned integer.
#define MCPLINE_UINT(args, ...) MCPLINE_FIELD_(mcpline_type_uint, args, __VA_ARGS__, .reserved = 0)
// A float or a double.
#define MCPLINE_NUMBER(args, ...)                                                                  \
    MCPLINE_FIELD_(mcpline_type_number, args, __VA_ARGS__, .reserved = 0)
// A fixed-point number, into a signed or an unsigned integer. After the field comes the most
// decimals. The field and a MCPLINE_RANGE count in units of the last: with one decimal, 21.3 is 213.
#define MCPLINE_FIXED(args, field, ...)                                                            \
    MCPLINE_FIELD_(mcpline_type_fixed, args, field, .reserved = __VA_ARGS__)
#define MCPLINE_UFIXED(args, field, ...)                                                           \
    MCPLINE_FIELD_(mcpline_type_ufixed, args, field, .reserved = __VA_ARGS__)
// An array of char, which gets a copy that ends with a NUL. It bounds the bytes of the UTF-8.
#define MCPLINE_STRING(args, ...)                                                                  \
    MCPLINE_FIELD_(mcpline_type_string, args, __VA_ARGS__, .reserved = 0)
// A mcpline_str, which borrows a string of any length from the request.
#define MCPLINE_STR(args, ...) MCPLINE_FIELD_(mcpline_type_str, args, __VA_ARGS__, .reserved = 0)
// An enum or any integer, which gets the index of one of its MCPLINE_CHOICES.
#define MCPLINE_CHOICE(args, ...)                                                                  \
    MCPLINE_FIELD_(mcpline_type_choice, args, __VA_ARGS__, .reserved = 0)
// A mcpline_json, which borrows an object...
#define MCPLINE_OBJECT(args, ...)                                                                  \
    MCPLINE_FIELD_(mcpline_type_object, args, __VA_ARGS__, .reserved = 0)
// ...or any JSON.
#define MCPLINE_JSON(args, ...) MCPLINE_FIELD_(mcpline_type_json, args, __VA_ARGS__, .reserved = 0)

// A struct, from an object. After the field comes the struct's mcpline_record.
#define MCPLINE_STRUCT(args, field, ...)                                                           \
    MCPLINE_FIELD_(mcpline_type_struct, args, field, MCPLINE_SCHEMA_(__VA_ARGS__, .reserved = 0))
// An array of structs, from an array of objects. After the field come a size_t field that gets
// their count, and their mcpline_record. The array's length bounds the count.
#define MCPLINE_STRUCTS(args, field, count, ...)                                                   \
    MCPLINE_FIELD_(mcpline_type_struct, args, field,                                               \
                   MCPLINE_SCHEMA_(__VA_ARGS__, .reserved = MCPLINE_COUNT_AT_(args, count)))

// Declares a struct by a parameter for each of its fields. Structs may lie four deep.
//
//     typedef struct { uint16_t minute; float celsius; } entry;
//     typedef struct { entry entries[28]; size_t count; } schedule;
//
//     static const mcpline_record entry_record = MCPLINE_RECORD(
//         MCPLINE_UINT(entry, minute, MCPLINE_RANGE(0, 1439)), MCPLINE_NUMBER(entry, celsius));
//     static const mcpline_record schedule_record =
//         MCPLINE_RECORD(MCPLINE_STRUCTS(schedule, entries, count, entry_record));
#define MCPLINE_RECORD(...) { .schema = {MCPLINE_RECORD_MARK}, MCPLINE_PARAMS(__VA_ARGS__) }
// In a tool's entry, gives it the outputSchema of a record. Its handler answers with
// mcpline_reply_struct or mcpline_reply_stream_struct.
#define MCPLINE_OUTPUT(record) .output_schema = (record).schema

// Parameters of any length, which go to the server's stager. They take a name as a string.
#define MCPLINE_STREAMED_TEXT(...) { .type_of = mcpline_type_streamed_text, .name = __VA_ARGS__ }
#define MCPLINE_STREAMED_BYTES(...) { .type_of = mcpline_type_streamed_bytes, .name = __VA_ARGS__ }

// Rules, all inclusive.
//
// Bounds an integer or a number by integers, or the characters of a string.
#define MCPLINE_RANGE(least, most) .range = {(least), (most)}
// Bounds a number by any numbers.
#define MCPLINE_BETWEEN(least, most) .between = (const double[]){(least), (most)}
// Allows only these strings.
#define MCPLINE_CHOICES(...) .choices = (const char *const[]){__VA_ARGS__, NULL}
// Makes it an array of such values, whose field is a mcpline_json. UINT16_MAX is no limit. For
// MCPLINE_STRUCTS, it only bounds their count.
#define MCPLINE_ITEMS(least, most) .items = {(least), (most)}

// Not for use outside this header.
#define MCPLINE_CONTENTS_(ending, array, ...)                                                      \
    .contents = (array), .size = sizeof(array) - (ending), __VA_ARGS__
#define MCPLINE_SCHEMA_(record, ...) .schema = (record).schema, __VA_ARGS__
#define MCPLINE_COUNT_AT_(args, count)                                                             \
    (offsetof(args, count) + sizeof(char[sizeof(((args *)0)->count) == sizeof(size_t) ? 1 : -1]))
#define MCPLINE_FIELD_(type, args, field, ...)                                                     \
    { .name = #field, .type_of = type, .offset = offsetof(args, field),                            \
      .size = sizeof(((args *)0)->field),                                                          \
      .args_size = sizeof(char[sizeof(args) <= MCPLINE_ARGS_MAX ? (int)sizeof(args) : -1]),        \
      __VA_ARGS__ }

#endif
