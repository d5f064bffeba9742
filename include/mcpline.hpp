// mcpline for C++11 and later: a server whose tools are lambdas or member functions.
//
//     mcpline::Server<> server("lamp", "1.0.0");
//
//     server.tool("dim", "Sets the brightness", [&](uint8_t level) { lamp.dim(level); return "ok"; },
//                 mcpline::param("level").range(0, 100));
//     for (;;) server.poll(Serial);
//
// The types of a function's parameters give the tool's schema and the checks on its arguments. This
// header uses no heap, exceptions or RTTI. The rules at the top of mcpline.h hold here too; in
// particular, a tool must not throw. Names, descriptions and other strings are not copied, so use
// literals. docs/cpp.md has whole programs.
//
// The parts, in order: Status; types for parameters and results; `param`, `field` and their rules;
// Call, for replies; Tool; the server's functions, in ServerBase; and Server. Nothing else in the
// namespace `detail` is for your use.
#ifndef MCPLINE_HPP
#define MCPLINE_HPP

#include <type_traits>

#include "mcpline.h"

namespace mcpline {
namespace detail {
struct Place {
    void *address;
};
struct Access;
} // namespace detail
} // namespace mcpline

// A placement new of this header's own, since some boards have no <new>.
inline void *operator new(size_t, mcpline::detail::Place place) noexcept { return place.address; }
inline void operator delete(void *, mcpline::detail::Place) noexcept {}

namespace mcpline {

// A mcpline_status. It is a type of its own so that a tool can return one: a plain integer would be
// sent as the tool's result.
struct Status {
    mcpline_status code;

    bool ok() const { return code == MCPLINE_OK; }
    const char *text() const { return mcpline_status_text(code); }
};

// ---- Types for parameters, results and fields, beside C++'s own.

// A string of at most `Bytes` bytes of UTF-8, which ends with a NUL. A longer argument is refused.
template <size_t Bytes> struct Text {
    char chars[Bytes + 1];

    const char *c_str() const { return chars; }
};

// A number with at most `Decimals` decimals, held as an integer so that it needs no float code:
// 21.3 is `Fixed<1>{213}`.
template <uint8_t Decimals, class Integer = int32_t> struct Fixed {
    Integer scaled;
};

// An array of at most `Capacity` structs that have fields(). The first `count` are in use.
template <class Item, size_t Capacity> struct List {
    Item items[Capacity];
    size_t count;

    const Item *begin() const { return items; }
    const Item *end() const { return items + count; }
};

// A string parameter of any length, as text or as base64. It holds no data: before the tool runs,
// the argument arrives in pieces at the function given to `Server::stage`.
struct StreamedText {};
struct StreamedBytes {};

// ---- Declarations.

// The name and the rules of a tool's parameter, or of a field of the struct `Owner`.
template <class Owner> class Declaration {
public:
    Declaration(const char *name) : entry_(), bounds_(), has_bounds_(false) { entry_.name = name; }

    // Tells the model what it is for.
    Declaration &description(const char *text) { return entry_.description = text, *this; }

    // Sets whole bounds on a number, on the integer of a Fixed, or on a string's length in characters.
    Declaration &range(int64_t least, int64_t most) {
        return entry_.range[0] = least, entry_.range[1] = most, *this;
    }

    // Sets bounds on a float or a double that need not be whole.
    Declaration &between(double least, double most) {
        return bounds_[0] = least, bounds_[1] = most, has_bounds_ = true, *this;
    }

    // Bounds the length of a List.
    Declaration &items(uint16_t least, uint16_t most) {
        return entry_.items[0] = least, entry_.items[1] = most, *this;
    }

    // For an enum, gives the names of its values, from zero on. For a string, allows only these. The
    // array must end with a null pointer, and must outlive the server.
    Declaration &choices(const char *const *names) { return entry_.choices = names, *this; }

    // Lets the argument be left out. It is then zero or empty.
    Declaration &optional() { return entry_.flags = MCPLINE_OPTIONAL, *this; }

    // Lets the argument be left out. It then has the value of this JSON text.
    Declaration &default_json(const char *json) { return entry_.default_json = json, *this; }

private:
    friend struct detail::Access;
    mcpline_param entry_;
    double bounds_[2];
    bool has_bounds_;
};

using Param = Declaration<void>;

// Declares a parameter, to which rules can be chained: `param("level").range(0, 100)`. For one with
// no rules, `Server::tool` also takes the name alone.
inline Param param(const char *name) { return Param(name); }

// The list of a struct's fields. To use a struct as a JSON object, in an argument or a result, give
// it a static member function `fields` that returns one:
//
//     struct Entry {
//         uint16_t minute;
//         float celsius;
//         static mcpline::Fields<Entry, 2> fields() {
//             return {mcpline::field("minute", &Entry::minute).range(0, 1439),
//                     mcpline::field("celsius", &Entry::celsius)};
//         }
//     };
template <class Owner, size_t Count> struct Fields {
    template <class... Declarations> Fields(const Declarations &...each) : all{each...} {
        static_assert(sizeof...(each) == Count, "Fields<Struct, N> takes N fields");
    }

    Declaration<Owner> all[Count];
};

class Call;

namespace detail {

template <bool Condition> using If = typename std::enable_if<Condition>::type;
template <class T> using Plain = typename std::remove_cv<typename std::remove_reference<T>::type>::type;
template <class T> using IfRecord = decltype(void(T::fields()));

struct Access {
    template <class Owner> static mcpline_param &entry(Declaration<Owner> &it) { return it.entry_; }

