// mcpline.hpp: each type of parameter and result, each kind of function, and streams that are slow.
#include <mcpline.hpp>

#include "check.h"

using mcpline::field;
using mcpline::param;

// A stream that takes at most `pace` bytes at a time.
struct Wire {
    char input[4096], output[8192];
    size_t given, taken, written, pace;

    int available() { return static_cast<int>(given - taken); }
    int read() { return taken < given ? static_cast<uint8_t>(input[taken++]) : -1; }
    size_t write(const uint8_t *bytes, size_t size) {
        if (pace && size > pace) size = pace;
        CHECK(written + size < sizeof output);
        memcpy(output + written, bytes, size);
        output[written += size] = 0;
        return size;
    }
};

static Wire wire;

template <class Server> static const char *exchange(Server &server, const char *lines) {
    wire.given = static_cast<size_t>(snprintf(wire.input, sizeof wire.input, "%s\n", lines));
    wire.taken = wire.written = wire.output[0] = 0;
    for (int i = 0; i < 2000; i++) OK(server.poll(wire).code);
    return wire.output;
}

template <class Server> static const char *ask(Server &server, const char *method, const char *members) {
    char line[2048];
    snprintf(line, sizeof line,
             R"({"jsonrpc":"2.0","id":1,"method":"%s","params":{%s"_meta":{"progressToken":7,)"
             R"("io.modelcontextprotocol/protocolVersion":"2026-07-28",)"
             R"("io.modelcontextprotocol/clientCapabilities":{}}}})",
             method, members);
    return exchange(server, line);
}

template <class Server> static const char *call(Server &server, const char *tool, const char *arguments) {
    char members[1024];
    snprintf(members, sizeof members, R"("name":"%s","arguments":%s,)", tool, arguments);
    return ask(server, "tools/call", members);
}

static int twice(int number) { return 2 * number; }

struct Counter {
    int total;
    int add(int8_t step) { return total += step; }
    int read() const noexcept { return total; }
};

static void tools_are_lambdas_functions_and_members() {
    mcpline::Server<> server("test", "1");
    Counter counter = {40};
    int offset = 100, seen = 0;
    server.tool("a/b", "Captures", [offset, &seen](int n) { return seen = n + offset; }, "n");
    server.tool("next", "Has state", [offset]() mutable { return ++offset; });
    server.tool("twice", "A function", twice, "number");
    server.tool("add", "A member", counter, &Counter::add, param("step").default_json("2"));
    server.tool("read", "A const member", counter, &Counter::read).title("Read").annotations(R"({"readOnlyHint":true})");
    server.tool("clear", "No result", [&] { counter.total = 0; });
    OK(mcpline_server_check(server, nullptr));

    HAS(call(server, "a/b", R"({"n":5})"), "text":"105");
    CHECK(seen == 105);
    HAS(call(server, "next", "{}"), "text":"101");
    HAS(call(server, "next", "{}"), "text":"102");
    HAS(call(server, "twice", R"({"number":-4})"), "text":"-8");
    HAS(call(server, "add", "{}"), "text":"42");
    HAS(call(server, "add", R"({"step":128})"), "isError":true);
    HAS(call(server, "read", "{}"), "text":"42");
    HAS(call(server, "clear", "{}"), "content":[]);
    CHECK(counter.total == 0);
    HAS(ask(server, "tools/list", ""), "annotations":{"readOnlyHint":true});
}

enum class Mode : uint8_t { off, heat };
static const char *const modes[] = {"off", "heat", nullptr};

static void each_type_arrives_and_is_checked() {
    mcpline::Server<> server("test", "1");
    server.tool(
        "all", "Takes one of each",
        [](bool on, int64_t big, mcpline::Call &call, const mcpline::Text<5> &name, double ratio, Mode mode,
           mcpline::Fixed<1, int16_t> level, mcpline_str note, mcpline_json any) {
            CHECK(on && big == -(1LL << 40) && ratio == 0.25 && mode == Mode::heat && level.scaled == -213);
            CHECK(!note.size && mcpline_json_kind(any) == MCPLINE_KIND_ARRAY);
            return call.reply(name);
        },
        "on", "big", "name", param("ratio").between(0.1, 0.5), param("mode").choices(modes), "level",
        param("note").optional(), "any");
    const char *form = R"({"on":true,"big":-1099511627776,"name":"%s","ratio":%s,"mode":"%s","level":-21.3,"any":[]})";
    const char *cases[][4] = {{"caf\\u00e9", "0.25", "heat", "\"text\":\"caf\xC3\xA9\""},
                              {"kitchen", "0.25", "heat", "`name` must be"},
                              {"a", "0.6", "heat", "`ratio` must be"},
                              {"a", "0.25", "cool", "`mode` must be"}};
    for (auto &it : cases) {
        char arguments[256];
        snprintf(arguments, sizeof arguments, form, it[0], it[1], it[2]);
        has(__FILE__, __LINE__, call(server, "all", arguments), it[3]);
    }
}

static void each_result_is_written_as_its_type() {
    mcpline::Server<> server("test", "1");
    server.tool("float", "", [] { return 21.3f; });
    server.tool("fixed", "", [] { return mcpline::Fixed<2>{-5}; });
    server.tool("bool", "", [] { return false; });
    server.tool("huge", "", [] { return UINT64_MAX; });
    server.tool("fail", "", [](mcpline::Call &call) { return call.fail("no sensor"); });
    HAS(call(server, "float", "{}"), "text":"21.3");
    HAS(call(server, "fixed", "{}"), "text":"-0.05");
    HAS(call(server, "bool", "{}"), "text":"false");
    HAS(call(server, "huge", "{}"), "isError":true);
    HAS(call(server, "fail", "{}"), "text":"no sensor");
}

