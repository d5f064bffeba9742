// mcpline: the Model Context Protocol without a heap. Written by cbindgen; do not edit.
//
// The library does no I/O. You give it the bytes that you receive, and send the bytes that it gives
// you. docs/c.md has whole programs. mcpline_macros.h declares a tool in one line, and mcpline.hpp
// is a server for C++.
//
// THE PARTS
//
// This file has sizes and flags, then types, then the other constants, and then the functions in
// this order. To find a part, search for its first function. A simple server needs those with a *.
//
//   Statuses and versions        mcpline_status_text
//   Text, and reading JSON       mcpline_str_of, mcpline_json_kind
//   Reading JSON fast, by nodes  mcpline_node_whole
//   Writing JSON                 mcpline_writer_init
//   Bytes to messages, and back  mcpline_decoder_init, mcpline_encoder_init
//   Server-sent events           mcpline_event_decoder_init, mcpline_event_encoder_init
//   The server
//     Types of parameters        mcpline_type_bool
//     MQTT, WebSocket, UARTs     mcpline_server_receive
//   * Starting, moving bytes     mcpline_server_init
//   * Tools and other set-up     mcpline_server_tools
//     Reading a request          mcpline_call_context
//   * Replying                   mcpline_reply_text
//     Replying later             mcpline_defer
//     Changes, logs and events   mcpline_server_change
//   The handshake alone          mcpline_session_feed
//   The client                   mcpline_client_feed
//   Streamable HTTP's rules      mcpline_http_check_host
//
// RULES FOR EVERY FUNCTION, unless its comment says otherwise
//
// Memory      The library allocates nothing and has no global state. All memory is yours, and
//             nothing needs to be destroyed.
// State       A "state block", such as a mcpline_server, is an opaque struct that you declare. Make
//             it static or start it as {0}, and pass it with its size to its init function, which
//             may be called again. After that, do not move it, copy it, or use it from two threads
//             at once.
// Pointers    A pointer is used only during the call, unless the comment says that it is "kept".
//             Kept memory must stay valid, and unchanged by you, while the state block is in use.
// Text        A `const char *` is UTF-8 and ends with a NUL. Text and JSON are always validated.
// Results     A function that returns a mcpline_status returns MCPLINE_OK or a negative error, and
//             writes its results only on success. Any of them can return MCPLINE_BAD_POINTER, and
//             one that takes a state block MCPLINE_BAD_STATE or MCPLINE_REENTERED.
// Callbacks   Your callbacks must return: no longjmp, and no C++ exception. They must not use the
//             state block that called them.
//
// WORDS
//
// link        Whatever carries the bytes: a UART, a pipe, a socket.
// line        One message and its line feed. The "line buffer" holds the one being received.
// pending     Bytes that the library has written and you have yet to send.
// no value    A mcpline_json or a mcpline_node whose size is zero, such as MCPLINE_NO_JSON.
// stateless   Of the revision 2026-07-28, where each request carries its own version and
//             capabilities. In the four earlier ones, a client opens with `initialize`.
// deferred    Of a call whose handler has returned without a reply: see mcpline_defer.
// streamed    Of a value that passes through a buffer in pieces, and so may be longer than it.
// spilled     Of a received value that has left the line buffer: see mcpline_spill.

#ifndef MCPLINE_H
#define MCPLINE_H

#include <stddef.h>
#include <stdint.h>

// State blocks grow with the size of a pointer.
#define MCPLINE_WORD sizeof(void *)

// The size of a `mcpline_writer`, in units of eight bytes.
#define MCPLINE_WRITER_UNITS (10 + (4 * MCPLINE_WORD))

// The most steps of a value's path that a `mcpline_site` holds.
#define MCPLINE_PATH_MAX 10

// The size of a `mcpline_decoder`, in units of eight bytes.
#define MCPLINE_DECODER_UNITS (16 + (9 * MCPLINE_WORD))

// The size of a `mcpline_encoder`, in units of eight bytes.
#define MCPLINE_ENCODER_UNITS (8 + (6 * MCPLINE_WORD))

// The size of a `mcpline_event_decoder`, in units of eight bytes.
#define MCPLINE_EVENT_DECODER_UNITS (22 + (10 * MCPLINE_WORD))

// The size of a `mcpline_event_encoder`, in units of eight bytes.
#define MCPLINE_EVENT_ENCODER_UNITS (4 + (2 * MCPLINE_WORD))

// In a parameter's `flags`: the argument may be left out or be `null`, and its field is then all
// zeros.
#define MCPLINE_OPTIONAL 1

// The most bytes that the struct of a tool's or a prompt's arguments may have.
#define MCPLINE_ARGS_MAX 1024

// The first byte of a `mcpline_record`. No JSON text starts with it, so the library can tell a
// record from a schema that is given as text.
#define MCPLINE_RECORD_MARK 2

// In a resource's `flags`: its `uri` is a template, in which `{name}` matches any characters other
// than `/`, `?` and `#`, and `{+name}` matches any at all.
#define MCPLINE_RESOURCE_TEMPLATE 1

// In a resource's `flags`: its `contents` are binary, and are sent in base64.
#define MCPLINE_RESOURCE_BLOB 2

// The size of a `mcpline_server`, in units of eight bytes.
#define MCPLINE_SERVER_UNITS (6 + (26 * MCPLINE_WORD))

// In a fragment's `flags`: it starts its message.
#define MCPLINE_FRAGMENT_FIRST 1

// In a fragment's `flags`: it ends its message. Its last byte is a line feed, which JSON takes as
// white space.
#define MCPLINE_FRAGMENT_LAST 2

// In a fragment's `flags`: its message is a response, or the array that answers a batch. Without
// this flag it is a notification, or a request of the server's.
#define MCPLINE_FRAGMENT_RESPONSE 4

// In a fragment's `flags`: it ends a message that could not be completed, and so is not valid
// JSON. Discard that message if your link allows. Unless the request was cancelled, an error
// response follows.
#define MCPLINE_FRAGMENT_ABANDONED 8

// The size of a `mcpline_server_slot`, in units of eight bytes.
#define MCPLINE_SERVER_SLOT_UNITS (20 + MCPLINE_WORD)

// The size of a `mcpline_subscription`, in units of eight bytes.
#define MCPLINE_SUBSCRIPTION_UNITS (8 + MCPLINE_WORD)

// The size of a `mcpline_session`, in units of eight bytes.
#define MCPLINE_SESSION_UNITS (24 * MCPLINE_WORD)

// The size of a `mcpline_client`, in units of eight bytes.
#define MCPLINE_CLIENT_UNITS (56 + (22 * MCPLINE_WORD))

// The size of a `mcpline_ask_slot`, in units of eight bytes.
#define MCPLINE_ASK_SLOT_UNITS (12 + (MCPLINE_WORD / 2))

// One request that a handler is serving, and the reply that it is building. The `mcpline_call_*`
// functions read the request, and the `mcpline_reply_*` functions add to the reply. The call, and
// all that those functions return from it, is valid only until the handler returns.
typedef struct mcpline_call mcpline_call;

// The type of a parameter, and of the struct field that gets its argument. The `mcpline_type_*`
// functions return one.
typedef struct mcpline_type mcpline_type;

// The result of a function: `MCPLINE_OK`, or one of the negative codes defined after it. Later
// versions may add codes.
typedef int32_t mcpline_status;

// A revision of MCP, from `MCPLINE_2024_11_05` to `MCPLINE_2026_07_28`. A newer one is a greater
// number, and zero is none.
typedef uint32_t mcpline_revision;

// A view of text that lies elsewhere and need not end with a NUL. Text from a message may still
// hold JSON escapes, so read it with `mcpline_str_equals` or `mcpline_str_copy`.
typedef struct mcpline_str {
    // The first byte. It may be null if `size` is zero.
    const char *data;
    // The length in bytes.
    size_t size;
    // If not zero, the text is the inside of a JSON string, where a backslash starts an escape.
    uint32_t is_escaped;
} mcpline_str;

// A view of the text of one JSON value that lies elsewhere: in a message, or in your own memory. A
// size of zero means "no value". Each function that takes one validates the text first.
typedef struct mcpline_json {
    // The first byte. It may be null if `size` is zero.
    const char *data;
    // The length in bytes.
    size_t size;
} mcpline_json;

// The type of a JSON value: one of `MCPLINE_KIND_*`.
typedef uint32_t mcpline_kind;

// A position in an object or an array, for `mcpline_json_next`. It points into that value's text.
typedef struct mcpline_iterator {
    // Private.
    struct mcpline_json rest;
    // Private.
    uint32_t is_object;
} mcpline_iterator;

// What a line held: one of `MCPLINE_MESSAGE_*`.
typedef uint32_t mcpline_message_kind;

// Why a line was not a valid message: one of `MCPLINE_FAULT_*`. Later versions may add kinds.
typedef uint32_t mcpline_fault_kind;

// A fault: what is known about a line that was not a valid message.
typedef struct mcpline_fault {
    // The cause.
    mcpline_fault_kind kind;
    // What the line looked like before it went wrong: `MCPLINE_MESSAGE_REQUEST`,
    // `MCPLINE_MESSAGE_RESPONSE`, or `MCPLINE_MESSAGE_NONE` if neither.
    mcpline_message_kind shape;
    // The offset in the line of the byte at fault.
    size_t offset;
    // The length of the line, in bytes.
    size_t length;
    // A description of the cause. It is a constant string.
    struct mcpline_str reason;
    // The start of the line, as far as it fitted in the buffer. These bytes come from the peer,
    // and need not be UTF-8.
    struct mcpline_str text;
} mcpline_fault;

// A received message, or a fault. It points into the bytes that it was decoded from. Members that
// do not apply to its kind are zero or empty.
typedef struct mcpline_message {
    // Whether it is a request, a notification, a response, an error, a batch or a fault.
    mcpline_message_kind kind;
    // The code of an error response.
    int64_t code;
    // The whole message.
    struct mcpline_json whole;
    // The id, exactly as it was written. A fault has one if it could be found in the line.
    struct mcpline_json id;
    // The method of a request or a notification.
    struct mcpline_str method;
    // The `params` of a request or a notification (`{}` if they were left out), the `result` of a
    // response, or the `error` object of an error.
    struct mcpline_json payload;
    // What was wrong, if the kind is `MCPLINE_MESSAGE_FAULT`.
    struct mcpline_fault fault;
    // Private.
    size_t reserved[4];
} mcpline_message;

// A JSON value that has already been validated. Nodes are the fast way to read a message: the
// `mcpline_node_*` functions do not validate the text again, and they use the decoder's index (a
// list of where each key and value lies) if there is one. Read a number or a boolean by passing
// `json` to `mcpline_json_int` and the like.
//
// A node is valid for as long as its message. Used for longer, it gives wrong values, but reads
// nothing outside the message's memory. `{0}` means "no value".
typedef struct mcpline_node {
    // The value's text.
    struct mcpline_json json;
    // The content of a string, which may still be escaped. Empty for any other value.
    struct mcpline_str text;
    // The value's type.
    mcpline_kind kind;
    // Private.
    uint32_t entries;
    // Private.
    const void *index;
} mcpline_node;

// A position in an object or an array, for `mcpline_node_next`. It is valid for as long as the
// node.
typedef struct mcpline_children {
    // Private.
    size_t opaque[5];
} mcpline_children;

// A position in a walk through a node, for `mcpline_walk_next`. It is valid for as long as the
// node.
typedef struct mcpline_walk {
    // Private.
    struct mcpline_json text;
    // Private.
    const void *index;
    // Private.
    uint32_t entries;
} mcpline_walk;

// One step of a walk: a key, a string, a number, a boolean, a null, or the start or end of an
// object or an array. Inside an object, keys and values alternate.
typedef struct mcpline_visit {
    // For a key or a string, its content, which may still be escaped. For the start or end of an
    // object or an array, the bracket. For any other value, its JSON.
    struct mcpline_str text;
    // The value's type. A key is `MCPLINE_KIND_STRING`, and an end is `MCPLINE_KIND_NONE`.
    mcpline_kind kind;
} mcpline_visit;

// The state block of a writer, which writes one JSON value into a buffer.
typedef struct mcpline_writer {
    // Private.
    uint64_t opaque[MCPLINE_WRITER_UNITS];
} mcpline_writer;

// A function of yours that supplies a streamed string, as `pread` would. `offset` is the number of
// bytes that it has supplied so far. It puts up to `size` more in `buffer`, and returns how many.
// `size` is never zero, and `buffer` is valid only during the call. Text may be cut in the middle
// of a character.
//
// Return zero to end the string, `MCPLINE_BUSY` to be asked again later, or any other negative
// number to abandon the message.
typedef ptrdiff_t (*mcpline_reader)(void *context, uint64_t offset, uint8_t *buffer, size_t size);

// The source of one long string in an outgoing message. Mark the string's place in the message's
// JSON with `MCPLINE_STREAMED` or `mcpline_write_stub`.
typedef struct mcpline_stream {
    // Supplies the string. Null means that the message has no streamed string.
    mcpline_reader read;
    // Passed to `read`.
    void *context;
    // If zero, `read` supplies UTF-8. Otherwise it supplies any bytes, which are sent in base64.
    uint32_t is_base64;
} mcpline_stream;

// A message to send. Members that do not apply to its kind are ignored.
typedef struct mcpline_outgoing {
    // `MCPLINE_MESSAGE_REQUEST`, `_NOTIFICATION`, `_RESPONSE` or `_ERROR`. To forward a message as
    // it is, use `MCPLINE_MESSAGE_NONE`, and put all of it in `payload`.
    mcpline_message_kind kind;
    // The code of an error.
    int64_t code;
    // The id, as the JSON of a string or an integer. An error may have none.
    struct mcpline_json id;
    // The method, or an error's message.
    struct mcpline_str text;
    // The `params`, the `result`, or an error's `data`. A response without one has the result
    // `{}`.
    struct mcpline_json payload;
    // The source of the message's long string, for `mcpline_encoder_stream`.
    struct mcpline_stream stream;
    // For later versions.
    size_t reserved[2];
} mcpline_outgoing;

// One step of the path to a value: a key or an array index.
typedef struct mcpline_segment {
    // The key of an object's member.
    struct mcpline_str key;
    // The index of an array's item, or `SIZE_MAX` if this step is a key.
    size_t index;
} mcpline_segment;