    // The bounds that `between` set, or null.
    template <class Owner> static const double *bounds(const Declaration<Owner> &it) {
        return it.has_bounds_ ? it.bounds_ : nullptr;
    }
};

// The tables of a struct. They are made when the first tool that uses it is added.
template <class T> class Record {
    static constexpr size_t count = sizeof(T::fields().all) / sizeof(Declaration<T>);
    static struct Tables {
        mcpline_record record;
        mcpline_param entries[count];
        double bounds[count][2];
    } tables;

public:
    static const mcpline_record *get() {
        static_assert(std::is_trivially_copyable<T>::value, "a struct with fields() is filled as bytes");
        if (tables.record.params) return &tables.record;
        auto fields = T::fields();
        for (size_t i = 0; i < count; i++) {
            tables.entries[i] = Access::entry(fields.all[i]);
            if (const double *bounds = Access::bounds(fields.all[i])) {
                tables.bounds[i][0] = bounds[0], tables.bounds[i][1] = bounds[1];
                tables.entries[i].between = tables.bounds[i];
            }
        }
        tables.record = {{MCPLINE_RECORD_MARK, 0}, tables.entries, count};
        return &tables.record;
    }
};

template <class T> typename Record<T>::Tables Record<T>::tables;

// For each type, `declare` completes an entry whose offset and size are set. Each is a template, so
// a program links only the types that it uses.
template <class T, class = void> struct Type {
    static_assert(sizeof(T *) == 0, "mcpline has no JSON for this type. For a string, use "
                                    "mcpline::Text<N> or mcpline_str; give a struct fields().");
};

template <const mcpline_type *(*type_of)()> struct Simple {
    static void declare(mcpline_param &entry) { entry.type_of = type_of; }
};

template <const mcpline_type *(*type_of)()> struct Streamed {
    static void declare(mcpline_param &entry) { entry.type_of = type_of, entry.size = 0; }
};

template <class T> using IfInteger = If<std::is_integral<T>::value && !std::is_same<T, bool>::value>;

template <> struct Type<bool> : Simple<mcpline_type_bool> {};
template <> struct Type<float> : Simple<mcpline_type_number> {};
template <> struct Type<double> : Simple<mcpline_type_number> {};
template <> struct Type<mcpline_str> : Simple<mcpline_type_str> {};
template <> struct Type<mcpline_json> : Simple<mcpline_type_json> {};
template <> struct Type<StreamedText> : Streamed<mcpline_type_streamed_text> {};
template <> struct Type<StreamedBytes> : Streamed<mcpline_type_streamed_bytes> {};
template <size_t Size> struct Type<char[Size]> : Simple<mcpline_type_string> {};
template <size_t Bytes> struct Type<Text<Bytes>> : Simple<mcpline_type_string> {};
template <class T> struct Type<T, If<std::is_enum<T>::value>> : Simple<mcpline_type_choice> {};
template <class T>
struct Type<T, IfInteger<T>>
    : std::conditional<std::is_signed<T>::value, Simple<mcpline_type_int>, Simple<mcpline_type_uint>>::type {};

template <uint8_t Decimals, class Integer> struct Type<Fixed<Decimals, Integer>> {
    static void declare(mcpline_param &entry) {
        entry.type_of = std::is_signed<Integer>::value ? mcpline_type_fixed : mcpline_type_ufixed;
        entry.reserved = Decimals;
    }
};

template <class T> struct Type<T, IfRecord<T>> {
    static void declare(mcpline_param &entry) {
        entry.type_of = mcpline_type_struct;
        entry.schema = Record<T>::get()->schema;
    }
};

template <class Item, size_t Capacity> struct Type<List<Item, Capacity>> {
    static void declare(mcpline_param &entry) {
        entry.type_of = mcpline_type_struct;
        entry.schema = Record<Item>::get()->schema;
        entry.size = sizeof(Item) * Capacity;
        // See mcpline_type_struct: this is one more than the offset of the count.
        entry.reserved = entry.offset + round_up(entry.size) + 1;
    }

    static size_t round_up(size_t size) {
        return (size + alignof(size_t) - 1) / alignof(size_t) * alignof(size_t);
    }
};

template <class T> void declare(mcpline_param &entry, size_t offset, size_t outer_size) {
    entry.offset = static_cast<uint16_t>(offset);
    entry.size = sizeof(T);
    entry.args_size = static_cast<uint16_t>(outer_size);
    Type<T>::declare(entry);
}

} // namespace detail

// Declares one field of a struct, for its fields(). Rules can be chained to it, as to a `param`.
template <class Owner, class T> Declaration<Owner> field(const char *name, T Owner::*member) {
    static_assert(sizeof(Owner) <= UINT16_MAX, "a struct with fields() must be under 64 KiB");
    // Only its addresses are used, so the compiler leaves it out.
    Owner owner;
    ptrdiff_t offset = reinterpret_cast<char *>(&(owner.*member)) - reinterpret_cast<char *>(&owner);
    Declaration<Owner> declaration(name);
    detail::declare<T>(detail::Access::entry(declaration), static_cast<size_t>(offset), sizeof owner);
    return declaration;
}

// ---- Replies.

// The request that a tool is serving. A tool that takes a `Call &` among its parameters can build its
// own reply, and return the Status that it got. The Call is valid until the tool returns. It converts
// to a `mcpline_call *`, so every function of mcpline.h that takes one works on it too.
class Call {
public:
    explicit Call(mcpline_call *call) : call_(call) {}
    operator mcpline_call *() const { return call_; }

