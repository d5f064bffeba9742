// Macros that fill in a server's tables of tools, resources and prompts, in a line for each entry.
// Here `dim` and `read_log` are handlers, and the fields of `dim_args` get the arguments of `dim`:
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

// A mcpline_json that holds no value, for a function whose JSON is optional.
#define MCPLINE_NO_JSON mcpline_json_of(NULL)

// Turns JSON, written without quotes or escapes, into a string literal for a table:
// .annotations = MCPLINE_JSON_TEXT({"readOnlyHint": true})
#define MCPLINE_JSON_TEXT(...) #__VA_ARGS__
// Turns JSON, written in the same way, into a mcpline_json: MCPLINE_LITERAL({"on": true})
#define MCPLINE_LITERAL(...) mcpline_json_of(#__VA_ARGS__)

// Marks the place, in the JSON of a mcpline_outgoing or a mcpline_request, of the long string that
// its `stream` supplies, as in "{\"log\":" MCPLINE_STREAMED "}".
#define MCPLINE_STREAMED "\001"

// A mcpline_tool with one or more parameters. `function` is its handler and gives it its name, and
// `about` is its description.
#define MCPLINE_TOOL(function, about, ...)                                                         \
    { MCPLINE_HANDLER(function, about), MCPLINE_PARAMS(__VA_ARGS__) }
// A mcpline_tool with no parameters.
#define MCPLINE_TOOL0(function, about) { MCPLINE_HANDLER(function, about) }

// A mcpline_prompt, with parameters or with none. `function` is its handler and gives it its name.
// Each parameter must be a MCPLINE_STRING, a MCPLINE_STR or a MCPLINE_CHOICE.
#define MCPLINE_PROMPT(function, about, ...) MCPLINE_TOOL(function, about, __VA_ARGS__)
#define MCPLINE_PROMPT0(function, about) MCPLINE_TOOL0(function, about)

// The two halves of MCPLINE_TOOL, for a tool or a prompt that sets other members too:
// { MCPLINE_HANDLER(dim, "..."), MCPLINE_PARAMS(...), .title = "Dim the lamp" }
#define MCPLINE_HANDLER(function, about)                                                           \
    .name = #function, .description = (about), .handler = function
#define MCPLINE_PARAMS(...)                                                                        \
    .params = (const mcpline_param[]){__VA_ARGS__},                                                \
    .param_count = sizeof((const mcpline_param[]){__VA_ARGS__}) / sizeof(mcpline_param)

// Resources. Each macro takes the URI, the name, and the source of the contents. Any other members
// of mcpline_resource may follow:
//
//     MCPLINE_TEXT_RESOURCE("doc://rules", "rules", "No running.", .mime_type = "text/plain")
//
// A resource whose contents come from a handler.
#define MCPLINE_RESOURCE(at, called, ...) { .uri = (at), .name = (called), .handler = __VA_ARGS__ }
// A resource template, such as "pin://{number}". Its handler serves every URI that matches.
#define MCPLINE_TEMPLATE(at, called, ...)                                                          \
    { .uri = (at), .name = (called), .flags = MCPLINE_RESOURCE_TEMPLATE, .handler = __VA_ARGS__ }
// A resource whose text is a string literal.
#define MCPLINE_TEXT_RESOURCE(at, called, ...)                                                     \
    { .uri = (at), .name = (called), MCPLINE_CONTENTS_(1, __VA_ARGS__, .reserved = 0) }
// A resource whose binary contents are an array (and not a pointer).
#define MCPLINE_BLOB_RESOURCE(at, called, ...)                                                     \
    { .uri = (at), .name = (called), .flags = MCPLINE_RESOURCE_BLOB,                               \
      MCPLINE_CONTENTS_(0, __VA_ARGS__, .reserved = 0) }

// Parameters. Each macro takes the type of the handler's struct of arguments, and the field that
// gets the argument. The field's name is the parameter's name. Any of the rules further down may
// follow, and any members of mcpline_param, such as .description = "In percent",
// .default_json = "50" or .flags = MCPLINE_OPTIONAL.
//
// `true` or `false`. The field is a bool or any integer.
#define MCPLINE_BOOL(args, ...) MCPLINE_FIELD_(mcpline_type_bool, args, __VA_ARGS__, .reserved = 0)
// An integer. The field is any signed integer, and a value that it cannot hold is refused.
#define MCPLINE_INT(args, ...) MCPLINE_FIELD_(mcpline_type_int, args, __VA_ARGS__, .reserved = 0)
// An integer. The field is any unsigned integer, and a value that it cannot hold is refused.
#define MCPLINE_UINT(args, ...) MCPLINE_FIELD_(mcpline_type_uint, args, __VA_ARGS__, .reserved = 0)
// Any number. The field is a float or a double.
#define MCPLINE_NUMBER(args, ...)                                                                  \
    MCPLINE_FIELD_(mcpline_type_number, args, __VA_ARGS__, .reserved = 0)
