// What a vendor's start-up code and C library would give: the way from reset to main, and mem*.
#include <stddef.h>
#include <stdint.h>

// From the linker script.
extern uint8_t stack_top[], data_image[], data_start[], data_end[], bss_start[], bss_end[];

int main(void);

void *memcpy(void *target, const void *source, size_t size) {
    while (size--) ((uint8_t *)target)[size] = ((const uint8_t *)source)[size];
    return target;
}

void *memset(void *target, int byte, size_t size) {
    while (size--) ((uint8_t *)target)[size] = (uint8_t)byte;
    return target;
}

void *memmove(void *target, const void *source, size_t size) {
    // This memcpy works downwards, which is right when the target is the higher.
    if ((uintptr_t)target > (uintptr_t)source) return memcpy(target, source, size);
    for (size_t i = 0; i < size; i++) ((uint8_t *)target)[i] = ((const uint8_t *)source)[i];
    return target;
}

int memcmp(const void *left, const void *right, size_t size) {
    for (const uint8_t *a = left, *b = right; size--; a++, b++)
        if (*a != *b) return *a - *b;
    return 0;
}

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
