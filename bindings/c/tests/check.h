// What the C tests share. Each file is a program that runs its tests and exits with 0 or 1.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <mcpline_macros.h>

#define CHECK(condition) ((condition) ? (void)0 : failed(__FILE__, __LINE__, #condition, ""))
#define IS(status, call) is_status(__FILE__, __LINE__, status, call)
#define OK(call) IS(MCPLINE_OK, call)
#define HAS(text, ...) has(__FILE__, __LINE__, text, #__VA_ARGS__)
#define SAME(span, text) CHECK((span).size == strlen(text) && !memcmp((span).data, text, (span).size))
#define RUN(test) (test(), printf("ok  %s\n", #test))

static inline void failed(const char *file, int line, const char *what, const char *detail) {
    fprintf(stderr, "%s:%d: failed: %s\n%s\n", file, line, what, detail);
    exit(1);
}

static inline void is_status(const char *file, int line, mcpline_status wanted, mcpline_status got) {
    if (got != wanted) failed(file, line, mcpline_status_text(wanted), mcpline_status_text(got));
}

static inline void has(const char *file, int line, const char *text, const char *part) {
    if (!strstr(text, part)) failed(file, line, part, text);
}

// A reader that gives 100,000 times "é\n", and has nothing on every third try.
enum { LOG_LINES = 100000 };
static inline intptr_t read_log_lines(void *tries, uint64_t offset, uint8_t *buffer, size_t size) {
    if (++*(int *)tries % 3 == 0) return MCPLINE_BUSY;
    size_t count = 0;
    for (; count < size && offset + count < 3 * LOG_LINES; count++)
        buffer[count] = (uint8_t)"\xC3\xA9\n"[(offset + count) % 3];
    return (intptr_t)count;
}

// A reader whose text stops being UTF-8.
static inline intptr_t read_bad_text(void *unused, uint64_t offset, uint8_t *buffer, size_t size) {
    (void)unused, (void)size;
    buffer[0] = offset < 1000 ? 'a' : 0xFF;
    return 1;
}
