/* The frame allocator: the program's own, or else the built-in pool.
 *
 * Each thread has a heap, which carves blocks from chunks and keeps freed ones in a list for each
 * size. Nothing is counted as blocks come and go: a trim walks the lists to learn which chunks are
 * unused. A block freed on another thread goes back to its own heap, under a lock. The heap of a
 * thread that has ended waits for the next thread that needs one. */
#define _DEFAULT_SOURCE

#include <stdbool.h>

#include <cawait/core.h>

#include "resident.h"

static caw_allocator replacement;

#if __STDC_HOSTED__

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { CLASSES = CAW__POOL_LARGEST / 8 + 1, FIRST_TRIM = 4, BATCH_BYTES = 2048, CACHE_LINE = 64 };
_Static_assert(BATCH_BYTES >= CAW__POOL_LARGEST, "a batch holds a block of any size");

struct chunk {
    struct caw__free_lists *owner;
    struct chunk *next;
    size_t carved; /* bytes ever made into blocks */
    size_t unused; /* during a trim: how many of them are free */
};
_Static_assert(sizeof(struct chunk) % CAW__POOL_ALIGN == 0, "blocks follow the header");

struct heap {
    struct caw__free_lists lists;
    struct chunk *chunks; /* blocks are carved from the first */
    char *top, *end;
    size_t chunk_count, next_trim;
    atomic_bool has_returns;
    /* Under the lock: */
    struct caw__free_lists returns;
    struct heap *next_spare;
    bool is_spare;
    size_t spare_bytes; /* while it is spare: how many are still in use */
};

CAW__PER_THREAD struct caw__free_lists *caw__lists;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t heap_key;
static bool has_key;
static struct heap *spare_heaps;
static atomic_bool built_in_used;

/* A sanitizer must see each block's life, so under one every block comes from malloc. These exist
 * only when the program is linked with one. */
extern void __asan_init(void) __attribute__((weak, visibility("default")));
extern void __tsan_init(void) __attribute__((weak, visibility("default")));
extern void __msan_init(void) __attribute__((weak, visibility("default")));
extern void __lsan_disable(void) __attribute__((weak, visibility("default")));

static bool uses_malloc(size_t size, size_t align) {
    return !caw__pooled(size, align) || __asan_init || __tsan_init || __msan_init || __lsan_disable;
}

static struct chunk *chunk_of(void *block) {
    return (struct chunk *)((char *)block - ((uintptr_t)block & (CAW__POOL_CHUNK - 1)));
}

static void *next_of(void *block) {
    void *next = NULL;
    caw__memcpy(&next, block, sizeof next);
    return next;
}

static void push(void **list, void *block) {
    caw__memcpy(block, list, sizeof *list);
    *list = block;
}

/* The caller holds the lock. */
static void take_returns(struct heap *heap) {
    atomic_store_explicit(&heap->has_returns, false, memory_order_relaxed);
    for (size_t bin = 0; bin < CLASSES; bin++) {
        void *block = heap->returns.first[bin];
        heap->returns.first[bin] = NULL;
        if (!heap->lists.first[bin]) {
            heap->lists.first[bin] = block;
            continue;
        }
        for (void *next = NULL; block; block = next) {
            next = next_of(block);
            push(&heap->lists.first[bin], block);
        }
    }
}

static void collect_returns(struct heap *heap) {
    if (!atomic_load_explicit(&heap->has_returns, memory_order_relaxed))
        return;
    pthread_mutex_lock(&lock);
    take_returns(heap);
    pthread_mutex_unlock(&lock);
}

static bool is_unused(const struct chunk *chunk) {
    return chunk->unused == chunk->carved;
}

static void forget_blocks_of_unused_chunks(struct heap *heap) {
    for (size_t bin = 0; bin < CLASSES; bin++) {
        void *block = heap->lists.first[bin];
        heap->lists.first[bin] = NULL;
        for (void *next = NULL; block; block = next) {
            next = next_of(block);
            if (!is_unused(chunk_of(block)))
                push(&heap->lists.first[bin], block);
        }
    }
}

/* Unmaps the unused chunks. Returns how many bytes are in use. */
static size_t trim(struct heap *heap) {
    for (struct chunk *chunk = heap->chunks; chunk; chunk = chunk->next)
        chunk->unused = 0;
    for (size_t bin = 0; bin < CLASSES; bin++)
        for (void *block = heap->lists.first[bin]; block; block = next_of(block))
            chunk_of(block)->unused += bin * 8;
    forget_blocks_of_unused_chunks(heap);
    if (heap->chunks && is_unused(heap->chunks))
        heap->top = heap->end = NULL;

    size_t in_use = 0;
    for (struct chunk **link = &heap->chunks; *link;) {
        struct chunk *chunk = *link;
        in_use += chunk->carved - chunk->unused;
        if (is_unused(chunk)) {
            *link = chunk->next;
            munmap(chunk, CAW__POOL_CHUNK);
            heap->chunk_count--;
        } else {
            link = &chunk->next;
        }
    }
    heap->next_trim = 2 * heap->chunk_count + FIRST_TRIM;
    return in_use;
}

static void retire_heap(void *retired) {
    struct heap *heap = retired;
    caw__lists = NULL;
    pthread_mutex_lock(&lock);
    take_returns(heap);
    heap->spare_bytes = trim(heap);
    heap->is_spare = true;
    heap->next_spare = spare_heaps;
    spare_heaps = heap;
    pthread_mutex_unlock(&lock);
}

static void lock_for_fork(void) {
    pthread_mutex_lock(&lock);
}

static void unlock_after_fork(void) {
    pthread_mutex_unlock(&lock);
}