    // Each of these adds a block of text to the reply, as returning the value from the tool would.
    // The status is MCPLINE_OVERFLOW if the output buffer has no room.
    Status reply(const char *text) { return {mcpline_reply_text(call_, text)}; }
    Status reply(mcpline_str text) { return {mcpline_reply_str(call_, text)}; }
    Status reply(bool flag) { return reply(flag ? "true" : "false"); }
    Status reply(float number) { return {mcpline_reply_float(call_, number)}; }
    Status reply(double number) { return {mcpline_reply_number(call_, number)}; }
    template <size_t Bytes> Status reply(const Text<Bytes> &text) { return reply(text.chars); }

    template <class Integer, class = detail::IfInteger<Integer>> Status reply(Integer number) {
        return reply_scaled(number, 0);
    }

    template <uint8_t Decimals, class Integer> Status reply(Fixed<Decimals, Integer> number) {
        return reply_scaled(number.scaled, Decimals);
    }

    // Sets the structured result to a struct with fields(). Its JSON must fit in the output buffer twice.
    template <class T, class = detail::IfRecord<T>> Status reply(const T &value) {
        return {mcpline_reply_struct(call_, detail::Record<T>::get(), &value)};
    }

    // Sets the structured result to a struct with fields(), of any size. The struct is read after the
    // tool has returned, so it must not be a local variable or an argument.
    template <class T> Status stream(const T &value) {
        return {mcpline_reply_stream_struct(call_, detail::Record<T>::get(), &value)};
    }
    template <class T> Status stream(const T &&) = delete;

