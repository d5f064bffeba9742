// mcpline: the Model Context Protocol without a heap. Written by cbindgen; do not edit.
//
// These rules hold for every function. Each one's comment says where it differs.
//
// Ownership   The library allocates nothing, frees nothing and has no global state. All memory is
//             the caller's, and nothing needs to be destroyed.
// Lifetimes   A pointer is used only during the call, unless the comment says that it is kept.
//             What is kept must stay valid, and be left alone, while its state block is in use.
// Blocks      A state block (mcpline_server, mcpline_decoder, ...) is static or starts as {0}. Its
//             init function takes its size, and may be called again. It must not be moved or
//             copied after that, nor be used by two threads at once.
// Text        A `const char *` ends with a NUL and is UTF-8. Text and JSON are always validated.
// Errors      A mcpline_status is MCPLINE_OK or negative. A null or misaligned pointer, a bad
//             block, and a call on a block from inside one of its own callbacks are errors.
//             Results are written only on success.
// Callbacks   They must return: no longjmp, and no C++ exception.
//
// mcpline_macros.h declares tables of tools, resources and prompts in a line for each.

#ifndef MCPLINE_H
#define MCPLINE_H

#include <stddef.h>
#include <stdint.h>

// State blocks grow with the size of a pointer.
#define MCPLINE_WORD sizeof(void *)

// The size of a `mcpline_writer`, in units of eight bytes.
#define MCPLINE_WRITER_UNITS (10 + (4 * MCPLINE_WORD))

// How many steps of a path are known.
#define MCPLINE_PATH_MAX 10

// The size of a `mcpline_decoder`, in units of eight bytes.
#define MCPLINE_DECODER_UNITS (16 + (9 * MCPLINE_WORD))

// The size of a `mcpline_encoder`, in units of eight bytes.
#define MCPLINE_ENCODER_UNITS (8 + (6 * MCPLINE_WORD))

// The size of a `mcpline_event_decoder`, in units of eight bytes.
#define MCPLINE_EVENT_DECODER_UNITS (22 + (10 * MCPLINE_WORD))

// The size of a `mcpline_event_encoder`, in units of eight bytes.
#define MCPLINE_EVENT_ENCODER_UNITS (4 + (2 * MCPLINE_WORD))

// The argument may be left out, or be `null`. Its field is then all zeros.
#define MCPLINE_OPTIONAL 1

// The most bytes that the struct of a tool's or a prompt's arguments may have.
#define MCPLINE_ARGS_MAX 1024

// The first byte of a `mcpline_record`, with which no JSON text starts.
#define MCPLINE_RECORD_MARK 2

// The resource's `uri` is a template, in which `{name}` matches any characters other than `/`,
// `?` and `#`, and `{+name}` any at all.
#define MCPLINE_RESOURCE_TEMPLATE 1

// The resource's `contents` are bytes, and not text.
#define MCPLINE_RESOURCE_BLOB 2

// The size of a `mcpline_server`, in units of eight bytes.
#define MCPLINE_SERVER_UNITS (6 + (26 * MCPLINE_WORD))

// The fragment starts its message.
#define MCPLINE_FRAGMENT_FIRST 1

// The fragment ends its message. Its last byte is a line feed, which JSON takes as white space.
#define MCPLINE_FRAGMENT_LAST 2

// The message is a response, or the array that answers a batch. Otherwise it is a notification, or
// a request of the server's.
#define MCPLINE_FRAGMENT_RESPONSE 4

// The fragment ends a message that could not be completed, which is then not valid JSON. Discard
// it if the link allows. Unless the request was cancelled, an error for it follows.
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

// One request, and its reply in the making. It is valid until its handler returns, and so is all
// that is borrowed from it.
typedef struct mcpline_call mcpline_call;

// The type of a parameter, and of the field that gets its argument.
typedef struct mcpline_type mcpline_type;

// `MCPLINE_OK`, or one of the negative codes. Later versions may add codes.
typedef int32_t mcpline_status;

// A revision of MCP. Older ones are less, and zero is none.
typedef uint32_t mcpline_revision;

// Text that need not end with a NUL, and that it does not own.
typedef struct mcpline_str {
    // May be null if `size` is zero.
    const char *data;
    // In bytes.
    size_t size;
    // If not zero, this is the inside of a JSON string, and each backslash starts an escape.
    uint32_t is_escaped;
} mcpline_str;

// The text of one JSON value, which it does not own: a part of a message, or any text of yours.
// A size of zero stands for no value. Each function that takes one validates it.
typedef struct mcpline_json {
    // May be null if `size` is zero.
    const char *data;
    // In bytes.
    size_t size;
} mcpline_json;

// The type of a JSON value.
typedef uint32_t mcpline_kind;

// A place among the members of an object or the items of an array. It borrows their text.
typedef struct mcpline_iterator {
    // Private.
    struct mcpline_json rest;
    // Private.
    uint32_t is_object;
} mcpline_iterator;

// What a line held.
typedef uint32_t mcpline_message_kind;

// Why a line gave no message. Later versions may add kinds.
typedef uint32_t mcpline_fault_kind;

// What is known of a line that gave no message.
typedef struct mcpline_fault {
    // The cause.
    mcpline_fault_kind kind;
    // What the line had shown itself to be: a request, a response, or `MCPLINE_MESSAGE_NONE`.
    mcpline_message_kind shape;
    // The offset of the byte at fault.
    size_t offset;
    // The length of the line.
    size_t length;
    // The cause in words, which are constant.
    struct mcpline_str reason;
    // As much of the line's start as was kept. These are a peer's bytes, and need not be text.
    struct mcpline_str text;
} mcpline_fault;

// A received message. It borrows from the bytes that it came in. What does not apply to its kind
// is zero or empty.
typedef struct mcpline_message {
    // What it is.
    mcpline_message_kind kind;
    // An error's code.
    int64_t code;
    // The whole message.
    struct mcpline_json whole;
    // The id as it was written. A fault has one if its line showed one.
    struct mcpline_json id;
    // The method of a request or a notification.
    struct mcpline_str method;
    // `params`, which is `{}` if it was left out; `result`; or `error`.
    struct mcpline_json payload;
    // For `MCPLINE_MESSAGE_FAULT`.
    struct mcpline_fault fault;
    // Private.
    size_t reserved[4];
} mcpline_message;

// A JSON value that has been validated. It is the fast way to read a message: the functions that
// take a node do not validate it again, and where the decoder has left an index they search no
// text. Read a number or a boolean from its `json`.
//
// It borrows what its message borrows. A node that is kept for longer gives nonsense, but stays
// within that memory. `{0}` is no value.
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

// A place among the members or items of a `mcpline_node`. It borrows what the node borrows.
typedef struct mcpline_children {
    // Private.
    size_t opaque[5];
} mcpline_children;

// How far a walk has come. It borrows what its node borrows.
typedef struct mcpline_walk {
    // Private.
    struct mcpline_json text;
    // Private.
    const void *index;
    // Private.
    uint32_t entries;
} mcpline_walk;

// One step of a walk: a key, a value that holds no others, or the beginning or end of an object or
// array. Inside an object, keys and values take turns.
typedef struct mcpline_visit {
    // The content of a key or a string, which may still be escaped. For anything else its JSON,
    // which for the beginning or end of an object or array is the bracket.
    struct mcpline_str text;
    // The type of the value, `MCPLINE_KIND_STRING` for a key, and `MCPLINE_KIND_NONE` for an end.
    mcpline_kind kind;
} mcpline_visit;

// The state block of a writer of one JSON value.
typedef struct mcpline_writer {
    // Private.
    uint64_t opaque[MCPLINE_WRITER_UNITS];
} mcpline_writer;

// Gives a streamed string its bytes, as `pread` does: it fills the front of `buffer`, which is
// lent for the call and never empty, and returns how many bytes it gave. Zero ends the string,
// `MCPLINE_BUSY` means "none yet, ask again", and any other negative number abandons the message.
// `offset` is how many it has given before. Text may be cut in the middle of a character.
typedef ptrdiff_t (*mcpline_reader)(void *context, uint64_t offset, uint8_t *buffer, size_t size);

// The one string of a message that is not in memory. A stub marks its place in the JSON: see
// `mcpline_write_stub` and `MCPLINE_STREAMED`.
typedef struct mcpline_stream {
    // Gives its content. Null means that the message has no such string.
    mcpline_reader read;
    // For `read`.
    void *context;
    // If not zero, `read` gives any bytes, which are sent in base64; otherwise UTF-8.
    uint32_t is_base64;
} mcpline_stream;

// A message to be sent. What does not apply to its kind is ignored.
typedef struct mcpline_outgoing {
    // A request, a notification, a response or an error; or with `MCPLINE_MESSAGE_NONE`, the
    // `payload` is the whole message, as when one is passed on.
    mcpline_message_kind kind;
    // An error's code.
    int64_t code;
    // A string or an integer. An error may have none.
    struct mcpline_json id;
    // The method, or an error's message.
    struct mcpline_str text;
    // `params`, `result`, or an error's `data`. With none, a result is `{}`.
    struct mcpline_json payload;
    // For `mcpline_encoder_stream`.
    struct mcpline_stream stream;
    // For later versions.
    size_t reserved[2];
} mcpline_outgoing;

// One step of a path.
typedef struct mcpline_segment {
    // The key of an object's member.
    struct mcpline_str key;
    // The index of an array's item, or `SIZE_MAX` for a member.
    size_t index;
} mcpline_segment;

// The place of a value that may spill. It is lent for one callback.
typedef struct mcpline_site {
    // A string, an object or an array.
    mcpline_kind kind;
    // How many steps lead to the value: 2 for `params.name`.
    size_t depth;
    // The first of those steps.
    struct mcpline_segment path[MCPLINE_PATH_MAX];
    // If the value spills, the `data` of the `mcpline_json` that stands for it. Only to compare.
    const char *stub;
    // A planner may set this, so that its plan applies only if the value takes more bytes on the
    // wire, or more than the buffer has left.
    size_t longer_than;
} mcpline_site;

// The state block of an incremental decoder of newline-framed JSON-RPC.
typedef struct mcpline_decoder {
    // Private.
    uint64_t opaque[MCPLINE_DECODER_UNITS];
} mcpline_decoder;

// What becomes of one value. An object or an array can only be kept or dropped: under any other
// plan it stays, and the values inside it are planned in turn.
typedef uint32_t mcpline_plan;

// A step in the arrival of a string that is not kept.
typedef uint32_t mcpline_step;

// Receives the values that leave a line buffer.
//
// When a line outgrows the buffer, each of its strings, objects and arrays is planned, from the
// line's start. A value that leaves is replaced by a stub, and the rest is read as usual.
typedef struct mcpline_spill {
    // Says what to do with the value at `site`. The envelope's own members always stay.
    mcpline_plan (*plan)(void *context, struct mcpline_site *site);
    // Is told each step. `site` is null but for a begin, and `bytes`, which is lent for the call,
    // is empty but for data. Act on the data only after the commit.
    void (*take)(void *context,
                 mcpline_step step,
                 const struct mcpline_site *site,
                 struct mcpline_str bytes);
    // For both functions.
    void *context;
    // If not zero, lines that fit are planned too, so that a string can be claimed by its path
    // whatever its length. Otherwise such lines are never changed, and decode faster.
    uint32_t plans_every_line;
    // For later versions.
    size_t reserved;
} mcpline_spill;

