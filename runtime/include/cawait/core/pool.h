/* Memory for frames that cannot be embedded, tasks and channels. Part of <cawait/core.h>. */
#ifndef CAWAIT_CORE_POOL_H
#define CAWAIT_CORE_POOL_H

/* `allocate` gives NULL when there is no memory. `release` gets the size and alignment that the
 * block was asked with. Both are called on any thread that uses coroutines. */
typedef struct caw_allocator {
    void *(*allocate)(void *data, size_t size, size_t align);
    void (*release)(void *data, void *block, size_t size, size_t align);
    void *data;
} caw_allocator;

/* Replaces the allocator of the process with a copy of this one. Call it before other threads use
 * coroutines, and while no block of an earlier replacement is in use. Returns 0, or CAW_BUSY once
 * the built-in allocator has given out a block. A freestanding build has no built-in one. */
CAW__API int caw_set_allocator(const caw_allocator *allocator);
#define CAW_BUSY (-16)

/* Gives this thread's unused memory back to the system. A loop does so by itself after a burst. */
CAW__API void caw_trim_memory(void);

CAW__API void *caw__pool_alloc(size_t size, size_t align);
CAW__API void caw__pool_free(void *block, size_t size, size_t align);

#define CAW__POOL_LARGEST 2048
#define CAW__POOL_ALIGN 16
#define CAW__POOL_CHUNK ((uintptr_t)1 << 21)

/* One list of free blocks for each multiple of 8 bytes. A chunk is aligned to its size, and starts
 * with a pointer to the lists of the thread that owns it. */
struct caw__free_lists {
    void *first[CAW__POOL_LARGEST / 8 + 1];
};

CAW__INLINE int caw__pooled(size_t size, size_t align) {
    return size <= CAW__POOL_LARGEST && align <= CAW__POOL_ALIGN;
}

CAW__INLINE size_t caw__size_class(size_t size, size_t align) {
    return align > 8 ? (size + 15) / 16 * 2 : (size + 7) / 8;
}

#if CAW__INLINE_STATE
/* NULL unless this thread uses the built-in pool. */
CAW__API extern CAW__PER_THREAD struct caw__free_lists *caw__lists;
#endif

/* NULL when there is no memory. A block is freed with the size and alignment it was asked with,
 * on any thread. */
CAW__INLINE void *caw__block_alloc(size_t size, size_t align) {
#if CAW__INLINE_STATE
    struct caw__free_lists *lists = caw__lists;
    if (caw__pooled(size, align) && CAW__LIKELY(lists)) {
        void **first = &lists->first[caw__size_class(size, align)];
        void *block = *first;
        if (CAW__LIKELY(block)) {
            caw__memcpy(first, block, sizeof *first);
            return block;
        }
    }
#endif
    return caw__pool_alloc(size, align);
}

CAW__INLINE void caw__block_free(void *block, size_t size, size_t align) {
#if CAW__INLINE_STATE
    struct caw__free_lists *lists = caw__lists;
    uintptr_t chunk = (uintptr_t)block & ~(CAW__POOL_CHUNK - 1);
    if (caw__pooled(size, align) && CAW__LIKELY(lists) &&
        CAW__LIKELY(*(struct caw__free_lists **)chunk == lists)) {
        void **first = &lists->first[caw__size_class(size, align)];
        caw__memcpy(block, first, sizeof *first);
        *first = block;
        return;
    }
#endif
    caw__pool_free(block, size, align);
}

#endif