    // Replaces the reply with a failure that the model sees.
    Status fail(const char *message) { return {mcpline_fail(call_, message)}; }

    // Lets the tool return without a reply, and sets `ticket` for `Server::finish` to answer later.
    // The status is MCPLINE_FULL unless one of the slots given to `Server::slots` is free.
    Status defer(mcpline_ticket &ticket) { return {mcpline_defer(call_, &ticket)}; }

private:
    template <class Integer> Status reply_scaled(Integer number, uint8_t decimals) {
        int64_t wide = static_cast<int64_t>(number);
        if (!std::is_signed<Integer>::value && wide < 0) return fail("the result is over INT64_MAX");
        return {decimals ? mcpline_reply_fixed(call_, wide, decimals) : mcpline_reply_int(call_, wide)};
    }

    mcpline_call *call_;
};

// What `Server::tool` returns: the status of adding the tool, and setters for its optional members.
// If adding it failed, the setters do nothing.
class Tool {
public:
    Tool(mcpline_tool *entry, Status status) : entry_(entry), status_(status) {}
    Status status() const { return status_; }

    // Sets its title, a name for people.
    Tool &title(const char *text) { return set(&mcpline_tool::title, text); }

    // Sets its annotations, as the JSON text of an object of hints such as `readOnlyHint`.
    Tool &annotations(const char *json) { return set(&mcpline_tool::annotations, json); }

    // Sets its outputSchema to that of the struct `T`, for a tool that replies through its Call. A
    // tool whose function returns the struct has that schema already.
    template <class T> Tool &returns() {
        return set(&mcpline_tool::output_schema, detail::Record<T>::get()->schema);
    }

private:
    Tool &set(const char *mcpline_tool::*member, const char *value) {
        if (entry_) entry_->*member = value;
        return *this;
    }

    mcpline_tool *entry_;
    Status status_;
};

// ---- From a function's type to a handler.

namespace detail {

// How a function's result becomes the reply. `run` calls the function.
template <class Result, class = void> struct Replier {
    template <class Run> static Status reply(Call &call, Run run) { return call.reply(run()); }
    static void declare(Tool &) {}
};

template <> struct Replier<void> : Replier<int> {
    template <class Run> static Status reply(Call &, Run run) { return run(), Status{MCPLINE_OK}; }
};

template <> struct Replier<Status> : Replier<int> {
    template <class Run> static Status reply(Call &, Run run) { return run(); }
};

template <class T> struct Replier<T, IfRecord<Plain<T>>> {
    template <class Run> static Status reply(Call &call, Run run) {
        return give(call, run(), std::is_lvalue_reference<T>());
    }
    static Status give(Call &call, const Plain<T> &kept, std::true_type) { return call.stream(kept); }
    static Status give(Call &call, const Plain<T> &copy, std::false_type) { return call.reply(copy); }
    static void declare(Tool &tool) { tool.returns<Plain<T>>(); }
};

// One of a function's parameters, whose value the library stores at the first offset from `Start`
// that suits it.
template <class T, size_t Start> struct Argument {
    static constexpr size_t count = 1, offset = (Start + alignof(T) - 1) / alignof(T) * alignof(T),
                            end = offset + sizeof(T);

    static const T &get(Call &, const void *args) {
        return *static_cast<const T *>(static_cast<const void *>(static_cast<const char *>(args) + offset));
    }

    static void declare(mcpline_param *&next, size_t size) { detail::declare<T>(*next++, offset, size); }
};

template <size_t Start> struct Argument<Call, Start> {
    static constexpr size_t count = 0, end = Start;
    static Call &get(Call &call, const void *) { return call; }
    static void declare(mcpline_param *&, size_t) {}
};

template <class...> struct Types {};

// What a server's context points to: its functions, by the index of their tool.
struct Functions {
    void *stager;
    void **tools;
};

// Moves the types from `Rest` to `Arguments`, and gives each its place on the way.
template <class Result, class Rest, size_t Size = 0, size_t Count = 0, class... Arguments> struct Signature;

template <class Result, class Next, class... Rest, size_t Size, size_t Count, class... Arguments>
struct Signature<Result, Types<Next, Rest...>, Size, Count, Arguments...>
    : Signature<Result, Types<Rest...>, Argument<Plain<Next>, Size>::end,
                Count + Argument<Plain<Next>, Size>::count, Arguments..., Argument<Plain<Next>, Size>> {};

template <class Result, size_t Size, size_t Count, class... Arguments>
struct Signature<Result, Types<>, Size, Count, Arguments...> {
    static_assert(Size <= MCPLINE_ARGS_MAX, "a tool's arguments are over MCPLINE_ARGS_MAX bytes");
    using Reply = Replier<Result>;
    using Returned = Result;
    static constexpr size_t count = Count;

