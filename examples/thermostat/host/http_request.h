// Reads one HTTP/1.1 request from a socket, in as many steps as it takes to arrive. A device's HTTP
// stack does this part.
#ifndef HTTP_REQUEST_H
#define HTTP_REQUEST_H

#include <mcpline.h>

typedef struct {
    char bytes[64 * 1024];
    size_t size;

    // These point into `bytes`, once the request is whole.
    mcpline_str method, path;
    mcpline_header headers[40];
    size_t header_count;
    mcpline_json body;
} http_request;

enum { HTTP_CLOSED = -1, HTTP_PARTIAL = 0, HTTP_WHOLE = 1 };

// Reads what has arrived. It returns one of the above, or the HTTP status of a refusal.
int http_read(http_request *request, int socket);

#endif
