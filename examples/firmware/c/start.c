// What a vendor's start-up code and C library would give: the way from reset to main, and mem*.
#include <stddef.h>
#include <stdint.h>

// From the linker script.
extern uint8_t stack_top[], data_image[], data_start[], data_end[], bss_start[], bss_end[];

int main(void);

// These also keep out Rust's own, which are several times the size. Its code calls them by the
// names of Arm's ABI.
void *memcpy(void *target, const void *source, size_t size) {
    while (size--) ((uint8_t *)target)[size] = ((const uint8_t *)source)[size];
    return target;
}

void *memset(void *target, int byte, size_t size) {
    while (size--) ((uint8_t *)target)[size] = (uint8_t)byte;
    return target;
}

void __aeabi_memclr(void *target, size_t size) { memset(target, 0, size); }

void __aeabi_memclr4(void *, size_t) __attribute__((alias("__aeabi_memclr")));
void __aeabi_memclr8(void *, size_t) __attribute__((alias("__aeabi_memclr")));
void *__aeabi_memcpy(void *, const void *, size_t) __attribute__((alias("memcpy")));
void *__aeabi_memcpy4(void *, const void *, size_t) __attribute__((alias("memcpy")));
void *__aeabi_memcpy8(void *, const void *, size_t) __attribute__((alias("memcpy")));

static void halt(void) {
    for (;;) {}
}

void reset(void) {
    __asm__ volatile("cpsid i");
    memcpy(data_start, data_image, (uintptr_t)data_end - (uintptr_t)data_start);
    memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
    main();
    halt();
}

// The vector table: the stack, then reset, and the two faults that cannot be masked.
__attribute__((section(".start"), used)) static const struct {
    void *stack;
    void (*handlers[3])(void);
} vectors = {stack_top, {reset, halt, halt}};
