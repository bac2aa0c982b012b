/* The built-in pool. Each thread has a heap of small pages, and a page holds blocks of one size.
 *
 * A thread allocates from its own list for each size. When that is empty, it takes all the free
 * blocks of one page. A freed block goes back to its page, which counts down to its next change:
 *
 *   full       in no ring, until an eighth of its blocks are free
 *   available  in the ring for its size, until it is taken again or all of its blocks are free
 *   free       back in its chunk, for any size or for the system
 *
 * So nothing ever searches for free memory. A block that is freed on another thread is queued for
 * its heap, under a lock. A heap whose thread has ended is an orphan: whoever holds the lock frees
 * into it, until it is empty or a new thread adopts it. */
#include "heap.h"

#include "chunks.h"
#include "resident.h"

#if CAW__POSIX

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    CLASSES = CAW__POOL_LARGEST / 8 + 1,
    /* No fewer than a page holds, so that collecting keeps up with allocating. */
    RETURNS_AT_ONCE = CAW__POOL_PAGE / 8,
    PAGES_WORTH_A_TRIM = 32
};

struct page {
    struct page_start start;
    struct ring link;
    unsigned size_class, capacity;
    _Alignas(64) char blocks[]; /* so that one of a cache line's size lies in a single line */
};

struct heap {
    struct caw__free_lists lists;
    struct ring available[CLASSES];
    struct caw__chunks chunks;
    size_t marked_pages;
    void *collected; /* returns that have yet to reach their pages */
    /* Changed under the lock: */
    _Atomic(void *) returns;
    struct ring orphan; /* in no ring while it has a thread */
};

#define CONTAINER(link, type, member) ((type *)(void *)((char *)(link) - offsetof(type, member)))

static struct caw__free_lists no_lists;
CAW__PER_THREAD struct caw__free_lists *caw__lists = &no_lists;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ring orphans = {&orphans, &orphans};
static pthread_key_t heap_key;
static bool has_key;

static struct heap *own_heap(void) {
    return caw__lists->is_in_use ? (struct heap *)caw__lists : NULL;
}

static void *pop(void **list) {
    void *block = *list;
    caw__memcpy(list, block, sizeof *list);
    return block;
}

/* Taking a page for fewer would cost too much for each block. */
static unsigned blocks_worth_taking(const struct page *page) {
    return (page->capacity + 7) / 8;
}

void caw__page_changed(struct caw__page *shared) {
    struct page *page = (struct page *)shared;
    struct heap *heap = (struct heap *)shared->owner;
    if (ring_is_empty(&page->link)) {
        ring_append(&heap->available[page->size_class], &page->link);
        shared->countdown = page->capacity - blocks_worth_taking(page);
    } else {
        ring_remove(&page->link);
        caw__chunks_put_page(&heap->chunks, &page->start);
    }
}

static void free_blocks(void **list, size_t most) {
    for (; *list && most; most--)
        caw__page_free(pop(list));
}

static bool has_returns(const struct heap *heap) {
    return heap->collected || atomic_load_explicit(&heap->returns, memory_order_relaxed);
}

static void collect_some_returns(struct heap *heap) {
    if (!heap->collected) {
        pthread_mutex_lock(&lock);
        heap->collected = atomic_exchange(&heap->returns, NULL);
        pthread_mutex_unlock(&lock);
    }
    free_blocks(&heap->collected, RETURNS_AT_ONCE);
}

/* Links the blocks in order of address. Those whose size is a multiple of 16 are aligned to 16. */
static void carve(struct page *page, size_t size_class) {
    size_t size = size_class * 8, capacity = (CAW__POOL_PAGE - sizeof *page) / size;
    page->size_class = (unsigned)size_class;
    page->capacity = (unsigned)capacity;
    page->start.shared.free = page->blocks;
    char *last = page->blocks + (capacity - 1) * size;
    for (char *block = page->blocks, *next = NULL; block != last; block = next) {
        next = block + size;
        caw__memcpy(block, &next, sizeof next);
    }
    caw__memset(last, 0, sizeof(void *));
}

static struct page *take_free_page(struct heap *heap, size_t size_class) {
    bool is_intact = false;
    struct page *page = (struct page *)caw__chunks_take_page(&heap->chunks, &is_intact);
    if (!page)
        return NULL;
    if (heap->marked_pages > heap->chunks.dirty_pages)
        heap->marked_pages = heap->chunks.dirty_pages;
    page->start.shared.owner = &heap->lists;
    ring_init(&page->link);
    if (!is_intact || page->size_class != size_class)
        carve(page, size_class);
    return page;
}