// Describes a value in an incoming line, for the functions of a `mcpline_spill`. It is valid only
// during the callback. `mcpline_site_is` tests its path.
typedef struct mcpline_site {
    // The value's type: a string, an object or an array.
    mcpline_kind kind;
    // How many steps lead to the value: 2 for `params.name`.
    size_t depth;
    // Those steps, up to the first `MCPLINE_PATH_MAX`.
    struct mcpline_segment path[MCPLINE_PATH_MAX];
    // If the value spills, this will be the `data` of its stub in the message. Compare it to tell
    // several stubs apart; do not read through it.
    const char *stub;
    // The `plan` function may set this to keep short values. Its plan then applies only if the
    // value takes more than this many bytes in the line, or does not fit in the buffer.
    size_t longer_than;
} mcpline_site;

// The state block of a decoder, which splits a byte stream into JSON-RPC messages, one on each
// line.
typedef struct mcpline_decoder {
    // Private.
    uint64_t opaque[MCPLINE_DECODER_UNITS];
} mcpline_decoder;

// What to do with one value of an incoming line: one of `MCPLINE_PLAN_*`. An object or an array
// can only be kept or dropped. Under any other plan it is kept, and the values in it are planned
// in turn.
typedef uint32_t mcpline_plan;

// A step in the arrival of a string that is passed to you in pieces: one of `MCPLINE_STEP_*`.
typedef uint32_t mcpline_step;

// Two functions of yours that let an incoming line be longer than its buffer.
//
// When a line outgrows the buffer, `plan` is asked about each of its strings, objects and arrays,
// from the line's start. A value that it does not keep "spills": it is dropped, or passed to
// `take` in pieces. A one-byte stub stands for it in the message, and the rest is read as usual.
typedef struct mcpline_spill {
    // Returns what to do with the value at `site`. The members of the JSON-RPC envelope itself,
    // such as `id` and `method`, are always kept.
    mcpline_plan (*plan)(void *context, struct mcpline_site *site);
    // Receives the spilled strings, step by step. `site` is set only for `MCPLINE_STEP_BEGIN`.
    // `bytes` is set only for `MCPLINE_STEP_DATA`, and is valid only during the call. Do not act
    // on the data before `MCPLINE_STEP_COMMIT`.
    void (*take)(void *context,
                 mcpline_step step,
                 const struct mcpline_site *site,
                 struct mcpline_str bytes);
    // Passed to both functions.
    void *context;
    // If not zero, lines that fit are planned too, so that a string reaches `take` however short
    // it is. If zero, such lines are left as they are, which is faster.
    uint32_t plans_every_line;
    // For later versions.
    size_t reserved;
} mcpline_spill;

// The state block of an encoder, which queues outgoing messages as one valid line each.
typedef struct mcpline_encoder {
    // Private.
    uint64_t opaque[MCPLINE_ENCODER_UNITS];
} mcpline_encoder;

// The state block of a decoder of server-sent events (a `text/event-stream` body). It skips
// comments, events without data, and events whose type is not `message`.
typedef struct mcpline_event_decoder {
    // Private.
    uint64_t opaque[MCPLINE_EVENT_DECODER_UNITS];
} mcpline_event_decoder;

// The state block of an encoder of server-sent events (a `text/event-stream` body).
//
// Its functions return `MCPLINE_BUSY` if an event will fit once the pending bytes have been sent,
// and `MCPLINE_OVERFLOW` if it never will; neither changes anything. An event's id must be visible
// ASCII, since the client sends it back in a header.
typedef struct mcpline_event_encoder {
    // Private.
    uint64_t opaque[MCPLINE_EVENT_ENCODER_UNITS];
} mcpline_event_encoder;

// The state block of a server for one client. Start with `mcpline_server_init`.
typedef struct mcpline_server {
    // Private.
    uint64_t opaque[MCPLINE_SERVER_UNITS];
} mcpline_server;

// Some bytes of one outgoing message, from `mcpline_pending_fragment`. Its pointers are valid
// until you next call a function on the server.
typedef struct mcpline_fragment {
    // The bytes to send.
    const uint8_t *bytes;
    // How many there are, which is never zero.
    size_t size;
    // For a response, the id of the request that it answers. For another message, such as a
    // progress report, the id of the request that caused it. It is no value if there is no such
    // request.
    struct mcpline_json id;
    // Any of `MCPLINE_FRAGMENT_FIRST`, `_LAST`, `_RESPONSE` and `_ABANDONED`.
    uint32_t flags;
    // For later versions.
    size_t reserved;
} mcpline_fragment;

// A function of yours that serves one request. For a tool or a prompt, `args` points to the struct
// that its parameters describe, already checked and filled in; it is valid until the handler
// returns.
//
// Build the reply with the `mcpline_reply_*` functions, and return `MCPLINE_OK`. Any other status
// discards the reply, and tells the client that the call failed. A handler must use only its
// `call`: functions that take the server return `MCPLINE_REENTERED` while it runs.
typedef mcpline_status (*mcpline_handler)(struct mcpline_call *call, const void *args);

// One parameter of a tool or a prompt. From it the library makes the parameter's schema, checks
// its argument, and tells the model what was wrong. The macros in `mcpline_macros.h` fill it in.
// Leave members that you do not need zero.
typedef struct mcpline_param {
    // Its name.
    const char *name;
    // One of the `mcpline_type_*` functions.
    const struct mcpline_type *(*type_of)(void);
    // The offset of its field in the struct of arguments.
    uint16_t offset;
    // The size of that field. Zero means that it has no field, and the handler reads it from
    // `mcpline_call_arguments`.
    uint16_t size;
    // The size of the whole struct of arguments.
    uint16_t args_size;
    // `MCPLINE_OPTIONAL`, or zero.
    uint16_t flags;
    // The least and the greatest value of an integer or a number, or length of a string in
    // characters. Two zeros mean no bounds.
    int64_t range[2];
    // For a number, points to its least and greatest value, in place of `range`.
    const double *between;
    // If `items[1]` is not zero, the argument is an array of `items[0]` to `items[1]` such values,
    // and its field is a `mcpline_json`.
    uint16_t items[2];
    // Tells the model what it is for.
    const char *description;
    // The only strings that are allowed, in an array that ends with a null pointer.
    const char *const *choices;
    // The JSON of the value to use if the argument is left out.
    const char *default_json;
    // A JSON Schema to show clients in place of the generated one. Arguments are not checked
    // against it.
    const char *schema;
    // Zero, except for `mcpline_type_fixed`, `mcpline_type_ufixed` and `mcpline_type_struct`.
    size_t reserved;
} mcpline_param;

// One tool, as an entry of the table for `mcpline_server_tools`. `MCPLINE_TOOL` fills it in. Leave
// members that you do not need zero. Objects and arrays are given as JSON text.
typedef struct mcpline_tool {
    // Its name.
    const char *name;
    // Tells the model what it does.
    const char *description;
    // Runs once every argument has passed its check.
    mcpline_handler handler;
    // Its parameters, from which its `inputSchema` is made. Other arguments are ignored.
    const struct mcpline_param *params;
    // How many `params` there are.
    size_t param_count;
    // A name for people.
    const char *title;
    // An `inputSchema` to show clients in place of the generated one. The library still checks
    // only `params`, so the handler must check the rest.
    const char *input_schema;
    // Its `outputSchema`, as JSON text or as the `schema` member of a `mcpline_record`. If it has
    // one, every successful reply must have a structured result.
    const char *output_schema;
    // An object of hints, such as `readOnlyHint`.
    const char *annotations;
    // An array of icons.
    const char *icons;
    // Its `_meta`.
    const char *meta;
    // For later versions.
    size_t reserved;
} mcpline_tool;

// One resource or resource template, as an entry of the table for `mcpline_server_resources`.
// Leave members that you do not need zero.
typedef struct mcpline_resource {
    // Its URI, or the template.
    const char *uri;
    // Its name.
    const char *name;
    // Replies with its contents when it is read. The handler's `args` is null.
    mcpline_handler handler;
    // If it has no handler, its constant contents, which may be of any length.
    const void *contents;
    // The size of `contents`, in bytes.
    size_t size;
    // `MCPLINE_RESOURCE_TEMPLATE`, `MCPLINE_RESOURCE_BLOB`, or zero.
    uint32_t flags;
    // Its MIME type, for the list of resources and for its contents.
    const char *mime_type;
    // Tells the model what it holds.
    const char *description;
    // A name for people.
    const char *title;
    // An object with its audience, priority and time of last change.
    const char *annotations;
    // An array of icons.
    const char *icons;
    // Its `_meta`.
    const char *meta;
    // For later versions.
    size_t reserved;
} mcpline_resource;

// One prompt, as an entry of the table for `mcpline_server_prompts`. Each text or item that its
// handler adds becomes one message. Leave members that you do not need zero.
typedef struct mcpline_prompt {
    // Its name.
    const char *name;
    // What it is for.
    const char *description;
    // Runs once every argument has passed its check.
    mcpline_handler handler;
    // Its parameters, which are all strings.
    const struct mcpline_param *params;
    // How many `params` there are.
    size_t param_count;
    // A name for people.
    const char *title;
    // An array of icons.
    const char *icons;
    // For later versions.
    size_t reserved;
} mcpline_prompt;

// A set of capabilities, as `MCPLINE_CAN_*` bits. Some of those have several bits, as
// `MCPLINE_CAN_TOOLS_LIST_CHANGED` includes `MCPLINE_CAN_TOOLS`, so test for one with
// `(declared & wanted) == wanted`.
typedef uint32_t mcpline_capabilities;

// A slot: the memory for one call that is deferred, or that waits for the client's input.
typedef struct mcpline_server_slot {
    // Private.
    uint64_t opaque[MCPLINE_SERVER_SLOT_UNITS];
} mcpline_server_slot;

// The memory for one open `resources/subscribe` or `subscriptions/listen`.
typedef struct mcpline_subscription {
    // Private.
    uint64_t opaque[MCPLINE_SUBSCRIPTION_UNITS];
} mcpline_subscription;

// A function of yours that receives a streamed argument while its request is still arriving.
//
// It gets `MCPLINE_STEP_BEGIN`, with the parameter's name as `bytes`, and then any number of
// `MCPLINE_STEP_DATA`. Last comes `MCPLINE_STEP_COMMIT`, after which the tool's handler runs, or
// `MCPLINE_STEP_ABORT`, on which it must discard the data. `bytes` is valid only during the call.
// If it returns an error, the rest of the argument is skipped, it gets an abort, and the call
// fails.
typedef mcpline_status (*mcpline_stager)(void *context, mcpline_step step, struct mcpline_str bytes);

// Describes a C struct, with one `mcpline_param` for each field. With it the library can make the
// struct's schema, check and fill it as an argument, and write it as JSON. `MCPLINE_RECORD` fills
// it in.
typedef struct mcpline_record {
    // `MCPLINE_RECORD_MARK` and a NUL. To use the record, point a parameter's `schema` or a tool's
    // `output_schema` at this member.
    char schema[2];
    // The fields. The `args_size` of each is the size of the struct.
    const struct mcpline_param *params;
    // How many `params` there are.
    size_t param_count;
} mcpline_record;

// A function of yours that writes piece number `piece` (from zero) of a structured result, with
// the `mcpline_write_*` functions. `writer` continues where the piece before ended, and is valid
// only during the call. The result is complete when the outermost value is closed. Return
// `MCPLINE_OK`, or any other status to abandon the reply.
typedef mcpline_status (*mcpline_piece_writer)(void *context,
                                               size_t piece,
                                               struct mcpline_writer *writer);

// A ticket: the number that names a deferred call. It is never zero, and its low byte is the index
// of the call's slot. Once the call has ended, using its ticket gives `MCPLINE_STALE` and does
// nothing.
typedef uint32_t mcpline_ticket;

// Something that has changed in a server: one of `MCPLINE_CHANGE_*`.
typedef uint32_t mcpline_change;

// The severity of a log message: one of `MCPLINE_LOG_*`. A more severe one is a greater number,
// and zero is none.
typedef uint32_t mcpline_log_level;

// The kind of a server's event, from `MCPLINE_SERVER_INITIALIZE` on. Later versions may add kinds.
typedef uint32_t mcpline_server_event_kind;

// An event that a server passes to its listener. Members that do not apply to its kind are zero.
typedef struct mcpline_server_event {
    // What has happened.
    mcpline_server_event_kind kind;
    // The call that was cancelled.
    mcpline_ticket ticket;
    // Why a reply was abandoned.
    mcpline_status status;
    // What was received.
    struct mcpline_message message;
} mcpline_server_event;

// A function of yours that hears of handshakes, cancellations, notifications and bad lines.
// `event`, and all that it points to, is valid only during the call.
typedef void (*mcpline_server_listener)(void *context, const struct mcpline_server_event *event);

// The state block of a session: the server's side of MCP's lifecycle for one client, in any
// revision. It answers `initialize`, `server/discover` and `ping`, refuses invalid requests, and
// passes every other request to your program. Unlike a `mcpline_server`, it has no tables of
// tools, makes no schemas, and cannot stream. Start with `mcpline_session_init`.
typedef struct mcpline_session {
    // Private.
    uint64_t opaque[MCPLINE_SESSION_UNITS];
} mcpline_session;

// The kind of a session's event, from `MCPLINE_SESSION_REQUEST` on. Later versions may add kinds.
typedef uint32_t mcpline_session_event_kind;

// An event from `mcpline_session_poll`. Members that do not apply to its kind are zero or empty.
typedef struct mcpline_session_event {
    // What has happened.
    mcpline_session_event_kind kind;
    // The call that was cancelled.
    mcpline_ticket ticket;
    // The method of a request or a notification.
    struct mcpline_str method;
    // Its `params`, which are `{}` if they were left out.
    struct mcpline_json params;
    // The revision in which to answer a request.
    mcpline_revision revision;
    // The client's capabilities that apply to this request.
    mcpline_capabilities capabilities;
    // For a stateless request, the least severe level of log message that it asks for, or zero for
    // none. For a client that used `initialize` it is always `MCPLINE_LOG_INFO`, because the
    // session leaves `logging/setLevel` to your program.
    mcpline_log_level log_level;
    // The token with which a request asks for progress, or no value.
    struct mcpline_json progress_token;
    // For later versions.
    size_t reserved[2];
} mcpline_session_event;

// The state block of a client of one server, in any revision. Start with `mcpline_client_init`.
typedef struct mcpline_client {
    // Private.
    uint64_t opaque[MCPLINE_CLIENT_UNITS];
} mcpline_client;

