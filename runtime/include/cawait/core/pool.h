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

/* Gives this thread's unused memory back to the system. A loop does so by itself after a burst. */
CAW__API void caw_trim_memory(void);

CAW__API void *caw__pool_alloc(size_t size, size_t align);
CAW__API void caw__pool_free(void *block, size_t size, size_t align);

#define CAW__POOL_LARGEST 2048
#define CAW__POOL_ALIGN 16
#define CAW__POOL_PAGE ((size_t)1 << 14)

/* A thread's blocks that are ready to be given out, with one list for each multiple of 8 bytes. */
struct caw__free_lists {
    void *first[CAW__POOL_LARGEST / 8 + 1];
    int is_in_use; /* else the lists stay empty, and no block may be taken for part of a page */
};

/* Starts each page. A page is aligned to its size, and holds blocks of one size. */
struct caw__page {
    struct caw__free_lists *owner;
    void *free;
    unsigned countdown; /* how many more frees until caw__page_changed */
};

CAW__API void caw__page_changed(struct caw__page *page);

CAW__INLINE struct caw__page *caw__page_of(void *block) {
    return (struct caw__page *)((caw__uintptr)block & ~(caw__uintptr)(CAW__POOL_PAGE - 1));
}

/* For the page's owner. */
CAW__INLINE void caw__page_free(void *block) {
    struct caw__page *page = caw__page_of(block);
    caw__memcpy(block, &page->free, sizeof page->free);
    page->free = block;
    if (CAW__UNLIKELY(!--page->countdown))
        caw__page_changed(page);
}

CAW__INLINE int caw__pooled(size_t size, size_t align) {
    return size <= CAW__POOL_LARGEST && align <= CAW__POOL_ALIGN;
}

CAW__INLINE size_t caw__size_class(size_t size, size_t align) {
    return align > 8 ? (size + 15) / 16 * 2 : (size + 7) / 8;
}

#if CAW__POSIX
/* Never NULL. */
CAW__API extern CAW__PER_THREAD struct caw__free_lists *caw__lists;
#endif

/* NULL when there is no memory. A block is freed with the size and alignment it was asked with,
 * on any thread. */
CAW__INLINE void *caw__block_alloc(size_t size, size_t align) {
#if CAW__POSIX
    if (caw__pooled(size, align)) {
        void **first = &caw__lists->first[caw__size_class(size, align)];
        void *block = *first;
        if (CAW__LIKELY(block)) {
            caw__memcpy(first, block, sizeof *first);
            return block;
        }
    }
#endif
    return caw__pool_alloc(size, align);
}

/* The same as caw__block_free, for a block that this thread has taken and has not let go since. */
CAW__INLINE void caw__block_put_back(void *block, size_t size, size_t align) {
#if CAW__POSIX
    struct caw__free_lists *lists = caw__lists;
    if (caw__pooled(size, align) && CAW__LIKELY(lists->is_in_use)) {
        void **first = &lists->first[caw__size_class(size, align)];
        caw__memcpy(block, first, sizeof *first);
        *first = block;
        return;
    }
#endif
    caw__pool_free(block, size, align);
}

CAW__INLINE void caw__block_free(void *block, size_t size, size_t align) {
#if CAW__POSIX
    struct caw__free_lists *lists = caw__lists;
    if (caw__pooled(size, align) && CAW__LIKELY(lists->is_in_use) &&
        CAW__LIKELY(caw__page_of(block)->owner == lists)) {
        caw__page_free(block);
        return;
    }
#endif
    caw__pool_free(block, size, align);
}

#endif