// The state block of a queue of outgoing lines. Every finished message is one valid line.
typedef struct mcpline_encoder {
    // Private.
    uint64_t opaque[MCPLINE_ENCODER_UNITS];
} mcpline_encoder;

// The state block of an incremental decoder of a `text/event-stream` body. Comments, events
// without data, and events of another type than `message` give nothing.
typedef struct mcpline_event_decoder {
    // Private.
    uint64_t opaque[MCPLINE_EVENT_DECODER_UNITS];
} mcpline_event_decoder;

// The state block of a queue of outgoing `text/event-stream` bytes. What does not fit now is
// `MCPLINE_BUSY`, what never will is `MCPLINE_OVERFLOW`, and neither changes anything. An event's
// id is visible ASCII, since it comes back in a header.
typedef struct mcpline_event_encoder {
    // Private.
    uint64_t opaque[MCPLINE_EVENT_ENCODER_UNITS];
} mcpline_event_encoder;

// The state block of a server on one connection.
typedef struct mcpline_server {
    // Private.
    uint64_t opaque[MCPLINE_SERVER_UNITS];
} mcpline_server;

// Some of one outgoing message. What it points to is valid until the server's next call.
typedef struct mcpline_fragment {
    // The bytes to send.
    const uint8_t *bytes;
    // How many there are, which is never zero.
    size_t size;
    // For a response, the id of the request that it answers. For another message, that of the
    // request that caused it: the call whose progress it reports, say. It may be no value.
    struct mcpline_json id;
    // Any of `MCPLINE_FRAGMENT_FIRST`, `_LAST`, `_RESPONSE` and `_ABANDONED`.
    uint32_t flags;
    // For later versions.
    size_t reserved;
} mcpline_fragment;

// Serves one call. `args` is the struct that the parameters describe, checked and filled in.
//
// If it returns `MCPLINE_OK`, what it added with `mcpline_reply_*` is the reply. Any other status
// discards that, and the client is told of a failure. It must not use its server, only its call.
typedef mcpline_status (*mcpline_handler)(struct mcpline_call *call, const void *args);

// One parameter of a tool or a prompt. The declaration yields its schema, its check, and the words
// that tell a model what was wrong. What is not wanted is zero.
typedef struct mcpline_param {
    // Its name.
    const char *name;
    // One of the `mcpline_type_*` functions.
    const struct mcpline_type *(*type_of)(void);
    // Where its field lies in the handler's `args`.
    uint16_t offset;
    // The size of that field. Zero means that there is none: see `mcpline_call_arguments`.
    uint16_t size;
    // The size of the whole of `args`.
    uint16_t args_size;
    // `MCPLINE_OPTIONAL`, or zero.
    uint16_t flags;
    // The least and the most of an integer or a number, or of a string's characters.
    int64_t range[2];
    // Two numbers that take the place of a number's `range`.
    const double *between;
    // If the second is not zero, it is an array of from the first to the second of such values,
    // and its field is a `mcpline_json`.
    uint16_t items[2];
    // Tells the model what it is for.
    const char *description;
    // The only strings that are allowed, and then a null pointer.
    const char *const *choices;
    // The JSON that stands for an argument that is left out.
    const char *default_json;
    // A JSON Schema to show in place of the one that the declaration yields.
    const char *schema;
    // Zero, except for the types whose comments give it a meaning.
    size_t reserved;
} mcpline_param;