// The kind of a client's event, from `MCPLINE_CLIENT_DESCRIBED` on. Later versions may add kinds.
// Each call ends in exactly one `MCPLINE_CLIENT_RESULT`, `_PAGE`, `_INPUT_REQUIRED` or `_FAILED`.
typedef uint32_t mcpline_client_event_kind;

// Why a call has no result, or a connection has ended: one of `MCPLINE_FAILURE_*`. The event's
// `text` describes it.
typedef uint32_t mcpline_failure;

// What a follow-up request must carry: the cursor for the next page of a list, or the
// `requestState` for a retry with the client's input. Copy it from the event to the
// `mcpline_request`. All zeros means that the request follows no other.
typedef struct mcpline_sequel {
    // The kind of the event that gave it.
    mcpline_client_event_kind kind;
    // The pages or retries so far, which `max_pages` and `max_rounds` limit.
    uint32_t count;
    // The cursor or the `requestState`. It is valid only as long as the event: to use the sequel
    // later, point this at a copy.
    struct mcpline_json token;
} mcpline_sequel;

// An event from `mcpline_client_poll`. The comment on each kind says which members it sets; the
// others are zero or empty.
typedef struct mcpline_client_event {
    // What has happened, and so what the other members mean.
    mcpline_client_event_kind kind;
    // Why a call failed, or the connection closed.
    mcpline_failure failure;
    // The `mcpline_call_id` of the client's call, or the number of the server's request.
    uint64_t id;
    // The cause of a failure that the client itself found.
    mcpline_status status;
    // The revision that is in use, or that was proposed.
    mcpline_revision revision;
    // What has changed.
    mcpline_change change;
    // A result, or parameters.
    struct mcpline_json value;
    // A method, a URI, or a description of a failure.
    struct mcpline_str text;
    // For the request that gets the next page, or that retries with input.
    struct mcpline_sequel sequel;
    // What was received.
    struct mcpline_message message;
    // For later versions.
    size_t reserved[4];
} mcpline_client_event;

// The memory for one of the client's requests in flight.
typedef struct mcpline_client_slot {
    // Private.
    uint64_t opaque[8];
} mcpline_client_slot;

// The memory for one request from the server that the client has yet to answer.
typedef struct mcpline_ask_slot {
    // Private.
    uint64_t opaque[MCPLINE_ASK_SLOT_UNITS];
} mcpline_ask_slot;

// The settings and the memory of a client. Every size is in bytes, so give `sizeof` each array.
// From `capabilities` on, a member that is zero has its default.
typedef struct mcpline_client_config {
    // The client's name.
    const char *name;
    // Its version.
    const char *version;
    // The line buffer. It must hold the longest message from the server, unless you call
    // `mcpline_client_spill`.
    void *line;
    // Its size.
    size_t line_size;
    // The output buffer, of 16 bytes or more. It must hold the longest request, except for those
    // sent with `mcpline_client_stream`.
    void *output;
    // Its size.
    size_t output_size;
    // One slot for each request that the client may have in flight.
    struct mcpline_client_slot *calls;
    // The size of that array.
    size_t calls_size;
    // One slot for each request from the server that you work on at once, and one more, which the
    // client uses for pings and refusals.
    struct mcpline_ask_slot *asks;
    // The size of that array.
    size_t asks_size;
    // What the server may ask of this client. Anything else is refused.
    mcpline_capabilities capabilities;
    // The only revision to speak. By default, the newest that the server speaks.
    mcpline_revision revision;
    // How long a request may take: 60 seconds by default. `UINT64_MAX` is for ever.
    uint64_t timeout_ms;
    // How long to wait for `server/discover` before trying `initialize`: 2 seconds by default.
    uint64_t probe_timeout_ms;
    // The most pages of one list: 1,000 by default.
    uint32_t max_pages;
    // The most times that one request is retried with input: 16 by default.
    uint32_t max_rounds;
    // A JSON object of more members for `clientInfo`, such as `title`.
    const char *details;
    // The JSON object to declare as the `extensions` capability.
    const char *extensions;
    // The JSON object to declare as the `experimental` capability.
    const char *experimental;
    // For later versions.
    size_t reserved[4];
} mcpline_client_config;

// A request for a client to make. Set exactly one of `method`, `tool`, `prompt` and `resource`,
// and leave members that you do not need zero. The client adds the id, and the `_meta` that the
// revision requires.
typedef struct mcpline_request {
    // Any method, such as "tools/list".
    const char *method;
    // The name of a tool to call.
    const char *tool;
    // The name of a prompt to get.
    const char *prompt;
    // The URI of a resource to read.
    const char *resource;
    // An object: the method's parameters, or the tool's or the prompt's arguments.
    struct mcpline_json params;
    // How long this request may take, in place of the client's timeout. `UINT64_MAX` is for ever.
    uint64_t timeout_ms;
    // If not zero, the server is asked to report progress.
    uint32_t wants_progress;
    // To get the next page, or to retry with input, the `sequel` of the event that called for it.
    struct mcpline_sequel sequel;
    // For a retry with input, an object that has your answer under each key that the server asked.
    struct mcpline_json responses;
    // For `mcpline_client_stream`, the source of one long string within `params`.
    struct mcpline_stream stream;
    // For later versions.
    size_t reserved[2];
} mcpline_request;

// The number that names one of the client's requests in its events. It is never zero.
typedef uint64_t mcpline_call_id;

// One header of an HTTP message. Both parts are raw bytes, so `is_escaped` is zero.
typedef struct mcpline_header {
    // Its name, in upper or lower case.
    struct mcpline_str name;
    // Its value. White space around it is ignored.
    struct mcpline_str value;
} mcpline_header;

// How to answer an HTTP request for which a function returned `MCPLINE_REFUSED`: send `status`,
// with a JSON-RPC error of `code` and `reason` as the body.
typedef struct mcpline_refusal {
    // The HTTP status.
    uint32_t status;
    // The JSON-RPC error's code.
    int64_t code;
    // The error's message. It is a constant string, which never quotes the request.
    struct mcpline_str reason;
    // For later versions.
    size_t reserved[2];
} mcpline_refusal;

// Which server a POSTed message is for: one of `MCPLINE_ROUTE_*`.
typedef uint32_t mcpline_route_kind;

// What to do with a POST, from `mcpline_http_route`.
typedef struct mcpline_route {
    // Which server it is for.
    mcpline_route_kind kind;
    // If zero, the message gets no reply: answer with the status 202 and no body.
    uint32_t expects_reply;
    // For `MCPLINE_ROUTE_SESSION`, the session's id. It points into the headers.
    struct mcpline_str session_id;
    // For later versions.
    size_t reserved[2];
} mcpline_route;

// The format of an HTTP body: one of `MCPLINE_FORMAT_*`.
typedef uint32_t mcpline_format;

// A function of yours that receives one header. The header is printable ASCII, and is valid only
// during the call.
typedef void (*mcpline_header_sink)(void *context, const struct mcpline_header *header);

// Success.
#define MCPLINE_OK 0

// A pointer is null or misaligned, or buffers that must be separate overlap.
#define MCPLINE_BAD_POINTER -1

// A state block is too short, was never initialised, has been moved, or is of another type; or a
// `mcpline_call` is used after its handler has returned.
#define MCPLINE_BAD_STATE -2

// A state block was used from inside one of its own callbacks.
#define MCPLINE_REENTERED -3

// Text is not UTF-8.
#define MCPLINE_NOT_UTF8 -4

// Text that should be JSON is not.
#define MCPLINE_INVALID_JSON -5

// What was asked for is not there: a member, the next item, the next message or the next event.
#define MCPLINE_MISSING -6

// A value has another type than the one asked for.
#define MCPLINE_WRONG_TYPE -7

// A value has the right type but cannot be used, such as a number that is out of range.
#define MCPLINE_INVALID_VALUE -8

// The value cannot be read, because it was dropped from the line buffer or passed on in pieces.
#define MCPLINE_SPILLED -9

// A buffer is too small.
#define MCPLINE_OVERFLOW -10

// The output is in use. Nothing has changed: send what is pending, and try again.
#define MCPLINE_BUSY -11

// An array that you gave, such as the slots, has no free entry.
#define MCPLINE_FULL -12

// The call has ended, was cancelled, or belongs to an earlier connection.
#define MCPLINE_STALE -13

// The revision in use, or the peer's capabilities, do not allow this.
#define MCPLINE_UNSUPPORTED -14

// Functions were called in an order that has no meaning.
#define MCPLINE_MISUSE -15

// A general failure, for your own callbacks to return.
#define MCPLINE_FAILED -16

// An HTTP request breaks a rule. The `mcpline_refusal` says how to answer it.
#define MCPLINE_REFUSED -17

// The first revision of MCP.
#define MCPLINE_2024_11_05 1

// Adds audio and tool annotations. It is the only revision that has batches.
#define MCPLINE_2025_03_26 2

// Adds elicitation, structured content, resource links and titles.
#define MCPLINE_2025_06_18 3

// Adds icons and URL elicitation. The last to open with `initialize`.
#define MCPLINE_2025_11_25 4

// Stateless: each request carries its revision and the client's capabilities.
#define MCPLINE_2026_07_28 5

// The server has tools.
#define MCPLINE_CAN_TOOLS 1

// The server announces changes to its tools.
#define MCPLINE_CAN_TOOLS_LIST_CHANGED 3

// The server has resources.
#define MCPLINE_CAN_RESOURCES 4

// The server announces changes to single resources.
#define MCPLINE_CAN_RESOURCES_SUBSCRIBE 12

// The server announces changes to its list of resources.
#define MCPLINE_CAN_RESOURCES_LIST_CHANGED 20

// The server has prompts.
#define MCPLINE_CAN_PROMPTS 32

// The server announces changes to its prompts.
#define MCPLINE_CAN_PROMPTS_LIST_CHANGED 96

// The server sends log messages.
#define MCPLINE_CAN_LOGGING 128

// The server completes arguments. (In 2024-11-05 it could without saying so.)
#define MCPLINE_CAN_COMPLETIONS 256

// The client lists its roots.
#define MCPLINE_CAN_ROOTS 512

// The client announces changes to its roots.
#define MCPLINE_CAN_ROOTS_LIST_CHANGED 1536

// The client samples from a model.
#define MCPLINE_CAN_SAMPLING 2048

// The client can add context to a sampling request.
#define MCPLINE_CAN_SAMPLING_CONTEXT 6144

// The client lets the sampled model use tools.
#define MCPLINE_CAN_SAMPLING_TOOLS 10240

// The client asks its user for input in some way.
#define MCPLINE_CAN_ELICITATION 16384

// The client shows its user a form.
#define MCPLINE_CAN_ELICITATION_FORM 49152

// The client sends its user to a URL.
#define MCPLINE_CAN_ELICITATION_URL 81920

// `debug`.
#define MCPLINE_LOG_DEBUG 1

// `info`.
#define MCPLINE_LOG_INFO 2

// `notice`.
#define MCPLINE_LOG_NOTICE 3

// `warning`.
#define MCPLINE_LOG_WARNING 4

// `error`.
#define MCPLINE_LOG_ERROR 5

// `critical`.
#define MCPLINE_LOG_CRITICAL 6

// `alert`.
#define MCPLINE_LOG_ALERT 7

// `emergency`.
#define MCPLINE_LOG_EMERGENCY 8

// No value, or text that is not JSON.
#define MCPLINE_KIND_NONE 0

// `null`.
#define MCPLINE_KIND_NULL 1

// `true` or `false`.
#define MCPLINE_KIND_BOOL 2

// A number.
#define MCPLINE_KIND_NUMBER 3

// A string.
#define MCPLINE_KIND_STRING 4

// An array.
#define MCPLINE_KIND_ARRAY 5

// An object.
#define MCPLINE_KIND_OBJECT 6

// The stub of a value that spilled from the line buffer. Reading it gives `MCPLINE_SPILLED`.
#define MCPLINE_KIND_SPILLED 7

// No message.
#define MCPLINE_MESSAGE_NONE 0

// A message that expects a response.
#define MCPLINE_MESSAGE_REQUEST 1

// A message that is never answered.
#define MCPLINE_MESSAGE_NOTIFICATION 2

// The response to a request that succeeded.
#define MCPLINE_MESSAGE_RESPONSE 3

// The response to a request that failed.
#define MCPLINE_MESSAGE_ERROR 4

// An array of messages. Iterate over `whole`, and give each item to `mcpline_message_parse`.
#define MCPLINE_MESSAGE_BATCH 5

// A line that is not a valid message; `fault` says why. The lines after it are not affected.
#define MCPLINE_MESSAGE_FAULT 6

// The line is not JSON: log text, noise, or a damaged message.
#define MCPLINE_FAULT_INVALID_JSON 1

// The input ended in the middle of the line.
#define MCPLINE_FAULT_CUT_OFF 2

// The line is longer than the buffer. The fault's `offset` is the buffer's size.
#define MCPLINE_FAULT_TOO_LONG 3

// The line is JSON, but has no `method`, `result` or `error`.
#define MCPLINE_FAULT_NOT_A_MESSAGE 4

// The line is meant as a message, but breaks JSON-RPC's rules.
#define MCPLINE_FAULT_ENVELOPE 5

// Some of the line never arrived, as your program reported with an `_input_lost` function.
#define MCPLINE_FAULT_INPUT_LOST 6

// A string starts.
#define MCPLINE_STEP_BEGIN 1

// The string's next bytes: whole characters of unescaped text, or decoded base64. The line may
// still turn out to be invalid, so do not act on them yet.
#define MCPLINE_STEP_DATA 2

// The line has ended and is valid, so the data can be used.
#define MCPLINE_STEP_COMMIT 3

// The data must be discarded.
#define MCPLINE_STEP_ABORT 4

// A spilled string has ended. Another may begin before the line's commit or abort.
#define MCPLINE_STEP_END 5

// A spilled string has ended, but its data is incomplete: it held a lone surrogate escape such as
// `\ud800`, or was not valid base64.
#define MCPLINE_STEP_BROKEN 6

// Keep the value in the buffer. If there is no room, the line is too long.
#define MCPLINE_PLAN_KEEP 0

// Validate the value and discard it.
#define MCPLINE_PLAN_DROP 1

// Pass the string to `take` as unescaped text.
#define MCPLINE_PLAN_TEXT 2

