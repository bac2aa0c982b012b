/* Blocks are powers of two, with a free list for each size. They are cut from pages that
 * memory.grow adds, so a program's own allocator may use __heap_base and memory.grow as well. */
#include "memory.h"

#if CAW__JS
enum { SMALLEST_SHIFT = 4, PAGE_SHIFT = 16, PAGE_BYTES = 1 << PAGE_SHIFT, SHIFTS = 32 };

struct block {
    struct block *next;
};

static struct block *free_lists[SHIFTS];

/* SHIFTS if it is too large. A block is aligned to its size, up to that of a page. */
static unsigned shift_for(size_t size, size_t align) {
    size_t last = ((size > align ? size : align) - 1) | ((1 << SMALLEST_SHIFT) - 1);
    return align > PAGE_BYTES ? SHIFTS : SHIFTS - (unsigned)__builtin_clzl(last);
}

static void push(struct block *block, unsigned shift) {
    block->next = free_lists[shift];
    free_lists[shift] = block;
}

static void refill(unsigned shift) {
    size_t pages = shift > PAGE_SHIFT ? (size_t)1 << (shift - PAGE_SHIFT) : 1;
    size_t first = __builtin_wasm_memory_grow(0, pages);
    if (first == SIZE_MAX)
        return;
    for (size_t offset = 0; offset < PAGE_BYTES; offset += (size_t)1 << shift)
        push((struct block *)(first * PAGE_BYTES + offset), shift);
}

static void *allocate_block(void *data, size_t size, size_t align) {
    unsigned shift = shift_for(size, align);
    (void)data;
    if (shift == SHIFTS)
        return NULL;
    if (!free_lists[shift])
        refill(shift);
    struct block *block = free_lists[shift];
    if (block)
        free_lists[shift] = block->next;
    return block;
}

static void release_block(void *data, void *block, size_t size, size_t align) {
    (void)data;
    push(block, shift_for(size, align));
}

const caw_allocator caw__js_allocator = {allocate_block, release_block, NULL};
#endif