    static void declare(mcpline_param *next) {
        int in_order[] = {0, (Arguments::declare(next, Size), 0)...};
        (void)in_order, (void)next;
    }

    template <class Function> struct Run {
        Function &function;
        Call &call;
        const void *args;
        Result operator()() const { return function(Arguments::get(call, args)...); }
    };

    template <class Function> static mcpline_status handle(mcpline_call *raw, const void *args) {
        void *function = static_cast<Functions *>(mcpline_call_context(raw))->tools[mcpline_call_index(raw)];
        Call call(raw);
        return Reply::reply(call, Run<Function>{*static_cast<Function *>(function), call, args}).code;
    }
};

// These are only declared, to take the type of a function apart.
template <class Result, class... Each> Signature<Result, Types<Each...>> signature_of(Result (*)(Each...));
template <class Result, class Class, class... Each>
Signature<Result, Types<Each...>> signature_of(Result (Class::*)(Each...));
template <class Result, class Class, class... Each>
Signature<Result, Types<Each...>> signature_of(Result (Class::*)(Each...) const);
template <class Function> auto signature_of(Function) -> decltype(signature_of(&Function::operator()));

// A member function, with the object to call it on.
template <class Object, class Method> struct Bound {
    Object *object;
    Method method;

    template <class... Each>
    typename decltype(signature_of(Method()))::Returned operator()(Each &...each) const {
        return (object->*method)(each...);
    }
};

// The functions of a Server. They are in this base class so that servers of different sizes share
// their code.
class ServerBase {
public:
    ServerBase(const ServerBase &) = delete;
    ServerBase &operator=(const ServerBase &) = delete;

    // Every function of mcpline.h that takes a server works on this one, but for
    // mcpline_server_init, _context and _tools, which this class uses itself.
    operator mcpline_server *() { return &server_; }

    // Returns the first error in setting the server up, or MCPLINE_OK. After an error `poll` serves
    // nothing, so that a tool cannot go missing unnoticed.
    Status status() const { return {status_}; }

    // Adds a tool. `function` is a lambda, a function or any object with one operator(), and is
    // copied. After it, give a name or a `param(...)` for each of its parameters, in order, except
    // a `Call &`. The status is MCPLINE_FULL if the server's Tools or Room is too small. It is
    // MCPLINE_BUSY while a message is being written: poll, and add the tool again.
    template <class Function> Tool tool(const char *name, const char *description, Function function) {
        return add<decltype(signature_of(function)), 0>(name, description, function, nullptr);
    }

    template <class Function, class... Rest>
    Tool tool(const char *name, const char *description, Function function, const Param &first,
              const Rest &...rest) {
        Param params[] = {first, rest...};
        return add<decltype(signature_of(function)), 1 + sizeof...(rest)>(name, description, function, params);
    }

    // Adds a tool that calls a member function of `object`, which must outlive the server.
    template <class Object, class Method, class Class, class... Params>
    Tool tool(const char *name, const char *description, Object &object, Method Class::*method,
              const Params &...each) {
        // An array cannot be empty, so it ends with one that is not used.
        Param params[] = {each..., Param(nullptr)};
        Bound<Object, Method Class::*> function = {&object, method};
        return add<decltype(signature_of(method)), sizeof...(each)>(name, description, function, params);
    }