// Pass the string to `take` as unescaped text, with U+FFFD for each lone surrogate escape.
#define MCPLINE_PLAN_LOSSY_TEXT 3

// Decode the string from base64, and pass the bytes to `take`.
#define MCPLINE_PLAN_BASE64 4

// A client has sent `initialize`, which is in `message`. Any earlier client's calls and
// subscriptions are gone. On a link that never closes, such as a UART, this is how you learn that
// the host has restarted.
#define MCPLINE_SERVER_INITIALIZE 1

// The client has cancelled the deferred call of `ticket`. Its work can stop.
#define MCPLINE_SERVER_CANCELLED 2

// A streamed reply was given up, and `status` says why. Its reader will not be called again.
#define MCPLINE_SERVER_ABANDONED 3

// `message` is a notification other than a cancellation.
#define MCPLINE_SERVER_NOTIFICATION 4

// `message` is a response that nothing waits for, or a batch that the revision does not allow.
#define MCPLINE_SERVER_STRAY 5

// A line was not a valid message, and `message` has the fault. The server sends any error that is
// due by itself.
#define MCPLINE_SERVER_FAULT 6

// The list of tools has changed.
#define MCPLINE_CHANGE_TOOLS 1

// The list of prompts has changed.
#define MCPLINE_CHANGE_PROMPTS 2

// The list of resources has changed.
#define MCPLINE_CHANGE_RESOURCES 3

// The contents of one resource have changed. `subject` is its URI.
#define MCPLINE_CHANGE_RESOURCE_UPDATED 4

// Hides the tool whose name is `subject`, so that it is not listed and cannot be called. The
// server needs `mcpline_server_switches`.
#define MCPLINE_CHANGE_DISABLE_TOOL 5

// Shows the tool whose name is `subject` again.
#define MCPLINE_CHANGE_ENABLE_TOOL 6

// A request has come. Answer, refuse or defer it before you poll again, or the client is told that
// the method is not found.
#define MCPLINE_SESSION_REQUEST 1

// An `initialize` request has come, which the session answers itself. Any deferred calls are gone.
#define MCPLINE_SESSION_INITIALIZE 2

// The client has cancelled the deferred call of `ticket`, which gets no reply. Its work can stop.
#define MCPLINE_SESSION_CANCELLED 3

// A notification other than a cancellation has come.
#define MCPLINE_SESSION_NOTIFICATION 4

// Something has come that gets no answer: a response, a batch that the revision does not allow, or
// a line that is no message. `mcpline_session_message` says which.
#define MCPLINE_SESSION_UNANSWERED 5

// `value` is the result of `initialize` or `server/discover`, with the server's name and
// instructions. If this comes twice while the connection opens, use the later one.
#define MCPLINE_CLIENT_DESCRIBED 1

// The connection is open in `revision`, and you can make requests.
#define MCPLINE_CLIENT_READY 2

// The server seems to have exited on `server/discover`, as some older ones do. Start it again, and
// call `mcpline_client_reconnect`; the client will then open with `initialize`.
#define MCPLINE_CLIENT_RESTART 3

// The connection has ended, or could not be opened. `failure` and `text` say why.
#define MCPLINE_CLIENT_CLOSED 4

// The call `id` has the result `value`. A tool's own failure is a result with `isError`.
#define MCPLINE_CLIENT_RESULT 5

// The call `id` has one page of a list as its `value`, and there are more. To get the next, repeat
// the request with this event's `sequel`. The last page comes as `MCPLINE_CLIENT_RESULT`.
#define MCPLINE_CLIENT_PAGE 6

// The call `id` needs input from the client. `value` is an object of requests, each with a
// `method` and `params`. Repeat the call with this event's `sequel`, and with `responses` that
// have your answers under the same keys.
#define MCPLINE_CLIENT_INPUT_REQUIRED 7

// The call `id` has ended without a result. `failure` and `text` say why.
#define MCPLINE_CLIENT_FAILED 8

// `value` is the parameters of a progress report for the call `id`.
#define MCPLINE_CLIENT_PROGRESS 9

// The subscription `id` has begun, and `value` is the filter that the server agreed to.
#define MCPLINE_CLIENT_LISTENING 10

// The server announces `change`. If that is to one resource, `text` is its URI.
#define MCPLINE_CLIENT_CHANGED 11

// `value` is the parameters of a log message.
#define MCPLINE_CLIENT_LOG 12

// `message` is any other notification.
#define MCPLINE_CLIENT_NOTIFICATION 13

// The server has sent the request `id`, whose method is `text` and whose parameters are `value`.
// Call `mcpline_client_answer` or `mcpline_client_refuse`.
#define MCPLINE_CLIENT_ASKED 14

// The server no longer wants the answer to `id`.
#define MCPLINE_CLIENT_WITHDRAWN 15

// The client ignored the line in `message`, and `text` says why. You may want to log it.
#define MCPLINE_CLIENT_STRAY 16

// The server answered with an error. It is in `message`, and `text` is the error's message.
#define MCPLINE_FAILURE_REJECTED 1

// The response was not a valid message, or was too long. `message` has the fault.
#define MCPLINE_FAILURE_FAULT 2

// The result breaks the protocol, or goes past `max_pages` or `max_rounds`; see `status`.
#define MCPLINE_FAILURE_INVALID 3

// The client proposed `revision`, and the server speaks only `value`.
#define MCPLINE_FAILURE_MISMATCH 4

// The time ran out.
#define MCPLINE_FAILURE_TIMED_OUT 5

// You cancelled it with `mcpline_client_cancel`.
#define MCPLINE_FAILURE_CANCELLED 6

// The server's output ended, or you reconnected.
#define MCPLINE_FAILURE_CLOSED 7

// The client could not send a message; see `status`.
#define MCPLINE_FAILURE_LOCAL 8

// The message is an `initialize`, for a new server. Answer with a new, unguessable
// `Mcp-Session-Id`.
#define MCPLINE_ROUTE_INITIALIZE 1

// The message is for the server of an existing session. If you have no such session, answer 404.
#define MCPLINE_ROUTE_SESSION 2

// The message is stateless, so any server can take it. Its headers agree with its body.
#define MCPLINE_ROUTE_STATELESS 3

// Neither of the two formats that MCP uses.
#define MCPLINE_FORMAT_NONE 0

// `application/json`: one message.
#define MCPLINE_FORMAT_JSON 1

// `text/event-stream`: server-sent events, each with one message.
#define MCPLINE_FORMAT_EVENT_STREAM 2

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Returns a description of `status`. It is a constant string, and never null.
const char *mcpline_status_text(mcpline_status status);

// Returns the library's version, such as "0.1.0", as a constant string.
const char *mcpline_version(void);

// Returns the date that names `revision`, such as "2025-11-25", as a constant string. For any
// other number it is empty.
const char *mcpline_revision_name(mcpline_revision revision);

// Returns a view of `text` up to its NUL, without copying it. Null gives empty text.
struct mcpline_str mcpline_str_of(const char *text);

// Returns a view of `json` up to its NUL, without copying it. Null gives no value.
struct mcpline_json mcpline_json_of(const char *json);

// Returns 1 if `text`, once unescaped, equals `other`. Returns 0 if not, or if either is invalid.
uint32_t mcpline_str_equals(struct mcpline_str text, const char *other);

// Copies `text` to `buffer`, unescaped and with a NUL; `text.size + 1` bytes are always enough.
//
// `length` gets the length without the NUL, even if the result is `MCPLINE_OVERFLOW`. It may be
// null, but then text that holds U+0000 gives `MCPLINE_INVALID_VALUE`, since the copy would look
// shorter than it is.
mcpline_status mcpline_str_copy(struct mcpline_str text, char *buffer, size_t size, size_t *length);

// Returns the type of `value`, or `MCPLINE_KIND_NONE` if it is no value or not JSON.
mcpline_kind mcpline_json_kind(struct mcpline_json value);

// Returns the member `key` of `object`, which points into `object`. If the key is repeated, it is
// the last.
//
// It returns no value if there is no such member or `object` is not an object. So you can nest
// calls, and check only the final read, which then gives `MCPLINE_MISSING`. If `object` has
// spilled, it returns the stub, and the final read gives `MCPLINE_SPILLED`.
struct mcpline_json mcpline_json_get(struct mcpline_json object, const char *key);

// Sets `result` to 1 for `true` and 0 for `false`. Like each function that reads a value, it
// returns `MCPLINE_MISSING` for no value, and `MCPLINE_WRONG_TYPE` for a value of another type.
mcpline_status mcpline_json_bool(struct mcpline_json value, uint32_t *result);

// Reads an integer into `result`. `1.0` counts as one; `1.5` and `"1"` do not. It needs no float
// code.
mcpline_status mcpline_json_int(struct mcpline_json value, int64_t *result);

// Reads an integer that is not negative into `result`.
mcpline_status mcpline_json_uint(struct mcpline_json value, uint64_t *result);

// Reads any number into `result`, rounded to the nearest `double`.
mcpline_status mcpline_json_number(struct mcpline_json value, double *result);

// Reads any number into `result`, rounded to the nearest `float`.
mcpline_status mcpline_json_float(struct mcpline_json value, float *result);

// Reads a number into `scaled`, multiplied by ten to the power of `decimals`: `21.3` with two
// decimals is 2130. It does not round: a number that has more decimals, or that overflows, gives
// `MCPLINE_INVALID_VALUE`. It needs no float code.
mcpline_status mcpline_json_fixed(struct mcpline_json value, uint8_t decimals, int64_t *scaled);

// Reads a string. `result` points into `value`, and may still hold escapes.
mcpline_status mcpline_json_str(struct mcpline_json value, struct mcpline_str *result);

// Sets `iterator` to the start of an object or an array, for `mcpline_json_next`. The text of
// `value` must stay valid while the iterator is used.
mcpline_status mcpline_json_iterate(struct mcpline_json value, struct mcpline_iterator *iterator);

// Gets the next member of an object or item of an array, or returns `MCPLINE_MISSING` after the
// last. `key` and `value` point into the iterated text. `key` may be null, and is empty for an
// item.
mcpline_status mcpline_json_next(struct mcpline_iterator *iterator,
                                 struct mcpline_str *key,
                                 struct mcpline_json *value);

// Decodes a base64 string into `buffer`; three quarters of `value.size` are always enough.
// `length` gets the number of bytes, even if the result is `MCPLINE_OVERFLOW`.
mcpline_status mcpline_json_base64(struct mcpline_json value,
                                   void *buffer,
                                   size_t size,
                                   size_t *length);

// Parses one whole message that needs no decoder, such as the body of an HTTP request. `message`
// points into `text`. If the text is not a valid message, this still returns `MCPLINE_OK`, and the
// message's kind is `MCPLINE_MESSAGE_FAULT`.
mcpline_status mcpline_message_parse(struct mcpline_json text, struct mcpline_message *message);

// Returns the whole of `message` as a node, or no value for a fault. The message must be one that
// the library filled in.
struct mcpline_node mcpline_node_whole(const struct mcpline_message *message);

// Returns the `payload` of `message` as a node, or no value for a fault or a batch. The message
// must be one that the library filled in.
struct mcpline_node mcpline_node_payload(const struct mcpline_message *message);

// Validates any `json`, and makes a node of it. Both `json` and `memory` must stay valid while the
// node is used.
//
// `memory` gets the index, which takes 12 bytes for each key, value and closing bracket. With less
// memory, or none, the node is only slower to read.
mcpline_status mcpline_node_parse(struct mcpline_json json,
                                  void *memory,
                                  size_t size,
                                  struct mcpline_node *node);

// Returns the member `key` of `object`. If the key is repeated, it is the last. It returns no
// value if there is no such member or `object` is not an object, so calls can be nested. If
// `object` has spilled, it returns the stub.
struct mcpline_node mcpline_node_get(struct mcpline_node object, const char *key);

// Sets `children` to the start of an object or an array, for `mcpline_node_next`.
mcpline_status mcpline_node_iterate(const struct mcpline_node *node,
                                    struct mcpline_children *children);

// Gets the next member of an object or item of an array, or returns `MCPLINE_MISSING` after the
// last. `key` may be null, and is empty for an item.
mcpline_status mcpline_node_next(struct mcpline_children *children,
                                 struct mcpline_str *key,
                                 struct mcpline_node *node);

// Copies a node that is a string to `buffer`, unescaped and with a NUL. `size` and `length` are as
// for `mcpline_str_copy`.
mcpline_status mcpline_node_copy(const struct mcpline_node *node,
                                 char *buffer,
                                 size_t size,
                                 size_t *length);

// Starts a walk through `node` and all that it holds, in the order of the text, for
// `mcpline_walk_next`. This is the fastest way to read all of a message, and needs no recursion.
mcpline_status mcpline_node_walk(const struct mcpline_node *node, struct mcpline_walk *walk);

// Puts up to `count` more steps of the walk in the array `visits`, and returns how many. It
// returns zero when the walk is over, or if a pointer is bad.
size_t mcpline_walk_next(struct mcpline_walk *walk, struct mcpline_visit *visits, size_t count);

// Copies the `text` of a step to `buffer`, unescaped and with a NUL, without validating it again.
// `size` and `length` are as for `mcpline_str_copy`.
mcpline_status mcpline_visit_copy(const struct mcpline_visit *visit,
                                  char *buffer,
                                  size_t size,
                                  size_t *length);

// Initialises a writer of one JSON value. `size` is `sizeof *writer`. `buffer` is kept, and must
// have room for the whole value.
//
// The `mcpline_write_*` functions copy what they are given, which must not lie in `buffer`. They
// add commas and escapes themselves. The writer remembers its first error, so you need to check
// only `mcpline_writer_finish`.
mcpline_status mcpline_writer_init(struct mcpline_writer *writer,
                                   size_t size,
                                   void *buffer,
                                   size_t buffer_size);

// Ends the writer, and points `json` at the value in its buffer. It returns the writer's first
// error, if any, and fails if the value is incomplete. On `MCPLINE_OVERFLOW`, `needed` gets the
// size of buffer that was needed; it may be null.
mcpline_status mcpline_writer_finish(struct mcpline_writer *writer,
                                     struct mcpline_json *json,
                                     size_t *needed);

// Opens an object. Close it with `mcpline_write_end`.
mcpline_status mcpline_write_object(struct mcpline_writer *writer);

// Opens an array. Close it with `mcpline_write_end`.
mcpline_status mcpline_write_array(struct mcpline_writer *writer);

