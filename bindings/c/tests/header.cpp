// Both headers compile as C++, and a C++ program links and declares a tool.
#include <mcpline_macros.h>

static mcpline_status hello(mcpline_call *call, const void *) { return mcpline_reply_text(call, "hi"); }

int main() {
    static mcpline_server server;
    static char line[128], output[128];
    static mcpline_tool tool;
    tool.name = "hello";
    tool.handler = hello;
    return mcpline_server_init(&server, sizeof server, "a", "1", line, sizeof line, output, sizeof output) ||
           mcpline_server_tools(&server, &tool, 1) || mcpline_server_check(&server, NULL);
}