// A number, without float code. The field is a signed integer, or for MCPLINE_UFIXED an unsigned
// one, and the most decimals follow it. The field and a MCPLINE_RANGE count in units of the last
// decimal: with MCPLINE_FIXED(args, celsius, 1), 21.3 arrives as 213.
#define MCPLINE_FIXED(args, field, ...)                                                            \
    MCPLINE_FIELD_(mcpline_type_fixed, args, field, .reserved = __VA_ARGS__)
#define MCPLINE_UFIXED(args, field, ...)                                                           \
    MCPLINE_FIELD_(mcpline_type_ufixed, args, field, .reserved = __VA_ARGS__)
// A string. The field is an array of char, which gets an unescaped copy and a NUL. A string whose
// UTF-8 does not fit is refused.
#define MCPLINE_STRING(args, ...)                                                                  \
    MCPLINE_FIELD_(mcpline_type_string, args, __VA_ARGS__, .reserved = 0)
// A string. The field is a mcpline_str, which points into the request until the handler returns.
#define MCPLINE_STR(args, ...) MCPLINE_FIELD_(mcpline_type_str, args, __VA_ARGS__, .reserved = 0)
// One of the strings in its MCPLINE_CHOICES. The field is an enum or any integer, and gets that
// string's index.
#define MCPLINE_CHOICE(args, ...)                                                                  \
    MCPLINE_FIELD_(mcpline_type_choice, args, __VA_ARGS__, .reserved = 0)
// Any object. The field is a mcpline_json, which points into the request until the handler returns.
#define MCPLINE_OBJECT(args, ...)                                                                  \
    MCPLINE_FIELD_(mcpline_type_object, args, __VA_ARGS__, .reserved = 0)
// Any JSON value. The field is a mcpline_json, as for MCPLINE_OBJECT.
#define MCPLINE_JSON(args, ...) MCPLINE_FIELD_(mcpline_type_json, args, __VA_ARGS__, .reserved = 0)

// An object. The field is a struct, and the mcpline_record that describes it follows.
#define MCPLINE_STRUCT(args, field, ...)                                                           \
    MCPLINE_FIELD_(mcpline_type_struct, args, field, MCPLINE_SCHEMA_(__VA_ARGS__, .reserved = 0))
// An array of objects. The field is an array of structs, whose length limits them. A size_t field
// that gets their count follows, and then the mcpline_record that describes one struct.
#define MCPLINE_STRUCTS(args, field, count, ...)                                                   \
    MCPLINE_FIELD_(mcpline_type_struct, args, field,                                               \
                   MCPLINE_SCHEMA_(__VA_ARGS__, .reserved = MCPLINE_COUNT_AT_(args, count)))

// A mcpline_record, which describes a struct with one parameter for each field. Structs may be
// nested four deep.
//
//     typedef struct { uint16_t minute; float celsius; } entry;
//     typedef struct { entry entries[28]; size_t count; } schedule;
//
//     static const mcpline_record entry_record = MCPLINE_RECORD(
//         MCPLINE_UINT(entry, minute, MCPLINE_RANGE(0, 1439)), MCPLINE_NUMBER(entry, celsius));
//     static const mcpline_record schedule_record =
//         MCPLINE_RECORD(MCPLINE_STRUCTS(schedule, entries, count, entry_record));
#define MCPLINE_RECORD(...) { .schema = {MCPLINE_RECORD_MARK}, MCPLINE_PARAMS(__VA_ARGS__) }
// In a tool's entry, makes its outputSchema from a mcpline_record. Its handler must reply with
// mcpline_reply_struct or mcpline_reply_stream_struct.
#define MCPLINE_OUTPUT(record) .output_schema = (record).schema

// A string of any length, as text or as base64. It has no field: it arrives in pieces at the
// function given to mcpline_server_staging. The macro takes the parameter's name, as in
// MCPLINE_STREAMED_TEXT("log").
#define MCPLINE_STREAMED_TEXT(...) { .type_of = mcpline_type_streamed_text, .name = __VA_ARGS__ }
#define MCPLINE_STREAMED_BYTES(...) { .type_of = mcpline_type_streamed_bytes, .name = __VA_ARGS__ }

// Rules for a parameter. Every bound is inclusive.
//
// Whole bounds on an integer or a number, or on a string's length in characters. (0, 0) sets none.
#define MCPLINE_RANGE(least, most) .range = {(least), (most)}
// Bounds on a MCPLINE_NUMBER that need not be whole.
#define MCPLINE_BETWEEN(least, most) .between = (const double[]){(least), (most)}
// Allows only these strings.
#define MCPLINE_CHOICES(...) .choices = (const char *const[]){__VA_ARGS__, NULL}
// Makes the parameter an array of `least` to `most` such values, and its field must then be a
// mcpline_json. UINT16_MAX is no limit. On MCPLINE_STRUCTS, it only bounds their count.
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