// Its size is odd, so that padding lies between a List's items and its count.
struct Entry {
    uint8_t day;
    char tag[2];
    static mcpline::Fields<Entry, 2> fields() {
        return {field("day", &Entry::day).range(0, 6), field("tag", &Entry::tag)};
    }
};

struct Plan {
    float celsius;
    mcpline::List<Entry, 3> entries;
    static mcpline::Fields<Plan, 2> fields() {
        return {field("celsius", &Plan::celsius).between(5, 30.5), field("entries", &Plan::entries)};
    }
};

static void structs_are_arguments_and_results() {
    mcpline::Server<2, 1024, 64> server("test", "1");
    static Plan kept;
    server.tool("set", "", [](bool, const Plan &plan) -> const Plan & { return kept = plan; }, param("x").optional(), "plan");
    wire.pace = 7;
    HAS(call(server, "set", R"({"plan":{"celsius":21.3,"entries":[{"day":1,"tag":"a"},{"day":6,"tag":""}]}})"),
        "structuredContent":{"celsius":21.3,"entries":[{"day":1,"tag":"a"},{"day":6,"tag":""}]});
    CHECK(kept.entries.end() - kept.entries.begin() == 2);
    HAS(call(server, "set", R"({"plan":{"celsius":9,"entries":[{"day":7,"tag":""}]}})"), plan.entries[0].day);
    HAS(call(server, "set", R"({"plan":{"celsius":31,"entries":[]}})"), plan.celsius);
    HAS(ask(server, "tools/list", ""), "outputSchema":{"type":"object");
    wire.pace = 0;

    mcpline::Server<1, 512, 256> roomy("test", "1");
    roomy.tool("get", "", [] { return Entry{3, "b"}; });
    HAS(call(roomy, "get", "{}"), "structuredContent":{"day":3,"tag":"b"});
}

static void calls_wait_and_arguments_stream() {
    mcpline::Server<> server("test", "1");
    mcpline_server_slot slots[1];
    mcpline_ticket ticket = 0;
    size_t size = 0;
    server.slots(slots);
    server.stage([&](mcpline_step step, mcpline_str bytes) {
        if (step == MCPLINE_STEP_DATA) size += bytes.size;
        return mcpline::Status{MCPLINE_OK};
    });
    server.tool("wait", "", [&](mcpline::Call &call) { return call.defer(ticket); });
    server.tool("put", "", [&](mcpline::StreamedBytes, int extra) { return size + static_cast<size_t>(extra); }, "data", "extra");

    CHECK(!*call(server, "wait", "{}"));
    OK(server.progress(ticket, 1, 2).code);
    HAS(exchange(server, ""), "progressToken":7);
    OK(server.finish(ticket, "done").code);
    HAS(exchange(server, ""), "text":"done");
    IS(MCPLINE_STALE, server.fail(ticket, "late").code);
    HAS(call(server, "put", R"({"data":"AAECAw==","extra":10})"), "text":"14");
}

static void requests_that_come_together_are_all_answered_on_a_slow_stream() {
    mcpline::Server<> server("test", "1");
    wire.pace = 1;
    const char *pings = R"({"jsonrpc":"2.0","id":1,"method":"ping"})" "\n"
                        R"({"jsonrpc":"2.0","id":2,"method":"ping"})" "\n"
                        R"({"jsonrpc":"2.0","id":3,"method":"ping"})";
    const char *output = exchange(server, pings);
    HAS(output, "id":1,"result");
    HAS(output, "id":2,"result");
    HAS(output, "id":3,"result");
    wire.pace = 0;
}

static void a_tool_can_be_added_once_the_reply_in_progress_has_gone() {
    mcpline::Server<2, 512, 64> server("test", "1");
    server.tool("twice", "", twice, "number");
    exchange(server, R"({"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25"}})");
    const char list[] = R"({"jsonrpc":"2.0","id":2,"method":"tools/list"})" "\n";
    const uint8_t *bytes;
    CHECK(mcpline_feed(server, list, sizeof list - 1) && mcpline_pending(server, &bytes));
    for (int i = 0; i < 20; i++) IS(MCPLINE_BUSY, server.tool("late", "", twice, "number").status().code);
    exchange(server, "");
    OK(server.tool("late", "", twice, "number").status().code);
    HAS(call(server, "late", R"({"number":4})"), "text":"8");
}

template <class Server> static void says_that_it_is_full(Server &server) {
    server.tool("one", "", [] {});
    IS(MCPLINE_FULL, server.tool("two", "", twice, "number").title("Two").status().code);
    wire.written = 0;
    IS(MCPLINE_FULL, server.poll(wire).code);
    size_t said = wire.written;
    IS(MCPLINE_FULL, server.poll(wire).code);
    CHECK(strstr(wire.output, "Tools or Room") && wire.written == said);
}

static void a_tool_that_does_not_fit_stops_the_server_and_says_so() {
    mcpline::Server<1> few("test", "1");
    says_that_it_is_full(few);
    mcpline::Server<2, 256, 64, 16> cramped("test", "1");
    says_that_it_is_full(cramped);
}

int main() {
    RUN(tools_are_lambdas_functions_and_members);
    RUN(each_type_arrives_and_is_checked);
    RUN(each_result_is_written_as_its_type);
    RUN(structs_are_arguments_and_results);
    RUN(calls_wait_and_arguments_stream);
    RUN(requests_that_come_together_are_all_answered_on_a_slow_stream);
    RUN(a_tool_can_be_added_once_the_reply_in_progress_has_gone);
    RUN(a_tool_that_does_not_fit_stops_the_server_and_says_so);
}