    // Sets the function that receives StreamedText and StreamedBytes arguments. It is copied. It takes
    // a mcpline_step and a mcpline_str, and returns a Status; see mcpline_stager for the steps. Call
    // this, `slots` and `serial_line` before the first `poll`.
    template <class Function> Status stage(Function function) {
        if (!(functions_.stager = keep(function))) return note(MCPLINE_FULL);
        return note(mcpline_server_staging(&server_, [](void *context, mcpline_step step, mcpline_str bytes) {
            return (*static_cast<Function *>(static_cast<Functions *>(context)->stager))(step, bytes).code;
        }));
    }

    // Gives the server one slot for each call that may be deferred at the same time. The array must
    // outlive the server.
    template <size_t Count> Status slots(mcpline_server_slot (&array)[Count]) {
        return note(mcpline_server_slots(&server_, array, sizeof array));
    }

    // Starts the output with a line feed, so that noise from a device's boot does not spoil the first
    // message. Use it on a serial line, and never on a pipe.
    Status serial_line() { return note(mcpline_server_serial_line(&server_)); }

    // Answers a deferred call with anything that `Call::reply` takes. If the status is MCPLINE_BUSY,
    // poll and try again. It is MCPLINE_STALE if the call has been cancelled or answered.
    template <class T> Status finish(mcpline_ticket ticket, const T &value) {
        mcpline_handler reply = [](mcpline_call *call, const void *args) {
            return Call(call).reply(*static_cast<const T *>(args)).code;
        };
        return {mcpline_finish(&server_, ticket, reply, &value)};
    }

    // Answers a deferred call with a failure that the model sees. The status is as for `finish`.
    Status fail(mcpline_ticket ticket, const char *message) {
        return {mcpline_finish_failure(&server_, ticket, message)};
    }

    // Reports the progress of a deferred call; see mcpline_progress.
    Status progress(mcpline_ticket ticket, uint32_t done, uint32_t total, const char *message = nullptr) {
        return {mcpline_progress(&server_, ticket, done, total, message)};
    }

    // Reads what has arrived, runs the tools that were called, and writes their replies. It
    // waits only if the stream's `write` does. The stream is Arduino's Stream, or anything with
    // `int available()`, `int read()` and `size_t write(const uint8_t *, size_t)`.
    template <class Stream> Status poll(Stream &stream) {
        if (status_ != MCPLINE_OK) return complain(stream);
        // Only what has arrived by now is read, so that a busy peer cannot keep this from returning.
        for (int waiting = stream.available(); held_ >= 0 || waiting-- > 0; held_ = -1) {
            if (held_ < 0 && (held_ = stream.read()) < 0) break;
            uint8_t byte = static_cast<uint8_t>(held_);
            if (mcpline_feed(&server_, &byte, 1)) continue;
            send(stream);
            if (!mcpline_feed(&server_, &byte, 1)) return {mcpline_server_status(&server_)};
        }
        send(stream);
        return {mcpline_server_status(&server_)};
    }

protected:
    ServerBase() : server_(), functions_(), tools_(), count_(), capacity_(), room_(), used_(), size_(),
                   status_(MCPLINE_OK), held_(-1), has_complained_(false) {}

    void start(mcpline_status made, mcpline_tool *tools, void **functions, size_t capacity,
               unsigned char *room, size_t size) {
        tools_ = tools, functions_.tools = functions, capacity_ = capacity, room_ = room, size_ = size;
        note(made);
        note(mcpline_server_context(&server_, &functions_));
    }

private:
    Status note(mcpline_status status) {
        if (status_ == MCPLINE_OK && status != MCPLINE_BUSY) status_ = status;
        return {status};
    }

    // Takes memory from the room, which is aligned for anything, or gives null.
    void *take(size_t size, size_t alignment) {
        size_t start = (used_ + alignment - 1) / alignment * alignment;
        if (start > size_ || size > size_ - start) return nullptr;
        used_ = start + size;
        return room_ + start;
    }

    template <class T> T *keep(const T &value) {
        static_assert(std::is_trivially_destructible<T>::value,
                      "a server destroys nothing: capture this object by reference");
        static_assert(alignof(T) <= alignof(max_align_t), "this capture needs too much alignment");
        void *address = take(sizeof(T), alignof(T));
        return address ? new (Place{address}) T(value) : nullptr;
    }