// One tool. What is not wanted is zero; JSON is given as text.
typedef struct mcpline_tool {
    // Its name.
    const char *name;
    // Tells the model what it does.
    const char *description;
    // Runs once every argument has passed its check.
    mcpline_handler handler;
    // They give the `inputSchema`. Arguments that are not declared are passed over.
    const struct mcpline_param *params;
    // How many `params` there are.
    size_t param_count;
    // A name for people.
    const char *title;
    // A schema to show in place of the parameters'. What it asks beyond them, the handler checks.
    const char *input_schema;
    // The schema of the structured result, which every success must then have: JSON text, or the
    // `schema` of a `mcpline_record`.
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

// One resource, or a template that stands for many. What is not wanted is zero.
typedef struct mcpline_resource {
    // Its URI, or the template.
    const char *uri;
    // Its name.
    const char *name;
    // Gives its contents; its `args` are null.
    mcpline_handler handler;
    // Without a handler, its constant contents, of any length.
    const void *contents;
    // The size of `contents`, in bytes.
    size_t size;
    // `MCPLINE_RESOURCE_TEMPLATE`, `MCPLINE_RESOURCE_BLOB`, or zero.
    uint32_t flags;
    // The type that lists show, and that its contents carry.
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

// One prompt. Each item that its handler adds is a message. What is not wanted is zero.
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

// What a peer has declared, as bits. A refinement includes the bit of what it refines, so test
// with `(declared & wanted) == wanted`.
typedef uint32_t mcpline_capabilities;

// Room for one call that is deferred, or that waits for the client's input.
typedef struct mcpline_server_slot {
    // Private.
    uint64_t opaque[MCPLINE_SERVER_SLOT_UNITS];
} mcpline_server_slot;

// Room for one `resources/subscribe` or one `subscriptions/listen`.
typedef struct mcpline_subscription {
    // Private.
    uint64_t opaque[MCPLINE_SUBSCRIPTION_UNITS];
} mcpline_subscription;

// Receives streamed arguments while their line arrives: a begin, whose `bytes` are the parameter's
// name, any amount of data, and then a commit, after which the tool's handler runs, or an abort.
// `bytes` is lent for the call. After an error the rest of the argument is passed over, the stager
// is told to abort, and the call fails.
typedef mcpline_status (*mcpline_stager)(void *context, mcpline_step step, struct mcpline_str bytes);

// The declaration of a struct: a parameter for each of its fields. It gives the struct's schema,
// checks and fills one that is an argument, and writes one as JSON. `MCPLINE_RECORD` makes it.
typedef struct mcpline_record {
    // `MCPLINE_RECORD_MARK` and a NUL. As a parameter's `schema` or a tool's `output_schema`, this
    // member stands for the whole record.
    char schema[2];
    // The fields. The `args_size` of each is the size of the struct.
    const struct mcpline_param *params;
    // How many `params` there are.
    size_t param_count;
} mcpline_record;

// Writes one piece of a structured result with the `mcpline_write_*` functions. `piece` counts
// from zero, and `writer`, which is lent for the call, stands where the piece before ended. The
// result is complete when its value is. Any status but `MCPLINE_OK` abandons the reply.
typedef mcpline_status (*mcpline_piece_writer)(void *context,
                                               size_t piece,
                                               struct mcpline_writer *writer);

// Names a deferred call. It is never zero, and its low byte is the index of its slot. Once the
// call has ended, however it ended, its ticket is harmless.
typedef uint32_t mcpline_ticket;

// Something that has changed in a server.
typedef uint32_t mcpline_change;

// The severity of a log message. More severe ones are greater, and zero is none.
typedef uint32_t mcpline_log_level;

// What a server's listener hears of. Later versions may add kinds.
typedef uint32_t mcpline_server_event_kind;

// Something that a server tells its application. What does not apply to its kind is zero.
typedef struct mcpline_server_event {
    // What has happened.
    mcpline_server_event_kind kind;
    // The call concerned.
    mcpline_ticket ticket;
    // The cause.
    mcpline_status status;
    // What was received.
    struct mcpline_message message;
} mcpline_server_event;

// Hears of everything that is not a request. `event` is lent for the call.
typedef void (*mcpline_server_listener)(void *context, const struct mcpline_server_event *event);

// The state block of a server's handshake on one connection, in both eras. It answers
// `initialize`, `server/discover` and `ping`, refuses what must not run, and leaves every other
// request to the program. Unlike a `mcpline_server`, it has no tables, schemas or streaming.
typedef struct mcpline_session {
    // Private.
    uint64_t opaque[MCPLINE_SESSION_UNITS];
} mcpline_session;

// What a session tells its program of. Later versions may add kinds.
typedef uint32_t mcpline_session_event_kind;

// Something that a session tells its program. What does not apply to its kind is zero or empty.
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
    // What the client has declared, for this request.
    mcpline_capabilities capabilities;
    // The least severe level of log message that a stateless request asks for, or zero. After
    // `initialize` it is always `MCPLINE_LOG_INFO`: `logging/setLevel` is the program's to handle.
    mcpline_log_level log_level;
    // The token with which a request asks for progress, or no value.
    struct mcpline_json progress_token;
    // For later versions.
    size_t reserved[2];
} mcpline_session_event;

// The state block of a client on one connection, in either era.
typedef struct mcpline_client {
    // Private.
    uint64_t opaque[MCPLINE_CLIENT_UNITS];
} mcpline_client;

// What has happened on a client's connection. Later versions may add kinds. Each call ends exactly
// once, as a result, a page, a need for input, or a failure.
typedef uint32_t mcpline_client_event_kind;

// Why a call has no result, or a connection has ended. The event's `text` says it in words.
typedef uint32_t mcpline_failure;

// What ties a request to the one before. All zeros is none.
typedef struct mcpline_sequel {
    // The kind of the event that gave it.
    mcpline_client_event_kind kind;
    // The count that the caps on pages and rounds apply to.
    uint32_t count;
    // The server's token, borrowed as the event is. To keep the sequel, point this at a copy.
    struct mcpline_json token;
} mcpline_sequel;

// Something that has happened to a client. What does not apply to its kind is zero or empty.
typedef struct mcpline_client_event {
    // What has happened, and so what the other members mean.
    mcpline_client_event_kind kind;
    // Why it failed.
    mcpline_failure failure;
    // The client's call, or the server's request.
    uint64_t id;
    // The cause of a failure that the client itself found.
    mcpline_status status;
    // A revision.
    mcpline_revision revision;
    // What has changed.
    mcpline_change change;
    // A result, or parameters.
    struct mcpline_json value;
    // A method, a URI, or a cause in words.
    struct mcpline_str text;
    // For the request that follows.
    struct mcpline_sequel sequel;
    // What was received.
    struct mcpline_message message;
    // For later versions.
    size_t reserved[4];
} mcpline_client_event;

// Room for one of the client's requests.
typedef struct mcpline_client_slot {
    // Private.
    uint64_t opaque[8];
} mcpline_client_slot;

// Room for one of the server's requests.
typedef struct mcpline_ask_slot {
    // Private.
    uint64_t opaque[MCPLINE_ASK_SLOT_UNITS];
} mcpline_ask_slot;

// The settings of a client. Sizes are in bytes. After the asks, zero chooses the default.
typedef struct mcpline_client_config {
    // The client's name.
    const char *name;
    // Its version.
    const char *version;
    // Limits a line from the server, unless the client spills.
    void *line;
    // Its size.
    size_t line_size;
    // Limits a request, unless it is streamed. It needs 16 bytes or more.
    void *output;
    // Its size.
    size_t output_size;
    // Bounds the client's requests in flight.
    struct mcpline_client_slot *calls;
    // Their size.
    size_t calls_size;
    // Bounds the server's unanswered requests. One is kept for pings and refusals, so give one
    // more than the application works on.
    struct mcpline_ask_slot *asks;
    // Their size.
    size_t asks_size;
    // What the server may ask of this client. Anything else is refused.
    mcpline_capabilities capabilities;
    // Speaks this revision or none. By default, the newest that the server does.
    mcpline_revision revision;
    // How long a request may take: 60 seconds. `UINT64_MAX` is for ever.
    uint64_t timeout_ms;
    // How long to wait for `server/discover` before trying `initialize`: 2 seconds.
    uint64_t probe_timeout_ms;
    // The most pages of one list: 1,000.
    uint32_t max_pages;
    // The most times that one request is retried for input: 16.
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

// A request to make of the server. What is not wanted is zero. The client adds its id and what
// belongs in `_meta`.
typedef struct mcpline_request {
    // The method. Leave it null to call `tool`, get `prompt` or read `resource`.
    const char *method;
    // The name of a tool.
    const char *tool;
    // The name of a prompt.
    const char *prompt;
    // The URI of a resource.
    const char *resource;
    // An object: the method's parameters, or the tool's or the prompt's arguments.
    struct mcpline_json params;
    // Takes the place of the client's timeout. `UINT64_MAX` is for ever.
    uint64_t timeout_ms;
    // If not zero, the server is asked to report progress.
    uint32_t wants_progress;
    // Makes this the request for the next page, or the retry after a need for input.
    struct mcpline_sequel sequel;
    // For that retry, the object of answers.
    struct mcpline_json responses;
    // For `mcpline_client_stream`, a string within `params`.
    struct mcpline_stream stream;
    // For later versions.
    size_t reserved[2];
} mcpline_request;

// Names one of the client's requests. It is never zero.
typedef uint64_t mcpline_call_id;

// One header of an HTTP message. Both parts are any bytes, and are never escaped.
typedef struct mcpline_header {
    // In any case.
    struct mcpline_str name;
    // White space around it is passed over.
    struct mcpline_str value;
} mcpline_header;

// How to answer an HTTP request that is `MCPLINE_REFUSED`: with `status`, and as the body an error
// of `code` and `reason`. The words are constant, and never repeat a peer's text.
typedef struct mcpline_refusal {
    // The HTTP status.
    uint32_t status;
    // The JSON-RPC error's code.
    int64_t code;
    // Its message.
    struct mcpline_str reason;
    // For later versions.
    size_t reserved[2];
} mcpline_refusal;

// Where a POSTed message belongs.
typedef uint32_t mcpline_route_kind;

// What to do with a POST.
typedef struct mcpline_route {
    // Where it belongs.
    mcpline_route_kind kind;
    // If zero, the answer is 202, with no body.
    uint32_t expects_reply;
    // For `MCPLINE_ROUTE_SESSION`, its id, borrowed from the headers.
    struct mcpline_str session_id;
    // For later versions.
    size_t reserved[2];
} mcpline_route;

// The form of a body.
typedef uint32_t mcpline_format;

// Takes one header, which is lent for the call and is printable ASCII.
typedef void (*mcpline_header_sink)(void *context, const struct mcpline_header *header);

// Success.
#define MCPLINE_OK 0

// A pointer is null or misaligned, or buffers that must be separate overlap.
#define MCPLINE_BAD_POINTER -1

// A state block is too short, was never initialised, has been moved, or is of another type; or a
// `mcpline_call` is used after its handler has returned.
#define MCPLINE_BAD_STATE -2

// The block is in use by the call that led to this callback.
#define MCPLINE_REENTERED -3

// Text is not UTF-8.
#define MCPLINE_NOT_UTF8 -4

// Text that should be JSON is not.
#define MCPLINE_INVALID_JSON -5

// What was asked for is not there.
#define MCPLINE_MISSING -6

// A value has another type than the one asked for.
#define MCPLINE_WRONG_TYPE -7

// A value has the right type, but cannot be used.
#define MCPLINE_INVALID_VALUE -8

// The value did not stay in the line buffer.
#define MCPLINE_SPILLED -9

// A buffer is too small.
#define MCPLINE_OVERFLOW -10

// The output is occupied. Nothing has changed: send what is pending, and try again.
#define MCPLINE_BUSY -11

// A table whose size the caller chose has no free entry.
#define MCPLINE_FULL -12

// The call has ended, was cancelled, or belongs to an earlier connection.
#define MCPLINE_STALE -13

// The revision in use, or the peer's capabilities, do not allow this.
#define MCPLINE_UNSUPPORTED -14

// The calls were made in an order that has no meaning.
#define MCPLINE_MISUSE -15

// The application's own failure, for a callback to return.
#define MCPLINE_FAILED -16

// An HTTP request breaks a rule, and the refusal says how to answer it.
#define MCPLINE_REFUSED -17

// The first.
#define MCPLINE_2024_11_05 1

// Adds audio and tool annotations, and alone has batches.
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

// The stub of a value that left the line buffer. Reading it is `MCPLINE_SPILLED`.
#define MCPLINE_KIND_SPILLED 7

// Nothing: no line has ended.
#define MCPLINE_MESSAGE_NONE 0

// A message that expects a response.
#define MCPLINE_MESSAGE_REQUEST 1

// A message that is never answered.
#define MCPLINE_MESSAGE_NOTIFICATION 2

// The response to a request that succeeded.
#define MCPLINE_MESSAGE_RESPONSE 3

// The response to a request that failed.
#define MCPLINE_MESSAGE_ERROR 4

// An array of messages: walk `whole`, and give each item to `mcpline_message_parse`.
#define MCPLINE_MESSAGE_BATCH 5

// No message. It costs that line alone.
#define MCPLINE_MESSAGE_FAULT 6

// The line is not JSON: log text, noise, or a damaged message.
#define MCPLINE_FAULT_INVALID_JSON 1

// The input ended in the middle of the line.
#define MCPLINE_FAULT_CUT_OFF 2

// The line is longer than the buffer. The offset is that limit.
#define MCPLINE_FAULT_TOO_LONG 3

// The line is JSON, but has no `method`, `result` or `error`.
#define MCPLINE_FAULT_NOT_A_MESSAGE 4

// The line is meant as a message, but breaks JSON-RPC's rules.
#define MCPLINE_FAULT_ENVELOPE 5

// Some of the line never arrived, as the program has said.
#define MCPLINE_FAULT_INPUT_LOST 6

// A string starts.
#define MCPLINE_STEP_BEGIN 1

// Its next bytes: whole characters of unescaped text, or decoded base64. They are provisional.
#define MCPLINE_STEP_DATA 2

// The line was valid, and what came is good.
#define MCPLINE_STEP_COMMIT 3

// Discard what came.
#define MCPLINE_STEP_ABORT 4

// A spilled string has ended. Another may begin before the line's commit or abort.
#define MCPLINE_STEP_END 5

// A spilled string has ended, and what came is not all of it: it held a lone surrogate, or was not
// the base64 that was planned.
#define MCPLINE_STEP_BROKEN 6

// Keep it in the buffer. If there is no room, the line is too long.
#define MCPLINE_PLAN_KEEP 0

// Validate it and forget it.
#define MCPLINE_PLAN_DROP 1

// Hand it over as text.
#define MCPLINE_PLAN_TEXT 2

// Hand it over as text, with U+FFFD for each lone surrogate.
#define MCPLINE_PLAN_LOSSY_TEXT 3

// Hand over the bytes that it encodes in base64.
#define MCPLINE_PLAN_BASE64 4

// A client has sent `initialize`, which is the `message`. On a link that never closes, this is how
// a host's restart shows: the earlier client's calls and subscriptions are gone.
#define MCPLINE_SERVER_INITIALIZE 1

// The client has cancelled the deferred call of `ticket`. Its work can stop.
#define MCPLINE_SERVER_CANCELLED 2

// A streamed reply was given up for `status`, and its reader will not be called again.
#define MCPLINE_SERVER_ABANDONED 3

// `message` is a notification other than a cancellation.
#define MCPLINE_SERVER_NOTIFICATION 4

// `message` is a response that nothing waits for, or a batch that the revision does not allow.
#define MCPLINE_SERVER_STRAY 5

// `message` is the fault of a line, whether or not it is answered.
#define MCPLINE_SERVER_FAULT 6

// The list of tools.
#define MCPLINE_CHANGE_TOOLS 1

// The list of prompts.
#define MCPLINE_CHANGE_PROMPTS 2

// The list of resources.
#define MCPLINE_CHANGE_RESOURCES 3

// The contents of the resource whose URI is the subject.
#define MCPLINE_CHANGE_RESOURCE_UPDATED 4

// Hides the tool that the subject names, so that it cannot be called. It needs switches.
#define MCPLINE_CHANGE_DISABLE_TOOL 5

// Shows that tool again.
#define MCPLINE_CHANGE_ENABLE_TOOL 6

// A request, for the program to answer, refuse or defer before it polls again. If it does none of
// those, the client is told that the method is not found.
#define MCPLINE_SESSION_REQUEST 1

// An `initialize` request, which the session answers. Calls that were deferred are gone.
#define MCPLINE_SESSION_INITIALIZE 2

// The client has cancelled the deferred call of `ticket`, which gets no reply. Its work can stop.
#define MCPLINE_SESSION_CANCELLED 3

// Any other notification.
#define MCPLINE_SESSION_NOTIFICATION 4

// Something that is owed no answer: a response, a batch that the revision does not allow, or a
// bad line such as noise. `mcpline_session_message` says which.
#define MCPLINE_SESSION_UNANSWERED 5

// `value` is the result of `initialize` or `server/discover`, with the server's name and
// instructions. The last one before the connection is ready holds.
#define MCPLINE_CLIENT_DESCRIBED 1

// Requests can now be made, in `revision`.
#define MCPLINE_CLIENT_READY 2

// The server seems to have exited on the probe. Start it again, and reconnect.
#define MCPLINE_CLIENT_RESTART 3

// The connection has ended, or could not be opened, for `failure`.
#define MCPLINE_CLIENT_CLOSED 4

// The call `id` has the result `value`. A tool's own failure is a result with `isError`.
#define MCPLINE_CLIENT_RESULT 5

// The call `id` has a page of a list as its `value`. For the next, repeat it with `sequel`.
#define MCPLINE_CLIENT_PAGE 6

// The call `id` needs input: `value` maps keys to objects with a `method` and `params`. Repeat the
// call with `sequel`, and with `responses` that map the same keys to the answers.
#define MCPLINE_CLIENT_INPUT_REQUIRED 7

// The call `id` has no result, for `failure`.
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

// The server waits for an answer to `id`, whose method is `text` and whose parameters are `value`.
#define MCPLINE_CLIENT_ASKED 14

// The server no longer wants the answer to `id`.
#define MCPLINE_CLIENT_WITHDRAWN 15

// `message` is a line that changed nothing, and that a log may want to mention; `text` says why.
#define MCPLINE_CLIENT_STRAY 16

// The server answered with the error in `message`, and `text` is the server's own.
#define MCPLINE_FAILURE_REJECTED 1

// The response was a bad line, whose fault is in `message`.
#define MCPLINE_FAILURE_FAULT 2

// The result breaks the protocol, or goes past the cap on pages or rounds; see `status`.
#define MCPLINE_FAILURE_INVALID 3

// The client proposed `revision`, and the server speaks only `value`.
#define MCPLINE_FAILURE_MISMATCH 4

// The time ran out.
#define MCPLINE_FAILURE_TIMED_OUT 5

// The application cancelled it.
#define MCPLINE_FAILURE_CANCELLED 6

// The server's output ended, or the link was replaced.
#define MCPLINE_FAILURE_CLOSED 7

// The client could not send what it had to; see `status`.
#define MCPLINE_FAILURE_LOCAL 8

// It opens a session. The answer carries a new, unguessable `Mcp-Session-Id`.
#define MCPLINE_ROUTE_INITIALIZE 1

// It continues a session. If there is no such session, the status is 404.
#define MCPLINE_ROUTE_SESSION 2

// It stands alone, and its headers agree with it.
#define MCPLINE_ROUTE_STATELESS 3

// Neither of MCP's.
#define MCPLINE_FORMAT_NONE 0

// `application/json`: one message.
#define MCPLINE_FORMAT_JSON 1

// `text/event-stream`: server-sent events, each with one message.
#define MCPLINE_FORMAT_EVENT_STREAM 2

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// A status in words: a constant string, never null.
const char *mcpline_status_text(mcpline_status status);

// The library's version, such as "0.1.0": a constant string.
const char *mcpline_version(void);

// The date that names a revision: a constant string, which is empty for any other number.
const char *mcpline_revision_name(mcpline_revision revision);

// `text` up to its NUL, borrowed. Null gives empty text.
struct mcpline_str mcpline_str_of(const char *text);

// `json` up to its NUL, borrowed. Null gives no value.
struct mcpline_json mcpline_json_of(const char *json);

// 1 if both are valid and `text`, once unescaped, is `other`; otherwise 0.
uint32_t mcpline_str_equals(struct mcpline_str text, const char *other);

// Copies `text` to `buffer`, unescaped and with a NUL; `text.size + 1` bytes are always enough.
// `length`, which may be null, gets the length without the NUL, also on `MCPLINE_OVERFLOW`. If it
// is null, text that holds U+0000 is `MCPLINE_INVALID_VALUE`, as it would pass for shorter text.
mcpline_status mcpline_str_copy(struct mcpline_str text, char *buffer, size_t size, size_t *length);

// The type of `value`.
mcpline_kind mcpline_json_kind(struct mcpline_json value);

// The member `key` of `object`, borrowed from it; of a repeated key, the last. It is no value if
// there is none or `object` is no object, so calls nest and the final read says `MCPLINE_MISSING`.
// A member of a stub is that stub.
struct mcpline_json mcpline_json_get(struct mcpline_json object, const char *key);

// Reads `true` as 1 and `false` as 0.
mcpline_status mcpline_json_bool(struct mcpline_json value, uint32_t *result);

// Reads an integer. `1.0` is one; `1.5` and `"1"` are not. It links no float code.
mcpline_status mcpline_json_int(struct mcpline_json value, int64_t *result);

// Reads an integer that is not negative.
mcpline_status mcpline_json_uint(struct mcpline_json value, uint64_t *result);

// Reads any number, to the nearest `double`.
mcpline_status mcpline_json_number(struct mcpline_json value, double *result);

// Reads any number, to the nearest `float`.
mcpline_status mcpline_json_float(struct mcpline_json value, float *result);

// Reads a number times ten to the power of `decimals`: `21.3` with two decimals is 2130. Nothing
// is rounded: a number that needs more decimals, or then overflows, is `MCPLINE_INVALID_VALUE`. It
// links no float code.
mcpline_status mcpline_json_fixed(struct mcpline_json value, uint8_t decimals, int64_t *scaled);

// Reads a string, which is borrowed from `value` and still escaped.
mcpline_status mcpline_json_str(struct mcpline_json value, struct mcpline_str *result);

// Starts to walk an object or an array. `iterator` borrows from `value`.
mcpline_status mcpline_json_iterate(struct mcpline_json value, struct mcpline_iterator *iterator);

// Gives the next member or item, borrowed, or `MCPLINE_MISSING` after the last. `key` may be
// null; an item's is empty.
mcpline_status mcpline_json_next(struct mcpline_iterator *iterator,
                                 struct mcpline_str *key,
                                 struct mcpline_json *value);

// Decodes a string in base64 into `buffer`. `length` gets the number of bytes, also on
// `MCPLINE_OVERFLOW`; three quarters of `value.size` are always enough.
mcpline_status mcpline_json_base64(struct mcpline_json value,
                                   void *buffer,
                                   size_t size,
                                   size_t *length);

// Reads one message that was framed some other way, such as the body of an HTTP request.
// `message` borrows from `text`. Text that is no message succeeds, and gives a fault.
mcpline_status mcpline_message_parse(struct mcpline_json text, struct mcpline_message *message);

// The `whole` of a message, as the library has filled it in. A fault gives no value.
struct mcpline_node mcpline_node_whole(const struct mcpline_message *message);

// The `payload` of a message, as the library has filled it in. A fault or a batch gives no value.
struct mcpline_node mcpline_node_payload(const struct mcpline_message *message);

// Validates any `json` once, and leaves its index in `memory`. `node` borrows from both. The index
// takes 12 bytes for each key, value and closing bracket; with less memory, or none, the node is
// only slower to read.
mcpline_status mcpline_node_parse(struct mcpline_json json,
                                  void *memory,
                                  size_t size,
                                  struct mcpline_node *node);

// The member `key` of `object`; of a repeated key, the last. It is no value if there is none or
// `object` is no object, so calls nest. A member of a stub is that stub.
struct mcpline_node mcpline_node_get(struct mcpline_node object, const char *key);

// Starts to walk an object or an array.
mcpline_status mcpline_node_iterate(const struct mcpline_node *node,
                                    struct mcpline_children *children);

// Gives the next member or item, or `MCPLINE_MISSING` after the last. `key` may be null; an item's
// is empty.
mcpline_status mcpline_node_next(struct mcpline_children *children,
                                 struct mcpline_str *key,
                                 struct mcpline_node *node);

// `mcpline_str_copy` for a node that is a string.
mcpline_status mcpline_node_copy(const struct mcpline_node *node,
                                 char *buffer,
                                 size_t size,
                                 size_t *length);

// Starts to visit `node` and all that it holds, in their order. This is the fastest way to read all
// of a message, and needs no recursion.
mcpline_status mcpline_node_walk(const struct mcpline_node *node, struct mcpline_walk *walk);

// Puts the next steps in `visits`, which has room for `count`, and says how many there were. Zero
// means that the walk is over, or that a pointer is bad.
size_t mcpline_walk_next(struct mcpline_walk *walk, struct mcpline_visit *visits, size_t count);

// `mcpline_str_copy` for the `text` of a step, which is not validated again.
mcpline_status mcpline_visit_copy(const struct mcpline_visit *visit,
                                  char *buffer,
                                  size_t size,
                                  size_t *length);

// Makes a writer at the start of `buffer`, which is kept. `size` is `sizeof *writer`.
//
// The first error is remembered, so only `mcpline_writer_finish` needs to be checked. All that is
// written is copied, and must not lie in `buffer`.
mcpline_status mcpline_writer_init(struct mcpline_writer *writer,
                                   size_t size,
                                   void *buffer,
                                   size_t buffer_size);

// Ends the writer, and points `json` into its buffer, if the calls made one whole value and all of
// it fitted. On `MCPLINE_OVERFLOW`, `needed`, which may be null, gets the size that was needed.
mcpline_status mcpline_writer_finish(struct mcpline_writer *writer,
                                     struct mcpline_json *json,
                                     size_t *needed);

// Opens an object, until `mcpline_write_end`.
mcpline_status mcpline_write_object(struct mcpline_writer *writer);

// Opens an array, until `mcpline_write_end`.
mcpline_status mcpline_write_array(struct mcpline_writer *writer);

// Opens a string, to be written with `mcpline_write_part`, until `mcpline_write_end`.
mcpline_status mcpline_write_string(struct mcpline_writer *writer);

// Adds whole characters to the open string.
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

// Writes a number. NaN and the infinities are an error. It links float code.
mcpline_status mcpline_write_number(struct mcpline_writer *writer, double number);

// Writes a `float` with the fewest digits that read back as it: `21.3`, where
// `mcpline_write_number` would widen it and give `21.299999237060547`. NaN and the infinities are
// an error. It links float code.
mcpline_status mcpline_write_float(struct mcpline_writer *writer, float number);

// Writes `scaled` with its last `decimals` digits after the point: 2130 with two decimals is
// `21.30`. It links no float code.
mcpline_status mcpline_write_fixed(struct mcpline_writer *writer, int64_t scaled, uint8_t decimals);

// Writes a string.
mcpline_status mcpline_write_text(struct mcpline_writer *writer, const char *text);

// Writes a string that has a size.
mcpline_status mcpline_write_str(struct mcpline_writer *writer, struct mcpline_str text);

// Writes bytes as a string in base64.
mcpline_status mcpline_write_base64(struct mcpline_writer *writer, const void *bytes, size_t size);

// Writes any JSON, without its white space.
mcpline_status mcpline_write_json(struct mcpline_writer *writer, struct mcpline_json json);

// Writes the stub that marks the place of a `mcpline_stream`'s string.
mcpline_status mcpline_write_stub(struct mcpline_writer *writer);

// Writes a whole message, such as the body of an HTTP answer.
mcpline_status mcpline_write_message(struct mcpline_writer *writer,
                                     const struct mcpline_outgoing *message);

// 1 if the path is `pattern`, such as "params/arguments/file", in which a step of only an
// asterisk stands for any key or index. Otherwise, and on an error, 0.
uint32_t mcpline_site_is(const struct mcpline_site *site, const char *pattern);

// Makes a decoder at the start of a line. `size` is `sizeof *decoder`. `buffer` is kept, and its
// size is the limit on a line. To report the id of a line that is too long, it needs 128 bytes.
mcpline_status mcpline_decoder_init(struct mcpline_decoder *decoder,
                                    size_t size,
                                    void *buffer,
                                    size_t buffer_size);

// Lets lines be of any length, as `spill` plans. It is copied, and its context is kept.
mcpline_status mcpline_decoder_spill(struct mcpline_decoder *decoder,
                                     const struct mcpline_spill *spill);

// Gives the next message or fault, or `MCPLINE_MISSING` once the chunk is used up. It advances
// `bytes` and lowers `size`, also past a bad line. `message` borrows from the chunk or from the
// buffer, until either changes or the decoder's next call.
mcpline_status mcpline_decode(struct mcpline_decoder *decoder,
                              const uint8_t **bytes,
                              size_t *size,
                              struct mcpline_message *message);

// Says that input was lost after the bytes given so far, as when a UART has overrun. The line that
// it falls in gives no message, but a fault of the kind `MCPLINE_FAULT_INPUT_LOST`.
mcpline_status mcpline_decoder_input_lost(struct mcpline_decoder *decoder);

// Ends the input. It gives a last message that lacks its line feed, or the fault of a partial one,
// borrowed from the buffer; or else `MCPLINE_MISSING`. The decoder is then ready for a new input.
mcpline_status mcpline_decoder_finish(struct mcpline_decoder *decoder,
                                      struct mcpline_message *message);

// Makes an encoder with nothing pending. `size` is `sizeof *encoder`. `buffer` is kept; streaming
// needs 16 bytes or more.
mcpline_status mcpline_encoder_init(struct mcpline_encoder *encoder,
                                    size_t size,
                                    void *buffer,
                                    size_t buffer_size);

// Queues a copy of one whole message, or changes nothing. It is `MCPLINE_BUSY` if the message will
// fit once what is pending or streaming has been sent, and `MCPLINE_OVERFLOW` if it never will.
mcpline_status mcpline_encode(struct mcpline_encoder *encoder,
                              const struct mcpline_outgoing *message);

// Starts a message of any length, for `mcpline_encoder_pump` to write. The struct is copied, but
// what it points to is kept until the stream is done or abandoned. Meanwhile the encoder is busy.
mcpline_status mcpline_encoder_stream(struct mcpline_encoder *encoder,
                                      const struct mcpline_outgoing *message);

// Adds as much of the streamed message as there is room for. It is `MCPLINE_OK` once all of it is
// in the encoder, and `MCPLINE_BUSY` while it needs room or its reader has nothing yet. On any
// other status the message has been abandoned, or there was none.
mcpline_status mcpline_encoder_pump(struct mcpline_encoder *encoder);

// Gives up the message being streamed, if any. What was sent of it is ended as an invalid line, so
// that the peer cannot take it for a shorter message.
mcpline_status mcpline_encoder_abandon(struct mcpline_encoder *encoder);

// Points `bytes` at what waits to be sent, and returns how many there are, or zero on an error.
// They lie in the buffer, and are valid until the encoder's next call.
size_t mcpline_encoder_pending(struct mcpline_encoder *encoder, const uint8_t **bytes);

// Says that the link took the first `count` of the pending bytes.
mcpline_status mcpline_encoder_sent(struct mcpline_encoder *encoder, size_t count);

// The cause of the encoder's last error in constant words, or none if its status says it all.
struct mcpline_str mcpline_encoder_reason(struct mcpline_encoder *encoder);

// Makes a decoder at the start of a stream. `size` is `sizeof *decoder`. `data` limits an event's
// data. Half of `ids` limits an event's id, and it may be empty if streams are never resumed. Both
// are kept.
mcpline_status mcpline_event_decoder_init(struct mcpline_event_decoder *decoder,
                                          size_t size,
                                          void *data,
                                          size_t data_size,
                                          void *ids,
                                          size_t ids_size);

// Lets events be of any length, as `spill` plans. It is copied, and its context is kept.
mcpline_status mcpline_event_decoder_spill(struct mcpline_event_decoder *decoder,
                                           const struct mcpline_spill *spill);

// `mcpline_decode`, for events. `message` borrows from the buffer, until the decoder's next call.
mcpline_status mcpline_event_decode(struct mcpline_event_decoder *decoder,
                                    const uint8_t **bytes,
                                    size_t *size,
                                    struct mcpline_message *message);

// Ends the stream. It gives the fault of an event that lacks its closing blank line, or else
// `MCPLINE_MISSING`. The decoder is then ready for the stream's resumption.
mcpline_status mcpline_event_decoder_finish(struct mcpline_event_decoder *decoder,
                                            struct mcpline_message *message);

// The value for `Last-Event-ID`, borrowed from `ids` until the decoder next takes bytes. It is
// `MCPLINE_MISSING` if there is none, and `MCPLINE_INVALID_VALUE` if the id was over the limit or
// would not be safe in a header.
mcpline_status mcpline_event_decoder_last_id(struct mcpline_event_decoder *decoder,
                                             struct mcpline_str *id);

// How long the server has asked its client to wait before it reconnects, or `MCPLINE_MISSING`.
mcpline_status mcpline_event_decoder_retry(struct mcpline_event_decoder *decoder,
                                           uint32_t *milliseconds);

// Makes an encoder with nothing pending. `size` is `sizeof *encoder`. `buffer` is kept.
mcpline_status mcpline_event_encoder_init(struct mcpline_event_encoder *encoder,
                                          size_t size,
                                          void *buffer,
                                          size_t buffer_size);

// Queues a copy of one whole message as an event. `id` may be null.
mcpline_status mcpline_event_encode(struct mcpline_event_encoder *encoder,
                                    const char *id,
                                    const struct mcpline_outgoing *message);

// Turns lines, such as a server's pending bytes, into events, so that a message may be longer than
// either buffer. It copies what fits, at most to the end of one line, and `taken` gets how much
// that was. `id`, which may be null, is used if these bytes begin a line.
mcpline_status mcpline_event_encoder_relay(struct mcpline_event_encoder *encoder,
                                           const char *id,
                                           const void *lines,
                                           size_t size,
                                           size_t *taken);

// Queues an event without a message, which tells a client from where to resume the stream and,
// unless `retry_ms` is zero, how long to wait first. Only for 2025-11-25.
mcpline_status mcpline_event_encoder_prime(struct mcpline_event_encoder *encoder,
                                           const char *id,
                                           uint32_t retry_ms);

// Queues a comment, which keeps a quiet connection open.
mcpline_status mcpline_event_encoder_keep_alive(struct mcpline_event_encoder *encoder);

// `mcpline_encoder_pending`, for events.
size_t mcpline_event_encoder_pending(struct mcpline_event_encoder *encoder, const uint8_t **bytes);

// Says that the link took the first `count` of the pending bytes.
mcpline_status mcpline_event_encoder_sent(struct mcpline_event_encoder *encoder, size_t count);

// `true` or `false`, into a `bool` or any integer. This and the functions below it are for a
// parameter's `type_of`, and return constants.
const struct mcpline_type *mcpline_type_bool(void);

// An integer, into a signed field, whose size bounds it.
const struct mcpline_type *mcpline_type_int(void);

// An integer up to `INT64_MAX`, into an unsigned field, whose size bounds it.
const struct mcpline_type *mcpline_type_uint(void);

// A fixed-point number, into a signed field. The parameter's `reserved` gives the most decimals.
// The field and the `range` count in units of the last: with one decimal, 21.3 is 213. It links no
// float code.
const struct mcpline_type *mcpline_type_fixed(void);

// `mcpline_type_fixed`, into an unsigned field.
const struct mcpline_type *mcpline_type_ufixed(void);

// Any number, into a `float` or a `double`.
const struct mcpline_type *mcpline_type_number(void);

// A string, unescaped into an array of `char` and ended with a NUL. The array's size bounds the
// bytes of its UTF-8, and the schema's description says so.
const struct mcpline_type *mcpline_type_string(void);

// A string of any length within the line, as a `mcpline_str` that is valid during the handler.
const struct mcpline_type *mcpline_type_str(void);

// One of the parameter's `choices`, as its index, into an enum or any integer.
const struct mcpline_type *mcpline_type_choice(void);

// Any object, as a `mcpline_json` that is valid during the handler.
const struct mcpline_type *mcpline_type_object(void);

// Any JSON, as a `mcpline_json` that is valid during the handler. `null` gives no value.
const struct mcpline_type *mcpline_type_json(void);

// Text of any length, which goes to the server's stager and has no field. A tool can have one
// streamed parameter, and tools that share its name must agree on its type.
const struct mcpline_type *mcpline_type_streamed_text(void);

// Bytes of any length, sent in base64, which go to the server's stager decoded.
const struct mcpline_type *mcpline_type_streamed_bytes(void);

// An object, into a struct. The parameter's `schema` is that of the struct's `mcpline_record`.
//
// If its `reserved` is not zero, it is an array of such objects, into an array of structs. Then
// `reserved` is one more than the offset of a `size_t` that gets their count. The array's size
// bounds that count, and so does the parameter's `items`.
const struct mcpline_type *mcpline_type_struct(void);

// In place of `mcpline_feed`, takes one whole message that was framed some other way, such as a
// WebSocket or MQTT message or an HTTP body. It may be printed over several lines, and is copied.
// While the request before it is still being dealt with, this is `MCPLINE_BUSY` and takes nothing:
// send what is pending, and try again.
mcpline_status mcpline_server_receive(struct mcpline_server *server, struct mcpline_json message);

// Takes part of a message that is too long to hold at once. Give its last part, which may be
// empty, to `mcpline_server_receive`. Only a first part can be `MCPLINE_BUSY`.
mcpline_status mcpline_server_receive_part(struct mcpline_server *server,
                                           const void *bytes,
                                           size_t size);

// In place of `mcpline_pending`, gives what to send next as far as it belongs to one message, and
// what is known of that message. Handlers and readers run here. It is `MCPLINE_MISSING` if there
// is nothing to send for now.
mcpline_status mcpline_pending_fragment(struct mcpline_server *server,
                                        struct mcpline_fragment *fragment);

// In place of `mcpline_sent`, says that the link took the first `count` bytes of the fragment.
mcpline_status mcpline_fragment_sent(struct mcpline_server *server, size_t count);

// Says that input was lost after the bytes that `mcpline_feed` has taken, as when a UART has
// overrun. The line that it falls in never runs, and is refused if its id is known.
//
// The loss takes its turn as a byte would: while `mcpline_feed` would take nothing, this is
// `MCPLINE_BUSY`. Try it again before giving any more input.
mcpline_status mcpline_server_input_lost(struct mcpline_server *server);

// 1 if the link has had no part of a message without its end, so that a line of the program's own,
// such as a log, can go out now. Otherwise, and on an error, 0. Ask after `mcpline_sent` and before
// the next `mcpline_pending`, and send all of that line, with its line feed, before any more of the
// server's bytes.
uint32_t mcpline_server_is_between_lines(struct mcpline_server *server);

// Makes a server that offers nothing yet. `size` is `sizeof *server`.
//
// `line` limits what it keeps of a request; long values that it has no use for do not count.
// `output` must hold what one handler writes, and ten bytes more; a short text needs 64. Lists,
// and replies that stream, pass through it at any length. Both buffers, `name` and `version` are
// kept.
mcpline_status mcpline_server_init(struct mcpline_server *server,
                                   size_t size,
                                   const char *name,
                                   const char *version,
                                   void *line,
                                   size_t line_size,
                                   void *output,
                                   size_t output_size);

// Takes input, and returns how many bytes it took. It stops after a request until that has been
// dealt with: send what is pending, and then offer the rest again. On an error it takes none; see
// `mcpline_server_status`.
size_t mcpline_feed(struct mcpline_server *server, const void *bytes, size_t size);

// Points `bytes` at what to send next, and returns how many there are. This is where handlers and
// readers run. The bytes lie in the output buffer, and are valid until the server's next call.
// Zero means that there is nothing to send for now, or an error; see `mcpline_server_status`.
size_t mcpline_pending(struct mcpline_server *server, const uint8_t **bytes);

// Says that the link took the first `count` of the pending bytes.
mcpline_status mcpline_sent(struct mcpline_server *server, size_t count);

// Says that no more input will come. The server still sends the replies that it owes.
mcpline_status mcpline_server_end_input(struct mcpline_server *server);

// 1 if the server owes nothing: no bytes are pending, no reply waits for its reader, and no call
// is deferred. Otherwise, and on an error, 0. Handlers may run, as in `mcpline_pending`.
uint32_t mcpline_server_is_idle(struct mcpline_server *server);

// Starts afresh for a new connection. Everything in flight is dropped, and its tickets go stale.
mcpline_status mcpline_server_reset(struct mcpline_server *server);

// Tells the time, in milliseconds from any start. Only requests for the client's input time out,
// so a server that never asks needs no clock.
mcpline_status mcpline_server_tick(struct mcpline_server *server, uint64_t now_ms);

// Whether the block can be used now, for the functions that return a count in place of a status.
mcpline_status mcpline_server_status(struct mcpline_server *server);

// The cause of the server's last error in constant words, or none if its status says it all.
struct mcpline_str mcpline_server_reason(struct mcpline_server *server);

// Offers `count` tools. The table, and all that it points to, is kept. It may be replaced at any
// time, but that is `MCPLINE_BUSY` while a message is being written.
mcpline_status mcpline_server_tools(struct mcpline_server *server,
                                    const struct mcpline_tool *tools,
                                    size_t count);

// Offers `count` resources and templates, which are kept as tools are.
mcpline_status mcpline_server_resources(struct mcpline_server *server,
                                        const struct mcpline_resource *resources,
                                        size_t count);

// Offers `count` prompts, which are kept as tools are.
mcpline_status mcpline_server_prompts(struct mcpline_server *server,
                                      const struct mcpline_prompt *prompts,
                                      size_t count);

// Says that the program will never replace its tables. A server with subscriptions then offers to
// announce changes to its resources' contents and to tools that have switches, but does not
// declare `listChanged` for the other lists.
mcpline_status mcpline_server_fixed_lists(struct mcpline_server *server);

// Declares capabilities that do not follow from the rest, such as those whose methods the
// fallback handles.
mcpline_status mcpline_server_declare(struct mcpline_server *server, mcpline_capabilities declared);

// Sets what `mcpline_call_context` gives, and what the listener and the stager get. It is kept,
// and never read.
mcpline_status mcpline_server_context(struct mcpline_server *server, void *context);

// Gives the server a name for people, and tells the model how to use it. Either may be null; both
// are kept.
mcpline_status mcpline_server_describe(struct mcpline_server *server,
                                       const char *title,
                                       const char *instructions);

// Cuts lists into pages. Without this a list is one page, which takes no more memory.
mcpline_status mcpline_server_page_size(struct mcpline_server *server, size_t entries);

// Lets stateless clients keep the lists for `ttl_ms`, and if `is_public`, share them among users.
mcpline_status mcpline_server_cache(struct mcpline_server *server,
                                    uint32_t ttl_ms,
                                    uint32_t is_public);

// Declares that the server sends log messages.
mcpline_status mcpline_server_logging(struct mcpline_server *server);

// Suggests values for a prompt's argument or a template's variable. The handler's `args` are
// null; its call's arguments are the `name` being completed and the `value` so far, and its
// subject is the prompt's name or the template. It adds each suggestion as text.
mcpline_status mcpline_server_completions(struct mcpline_server *server, mcpline_handler handler);

// Handles the methods that nothing else does. The handler's `args` are null, and its call's
// arguments are the `params`. It answers with `mcpline_reply_result` or `mcpline_reply_not_found`.
// `mcpline_server_declare` tells clients of the capabilities that it serves.
mcpline_status mcpline_server_fallback(struct mcpline_server *server, mcpline_handler handler);

// Starts the output with a line feed, which ends whatever noise a device made while it booted.
// Only for a serial line: a pipe must not get one.
//
// This function, and those down to `mcpline_server_staging`, are `MCPLINE_MISUSE` after the first
// `mcpline_feed`.
mcpline_status mcpline_server_serial_line(struct mcpline_server *server);

// Speaks only the revisions from `oldest` to `newest`.
mcpline_status mcpline_server_revisions(struct mcpline_server *server,
                                        mcpline_revision oldest,
                                        mcpline_revision newest);

// Answers a line that is not JSON with an error that has no id, as JSON-RPC asks. With a peer that
// logs what it receives, this can start an endless loop.
mcpline_status mcpline_server_answer_noise(struct mcpline_server *server);

// Lets as many calls wait as there are slots, up to 256. The array is kept; `size` is in bytes.
mcpline_status mcpline_server_slots(struct mcpline_server *server,
                                    struct mcpline_server_slot *slots,
                                    size_t size);

// Gives the slots room, in equal shares, for what a call must keep while it waits. To ask a client
// of the `initialize` era for input, that is the call's arguments, the requests and their answers;
// to defer the read of a template, its URI. `notes` is kept. A client may take `timeout_ms` over a
// request for input; zero means ten minutes.
mcpline_status mcpline_server_notes(struct mcpline_server *server,
                                    void *notes,
                                    size_t size,
                                    uint32_t timeout_ms);

// Lets clients hear of changes, and declares so. Each subscription keeps its URIs in an equal
// share of `uris`. Both arrays are kept; their sizes are in bytes.
mcpline_status mcpline_server_subscriptions(struct mcpline_server *server,
                                            struct mcpline_subscription *subscriptions,
                                            size_t size,
                                            void *uris,
                                            size_t uris_size);

// Lets tools be switched off: a byte of `switches`, which is kept, serves eight of them.
mcpline_status mcpline_server_switches(struct mcpline_server *server, void *switches, size_t size);

// Receives streamed arguments, however long. `stager` may run while an earlier reply streams.
mcpline_status mcpline_server_staging(struct mcpline_server *server, mcpline_stager stager);

// Finds mistakes in the tables before a client does: a null pointer, text that is not UTF-8, a
// name used twice, a bad schema, default or template. `entry`, which may be null, gets the name of
// the entry at fault, borrowed from its table. Firmware can leave this to a test on the host.
mcpline_status mcpline_server_check(struct mcpline_server *server, struct mcpline_str *entry);

// What `mcpline_server_context` set, or null.
void *mcpline_call_context(struct mcpline_call *call);

// The place of the tool, resource or prompt in its table, for a handler that serves many.
size_t mcpline_call_index(struct mcpline_call *call);

// The revision of the reply, or zero on an error.
mcpline_revision mcpline_call_revision(struct mcpline_call *call);

// What the client has declared.
mcpline_capabilities mcpline_call_capabilities(struct mcpline_call *call);

// The object of arguments as the client sent it, borrowed from the call; no value on an error.
struct mcpline_json mcpline_call_arguments(struct mcpline_call *call);

// The URI being read, or the prompt's name or the template being completed, borrowed from the call.
struct mcpline_str mcpline_call_subject(struct mcpline_call *call);

// The whole request, borrowed from the call. `MCPLINE_MISSING` while a deferred call is finished.
mcpline_status mcpline_call_request(struct mcpline_call *call, struct mcpline_message *request);

// Copies a variable of the template that the URI matched to `buffer`, percent-decoded and with a
// NUL. It is the peer's text, and may hold `/` and `..`: check it before it goes near a path.
mcpline_status mcpline_call_variable(struct mcpline_call *call,
                                     const char *name,
                                     char *buffer,
                                     size_t size);

// The client's result for what was asked under `key`, borrowed from the call, or `MCPLINE_MISSING`
// if there is none yet. Only the last round's answers are at hand.
mcpline_status mcpline_call_answer(struct mcpline_call *call,
                                   const char *key,
                                   struct mcpline_json *result);

// What the last round remembered, borrowed from the call, or `MCPLINE_MISSING`. It has passed
// through the client, which may have changed or invented it: sign it if anything depends on it.
mcpline_status mcpline_call_remembered(struct mcpline_call *call, struct mcpline_str *state);

// The cause of the call's last error in constant words, or none if its status says it all.
struct mcpline_str mcpline_call_reason(struct mcpline_call *call);

// Adds text: a block of a tool's result, one of a resource's contents, a prompt's message, or a
// completion's value. What a handler adds is copied, and must fit in the output buffer, less ten
// bytes; a function that fails adds nothing.
mcpline_status mcpline_reply_text(struct mcpline_call *call, const char *text);

// Adds text that has a size. Text from the request itself may be of any length: it streams from
// there.
mcpline_status mcpline_reply_str(struct mcpline_call *call, struct mcpline_str text);

// Adds an integer, as text.
mcpline_status mcpline_reply_int(struct mcpline_call *call, int64_t number);

// Adds any finite number, as text.
mcpline_status mcpline_reply_number(struct mcpline_call *call, double number);

// Adds a finite `float`, as text, with the fewest digits that read back as it.
mcpline_status mcpline_reply_float(struct mcpline_call *call, float number);

// Adds `scaled` as text, with its last `decimals` digits after the point. There may be 40 of
// those. It links no float code.
mcpline_status mcpline_reply_fixed(struct mcpline_call *call, int64_t scaled, uint8_t decimals);

// Adds bytes: an image or audio where `mime_type` says so, and otherwise a resource. For a
// resource being read, null stands for its declared type.
mcpline_status mcpline_reply_blob(struct mcpline_call *call,
                                  const char *mime_type,
                                  const void *bytes,
                                  size_t size);

// Adds text of any length, which takes no room in the output buffer. A reply can stream one
// string. `read` runs after the handler has returned, so `context` is kept until the stream ends,
// and must not point into `args`. No other handler runs meanwhile.
mcpline_status mcpline_reply_stream(struct mcpline_call *call, mcpline_reader read, void *context);

// Adds bytes of any length. `mime_type` is kept until the stream ends, as `context` is.
mcpline_status mcpline_reply_stream_blob(struct mcpline_call *call,
                                         const char *mime_type,
                                         mcpline_reader read,
                                         void *context);

// Adds any item, such as a `resource_link`, given as an object.
mcpline_status mcpline_reply_item(struct mcpline_call *call, struct mcpline_json item);

// Makes a prompt's next messages the assistant's, or with zero, the user's again.
mcpline_status mcpline_reply_as_assistant(struct mcpline_call *call, uint32_t is_assistant);

// Gives a tool's `structuredContent`, after its content, where the revision has a place for it. If
// there is no content, the same JSON is added as text, for the clients that read nothing else.
mcpline_status mcpline_reply_structured(struct mcpline_call *call, struct mcpline_json value);

// Adds a member to the result, after all its items: a prompt's `description`, say, or `_meta`.
mcpline_status mcpline_reply_member(struct mcpline_call *call,
                                    const char *key,
                                    struct mcpline_json value);

// Lets a stateless client keep a resource's contents for `ttl_ms`, and if `is_public`, share them
// among users. It comes after the contents.
mcpline_status mcpline_reply_cache(struct mcpline_call *call, uint32_t ttl_ms, uint32_t is_public);

// Replaces the reply with a whole result, which is an object.
mcpline_status mcpline_reply_result(struct mcpline_call *call, struct mcpline_json result);

// Replaces the reply with a failure: from a tool an `isError` result, which the model sees, and
// otherwise an internal error. It returns `MCPLINE_OK`, for the handler to pass on.
mcpline_status mcpline_fail(struct mcpline_call *call, const char *message);

// Replaces the reply with a JSON-RPC error. `data` may be no value.
mcpline_status mcpline_refuse(struct mcpline_call *call,
                              int64_t code,
                              const char *message,
                              struct mcpline_json data);

// Replaces the reply with the revision's error for a resource, or a method, that does not exist.
mcpline_status mcpline_reply_not_found(struct mcpline_call *call);

// Asks the client for input in place of a reply. `method` is "elicitation/create",
// "sampling/createMessage" or "roots/list". The handler may ask for several things, and then
// returns; it runs again from the start once `mcpline_call_answer` has the answers. For a client
// of the `initialize` era this needs slots and notes. If the client has not declared what it
// needs, it is `MCPLINE_UNSUPPORTED`, and the reply says what is missing.
mcpline_status mcpline_ask(struct mcpline_call *call,
                           const char *key,
                           const char *method,
                           struct mcpline_json params);

// Gives text that the next round can read back with `mcpline_call_remembered`.
mcpline_status mcpline_remember(struct mcpline_call *call, struct mcpline_str state);

// Checks that the client declared `needed`. If not, sets an error reply that says what is missing,
// and returns `MCPLINE_UNSUPPORTED`.
mcpline_status mcpline_require(struct mcpline_call *call, mcpline_capabilities needed);

// Writes the struct at `value` as the object that `record` declares. Every field is written, but
// for an optional `mcpline_json` that holds no value.
mcpline_status mcpline_write_struct(struct mcpline_writer *writer,
                                    const struct mcpline_record *record,
                                    const void *value);

// `mcpline_reply_structured`, with the struct at `value`, as `mcpline_write_struct` writes it. Its
// JSON is copied, and must fit in the output buffer together with its text copy.
mcpline_status mcpline_reply_struct(struct mcpline_call *call,
                                    const struct mcpline_record *record,
                                    const void *value);

// `mcpline_reply_struct`, for which an output buffer of 64 bytes will do. The struct is read after
// the handler has returned, so it is kept until the reply has been sent, and must not be a local
// variable or `args`. No other handler runs meanwhile. Each name, and each `mcpline_str` or
// `mcpline_json` in it, must fit in the output buffer, less 14 bytes.
mcpline_status mcpline_reply_stream_struct(struct mcpline_call *call,
                                           const struct mcpline_record *record,
                                           const void *value);

// `mcpline_reply_structured`, for a value of any size, which `write` gives a piece at a time after
// the handler has returned. `context` is kept until the reply has been sent.
//
// A piece must fit in the output buffer, less ten bytes. `write` is asked for all the pieces once
// for the text copy and once for `structuredContent`, and may be asked for a piece again, so what
// it writes from should not change meanwhile. No other handler runs until then.
mcpline_status mcpline_reply_stream_structured(struct mcpline_call *call,
                                               mcpline_piece_writer write,
                                               void *context);

// Leaves the reply for later, and takes one of the server's slots. Meanwhile other requests are
// served, and the client may cancel. Copy from `args` what the work needs.
mcpline_status mcpline_defer(struct mcpline_call *call, mcpline_ticket *ticket);

// Answers a deferred call: `reply` runs at once as a handler does, with `args` as given.
//
// While another line is being sent this is `MCPLINE_BUSY`, and the ticket stays good: try again
// after `mcpline_sent`. A call that was cancelled is `MCPLINE_STALE`. If `reply` fails, the client
// is told of a failure, and the status is `reply`'s.
mcpline_status mcpline_finish(struct mcpline_server *server,
                              mcpline_ticket ticket,
                              mcpline_handler reply,
                              const void *args);

// `mcpline_finish`, with `mcpline_reply_text`.
mcpline_status mcpline_finish_text(struct mcpline_server *server,
                                   mcpline_ticket ticket,
                                   const char *text);

// `mcpline_finish`, with `mcpline_reply_int`.
mcpline_status mcpline_finish_int(struct mcpline_server *server,
                                  mcpline_ticket ticket,
                                  int64_t number);

// `mcpline_finish`, with `mcpline_fail`.
mcpline_status mcpline_finish_failure(struct mcpline_server *server,
                                      mcpline_ticket ticket,
                                      const char *message);

// 1 if a deferred call still waits for its reply; otherwise, and on an error, 0.
uint32_t mcpline_is_waiting(struct mcpline_server *server, mcpline_ticket ticket);

// Reports the progress of a deferred call, if its client asked for that. `done` must rise; a
// `total` of zero is unknown; `message` may be null. Busy and stale as `mcpline_finish` is.
mcpline_status mcpline_progress(struct mcpline_server *server,
                                mcpline_ticket ticket,
                                uint32_t done,
                                uint32_t total,
                                const char *message);

// `mcpline_progress`, in any amounts. It links float code.
mcpline_status mcpline_progress_amount(struct mcpline_server *server,
                                       mcpline_ticket ticket,
                                       double done,
                                       double total,
                                       const char *message);

// Reports progress from a handler. The report must fit in the output buffer beside the reply, and
// is sent when the handler returns; slow work should defer.
mcpline_status mcpline_call_progress(struct mcpline_call *call,
                                     uint32_t done,
                                     uint32_t total,
                                     const char *message);

// Announces a change to the clients that have subscribed. It is never busy: a change is a flag
// until the wire is free. `subject` may be null where the change has none.
mcpline_status mcpline_server_change(struct mcpline_server *server,
                                     mcpline_change change,
                                     const char *subject);

// `mcpline_server_change`, from a handler. The notification follows the reply.
mcpline_status mcpline_call_change(struct mcpline_call *call,
                                   mcpline_change change,
                                   const char *subject);

// Ends every `subscriptions/listen` in good order, as before a shutdown.
mcpline_status mcpline_server_end_subscriptions(struct mcpline_server *server);

// Sends a log message, if the client wants its level. A stateless client hears only of its own
// calls, so name the deferred call that it is `about`, or give zero. `logger` may be null.
mcpline_status mcpline_server_log(struct mcpline_server *server,
                                  mcpline_ticket about,
                                  mcpline_log_level level,
                                  const char *logger,
                                  struct mcpline_json data);

// Sends a log message ahead of the reply, beside which it must fit in the output buffer.
mcpline_status mcpline_call_log(struct mcpline_call *call,
                                mcpline_log_level level,
                                const char *logger,
                                struct mcpline_json data);

// Sends a notification that has no function of its own, to a client of the `initialize` era.
// `params` may be no value.
mcpline_status mcpline_server_notify(struct mcpline_server *server,
                                     const char *method,
                                     struct mcpline_json params);

// Pings a client of the `initialize` era. The answer, with this `id`, comes as a stray message.
mcpline_status mcpline_server_ping(struct mcpline_server *server, uint32_t *id);

// Sets the listener, or with null, removes it.
mcpline_status mcpline_server_on_event(struct mcpline_server *server,
                                       mcpline_server_listener listener);

// Takes input, and returns how many bytes it took, or zero on an error. It stops after each line
// until `mcpline_session_poll` has run dry; then offer the rest again. Where a UART has lost
// bytes, feed a zero byte in their place: no line that holds one can run.
size_t mcpline_session_feed(struct mcpline_session *session, const void *bytes, size_t size);

// In place of `mcpline_session_feed`, takes a copy of one whole message that was framed some other
// way. It may be printed over several lines. It is `MCPLINE_BUSY` until polling has run dry.
mcpline_status mcpline_session_receive(struct mcpline_session *session,
                                       struct mcpline_json message);

// Points `bytes` at what waits to be sent, and returns how many there are, or zero on an error.
// They lie in the output buffer, and are valid until the session's next call.
size_t mcpline_session_pending(struct mcpline_session *session, const uint8_t **bytes);

// Says that the link took the first `count` of the pending bytes.
mcpline_status mcpline_session_sent(struct mcpline_session *session, size_t count);

// Starts afresh for a new connection. The handshake, the input and the output are dropped, and
// the tickets of deferred calls go stale.
mcpline_status mcpline_session_reset(struct mcpline_session *session);

// The revision that `initialize` agreed on, or zero if there has been none. A stateless request
// has its own revision, which is in its event.
mcpline_revision mcpline_session_revision(struct mcpline_session *session);

// 1 if the client has sent `notifications/initialized`, so that the server may send requests of
// its own. Otherwise, and on an error, 0.
uint32_t mcpline_session_is_ready(struct mcpline_session *session);

// The cause of the session's last error in constant words, or none if its status says it all.
struct mcpline_str mcpline_session_reason(struct mcpline_session *session);

// Answers the request that was just polled, or if `ticket` is not zero, a deferred one. `result`
// is an object, and is copied. For 2026-07-28 it gets `"resultType":"complete"`, unless it has a
// `resultType`.
//
// While bytes are pending this is `MCPLINE_BUSY`, and changes nothing. So it is for a ticket until
// a batch has been polled to its end. A call that was cancelled is `MCPLINE_STALE`. On
// `MCPLINE_OVERFLOW` the request has ended, and the client gets an error.
mcpline_status mcpline_session_answer(struct mcpline_session *session,
                                      mcpline_ticket ticket,
                                      struct mcpline_json result);

// `mcpline_session_answer`, with a JSON-RPC error. `data` may be no value.
mcpline_status mcpline_session_refuse(struct mcpline_session *session,
                                      mcpline_ticket ticket,
                                      int64_t code,
                                      const char *message,
                                      struct mcpline_json data);

// Leaves the answer to the request that was just polled for later, and takes one of the session's
// slots. Meanwhile other requests are served, its id cannot be used again, and the client may
// cancel. It is `MCPLINE_FULL` if no slot is free, and `MCPLINE_UNSUPPORTED` within a batch; the
// request must then be answered or refused.
mcpline_status mcpline_session_defer(struct mcpline_session *session, mcpline_ticket *ticket);

// Queues a copy of a message of the server's own, such as a report of progress, or changes
// nothing. The response to a request comes as `MCPLINE_SESSION_UNANSWERED`. It is `MCPLINE_BUSY`
// until there is room, and until a batch has been polled to its end.
mcpline_status mcpline_session_send(struct mcpline_session *session,
                                    const struct mcpline_outgoing *message);

// Gives the next event, and writes what the session owes. `event` borrows from the line buffer,
// until the session next takes input.
//
// Call it until it has run dry, which is `MCPLINE_MISSING`. While bytes are pending it is
// `MCPLINE_BUSY`: send them, and call it again. `MCPLINE_OVERFLOW` says that one of the session's
// own replies did not fit in the output buffer. The client then gets an error, if that fits, and
// polling can go on.
mcpline_status mcpline_session_poll(struct mcpline_session *session,
                                    struct mcpline_session_event *event);

// Gives all of the message that the last event was about: a request's id, a response, or a bad
// line's fault. It borrows as the event does. It is `MCPLINE_MISSING` if there is none.
mcpline_status mcpline_session_message(struct mcpline_session *session,
                                       struct mcpline_message *message);

// Makes a session that declares `capabilities` and speaks every revision. `size` is
// `sizeof *session`.
//
// `line` limits a request, and `output` a reply; the result of `server/discover` takes about 300
// bytes. Both buffers, `name` and `version` are kept.
mcpline_status mcpline_session_init(struct mcpline_session *session,
                                    size_t size,
                                    const char *name,
                                    const char *version,
                                    mcpline_capabilities capabilities,
                                    void *line,
                                    size_t line_size,
                                    void *output,
                                    size_t output_size);

// Gives the server a name for people, and tells the model how to use it. Either may be null; both
// are kept.
mcpline_status mcpline_session_describe(struct mcpline_session *session,
                                        const char *title,
                                        const char *instructions);

// Declares an object as `capabilities.extensions`. Its text is kept.
mcpline_status mcpline_session_extensions(struct mcpline_session *session,
                                          struct mcpline_json extensions);

// Lets as many requests be deferred as there are slots, up to 256. The array is kept; `size` is
// in bytes. It is `MCPLINE_MISUSE` once input has come.
mcpline_status mcpline_session_slots(struct mcpline_session *session,
                                     struct mcpline_server_slot *slots,
                                     size_t size);

// Speaks only the revisions from `oldest` to `newest`. It is `MCPLINE_MISUSE` once input has come.
mcpline_status mcpline_session_revisions(struct mcpline_session *session,
                                         mcpline_revision oldest,
                                         mcpline_revision newest);

// Takes the server's output, and returns how many bytes it took, or zero on an error. It stops
// after each line until `mcpline_client_poll` has run dry; then offer the rest again.
size_t mcpline_client_feed(struct mcpline_client *client, const void *bytes, size_t size);

// In place of `mcpline_client_feed`, takes a copy of one whole message that was framed some other
// way, such as an HTTP body or an event. It is `MCPLINE_BUSY` until the last has been polled.
mcpline_status mcpline_client_receive(struct mcpline_client *client, struct mcpline_json message);

// Gives the next event, or `MCPLINE_MISSING` if there is none, and writes what the client owes.
//
// Call it until it runs dry: at the start, after any other function, and at the deadline. Times
// are milliseconds from any fixed moment. `event` borrows from the line buffer, until the client
// next takes input.
mcpline_status mcpline_client_poll(struct mcpline_client *client,
                                   uint64_t now_ms,
                                   struct mcpline_client_event *event);

// When to poll next, if nothing happens before: `UINT64_MAX` for never, and zero on an error.
uint64_t mcpline_client_deadline(struct mcpline_client *client);

// Points `bytes` at what waits to be sent, and returns how many there are, or zero on an error.
// They lie in the output buffer, and are valid until the client's next call. Go on reading while
// the output is blocked, or two peers may wait for each other.
size_t mcpline_client_pending(struct mcpline_client *client, const uint8_t **bytes);

// Says that the link took the first `count` of the pending bytes.
mcpline_status mcpline_client_sent(struct mcpline_client *client, size_t count);

// Says that the server's output has ended. Polling then fails the calls in flight.
mcpline_status mcpline_client_end_input(struct mcpline_client *client);

// Starts again on a new link, and drops what was held for the old one. Calls still in flight fail,
// and subscriptions must be made anew.
mcpline_status mcpline_client_reconnect(struct mcpline_client *client);

// Lets the server's lines be of any length, as `spill` plans. It is copied, and its context kept.
mcpline_status mcpline_client_spill(struct mcpline_client *client,
                                    const struct mcpline_spill *spill);

// Asks for log messages of `level` and above, from now on and after each reconnection.
mcpline_status mcpline_client_set_log_level(struct mcpline_client *client, mcpline_log_level level);

// The revision in use, or zero unless the connection is ready.
mcpline_revision mcpline_client_revision(struct mcpline_client *client);

// What the server has declared.
mcpline_capabilities mcpline_client_server_capabilities(struct mcpline_client *client);

// Whether the block can be used now, for the functions that return a count in place of a status.
mcpline_status mcpline_client_status(struct mcpline_client *client);

// The cause of the client's last error in constant words, or none if its status says it all.
struct mcpline_str mcpline_client_reason(struct mcpline_client *client);

// Makes a client, which opens the connection when it is first polled. `size` is `sizeof *client`.
// `config` is copied, and all that it points to is kept.
mcpline_status mcpline_client_init(struct mcpline_client *client,
                                   size_t size,
                                   const struct mcpline_client_config *config);

// Queues a copy of a whole request, or changes nothing. `id`, which may be null, names the call in
// its events.
//
// It is `MCPLINE_UNSUPPORTED` if the revision or the server's capabilities rule it out,
// `MCPLINE_FULL` if no slot is free, `MCPLINE_BUSY` if it will fit once the pending bytes have been
// sent, and `MCPLINE_OVERFLOW` if it never will.
mcpline_status mcpline_client_request(struct mcpline_client *client,
                                      const struct mcpline_request *request,
                                      uint64_t now_ms,
                                      mcpline_call_id *id);

// Starts a request of any length, which polling writes as the output has room. The struct is
// copied, but what it points to is kept while `mcpline_client_is_sending`. Meanwhile another is
// `MCPLINE_BUSY`. If it cannot be sent, the call fails.
mcpline_status mcpline_client_stream(struct mcpline_client *client,
                                     const struct mcpline_request *request,
                                     uint64_t now_ms,
                                     mcpline_call_id *id);

// 1 until a streamed request is all in the output, or its call's end has been polled; otherwise 0.
uint32_t mcpline_client_is_sending(struct mcpline_client *client);

// Ends a call, and has the server told; polling reports its end. `MCPLINE_STALE` if it has ended.
mcpline_status mcpline_client_cancel(struct mcpline_client *client, mcpline_call_id id);

// Moves the time at which a call fails, for example because it has reported progress.
mcpline_status mcpline_client_set_deadline(struct mcpline_client *client,
                                           mcpline_call_id id,
                                           uint64_t deadline_ms);

// Asks to hear of changes, in the way of the revision: to the lists whose `MCPLINE_CAN_*` bits are
// in `lists`, and to the resource at `uri`, which may be null. `id` gets the call that this took,
// or zero if it took none. It fails as `mcpline_client_request` does.
mcpline_status mcpline_client_listen(struct mcpline_client *client,
                                     mcpline_capabilities lists,
                                     const char *uri,
                                     uint64_t now_ms,
                                     mcpline_call_id *id);

// Undoes the `mcpline_client_listen` that had this `uri` and gave this `id`. In the `initialize`
// era that may take a call, whose end is polled like any other.
mcpline_status mcpline_client_unlisten(struct mcpline_client *client,
                                       mcpline_call_id id,
                                       const char *uri,
                                       uint64_t now_ms);

// Answers the server's request `id` with an object of any length. While this is `MCPLINE_BUSY`,
// part may have been written: send what is pending, and call it again with the same `result`. It is
// `MCPLINE_STALE` if the request was withdrawn.
mcpline_status mcpline_client_answer(struct mcpline_client *client,
                                     uint64_t id,
                                     struct mcpline_json result);

// Answers the server's request `id` with an error, which polling writes. `message` is kept, so it
// is best a literal.
mcpline_status mcpline_client_refuse(struct mcpline_client *client,
                                     uint64_t id,
                                     int64_t code,
                                     const char *message);

// Queues a copy of a whole notification, or changes nothing. `params` may be no value.
mcpline_status mcpline_client_notify(struct mcpline_client *client,
                                     const char *method,
                                     struct mcpline_json params);

// Refuses a request unless its `Host`, whatever the port, is `localhost`, `127.0.0.1`, `[::1]` or
// one of `allowed`, which is null or ends with a null pointer. That defeats DNS rebinding.
mcpline_status mcpline_http_check_host(const struct mcpline_header *headers,
                                       size_t count,
                                       const char *const *allowed,
                                       struct mcpline_refusal *refusal);

// Refuses a request from a web page, unless the page is served from loopback or its origin is one
// of `allowed`, written as in `https://app.example:8443`. A request without an `Origin` passes.
mcpline_status mcpline_http_check_origin(const struct mcpline_header *headers,
                                         size_t count,
                                         const char *const *allowed,
                                         struct mcpline_refusal *refusal);

// Refuses a POST whose body is not JSON, or whose sender rules out either form of answer.
mcpline_status mcpline_http_check_post(const struct mcpline_header *headers,
                                       size_t count,
                                       struct mcpline_refusal *refusal);

// Refuses a GET whose sender rules out a stream of events.
mcpline_status mcpline_http_check_get(const struct mcpline_header *headers,
                                      size_t count,
                                      struct mcpline_refusal *refusal);

// Says where a POST's `body` belongs. It refuses one that is no message, or that its headers
// contradict.
mcpline_status mcpline_http_route(const struct mcpline_header *headers,
                                  size_t count,
                                  struct mcpline_json body,
                                  struct mcpline_route *route,
                                  struct mcpline_refusal *refusal);

// The session that a GET or a DELETE names, borrowed from the headers. A client also reads the
// answer to `initialize` with this, and has no session if it is refused.
mcpline_status mcpline_http_session_id(const struct mcpline_header *headers,
                                       size_t count,
                                       struct mcpline_str *id,
                                       struct mcpline_refusal *refusal);

// Refuses a stateless `tools/call` whose `Mcp-Param` headers are not those that the tool's
// `input_schema` and the call's arguments require.
mcpline_status mcpline_http_check_params(const struct mcpline_header *headers,
                                         size_t count,
                                         struct mcpline_json body,
                                         struct mcpline_json input_schema,
                                         struct mcpline_refusal *refusal);

// The HTTP `status` and the `format` of the answer to a POST, given the `first` message to be sent
// in it.
mcpline_status mcpline_http_answer(mcpline_route_kind route,
                                   struct mcpline_json first,
                                   uint32_t *status,
                                   mcpline_format *format);

// The form that a request's or a response's `Content-Type` names. It is none on an error too.
mcpline_format mcpline_http_body_format(const struct mcpline_header *headers, size_t count);

// Gives `emit` each header that a client's POST of `body` needs, but for the session id.
//
// `revision` is what `initialize` agreed on, or zero. `input_schema` is that of the tool being
// called, or no value. `scratch` must have room for the longest header. On an error, the request
// must not be sent.
mcpline_status mcpline_http_request_headers(struct mcpline_json body,
                                            mcpline_revision revision,
                                            struct mcpline_json input_schema,
                                            void *scratch,
                                            size_t scratch_size,
                                            mcpline_header_sink emit,
                                            void *context);

// Checks the `x-mcp-header` annotations of a tool's schema. A stateless client must leave a tool
// that fails out of its list.
mcpline_status mcpline_http_check_schema(struct mcpline_json input_schema);

// Writes `text` as the value of an `Mcp-Name` or `Mcp-Param` header, which is always printable
// ASCII. `value` borrows from `buffer`.
mcpline_status mcpline_http_encode_value(struct mcpline_str text,
                                         void *buffer,
                                         size_t size,
                                         struct mcpline_str *value);

// Writes the text that such a header carries. `text` borrows from `buffer`, which need be no
// longer than `value`.
mcpline_status mcpline_http_decode_value(struct mcpline_str value,
                                         void *buffer,
                                         size_t size,
                                         struct mcpline_str *text);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* MCPLINE_H */