static bool refill(struct heap *heap, size_t size_class) {
    if (has_returns(heap))
        collect_some_returns(heap);
    struct ring *available = &heap->available[size_class];
    struct page *page = ring_is_empty(available) ? take_free_page(heap, size_class)
                                                 : CONTAINER(available->next, struct page, link);
    if (!page)
        return false;
    ring_remove(&page->link);
    heap->lists.first[size_class] = page->start.shared.free;
    page->start.shared.free = NULL;
    page->start.shared.countdown = blocks_worth_taking(page);
    return true;
}

static void release_free_pages(struct heap *heap) {
    while (heap->chunks.dirty_pages)
        caw__chunks_release_one(&heap->chunks);
    heap->marked_pages = 0;
}

static void trim(struct heap *heap) {
    while (has_returns(heap))
        collect_some_returns(heap);
    for (size_t size_class = 0; size_class < CLASSES; size_class++)
        free_blocks(&heap->lists.first[size_class], SIZE_MAX);
    release_free_pages(heap);
}

/* The caller holds the lock. */
static void trim_orphan(struct heap *heap) {
    release_free_pages(heap);
    if (heap->chunks.count)
        return;
    ring_remove(&heap->orphan);
    free(heap);
}

static void retire_heap(void *retired) {
    struct heap *heap = retired;
    caw__lists = &no_lists;
    trim(heap);
    pthread_mutex_lock(&lock);
    heap->collected = atomic_exchange(&heap->returns, NULL);
    free_blocks(&heap->collected, SIZE_MAX);
    ring_append(&orphans, &heap->orphan);
    trim_orphan(heap);
    pthread_mutex_unlock(&lock);
}

/* In the child, the heap of a thread that is gone may be half changed. It only queues returns. */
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

static struct heap *adopt_orphan(void) {
    struct heap *heap = NULL;
    pthread_mutex_lock(&lock);
    if (!ring_is_empty(&orphans)) {
        heap = CONTAINER(orphans.next, struct heap, orphan);
        ring_remove(&heap->orphan);
    }
    pthread_mutex_unlock(&lock);
    return heap;
}

static struct heap *new_heap(void) {
    struct heap *heap = calloc(1, sizeof *heap);
    if (!heap)
        return NULL;
    heap->lists.is_in_use = true;
    for (size_t size_class = 0; size_class < CLASSES; size_class++)
        ring_init(&heap->available[size_class]);
    caw__chunks_init(&heap->chunks);
    ring_init(&heap->orphan);
    return heap;
}

static struct heap *start_heap(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_process);
    struct heap *heap = adopt_orphan();
    if (!heap && !(heap = new_heap()))
        return NULL;
    if (has_key)
        pthread_setspecific(heap_key, heap);
    caw__lists = &heap->lists;
    return heap;
}

void *caw__heap_alloc(size_t size_class) {
    struct heap *heap = own_heap();
    if (!heap && !(heap = start_heap()))
        return NULL;
    void **list = &heap->lists.first[size_class];
    return *list || refill(heap, size_class) ? pop(list) : NULL;
}

static void free_into_orphan(struct heap *heap, void *block) {
    caw__page_free(block);
    if (heap->chunks.dirty_pages)
        trim_orphan(heap);
}

void caw__heap_free(void *block) {
    struct heap *heap = (struct heap *)caw__page_of(block)->owner;
    if (heap == own_heap()) {
        caw__page_free(block);
        return;
    }
    pthread_mutex_lock(&lock);
    if (ring_is_empty(&heap->orphan)) {
        void *next = atomic_load_explicit(&heap->returns, memory_order_relaxed);
        caw__memcpy(block, &next, sizeof next);
        atomic_store_explicit(&heap->returns, block, memory_order_relaxed);
    } else {
        free_into_orphan(heap, block);
    }
    pthread_mutex_unlock(&lock);
}

bool caw__heap_has_surplus(void) {
    const struct heap *heap = own_heap();
    return heap && (heap->chunks.dirty_pages >= PAGES_WORTH_A_TRIM || has_returns(heap));
}

void caw__heap_mark_surplus(void) {
    struct heap *heap = own_heap();
    if (heap)
        heap->marked_pages = heap->chunks.dirty_pages;
}

bool caw__heap_trim_step(void) {
    struct heap *heap = own_heap();
    if (!heap)
        return false;
    if (heap->marked_pages) {
        size_t before = heap->chunks.dirty_pages;
        caw__chunks_release_one(&heap->chunks);
        size_t released = before - heap->chunks.dirty_pages;
        heap->marked_pages -= released < heap->marked_pages ? released : heap->marked_pages;
    } else if (has_returns(heap)) {
        collect_some_returns(heap);
    }
    return heap->marked_pages || has_returns(heap);
}

void caw_trim_memory(void) {
    struct heap *heap = own_heap();
    if (heap)
        trim(heap);
}

#else

void caw_trim_memory(void) {}

bool caw__heap_has_surplus(void) {
    return false;
}

void caw__heap_mark_surplus(void) {}

bool caw__heap_trim_step(void) {
    return false;
}

#endif