// Opens a string. Add to it with `mcpline_write_part`, and close it with `mcpline_write_end`.
mcpline_status mcpline_write_string(struct mcpline_writer *writer);

// Adds `text` to the open string. It must not end in the middle of a character.
mcpline_status mcpline_write_part(struct mcpline_writer *writer, struct mcpline_str text);

// Closes the innermost string, object or array.
mcpline_status mcpline_write_end(struct mcpline_writer *writer);

// Writes a key. Its value must follow.
mcpline_status mcpline_write_key(struct mcpline_writer *writer, const char *key);

// Writes `null`.
mcpline_status mcpline_write_null(struct mcpline_writer *writer);

// Writes `false` for zero, and otherwise `true`.
mcpline_status mcpline_write_bool(struct mcpline_writer *writer, uint32_t flag);

// Writes an integer.
mcpline_status mcpline_write_int(struct mcpline_writer *writer, int64_t number);

// Writes an integer that is not negative.
mcpline_status mcpline_write_uint(struct mcpline_writer *writer, uint64_t number);

// Writes a number. NaN and the infinities are an error. It adds float code to your program.
mcpline_status mcpline_write_number(struct mcpline_writer *writer, double number);

// Writes a `float` with the fewest digits that read back as it: `21.3`, where
// `mcpline_write_number` would give `21.299999237060547`. NaN and the infinities are an error. It
// adds float code to your program.
mcpline_status mcpline_write_float(struct mcpline_writer *writer, float number);

// Writes `scaled` with its last `decimals` digits after the point: 2130 with two decimals is
// `21.30`. It needs no float code.
mcpline_status mcpline_write_fixed(struct mcpline_writer *writer, int64_t scaled, uint8_t decimals);

// Writes a string, from text that ends with a NUL.
mcpline_status mcpline_write_text(struct mcpline_writer *writer, const char *text);

// Writes a string, from a `mcpline_str`.
mcpline_status mcpline_write_str(struct mcpline_writer *writer, struct mcpline_str text);

// Writes bytes as a string in base64.
mcpline_status mcpline_write_base64(struct mcpline_writer *writer, const void *bytes, size_t size);

// Writes any JSON, without its white space.
mcpline_status mcpline_write_json(struct mcpline_writer *writer, struct mcpline_json json);

// Writes a placeholder for the string that a `mcpline_stream` will supply.
mcpline_status mcpline_write_stub(struct mcpline_writer *writer);

// Writes a whole JSON-RPC message, with no line feed, as for the body of an HTTP response.
mcpline_status mcpline_write_message(struct mcpline_writer *writer,
                                     const struct mcpline_outgoing *message);

// Returns 1 if the path of `site` matches `pattern`, such as "params/arguments/file". A step that
// is only an asterisk matches any key or index. Returns 0 if not, and on an error.
uint32_t mcpline_site_is(const struct mcpline_site *site, const char *pattern);

// Initialises a decoder. `size` is `sizeof *decoder`. `buffer` is kept, and must hold the longest
// line, without its line feed. A longer line gives a fault, which has the message's id if the
// buffer has 128 bytes or more.
mcpline_status mcpline_decoder_init(struct mcpline_decoder *decoder,
                                    size_t size,
                                    void *buffer,
                                    size_t buffer_size);

// Lets lines be longer than the buffer: see `mcpline_spill`. The struct is copied, and its
// `context` is kept.
mcpline_status mcpline_decoder_spill(struct mcpline_decoder *decoder,
                                     const struct mcpline_spill *spill);

// Decodes the next line from the chunk of `*size` bytes at `*bytes`, and advances both past what
// it has read. It returns `MCPLINE_OK` with a message or a fault in `message`, or
// `MCPLINE_MISSING` when the chunk is used up. The decoder stores a partial line until the next
// chunk.
//
// `message` points into the chunk or the buffer. It is valid until either changes, or you next
// call a function on the decoder.
mcpline_status mcpline_decode(struct mcpline_decoder *decoder,
                              const uint8_t **bytes,
                              size_t *size,
                              struct mcpline_message *message);

// Tells the decoder that bytes were lost after those given so far, as when a UART has overrun. The
// damaged line then gives a fault of the kind `MCPLINE_FAULT_INPUT_LOST`, and never a message.
mcpline_status mcpline_decoder_input_lost(struct mcpline_decoder *decoder);

// Tells the decoder that the input has ended. If the last line had no line feed, `message` gets
// its message or its fault, and points into the buffer. Otherwise this returns `MCPLINE_MISSING`.
// The decoder is then ready for a new input.
mcpline_status mcpline_decoder_finish(struct mcpline_decoder *decoder,
                                      struct mcpline_message *message);

// Initialises an encoder. `size` is `sizeof *encoder`. `buffer` is kept. It must hold the longest
// line for `mcpline_encode`, with its line feed; for `mcpline_encoder_stream`, 16 bytes are
// enough.
mcpline_status mcpline_encoder_init(struct mcpline_encoder *encoder,
                                    size_t size,
                                    void *buffer,
                                    size_t buffer_size);

// Queues a copy of one message as a line. It returns `MCPLINE_BUSY` if the line will fit once what
// is pending or streaming has been sent, and `MCPLINE_OVERFLOW` if it never will. A failure
// changes nothing.
mcpline_status mcpline_encode(struct mcpline_encoder *encoder,
                              const struct mcpline_outgoing *message);

// Starts a message of any length, which `mcpline_encoder_pump` then writes. The struct is copied,
// but all that it points to is kept until the message is complete or abandoned. Until then, other
// messages get `MCPLINE_BUSY`.
mcpline_status mcpline_encoder_stream(struct mcpline_encoder *encoder,
                                      const struct mcpline_outgoing *message);

// Writes as much of the streamed message as the buffer has room for. It returns `MCPLINE_OK` once
// all of it has been written. While it returns `MCPLINE_BUSY`, send what is pending and call it
// again. Any other status means that the message was abandoned, or that there was none.
mcpline_status mcpline_encoder_pump(struct mcpline_encoder *encoder);

// Gives up the message being streamed, if any. If part of it has been sent, the line is ended as
// invalid JSON, so that the peer cannot take it for a shorter message.
mcpline_status mcpline_encoder_abandon(struct mcpline_encoder *encoder);

// Points `bytes` at the bytes that wait to be sent, and returns their count, or zero on an error.
// They are valid until you next call a function on the encoder.
size_t mcpline_encoder_pending(struct mcpline_encoder *encoder, const uint8_t **bytes);

// Tells the encoder that you have sent the first `count` of its pending bytes.
mcpline_status mcpline_encoder_sent(struct mcpline_encoder *encoder, size_t count);

// Returns the cause of the encoder's last error as a constant string. It is empty if there is no
// more to say than the status.
struct mcpline_str mcpline_encoder_reason(struct mcpline_encoder *encoder);

// Initialises a decoder of server-sent events. `size` is `sizeof *decoder`. `data` must hold the
// longest message. `ids` must be twice as long as the longest event id, and may be empty if you
// never resume a stream. Both buffers are kept.
mcpline_status mcpline_event_decoder_init(struct mcpline_event_decoder *decoder,
                                          size_t size,
                                          void *data,
                                          size_t data_size,
                                          void *ids,
                                          size_t ids_size);

// Lets events be longer than the buffer: see `mcpline_spill`. The struct is copied, and its
// `context` is kept.
mcpline_status mcpline_event_decoder_spill(struct mcpline_event_decoder *decoder,
                                           const struct mcpline_spill *spill);

// Decodes the next event from the chunk of `*size` bytes at `*bytes`, and advances both past what
// it has read. It returns `MCPLINE_OK` with a message or a fault in `message`, or
// `MCPLINE_MISSING` when the chunk is used up. `message` is valid until you next call a function
// on the decoder.
mcpline_status mcpline_event_decode(struct mcpline_event_decoder *decoder,
                                    const uint8_t **bytes,
                                    size_t *size,
                                    struct mcpline_message *message);

// Tells the decoder that the stream has ended. If the last event lacked its closing blank line,
// `message` gets a fault. Otherwise this returns `MCPLINE_MISSING`. The decoder is then ready for
// the stream to be resumed.
mcpline_status mcpline_event_decoder_finish(struct mcpline_event_decoder *decoder,
                                            struct mcpline_message *message);

// Gets the value for the header `Last-Event-ID`, which is valid until the decoder next takes
// bytes. It returns `MCPLINE_MISSING` if there is none, and `MCPLINE_INVALID_VALUE` if the id was
// too long or would not be safe in a header.
mcpline_status mcpline_event_decoder_last_id(struct mcpline_event_decoder *decoder,
                                             struct mcpline_str *id);

// Gets how long the server has asked its client to wait before it reconnects. It returns
// `MCPLINE_MISSING` if the server has not said.
mcpline_status mcpline_event_decoder_retry(struct mcpline_event_decoder *decoder,
                                           uint32_t *milliseconds);

// Initialises an encoder of server-sent events. `size` is `sizeof *encoder`. `buffer` is kept.
mcpline_status mcpline_event_encoder_init(struct mcpline_event_encoder *encoder,
                                          size_t size,
                                          void *buffer,
                                          size_t buffer_size);

// Queues a copy of one message as an event, which must fit in the buffer. `id` is the event's id,
// and may be null.
mcpline_status mcpline_event_encode(struct mcpline_event_encoder *encoder,
                                    const char *id,
                                    const struct mcpline_outgoing *message);

// Turns lines of JSON, such as a server's pending bytes, into events. They may come in pieces, so
// a message may be longer than any buffer. It copies what fits, at most to the end of one line,
// and sets `taken` to the number of bytes that it took. If these bytes begin a line, `id` is the
// event's id; it may be null.
mcpline_status mcpline_event_encoder_relay(struct mcpline_event_encoder *encoder,
                                           const char *id,
                                           const void *lines,
                                           size_t size,
                                           size_t *taken);

// Queues an event that has an `id` and no message, so that a client can resume the stream from
// there. Unless `retry_ms` is zero, it also tells the client how long to wait first. Use it only
// in 2025-11-25.
mcpline_status mcpline_event_encoder_prime(struct mcpline_event_encoder *encoder,
                                           const char *id,
                                           uint32_t retry_ms);

// Queues a comment, which keeps a quiet connection open.
mcpline_status mcpline_event_encoder_keep_alive(struct mcpline_event_encoder *encoder);

// Points `bytes` at the bytes that wait to be sent, and returns their count, or zero on an error.
// They are valid until you next call a function on the encoder.
size_t mcpline_event_encoder_pending(struct mcpline_event_encoder *encoder, const uint8_t **bytes);

// Tells the encoder that you have sent the first `count` of its pending bytes.
mcpline_status mcpline_event_encoder_sent(struct mcpline_event_encoder *encoder, size_t count);

// The parameter type of `MCPLINE_BOOL`: `true` or `false`, stored in a `bool` or any integer.
//
// Each `mcpline_type_*` function is a value for a parameter's `type_of`, and returns a constant.
// You need them only to fill in a `mcpline_param` without the macros.
const struct mcpline_type *mcpline_type_bool(void);

// The parameter type of `MCPLINE_INT`: an integer, stored in a signed field. A value that the
// field cannot hold is refused.
const struct mcpline_type *mcpline_type_int(void);

// The parameter type of `MCPLINE_UINT`: an integer up to `INT64_MAX`, stored in an unsigned field.
// A value that the field cannot hold is refused.
const struct mcpline_type *mcpline_type_uint(void);

// The parameter type of `MCPLINE_FIXED`: a number, stored in a signed integer field without float
// code. The parameter's `reserved` is the most decimals that it may have. The field and the
// `range` count in units of the last decimal: with one decimal, 21.3 is 213.
const struct mcpline_type *mcpline_type_fixed(void);

// The parameter type of `MCPLINE_UFIXED`: as `mcpline_type_fixed`, but stored in an unsigned
// field.
const struct mcpline_type *mcpline_type_ufixed(void);

// The parameter type of `MCPLINE_NUMBER`: any number, stored in a `float` or a `double`.
const struct mcpline_type *mcpline_type_number(void);

// The parameter type of `MCPLINE_STRING`: a string, copied to an array of `char`, unescaped and
// with a NUL. A string whose UTF-8 does not fit is refused, and the schema's description gives
// that limit.
const struct mcpline_type *mcpline_type_string(void);

// The parameter type of `MCPLINE_STR`: a string, as a `mcpline_str` that points into the request
// and is valid until the handler returns.
const struct mcpline_type *mcpline_type_str(void);

// The parameter type of `MCPLINE_CHOICE`: one of the parameter's `choices`, whose index is stored
// in an enum or any integer.
const struct mcpline_type *mcpline_type_choice(void);

// The parameter type of `MCPLINE_OBJECT`: any object, as a `mcpline_json` that is valid until the
// handler returns.
const struct mcpline_type *mcpline_type_object(void);

// The parameter type of `MCPLINE_JSON`: any JSON, as a `mcpline_json` that is valid until the
// handler returns. `null` gives no value.
const struct mcpline_type *mcpline_type_json(void);

// The parameter type of `MCPLINE_STREAMED_TEXT`: text of any length, which goes to the server's
// `mcpline_stager` and has no field. A tool can have one streamed parameter. The argument may
// arrive before the tool's name, so streamed parameters of the same name must have the same type
// in every tool.
const struct mcpline_type *mcpline_type_streamed_text(void);

// The parameter type of `MCPLINE_STREAMED_BYTES`: as `mcpline_type_streamed_text`, but the client
// sends base64, and the stager gets the decoded bytes.
const struct mcpline_type *mcpline_type_streamed_bytes(void);

// The parameter type of `MCPLINE_STRUCT`: an object, stored in a struct. The parameter's `schema`
// must point at the `schema` member of the struct's `mcpline_record`.
//
// For `MCPLINE_STRUCTS`, it is an array of such objects, stored in an array of structs. The
// parameter's `reserved` is then one more than the offset of a `size_t` field that gets their
// count. Both the array's length and the parameter's `items` limit that count.
const struct mcpline_type *mcpline_type_struct(void);

// Gives the server one whole message, in place of `mcpline_feed`, on a link that marks the ends of
// messages itself, such as WebSocket, MQTT or HTTP. The message is copied, and may span several
// lines. While an earlier request still waits for the output, it returns `MCPLINE_BUSY` and takes
// nothing: send what is pending, and try again.
mcpline_status mcpline_server_receive(struct mcpline_server *server, struct mcpline_json message);

