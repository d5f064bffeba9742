// A program that uses mcpline beside functions of which Rust has versions of its own. It exits with
// 0 if they behave as the C library's do.
#include <errno.h>
#include <math.h>
#include <string.h>

#include <mcpline.h>

static volatile float minus_one = -1, eight = 8;
static volatile size_t size = 2;

int main(void) {
    char version[2];
    memcpy(version, mcpline_version(), size);
    errno = 0;
    if (!isnan(sqrtf(minus_one)) || errno != EDOM) return 1;
    return !(version[1] == '.' && sinf(eight) > 0.98f && fmod(eight, 5) == 3 && cbrt(eight) == 2);
}
