#define _GNU_SOURCE
#include "http_request.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

// Takes the text before `mark` from `rest`, and the mark too. With no mark, the data is null.
static mcpline_str take(mcpline_str *rest, const char *mark) {
    const char *start = rest->data, *end = memmem(start, rest->size, mark, strlen(mark));
    if (!end) return (mcpline_str){0};
    rest->data = end + strlen(mark);
    rest->size -= (size_t)(rest->data - start);
    return (mcpline_str){start, (size_t)(end - start), 0};
}

static int is_named(const mcpline_header *header, const char *name) {
    return header->name.size == strlen(name) && !strncasecmp(header->name.data, name, strlen(name));
}

int http_read(http_request *it, int socket) {
    ssize_t count = read(socket, it->bytes + it->size, sizeof it->bytes - it->size);
    if (count <= 0) return HTTP_CLOSED;
    it->size += (size_t)count;
    if (!memmem(it->bytes, it->size, "\r\n\r\n", 4)) return it->size < sizeof it->bytes ? HTTP_PARTIAL : 431;

    mcpline_str rest = {it->bytes, it->size, 0}, line = take(&rest, "\r\n");
    it->method = take(&line, " ");
    it->path = take(&line, " ");
    if (!it->path.size) return 400;

    unsigned long length = 0;
    for (it->header_count = 0; (line = take(&rest, "\r\n")).size;) {
        if (it->header_count == sizeof it->headers / sizeof *it->headers) return 431;
        mcpline_header *header = &it->headers[it->header_count++];
        header->name = take(&line, ":");
        header->value = line;
        if (!header->name.size) return 400;
        if (is_named(header, "Transfer-Encoding")) return 411;
        if (is_named(header, "Content-Length")) {
            // A copy ends with a NUL, so strtoul cannot read on into the next line.
            char digits[16] = {0}, *end;
            memcpy(digits, line.data, line.size < sizeof digits ? line.size : sizeof digits - 1);
            length = strtoul(digits, &end, 10);
            if (end == digits || end[strspn(end, " \t")] || line.size >= sizeof digits) return 400;
        }
    }
    if (length > sizeof it->bytes - (size_t)(rest.data - it->bytes)) return 413;
    it->body = (mcpline_json){rest.data, length};
    return rest.size < length ? HTTP_PARTIAL : HTTP_WHOLE;
}