// Gives the server part of a message that is too long for you to hold at once. Give the last part,
// which may be empty, to `mcpline_server_receive`. Only the first part can return `MCPLINE_BUSY`.
mcpline_status mcpline_server_receive_part(struct mcpline_server *server,
                                           const void *bytes,
                                           size_t size);

// Gets the next bytes to send, in place of `mcpline_pending`, on a link that needs to know where
// each message starts and ends. The bytes all belong to one message. It runs any handler or reader
// that is due, and returns `MCPLINE_MISSING` if there is nothing to send for now.
mcpline_status mcpline_pending_fragment(struct mcpline_server *server,
                                        struct mcpline_fragment *fragment);

// Tells the server that you have sent the first `count` bytes of the fragment. Use it in place of
// `mcpline_sent`.
mcpline_status mcpline_fragment_sent(struct mcpline_server *server, size_t count);

// Tells the server that bytes were lost after those that `mcpline_feed` has taken, as when a UART
// has overrun. The damaged request never runs, and gets an error if its id is known.
//
// It returns `MCPLINE_BUSY` whenever `mcpline_feed` would take nothing. Then send what is pending,
// and call it again before you feed any more.
mcpline_status mcpline_server_input_lost(struct mcpline_server *server);

// Returns 1 if no message has been partly sent, so that you can write a line of your own, such as
// a log, to the same link. Returns 0 if not, and on an error. Call it after `mcpline_sent` and
// before the next `mcpline_pending`. Send all of your line, with its line feed, before any more of
// the server's bytes.
uint32_t mcpline_server_is_between_lines(struct mcpline_server *server);

// Initialises a server, with no tools yet. `size` is `sizeof *server`. `name`, `version` and both
// buffers are kept.
//
// `line` holds one request: give it the JSON of your longest arguments, plus 512 bytes. A request
// that does not fit, even after the server has dropped the long values that it does not need, gets
// an error.
//
// `output` holds what one handler adds to its reply, plus 10 bytes. A tool's text takes 25 bytes
// more than its escaped length, so 64 bytes hold a text of 29. Lists and streamed replies of any
// length pass through it. It needs at least 16 bytes; docs/c.md has the sizes of other replies.
mcpline_status mcpline_server_init(struct mcpline_server *server,
                                   size_t size,
                                   const char *name,
                                   const char *version,
                                   void *line,
                                   size_t line_size,
                                   void *output,
                                   size_t output_size);

// Gives the server received bytes, in chunks of any size, and returns how many it took. It stops
// after a request until that has been dealt with: call `mcpline_pending`, send what it gives, and
// offer the rest again. On an error it returns zero; see `mcpline_server_status`.
size_t mcpline_feed(struct mcpline_server *server, const void *bytes, size_t size);

// Runs any handler or reader that is due, points `bytes` at the next bytes to send, and returns
// their count. They are valid until you next call a function on the server. Call it until it
// returns zero, which means that there is nothing to send for now, or an error; see
// `mcpline_server_status`.
size_t mcpline_pending(struct mcpline_server *server, const uint8_t **bytes);

// Tells the server that you have sent the first `count` of its pending bytes. `mcpline_pending`
// gives the rest again.
mcpline_status mcpline_sent(struct mcpline_server *server, size_t count);

// Tells the server that no more input will come. It still sends its remaining replies, so go on
// sending until `mcpline_server_is_idle`.
mcpline_status mcpline_server_end_input(struct mcpline_server *server);

// Returns 1 if the server has nothing left to send: no bytes are pending, no streamed reply is
// unfinished, and no call is deferred. Returns 0 if not, and on an error. It may run handlers, as
// `mcpline_pending` does.
uint32_t mcpline_server_is_idle(struct mcpline_server *server);

// Makes the server ready for a new client, with the same tools and memory. Everything in flight is
// dropped, and old tickets give `MCPLINE_STALE`.
mcpline_status mcpline_server_reset(struct mcpline_server *server);

// Tells the server the time, in milliseconds from any start. It is used only for the timeout of
// `mcpline_ask`, so a server that never asks needs no clock.
mcpline_status mcpline_server_tick(struct mcpline_server *server, uint64_t now_ms);

// Returns `MCPLINE_OK` if the state block can be used now, and otherwise why not. Use it when a
// function that returns a count has returned zero.
mcpline_status mcpline_server_status(struct mcpline_server *server);

// Returns the cause of the server's last error as a constant string. It is empty if there is no
// more to say than the status.
struct mcpline_str mcpline_server_reason(struct mcpline_server *server);

// Sets the server's tools to a table of `count` entries. The table, and all that it points to, is
// kept. You can replace it at any time, but this returns `MCPLINE_BUSY` while a message is being
// written.
mcpline_status mcpline_server_tools(struct mcpline_server *server,
                                    const struct mcpline_tool *tools,
                                    size_t count);

// Sets the server's resources and resource templates to a table of `count` entries. The table is
// kept and can be replaced, as for `mcpline_server_tools`.
mcpline_status mcpline_server_resources(struct mcpline_server *server,
                                        const struct mcpline_resource *resources,
                                        size_t count);

// Sets the server's prompts to a table of `count` entries. The table is kept and can be replaced,
// as for `mcpline_server_tools`.
mcpline_status mcpline_server_prompts(struct mcpline_server *server,
                                      const struct mcpline_prompt *prompts,
                                      size_t count);

// Promises that you will never replace the server's tables. Without this, a server with
// subscriptions declares `listChanged` for every list. With it, the server declares that only for
// tools that have switches; it can still announce changes to a resource's contents.
mcpline_status mcpline_server_fixed_lists(struct mcpline_server *server);

// Declares more capabilities than those that follow from the server's set-up. Use it for methods
// that you handle with `mcpline_server_fallback`.
mcpline_status mcpline_server_declare(struct mcpline_server *server, mcpline_capabilities declared);

// Sets the pointer that `mcpline_call_context` returns, and that the listener and the stager get.
// The library keeps it, and never reads through it.
mcpline_status mcpline_server_context(struct mcpline_server *server, void *context);

// Sets the server's `title`, a name for people, and its `instructions`, which tell the model how
// to use it. Either may be null. Both are kept.
mcpline_status mcpline_server_describe(struct mcpline_server *server,
                                       const char *title,
                                       const char *instructions);

// Splits the lists of tools, resources and prompts into pages of `entries` each. By default a list
// is one page, which needs no more memory than several.
mcpline_status mcpline_server_page_size(struct mcpline_server *server, size_t entries);

// Lets stateless clients cache the lists for `ttl_ms`. If `is_public` is not zero, they may share
// the cache among users.
mcpline_status mcpline_server_cache(struct mcpline_server *server,
                                    uint32_t ttl_ms,
                                    uint32_t is_public);

// Declares the `logging` capability, which `mcpline_server_log` and `mcpline_call_log` need.
mcpline_status mcpline_server_logging(struct mcpline_server *server);

// Sets the handler for `completion/complete`, which suggests values for a prompt's argument or a
// template's variable. Its `args` is null. `mcpline_call_arguments` gives the `name` being
// completed and the `value` so far, and `mcpline_call_subject` gives the prompt's name or the
// template. It adds each suggestion with `mcpline_reply_text`.
mcpline_status mcpline_server_completions(struct mcpline_server *server, mcpline_handler handler);

// Sets the handler for every method that the server does not handle itself. Its `args` is null.
// `mcpline_call_request` gives the method, and `mcpline_call_arguments` the `params`. It answers
// with `mcpline_reply_result` or `mcpline_reply_not_found`. Declare the capabilities that it
// serves with `mcpline_server_declare`.
mcpline_status mcpline_server_fallback(struct mcpline_server *server, mcpline_handler handler);

// Starts the output with a line feed, so that noise from a device's boot does not spoil the first
// message. Use it on a serial line, and never on a pipe.
//
// Call this function, and each one from here to `mcpline_server_staging`, before the server gets
// any input. After that they return `MCPLINE_MISUSE`.
mcpline_status mcpline_server_serial_line(struct mcpline_server *server);

// Makes the server speak only the revisions from `oldest` to `newest`. By default it speaks all.
mcpline_status mcpline_server_revisions(struct mcpline_server *server,
                                        mcpline_revision oldest,
                                        mcpline_revision newest);

// Makes the server answer a line that is not JSON with an error that has no id, as JSON-RPC asks.
// By default it stays silent, because a peer that logs what it receives would start an endless
// loop.
mcpline_status mcpline_server_answer_noise(struct mcpline_server *server);

// Gives the server an array of slots, one for each call that may be deferred, or wait for the
// client's input, at the same time; 256 at most. `size` is `sizeof` the array, which is kept.
mcpline_status mcpline_server_slots(struct mcpline_server *server,
                                    struct mcpline_server_slot *slots,
                                    size_t size);

// Gives the server memory for what a call must store while it waits in a slot. `notes` is kept,
// and each slot gets `size` divided by the number of slots. Only two kinds of call need it.
//
// A call that uses `mcpline_ask`, from a client that opened with `initialize`, stores its own
// request plus 50 bytes, and any text that it remembers. For each ask it also stores the
// parameters, the answer, twice the key, and 55 bytes. A deferred read of a resource template
// stores its URI.
//
// `timeout_ms` is how long a client may take to answer an ask; zero means ten minutes.
mcpline_status mcpline_server_notes(struct mcpline_server *server,
                                    void *notes,
                                    size_t size,
                                    uint32_t timeout_ms);

// Lets clients subscribe to changes, and declares that capability. `subscriptions` has one entry
// for each `resources/subscribe` or `subscriptions/listen` that may be open at the same time.
// `uris` is divided equally among those entries, and each URI takes its length plus 3 bytes of its
// entry's part. Both sizes are in bytes, and both arrays are kept.
mcpline_status mcpline_server_subscriptions(struct mcpline_server *server,
                                            struct mcpline_subscription *subscriptions,
                                            size_t size,
                                            void *uris,
                                            size_t uris_size);

// Gives the server memory to record which tools are hidden by `MCPLINE_CHANGE_DISABLE_TOOL`: one
// byte for every eight tools. `switches` is kept.
mcpline_status mcpline_server_switches(struct mcpline_server *server, void *switches, size_t size);

// Sets the function that receives streamed arguments. It may be called while an earlier reply is
// still being streamed.
mcpline_status mcpline_server_staging(struct mcpline_server *server, mcpline_stager stager);

// Looks for mistakes in the server's tables: a null pointer, text that is not UTF-8, a name used
// twice, or a bad schema, default or template. It returns `MCPLINE_OK` or the first mistake, and
// then points `entry` at the name in the faulty entry; `entry` may be null. To save flash, call it
// only in a test on your PC.
mcpline_status mcpline_server_check(struct mcpline_server *server, struct mcpline_str *entry);

// Returns the pointer that `mcpline_server_context` set, or null.
void *mcpline_call_context(struct mcpline_call *call);

// Returns the index of the called tool, resource or prompt in its table, for a handler that serves
// several.
size_t mcpline_call_index(struct mcpline_call *call);

// Returns the revision that the client speaks, or zero on an error.
mcpline_revision mcpline_call_revision(struct mcpline_call *call);

// Returns the capabilities that the client has declared.
mcpline_capabilities mcpline_call_capabilities(struct mcpline_call *call);

// Returns the object of arguments as the client sent it, or no value on an error. It is valid
// until the handler returns.
struct mcpline_json mcpline_call_arguments(struct mcpline_call *call);

// Returns the URI that is being read or, for a completion, the prompt's name or the template. It
// is valid until the handler returns.
struct mcpline_str mcpline_call_subject(struct mcpline_call *call);

// Gets the whole request, which is valid until the handler returns. Inside `mcpline_finish` the
// request is gone, and this returns `MCPLINE_MISSING`.
mcpline_status mcpline_call_request(struct mcpline_call *call, struct mcpline_message *request);

// Copies the variable `name` of a resource template, as the requested URI fills it in, to
// `buffer`, percent-decoded and with a NUL. The client chose this text, and it may hold `/` and
// `..`: check it before you use it in a file path.
mcpline_status mcpline_call_variable(struct mcpline_call *call,
                                     const char *name,
                                     char *buffer,
                                     size_t size);

// Gets the client's result for what `mcpline_ask` asked under `key`, which is valid until the
// handler returns. It returns `MCPLINE_MISSING` if there is none yet. Only the answers to the
// handler's previous run are there: carry earlier ones along with `mcpline_remember`.
mcpline_status mcpline_call_answer(struct mcpline_call *call,
                                   const char *key,
                                   struct mcpline_json *result);

// Gets the text that the handler's previous run gave to `mcpline_remember`, or returns
// `MCPLINE_MISSING`. It is valid until the handler returns. The text has passed through the
// client, which may have changed or invented it: sign it if anything depends on it.
mcpline_status mcpline_call_remembered(struct mcpline_call *call, struct mcpline_str *state);

// Returns the cause of the call's last error as a constant string. It is empty if there is no more
// to say than the status.
struct mcpline_str mcpline_call_reason(struct mcpline_call *call);

// Adds text to the reply: a block of a tool's result, one of a resource's contents, a prompt's
// message, or a completion's value.
//
// Unless its comment says otherwise, each `mcpline_reply_*` function copies what it is given to
// the output buffer; see `mcpline_server_init` for its size. If there is no room, it returns
// `MCPLINE_OVERFLOW`. A function that fails adds nothing.
mcpline_status mcpline_reply_text(struct mcpline_call *call, const char *text);

// Adds text to the reply, from a `mcpline_str`. If the text points into the request, as a
// `MCPLINE_STR` argument does, it need not fit in the output buffer: it is streamed from there.
mcpline_status mcpline_reply_str(struct mcpline_call *call, struct mcpline_str text);

// Adds an integer to the reply, as text.
mcpline_status mcpline_reply_int(struct mcpline_call *call, int64_t number);

// Adds a finite number to the reply, as text. It adds float code to your program.
mcpline_status mcpline_reply_number(struct mcpline_call *call, double number);

// Adds a finite `float` to the reply, as text, with the fewest digits that read back as it. It
// adds float code to your program.
mcpline_status mcpline_reply_float(struct mcpline_call *call, float number);

