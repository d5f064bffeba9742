// A mutator for libFuzzer that knows the Model Context Protocol.
//
// It treats the fuzzer's input as lines of MCP, and changes one message or one value at a time, so
// that most inputs get past the parser, the handshake and the checks on arguments. It serves any
// implementation: it needs neither mcpline.h nor libmcpline.a. It is for a host, and uses the heap.
//
//     #include <mcpline_mutator.h>
//     MCPLINE_DEFINE_MUTATOR
//
//     clang -fsanitize=fuzzer,address target.c -lmcpline_mutator
#ifndef MCPLINE_MUTATOR_H
#define MCPLINE_MUTATOR_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Tells the mutator what your server offers, so that its calls name your tools and fit their
// schemas. `text` holds results of tools/list, prompts/list, resources/list or
// resources/templates/list, one a line, alone or in their responses: what your server writes, or
// what `mcpline tools --json` prints. Other lines are passed over. The text is not kept.
//
// Call it from LLVMFuzzerInitialize, as often as needed. Returns the number of lists that it found.
size_t mcpline_mutator_learn(const char *text, size_t length);

// Changes the `size` bytes at `data`, which has room for `max_size`, and returns their new size.
// The same `seed` gives the same change. `mutate` is LLVMFuzzerMutate, which is applied to single
// strings and numbers, and now and then to the whole input; with NULL, those changes are left out.
size_t mcpline_mutator_mutate(uint8_t *data, size_t size, size_t max_size, unsigned seed,
                              size_t (*mutate)(uint8_t *data, size_t size, size_t max_size));

// These two are libFuzzer's.
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

#ifdef __cplusplus
}
#endif

// Makes libFuzzer use the mutator. Put it in one source file, outside any function.
#define MCPLINE_DEFINE_MUTATOR                                                                     \
    size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {   \
        return mcpline_mutator_mutate(data, size, max_size, seed, LLVMFuzzerMutate);               \
    }

#endif
