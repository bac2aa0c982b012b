/* A frame allocator that counts its blocks, and can fail one allocation. For one thread. */
#ifndef TEST_SUPPORT_ALLOCATOR_H
#define TEST_SUPPORT_ALLOCATOR_H

#include <stdlib.h>

#include <cawait/core.h>

#include "check.h"

#if CAW__WINDOWS
#include <malloc.h>
#endif

static struct {
    long made, live, live_bytes;
    long failing; /* the number of the allocation that is to fail, from 1; or 0 */
} blocks;

static inline void *counted_allocate(void *data, size_t size, size_t align) {
    void *block = NULL;
    (void)data;
    if (++blocks.made == blocks.failing)
        return NULL;
#if CAW__WINDOWS
    block = _aligned_malloc(size, align);
    CHECK(block);
#else
    CHECK_EQ(posix_memalign(&block, align < sizeof block ? sizeof block : align, size), 0);
#endif
    blocks.live++;
    blocks.live_bytes += (long)size;
    return block;
}

static inline void counted_release(void *data, void *block, size_t size, size_t align) {
    (void)data;
    (void)align;
    blocks.live--;
    blocks.live_bytes -= (long)size;
#if CAW__WINDOWS
    _aligned_free(block);
#else
    free(block);
#endif
}

static inline void count_blocks(void) {
    CHECK_EQ(caw_set_allocator(&(caw_allocator){counted_allocate, counted_release, NULL}), 0);
}

static inline void check_no_block_is_left(void) {
    CHECK_EQ(blocks.live, 0);
    CHECK_EQ(blocks.live_bytes, 0);
}

#endif