// Adds `scaled` to the reply, as text, with its last `decimals` digits (40 at most) after the
// point: 2130 with two decimals is `21.30`. It needs no float code.
mcpline_status mcpline_reply_fixed(struct mcpline_call *call, int64_t scaled, uint8_t decimals);

// Adds binary data to the reply, in base64. It is an image if `mime_type` starts with `image/`,
// audio if it starts with `audio/`, and otherwise an embedded resource. In a resource's handler it
// is that resource's contents, and a null `mime_type` means the one in its table.
mcpline_status mcpline_reply_blob(struct mcpline_call *call,
                                  const char *mime_type,
                                  const void *bytes,
                                  size_t size);

// Adds text of any length to the reply, which takes no room in the output buffer. `read` supplies
// it after the handler has returned. So `context` is kept until the stream ends, and must not
// point into `args` or at a local variable. A reply can stream only one string, and no other
// handler runs until it ends.
mcpline_status mcpline_reply_stream(struct mcpline_call *call, mcpline_reader read, void *context);

// Adds binary data of any length to the reply: `mcpline_reply_blob`, streamed as by
// `mcpline_reply_stream`. `mime_type` and `context` are kept until the stream ends.
mcpline_status mcpline_reply_stream_blob(struct mcpline_call *call,
                                         const char *mime_type,
                                         mcpline_reader read,
                                         void *context);

// Adds any content to the reply, such as a `resource_link`. `item` is its JSON object.
mcpline_status mcpline_reply_item(struct mcpline_call *call, struct mcpline_json item);

// Sets the role of the prompt's messages that are added after it: the assistant if `is_assistant`
// is not zero, and otherwise the user, which is the default.
mcpline_status mcpline_reply_as_assistant(struct mcpline_call *call, uint32_t is_assistant);

// Sets a tool's `structuredContent`, in the revisions that have it. Call it after adding any other
// content. If there is none, the same JSON is also added as text, for clients that read only that;
// the output buffer must then hold it twice.
mcpline_status mcpline_reply_structured(struct mcpline_call *call, struct mcpline_json value);

// Adds any other member to the result, such as a prompt's `description` or `_meta`. Call it after
// adding all content.
mcpline_status mcpline_reply_member(struct mcpline_call *call,
                                    const char *key,
                                    struct mcpline_json value);

// Lets a stateless client cache a resource's contents for `ttl_ms`. If `is_public` is not zero, it
// may share the cache among users. Call it after adding the contents.
mcpline_status mcpline_reply_cache(struct mcpline_call *call, uint32_t ttl_ms, uint32_t is_public);

// Replaces the reply with `result`, which is the JSON object of a whole result.
mcpline_status mcpline_reply_result(struct mcpline_call *call, struct mcpline_json result);

// Replaces the reply with a failure. For a tool that is a result with `isError`, whose `message`
// the model sees; for anything else it is the JSON-RPC error -32603. On success this returns
// `MCPLINE_OK`, so a handler can end with `return mcpline_fail(call, "...");`.
mcpline_status mcpline_fail(struct mcpline_call *call, const char *message);

// Replaces the reply with a JSON-RPC error. `data` may be no value.
mcpline_status mcpline_refuse(struct mcpline_call *call,
                              int64_t code,
                              const char *message,
                              struct mcpline_json data);

// Replaces the reply with the error that says that the resource, or in a fallback handler the
// method, does not exist.
mcpline_status mcpline_reply_not_found(struct mcpline_call *call);

// Asks the client for input, in place of a reply. `method` is "elicitation/create",
// "sampling/createMessage" or "roots/list", and `key` is your name for the answer. Ask for one or
// more things, and return `MCPLINE_OK`. When the client has answered, the handler runs again from
// the start, and reads the answers with `mcpline_call_answer`.
//
// For a client that opened with `initialize`, the server needs `mcpline_server_slots` and
// `mcpline_server_notes`. If the client has not declared the capability, this sets an error reply
// that says so, and returns `MCPLINE_UNSUPPORTED`.
mcpline_status mcpline_ask(struct mcpline_call *call,
                           const char *key,
                           const char *method,
                           struct mcpline_json params);

// Stores text for the handler's next run, after `mcpline_ask`, to read with
// `mcpline_call_remembered`. It is sent as `requestState`.
mcpline_status mcpline_remember(struct mcpline_call *call, struct mcpline_str state);

// Checks that the client declared `needed`. If not, sets an error reply that says what is missing,
// and returns `MCPLINE_UNSUPPORTED`.
mcpline_status mcpline_require(struct mcpline_call *call, mcpline_capabilities needed);

// Writes the struct at `value` as a JSON object, as `record` describes it. Every field is written,
// except an optional `mcpline_json` that holds no value.
mcpline_status mcpline_write_struct(struct mcpline_writer *writer,
                                    const struct mcpline_record *record,
                                    const void *value);

// Sets a tool's structured result, as `mcpline_reply_structured` does, to the struct at `value`,
// which `record` describes. The struct is read at once, and the output buffer must hold its JSON
// twice.
mcpline_status mcpline_reply_struct(struct mcpline_call *call,
                                    const struct mcpline_record *record,
                                    const void *value);

// Sets a tool's structured result to the struct at `value`, and streams it through an output
// buffer of 64 bytes or more. The buffer must also be 14 bytes longer than any one field's name,
// `mcpline_str` or `mcpline_json`.
//
// The struct is read after the handler has returned. So it is kept until the reply has been sent,
// and must not be `args` or a local variable. No other handler runs until then.
mcpline_status mcpline_reply_stream_struct(struct mcpline_call *call,
                                           const struct mcpline_record *record,
                                           const void *value);

// Sets a tool's structured result to JSON of any size, which `write` supplies one piece at a time
// after the handler has returned. `context` is kept until the reply has been sent, and no other
// handler runs until then.
//
// The output buffer must be 10 bytes longer than any one piece. `write` is asked for every piece
// twice, for the text copy and for `structuredContent`, and may be asked for a piece again. So the
// data that it writes must not change meanwhile.
mcpline_status mcpline_reply_stream_structured(struct mcpline_call *call,
                                               mcpline_piece_writer write,
                                               void *context);

// Lets the handler return without a reply, and sets `ticket` to the number with which
// `mcpline_finish` answers later. Meanwhile other requests are served, and the client may cancel.
// Copy what you need from `args` first.
//
// The call takes one of the slots from `mcpline_server_slots`. This returns `MCPLINE_FULL` if none
// is free, and `MCPLINE_UNSUPPORTED` inside a batch; return that from the handler, and the client
// gets an error.
mcpline_status mcpline_defer(struct mcpline_call *call, mcpline_ticket *ticket);

// Answers a deferred call. It calls `reply` at once, with `args`, and that builds the reply as a
// handler does. Do not call it from a handler.
//
// While another message is being sent it returns `MCPLINE_BUSY`, and the call still waits: try
// again after `mcpline_sent`. If the call has been cancelled or answered, it returns
// `MCPLINE_STALE`. If `reply` fails, the client is told of a failure, and this returns `reply`'s
// status.
mcpline_status mcpline_finish(struct mcpline_server *server,
                              mcpline_ticket ticket,
                              mcpline_handler reply,
                              const void *args);

// Answers a deferred call with a copy of `text`. It returns what `mcpline_finish` does.
mcpline_status mcpline_finish_text(struct mcpline_server *server,
                                   mcpline_ticket ticket,
                                   const char *text);

// Answers a deferred call with an integer, as text. It returns what `mcpline_finish` does.
mcpline_status mcpline_finish_int(struct mcpline_server *server,
                                  mcpline_ticket ticket,
                                  int64_t number);

// Answers a deferred call with a failure, as `mcpline_fail` does. It returns what `mcpline_finish`
// does.
mcpline_status mcpline_finish_failure(struct mcpline_server *server,
                                      mcpline_ticket ticket,
                                      const char *message);

// Returns 1 if a deferred call still waits for its reply. Returns 0 if it has ended, and on an
// error.
uint32_t mcpline_is_waiting(struct mcpline_server *server, mcpline_ticket ticket);

// Reports the progress of a deferred call, or does nothing if its client did not ask for progress.
// `done` must be greater than in the last report. `total` is zero if it is unknown, and `message`
// may be null. It returns `MCPLINE_BUSY` while another message is being sent, and `MCPLINE_STALE`
// if the call has ended.
mcpline_status mcpline_progress(struct mcpline_server *server,
                                mcpline_ticket ticket,
                                uint32_t done,
                                uint32_t total,
                                const char *message);

// Reports progress as `mcpline_progress` does, in amounts that need not be whole. It adds float
// code to your program.
mcpline_status mcpline_progress_amount(struct mcpline_server *server,
                                       mcpline_ticket ticket,
                                       double done,
                                       double total,
                                       const char *message);

// Reports progress from inside a handler. The whole notification must fit in the output buffer
// together with the reply, and is not sent until the handler returns. For slow work, use
// `mcpline_defer` and `mcpline_progress`.
mcpline_status mcpline_call_progress(struct mcpline_call *call,
                                     uint32_t done,
                                     uint32_t total,
                                     const char *message);

// Announces a change to the clients that have subscribed, or hides or shows a tool. `subject` is
// the resource's URI or the tool's name, and may be null for a change to a list. It never returns
// `MCPLINE_BUSY`: the notification is sent when the output is free.
mcpline_status mcpline_server_change(struct mcpline_server *server,
                                     mcpline_change change,
                                     const char *subject);

// Does what `mcpline_server_change` does, from inside a handler. The notification follows the
// reply.
mcpline_status mcpline_call_change(struct mcpline_call *call,
                                   mcpline_change change,
                                   const char *subject);

// Ends every `subscriptions/listen`, and tells its client so. Call it before a shutdown.
mcpline_status mcpline_server_end_subscriptions(struct mcpline_server *server);

// Sends a log message whose `data` is any JSON, if the client wants that `level`. `logger` may be
// null. `about` is the ticket of the deferred call that it concerns, or zero; a stateless client
// gets only messages about its own calls. The whole notification must fit in the output buffer. It
// returns `MCPLINE_BUSY` while another message is being sent.
mcpline_status mcpline_server_log(struct mcpline_server *server,
                                  mcpline_ticket about,
                                  mcpline_log_level level,
                                  const char *logger,
                                  struct mcpline_json data);

// Sends a log message from inside a handler, before the reply, if the client wants that `level`.
// The whole notification must fit in the output buffer together with the reply.
mcpline_status mcpline_call_log(struct mcpline_call *call,
                                mcpline_log_level level,
                                const char *logger,
                                struct mcpline_json data);

// Sends a notification for which the library has no function of its own. It must fit in the output
// buffer, and `params` may be no value. It returns `MCPLINE_UNSUPPORTED` unless the client opened
// with `initialize`.
mcpline_status mcpline_server_notify(struct mcpline_server *server,
                                     const char *method,
                                     struct mcpline_json params);

// Pings a client that opened with `initialize`, and sets `id` to the request's id. The answer
// reaches the listener as `MCPLINE_SERVER_STRAY`.
mcpline_status mcpline_server_ping(struct mcpline_server *server, uint32_t *id);

// Sets the function that hears of handshakes, cancellations, notifications and bad lines. Null
// removes it.
mcpline_status mcpline_server_on_event(struct mcpline_server *server,
                                       mcpline_server_listener listener);

// Gives the session received bytes, and returns how many it took, or zero on an error. It stops
// after each line: call `mcpline_session_poll` until that returns `MCPLINE_MISSING`, and offer the
// rest again. If a UART has lost bytes, feed a zero byte in their place, which makes the damaged
// line invalid.
size_t mcpline_session_feed(struct mcpline_session *session, const void *bytes, size_t size);

// Gives the session one whole message, in place of `mcpline_session_feed`, on a link that marks
// the ends of messages itself. The message is copied, and may span several lines. It returns
// `MCPLINE_BUSY` until you have polled all the events of the message before.
mcpline_status mcpline_session_receive(struct mcpline_session *session,
                                       struct mcpline_json message);

// Points `bytes` at the bytes that wait to be sent, and returns their count, or zero on an error.
// They are valid until you next call a function on the session.
size_t mcpline_session_pending(struct mcpline_session *session, const uint8_t **bytes);

// Tells the session that you have sent the first `count` of its pending bytes.
mcpline_status mcpline_session_sent(struct mcpline_session *session, size_t count);

// Makes the session ready for a new client. The handshake, the input and the output are dropped,
// and old tickets give `MCPLINE_STALE`.
mcpline_status mcpline_session_reset(struct mcpline_session *session);

// Returns the revision that `initialize` agreed on, or zero if there has been none. A stateless
// request has its own revision, which is in its event.
mcpline_revision mcpline_session_revision(struct mcpline_session *session);

// Returns 1 if the client has sent `notifications/initialized`, so that the server may send
// requests of its own. Returns 0 if not, and on an error.
uint32_t mcpline_session_is_ready(struct mcpline_session *session);

// Returns the cause of the session's last error as a constant string. It is empty if there is no
// more to say than the status.
struct mcpline_str mcpline_session_reason(struct mcpline_session *session);

// Answers a request with a copy of `result`, which is a JSON object. `ticket` is zero for the
// request that was just polled, or names a deferred one. In 2026-07-28 the result gets
// `"resultType":"complete"`, unless it has a `resultType`.
//
// It returns `MCPLINE_BUSY`, and changes nothing, while bytes are pending, or for a deferred
// request, while a batch is being polled. It returns `MCPLINE_STALE` if the request was cancelled.
// On `MCPLINE_OVERFLOW` the reply did not fit in the output buffer, and the client gets an error.
mcpline_status mcpline_session_answer(struct mcpline_session *session,
                                      mcpline_ticket ticket,
                                      struct mcpline_json result);

// Answers a request with a JSON-RPC error. `data` may be no value. `ticket` and the statuses are
// as for `mcpline_session_answer`.
mcpline_status mcpline_session_refuse(struct mcpline_session *session,
                                      mcpline_ticket ticket,
                                      int64_t code,
                                      const char *message,
                                      struct mcpline_json data);

// Puts the request that was just polled in a slot, and sets `ticket` to the number with which to
// answer it later. Meanwhile other requests are served, and the client may cancel. It returns
// `MCPLINE_FULL` if no slot is free, and `MCPLINE_UNSUPPORTED` inside a batch; then answer or
// refuse the request at once.
mcpline_status mcpline_session_defer(struct mcpline_session *session, mcpline_ticket *ticket);