    // Copies declarations into a table, or gives null.
    mcpline_param *keep(Param *params, size_t count) {
        struct Bounds {
            double both[2];
        };
        void *table = take(count * sizeof(mcpline_param), alignof(mcpline_param));
        for (size_t i = 0; table && i < count; i++) {
            mcpline_param entry = Access::entry(params[i]);
            if (const double *bounds = Access::bounds(params[i])) {
                Bounds *kept = keep(Bounds{{bounds[0], bounds[1]}});
                if (!kept) return nullptr;
                entry.between = kept->both;
            }
            new (Place{static_cast<mcpline_param *>(table) + i}) mcpline_param(entry);
        }
        return static_cast<mcpline_param *>(table);
    }

    template <class Shape, size_t Count, class Function>
    Tool add(const char *name, const char *description, const Function &function, Param *params) {
        static_assert(Count == Shape::count, "give a name or a param() for each parameter of the function");
        size_t used = used_;
        mcpline_param *table = keep(params, Count);
        if (table) Shape::declare(table);
        Tool added = append(name, description, Shape::template handle<Function>, keep(function), table, Count);
        if (!added.status().ok()) used_ = used;
        Shape::Reply::declare(added);
        return added;
    }

    Tool append(const char *name, const char *description, mcpline_handler handler, void *function,
                const mcpline_param *params, size_t count) {
        if (!function || !params || count_ == capacity_) return Tool(nullptr, note(MCPLINE_FULL));
        mcpline_tool &entry = tools_[count_] = mcpline_tool();
        entry.name = name, entry.description = description, entry.handler = handler;
        entry.params = params, entry.param_count = count;
        functions_.tools[count_] = function;
        Status status = note(mcpline_server_tools(&server_, tools_, count_ + 1));
        count_ += status.ok();
        return Tool(status.ok() ? &entry : nullptr, status);
    }

    template <class Stream> void send(Stream &stream) {
        const uint8_t *bytes;
        while (size_t count = mcpline_pending(&server_, &bytes)) {
            size_t taken = stream.write(bytes, count);
            mcpline_sent(&server_, taken);
            if (taken < count) break;
        }
    }

    // A device has nowhere else to say why it is silent. Hosts show such a line as a log.
    template <class Stream> Status complain(Stream &stream) {
        static const uint8_t full[] = "\nmcpline: a tool does not fit: raise the Server's Tools or Room\n",
                             other[] = "\nmcpline: the server's set-up failed: see its status()\n";
        if (!has_complained_ && status_ == MCPLINE_FULL) stream.write(full, sizeof full - 1);
        if (!has_complained_ && status_ != MCPLINE_FULL) stream.write(other, sizeof other - 1);
        has_complained_ = true;
        return status();
    }

    mcpline_server server_;
    Functions functions_;
    mcpline_tool *tools_;
    size_t count_, capacity_;
    unsigned char *room_;
    size_t used_, size_;
    mcpline_status status_;
    // A byte that the server could not take yet, or -1.
    int held_;
    bool has_complained_;
};

} // namespace detail

// A server on one connection, with all of its memory. Its functions are those of ServerBase above.
//
//   Tools    The most tools.
//   Line     The bytes for one request: the JSON of your longest arguments, plus 512.
//   Output   The bytes for one reply that is not streamed: your longest text, plus 35.
//   Room     The bytes for a mcpline_param for each parameter of every tool, and for a copy of each
//            lambda. The default holds three parameters for each tool, on average.
//
// `name` and `version` must outlive it, and it must not be moved.
template <size_t Tools = 8, size_t Line = 1024, size_t Output = 128,
          size_t Room = Tools * (3 * sizeof(mcpline_param) + 4 * sizeof(void *))>
class Server : public detail::ServerBase {
public:
    Server(const char *name, const char *version) {
        start(mcpline_server_init(*this, sizeof(mcpline_server), name, version, line_, Line, output_, Output),
              tools_, functions_, Tools, room_, Room);
    }

private:
    alignas(max_align_t) unsigned char room_[Room];
    mcpline_tool tools_[Tools];
    void *functions_[Tools];
    uint8_t line_[Line], output_[Output];
};

} // namespace mcpline

#endif