static void prepare_process(void) {
    has_key = pthread_key_create(&heap_key, retire_heap) == 0;
    pthread_atfork(lock_for_fork, unlock_after_fork, unlock_after_fork);
}

static struct heap *start_heap(void) {
    pthread_once(&once, prepare_process);
    pthread_mutex_lock(&lock);
    struct heap *heap = spare_heaps;
    if (heap) {
        spare_heaps = heap->next_spare;
        heap->is_spare = false;
    }
    pthread_mutex_unlock(&lock);
    if (!heap)
        heap = calloc(1, sizeof *heap);
    if (heap && has_key)
        pthread_setspecific(heap_key, heap);
    caw__lists = heap ? &heap->lists : NULL;
    return heap;
}

static bool add_chunk(struct heap *heap) {
    /* Memory that is free in one size must not make a program grow for ever in another. */
    if (heap->chunk_count >= heap->next_trim)
        trim(heap);
    char *mapped =
        mmap(NULL, 2 * CAW__POOL_CHUNK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return false;
    char *start = (char *)chunk_of(mapped + CAW__POOL_CHUNK);
    size_t before = (size_t)(start - mapped);
    munmap(mapped, before);
    if (before < CAW__POOL_CHUNK)
        munmap(start + CAW__POOL_CHUNK, CAW__POOL_CHUNK - before);
#ifdef MADV_HUGEPAGE
    /* A small program touches only a few pages of its first chunk. */
    if (heap->chunks)
        madvise(start, CAW__POOL_CHUNK, MADV_HUGEPAGE);
#endif
    struct chunk *chunk = (struct chunk *)(void *)start;
    *chunk = (struct chunk){.owner = &heap->lists, .next = heap->chunks};
    heap->chunks = chunk;
    heap->chunk_count++;
    heap->top = (char *)(chunk + 1);
    heap->end = start + CAW__POOL_CHUNK;
    return true;
}

static bool can_carve(const struct heap *heap, size_t bin) {
    return (uintptr_t)heap->end - (uintptr_t)heap->top >= bin * 8 + CAW__POOL_ALIGN;
}

/* Fills an empty list with a batch of blocks, in order of address. Those whose size is a multiple
 * of 16 are aligned to 16. */
static void carve(struct heap *heap, size_t bin) {
    size_t size = bin * 8;
    char *first = heap->top + (bin % 2 ? 0 : (uintptr_t)heap->top & 8);
    size_t room = (size_t)(heap->end - first);
    size_t bytes = (room < BATCH_BYTES ? room : BATCH_BYTES) / size * size;
    heap->top = first + bytes;
    heap->chunks->carved += bytes;
    void *list = NULL;
    for (char *block = heap->top; block != first;) {
        block -= size;
        push(&list, block);
    }
    heap->lists.first[bin] = list;
    for (size_t ahead = BATCH_BYTES; ahead < 2 * BATCH_BYTES; ahead += CACHE_LINE)
        __builtin_prefetch(heap->top + ahead, 1);
}

static void *built_in_alloc(size_t size, size_t align) {
    if (!atomic_load_explicit(&built_in_used, memory_order_relaxed))
        atomic_store_explicit(&built_in_used, true, memory_order_relaxed);
    if (uses_malloc(size, align)) {
        void *block = NULL;
        if (align <= _Alignof(max_align_t))
            return malloc(size);
        return posix_memalign(&block, align, size) ? NULL : block;
    }
    struct heap *heap = caw__lists ? (struct heap *)caw__lists : start_heap();
    if (!heap)
        return NULL;
    collect_returns(heap);
    size_t bin = caw__size_class(size, align);
    if (!heap->lists.first[bin]) {
        if (!can_carve(heap, bin) && !add_chunk(heap))
            return NULL;
        carve(heap, bin);
    }
    void *block = heap->lists.first[bin];
    heap->lists.first[bin] = next_of(block);
    return block;
}

static void return_to_owner(struct heap *heap, void *block, size_t bin) {
    pthread_mutex_lock(&lock);
    push(&heap->returns.first[bin], block);
    atomic_store_explicit(&heap->has_returns, true, memory_order_relaxed);
    if (heap->is_spare && !(heap->spare_bytes -= bin * 8)) {
        take_returns(heap);
        trim(heap);
    }
    pthread_mutex_unlock(&lock);
}

void *caw__pool_alloc(size_t size, size_t align) {
    if (replacement.allocate)
        return replacement.allocate(replacement.data, size, align);
    return built_in_alloc(size, align);
}

void caw__pool_free(void *block, size_t size, size_t align) {
    size_t bin = caw__size_class(size, align);
    if (replacement.allocate)
        replacement.release(replacement.data, block, size, align);
    else if (uses_malloc(size, align))
        free(block);
    else if (chunk_of(block)->owner == caw__lists)
        push(&caw__lists->first[bin], block);
    else
        return_to_owner((struct heap *)chunk_of(block)->owner, block, bin);
}

void caw_trim_memory(void) {
    struct heap *heap = (struct heap *)caw__lists;
    if (!heap)
        return;
    collect_returns(heap);
    trim(heap);
}

#else

static const bool built_in_used = false;

void *caw__pool_alloc(size_t size, size_t align) {
    return replacement.allocate ? replacement.allocate(replacement.data, size, align) : NULL;
}

void caw__pool_free(void *block, size_t size, size_t align) {
    replacement.release(replacement.data, block, size, align);
}

void caw_trim_memory(void) {}

#endif

int caw_set_allocator(const caw_allocator *allocator) {
    if (!allocator || !allocator->allocate || !allocator->release)
        caw__fail("caw_set_allocator needs both an allocate and a release function");
    if (built_in_used)
        return CAW_BUSY;
    replacement = *allocator;
    return 0;
}