// Queues a copy of a message of your own, such as a progress report. If it is a request, the
// response comes as `MCPLINE_SESSION_UNANSWERED`. It returns `MCPLINE_BUSY` while pending bytes
// leave no room, or a batch is being polled. A failure changes nothing.
mcpline_status mcpline_session_send(struct mcpline_session *session,
                                    const struct mcpline_outgoing *message);

// Gets the next event, and queues the replies that the session makes itself. Call it after each
// input until it returns `MCPLINE_MISSING`. `event` points into the line buffer, and is valid
// until the session next takes input.
//
// While bytes are pending it returns `MCPLINE_BUSY`: send them, and poll again. `MCPLINE_OVERFLOW`
// means that one of the session's own replies did not fit in the output buffer. The client then
// gets an error, if that fits, and you can go on polling.
mcpline_status mcpline_session_poll(struct mcpline_session *session,
                                    struct mcpline_session_event *event);

// Gets the whole message that the last event was about, for a request's id, a response, or a bad
// line's fault. It is valid for as long as the event. It returns `MCPLINE_MISSING` if there is
// none.
mcpline_status mcpline_session_message(struct mcpline_session *session,
                                       struct mcpline_message *message);

// Initialises a session that declares `capabilities` and speaks every revision. `size` is
// `sizeof *session`. `name`, `version` and both buffers are kept.
//
// `line` must hold the longest request. `output` must hold the longest reply, which is the result,
// the request's id and 58 bytes. The session's own reply to `server/discover` takes about 300
// bytes.
mcpline_status mcpline_session_init(struct mcpline_session *session,
                                    size_t size,
                                    const char *name,
                                    const char *version,
                                    mcpline_capabilities capabilities,
                                    void *line,
                                    size_t line_size,
                                    void *output,
                                    size_t output_size);

// Sets the server's `title`, a name for people, and its `instructions`, which tell the model how
// to use it. Either may be null. Both are kept.
mcpline_status mcpline_session_describe(struct mcpline_session *session,
                                        const char *title,
                                        const char *instructions);

// Declares the JSON object `extensions` as the capability of that name. Its text is kept.
mcpline_status mcpline_session_extensions(struct mcpline_session *session,
                                          struct mcpline_json extensions);

// Gives the session an array of slots, one for each request that may be deferred at the same time;
// 256 at most. `size` is `sizeof` the array, which is kept. After the first input it returns
// `MCPLINE_MISUSE`.
mcpline_status mcpline_session_slots(struct mcpline_session *session,
                                     struct mcpline_server_slot *slots,
                                     size_t size);

// Makes the session speak only the revisions from `oldest` to `newest`. After the first input it
// returns `MCPLINE_MISUSE`.
mcpline_status mcpline_session_revisions(struct mcpline_session *session,
                                         mcpline_revision oldest,
                                         mcpline_revision newest);

// Gives the client bytes from the server, and returns how many it took, or zero on an error. It
// stops after each line: call `mcpline_client_poll` until that returns `MCPLINE_MISSING`, and
// offer the rest again.
size_t mcpline_client_feed(struct mcpline_client *client, const void *bytes, size_t size);

// Gives the client one whole message, such as an HTTP body, in place of `mcpline_client_feed`. The
// message is copied. It returns `MCPLINE_BUSY` until you have polled all the events of the message
// before.
mcpline_status mcpline_client_receive(struct mcpline_client *client, struct mcpline_json message);

// Gets the next event, or returns `MCPLINE_MISSING` if there is none. It also queues the messages
// that the client sends by itself, such as the handshake.
//
// Call it until it returns `MCPLINE_MISSING`: at the start, after any other function on the
// client, and at `mcpline_client_deadline`. `now_ms` is the time in milliseconds from any fixed
// moment. `event` points into the line buffer, and is valid until the client next takes input.
mcpline_status mcpline_client_poll(struct mcpline_client *client,
                                   uint64_t now_ms,
                                   struct mcpline_client_event *event);

// Returns the time at which to poll again if nothing happens before, on the clock of `now_ms`. It
// is `UINT64_MAX` if nothing can time out, and zero on an error.
uint64_t mcpline_client_deadline(struct mcpline_client *client);

// Points `bytes` at the bytes that wait to be sent, and returns their count, or zero on an error.
// They are valid until you next call a function on the client. Go on reading from the server while
// you cannot write, or each side may wait for the other.
size_t mcpline_client_pending(struct mcpline_client *client, const uint8_t **bytes);

// Tells the client that you have sent the first `count` of its pending bytes.
mcpline_status mcpline_client_sent(struct mcpline_client *client, size_t count);

// Tells the client that the server's output has ended. Polling then reports that the calls in
// flight have failed.
mcpline_status mcpline_client_end_input(struct mcpline_client *client);

// Makes the client open a new connection, and drops the bytes that it held for the old one. Calls
// still in flight fail, and you must subscribe to changes again.
mcpline_status mcpline_client_reconnect(struct mcpline_client *client);

// Lets the server's lines be longer than the line buffer: see `mcpline_spill`. The struct is
// copied, and its `context` is kept.
mcpline_status mcpline_client_spill(struct mcpline_client *client,
                                    const struct mcpline_spill *spill);

// Asks for log messages of `level` and above, from now on and after each reconnection.
mcpline_status mcpline_client_set_log_level(struct mcpline_client *client, mcpline_log_level level);

// Returns the revision in use, or zero if the connection is not ready.
mcpline_revision mcpline_client_revision(struct mcpline_client *client);

// Returns the capabilities that the server has declared.
mcpline_capabilities mcpline_client_server_capabilities(struct mcpline_client *client);

// Returns `MCPLINE_OK` if the state block can be used now, and otherwise why not. Use it when a
// function that returns a count has returned zero.
mcpline_status mcpline_client_status(struct mcpline_client *client);

// Returns the cause of the client's last error as a constant string. It is empty if there is no
// more to say than the status.
struct mcpline_str mcpline_client_reason(struct mcpline_client *client);

// Initialises a client, which opens the connection when it is first polled. `size` is
// `sizeof *client`. `config` is copied, and all that it points to is kept.
mcpline_status mcpline_client_init(struct mcpline_client *client,
                                   size_t size,
                                   const struct mcpline_client_config *config);

// Queues a copy of a request, once the client is ready. `id` gets the number that names the call
// in its events, and may be null.
//
// It returns `MCPLINE_UNSUPPORTED` if the revision or the server's capabilities rule the request
// out, `MCPLINE_FULL` if no slot is free, `MCPLINE_BUSY` if it will fit once the pending bytes
// have been sent, and `MCPLINE_OVERFLOW` if it never will. A failure changes nothing.
mcpline_status mcpline_client_request(struct mcpline_client *client,
                                      const struct mcpline_request *request,
                                      uint64_t now_ms,
                                      mcpline_call_id *id);

// Starts a request of any length. Each poll writes as much of it as the output buffer has room
// for. The struct is copied, but all that it points to is kept for as long as
// `mcpline_client_is_sending` returns 1. Until then, a second one returns `MCPLINE_BUSY`. If it
// cannot be sent, the call ends in `MCPLINE_CLIENT_FAILED`.
mcpline_status mcpline_client_stream(struct mcpline_client *client,
                                     const struct mcpline_request *request,
                                     uint64_t now_ms,
                                     mcpline_call_id *id);

// Returns 1 while the client still needs the memory of a streamed request: until all of it has
// been written, or the end of its call has been polled. Otherwise it returns 0.
uint32_t mcpline_client_is_sending(struct mcpline_client *client);

// Cancels a call, and tells the server. Polling then gives `MCPLINE_CLIENT_FAILED` for it. It
// returns `MCPLINE_STALE` if the call has already ended.
mcpline_status mcpline_client_cancel(struct mcpline_client *client, mcpline_call_id id);

// Sets the time at which a call times out, on the clock of `now_ms`. Use it to give more time to a
// call that reports progress.
mcpline_status mcpline_client_set_deadline(struct mcpline_client *client,
                                           mcpline_call_id id,
                                           uint64_t deadline_ms);

// Subscribes to changes, in whichever way the revision has; they come as `MCPLINE_CLIENT_CHANGED`.
// `lists` has any of `MCPLINE_CAN_TOOLS`, `_PROMPTS` and `_RESOURCES`, for changes to those lists.
// `uri` is one resource to watch, or null. `id` gets the call that this made, or zero if the
// revision needs none. It fails as `mcpline_client_request` does.
mcpline_status mcpline_client_listen(struct mcpline_client *client,
                                     mcpline_capabilities lists,
                                     const char *uri,
                                     uint64_t now_ms,
                                     mcpline_call_id *id);

// Ends the subscription that `mcpline_client_listen` made with this `uri` and `id`. Before
// 2026-07-28 that may need a request, whose result comes as an event like any other.
mcpline_status mcpline_client_unlisten(struct mcpline_client *client,
                                       mcpline_call_id id,
                                       const char *uri,
                                       uint64_t now_ms);

// Answers the server's request `id` with `result`, a JSON object of any length. If it returns
// `MCPLINE_BUSY`, part may have been written: send what is pending, and call it again with the
// same `result`. It returns `MCPLINE_STALE` if the server has withdrawn the request.
mcpline_status mcpline_client_answer(struct mcpline_client *client,
                                     uint64_t id,
                                     struct mcpline_json result);

// Answers the server's request `id` with an error, which a later poll writes. `message` is kept
// until then, so use a literal. It returns `MCPLINE_STALE` if the server has withdrawn the
// request.
mcpline_status mcpline_client_refuse(struct mcpline_client *client,
                                     uint64_t id,
                                     int64_t code,
                                     const char *message);

// Queues a copy of a notification, which must fit in the output buffer. `params` may be no value.
// A failure changes nothing.
mcpline_status mcpline_client_notify(struct mcpline_client *client,
                                     const char *method,
                                     struct mcpline_json params);

// Checks that a request's `Host`, with any port, is `localhost`, `127.0.0.1`, `[::1]` or one of
// `allowed`. That defeats DNS rebinding. `allowed` is null, or an array that ends with a null
// pointer.
//
// Like each function that takes a `refusal`, it reads the `count` entries of `headers`, and
// returns `MCPLINE_OK` if the request may go on. Otherwise it fills in `refusal` and returns
// `MCPLINE_REFUSED`.
mcpline_status mcpline_http_check_host(const struct mcpline_header *headers,
                                       size_t count,
                                       const char *const *allowed,
                                       struct mcpline_refusal *refusal);

// Checks that a request has no `Origin`, or comes from a web page on loopback or at one of the
// origins in `allowed`, which are written as `https://app.example:8443`. Otherwise it returns
// `MCPLINE_REFUSED`.
mcpline_status mcpline_http_check_origin(const struct mcpline_header *headers,
                                         size_t count,
                                         const char *const *allowed,
                                         struct mcpline_refusal *refusal);

// Checks that a POST's `Content-Type` is JSON, and that its `Accept` allows both JSON and
// server-sent events. Otherwise it returns `MCPLINE_REFUSED`.
mcpline_status mcpline_http_check_post(const struct mcpline_header *headers,
                                       size_t count,
                                       struct mcpline_refusal *refusal);

// Checks that a GET's `Accept` allows server-sent events. Otherwise it returns `MCPLINE_REFUSED`.
mcpline_status mcpline_http_check_get(const struct mcpline_header *headers,
                                      size_t count,
                                      struct mcpline_refusal *refusal);

// Finds which server a POST's `body` is for, and fills in `route`. It returns `MCPLINE_REFUSED` if
// the body is not a message, or if the headers contradict it.
mcpline_status mcpline_http_route(const struct mcpline_header *headers,
                                  size_t count,
                                  struct mcpline_json body,
                                  struct mcpline_route *route,
                                  struct mcpline_refusal *refusal);

// Gets the `Mcp-Session-Id` of a GET or a DELETE; `id` points into the headers. It returns
// `MCPLINE_REFUSED` if there is no valid one. A client can use it on the response to `initialize`,
// where that status means that the server keeps no session.
mcpline_status mcpline_http_session_id(const struct mcpline_header *headers,
                                       size_t count,
                                       struct mcpline_str *id,
                                       struct mcpline_refusal *refusal);

// Checks that a stateless `tools/call` has the `Mcp-Param` headers that the tool's `input_schema`
// and the call's arguments require. Otherwise it returns `MCPLINE_REFUSED`.
mcpline_status mcpline_http_check_params(const struct mcpline_header *headers,
                                         size_t count,
                                         struct mcpline_json body,
                                         struct mcpline_json input_schema,
                                         struct mcpline_refusal *refusal);

// Gets the HTTP `status` and the `format` with which to answer a POST. `route` is from
// `mcpline_http_route`, and `first` is the first message that the server has to send for it.
mcpline_status mcpline_http_answer(mcpline_route_kind route,
                                   struct mcpline_json first,
                                   uint32_t *status,
                                   mcpline_format *format);

// Returns the format that the `Content-Type` of a request or a response names. It is
// `MCPLINE_FORMAT_NONE` for any other type, and on an error.
mcpline_format mcpline_http_body_format(const struct mcpline_header *headers, size_t count);

// For a client, calls `emit` with each header that a POST of `body` needs, except the session id.
//
// `revision` is what `initialize` agreed on, or zero. `input_schema` is that of the tool being
// called, or no value. `scratch` must have room for the longest header. If this returns an error,
// do not send the request.
mcpline_status mcpline_http_request_headers(struct mcpline_json body,
                                            mcpline_revision revision,
                                            struct mcpline_json input_schema,
                                            void *scratch,
                                            size_t scratch_size,
                                            mcpline_header_sink emit,
                                            void *context);

// Checks the `x-mcp-header` annotations in a tool's schema, and returns an error if they are
// invalid. A stateless client must then leave that tool out of its list.
mcpline_status mcpline_http_check_schema(struct mcpline_json input_schema);

// Encodes `text` as the value of an `Mcp-Name` or `Mcp-Param` header, which is always printable
// ASCII. `value` points into `buffer`.
mcpline_status mcpline_http_encode_value(struct mcpline_str text,
                                         void *buffer,
                                         size_t size,
                                         struct mcpline_str *value);

// Decodes the value of an `Mcp-Name` or `Mcp-Param` header. `text` points into `buffer`, for which
// `value.size` bytes are always enough.
mcpline_status mcpline_http_decode_value(struct mcpline_str value,
                                         void *buffer,
                                         size_t size,
                                         struct mcpline_str *text);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* MCPLINE_H */
