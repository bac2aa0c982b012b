/* Memory is mapped in chunks, each the size of a huge page, and handed out in pages. A free page is
 * dirty while it still holds memory, and clean before its first use and after a release. */
#define _DEFAULT_SOURCE

#include "chunks.h"

#if CAW__POSIX

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    CHUNK_BYTES = 2 << 20,
    PAGES = CHUNK_BYTES / CAW__POOL_PAGE,
    /* A huge page is resident all at once, which must be a small part of what is in use. */
    CHUNKS_BEFORE_HUGE = 4
};

enum page_state { CLEAN, DIRTY, USED };

struct chunk {
    struct ring link;
    char *start;
    unsigned dirty, used;
    unsigned char states[PAGES];
};

void caw__chunks_init(struct caw__chunks *chunks) {
    *chunks = (struct caw__chunks){0};
    ring_init(&chunks->dirty);
    ring_init(&chunks->clean);
}

#ifdef __linux__
static void advise_huge_pages(const struct chunk *chunk, bool wanted) {
    madvise(chunk->start, CHUNK_BYTES, wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

static void discard_range(char *start, size_t size) {
    madvise(start, size, MADV_DONTNEED);
}

enum { SMALL_PAGE = 4096, SAMPLE_BYTES = 4 * CAW__POOL_PAGE, SHORT_PAUSE = 8, LONG_PAUSE = 64 };

static int64_t processor_time(void) {
    struct timespec now = {0, 0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static int64_t time_first_touch(const struct chunk *chunk, size_t size) {
    int64_t began = processor_time();
    for (size_t offset = 0; offset < size; offset += SMALL_PAGE)
        ((volatile char *)chunk->start)[offset] = 0;
    return processor_time() - began;
}

/* A huge page mostly comes ten times faster than its small ones would. But the kernel may have to
 * compact memory for it, or a hypervisor may have taken the free ones back, and then it comes
 * several times slower. So both kinds are timed, and two slow huge pages in a row start a pause. */
static void choose_page_size(struct caw__chunks *chunks, const struct chunk *chunk) {
    bool is_huge = chunks->count >= CHUNKS_BEFORE_HUGE && !chunks->small_due;
    advise_huge_pages(chunk, is_huge);
    if (is_huge) {
        bool is_slow = time_first_touch(chunk, 1) > 2 * chunks->small_cost;
        chunks->small_due = is_slow ? chunks->next_pause : 0;
        chunks->next_pause = !is_slow ? 0 : chunks->next_pause ? LONG_PAUSE : SHORT_PAUSE;
    } else if (chunks->count >= CHUNKS_BEFORE_HUGE) {
        chunks->small_due--;
    } else if (chunks->count) { /* the first chunk may never be filled that far */
        int64_t cost = time_first_touch(chunk, SAMPLE_BYTES) * (CHUNK_BYTES / SAMPLE_BYTES);
        if (!chunks->small_cost || cost < chunks->small_cost)
            chunks->small_cost = cost;
    }
}
#else
static void advise_huge_pages(const struct chunk *chunk, bool wanted) {
    (void)chunk;
    (void)wanted;
}

static void choose_page_size(struct caw__chunks *chunks, const struct chunk *chunk) {
    (void)chunks;
    (void)chunk;
}

/* Elsewhere advice is only a hint, but mapping afresh always lets the memory go. */
static void discard_range(char *start, size_t size) {
    (void)mmap(start, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}
#endif

static char *map_aligned(void) {
    char *mapped = mmap(NULL, 2 * (size_t)CHUNK_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return NULL;
    size_t before = CHUNK_BYTES - (uintptr_t)mapped % CHUNK_BYTES;
    munmap(mapped, before);
    if (before < CHUNK_BYTES)
        munmap(mapped + before + CHUNK_BYTES, CHUNK_BYTES - before);
    return mapped + before;
}

static struct chunk *add_chunk(struct caw__chunks *chunks) {
    struct chunk *chunk = calloc(1, sizeof *chunk);
    if (!chunk || !(chunk->start = map_aligned())) {
        free(chunk);
        return NULL;
    }
    choose_page_size(chunks, chunk);
    chunks->count++;
    ring_append(&chunks->clean, &chunk->link);
    return chunk;
}

/* Moves a chunk to the ring that its counts call for. */
static void refile(struct caw__chunks *chunks, struct chunk *chunk) {
    ring_remove(&chunk->link);
    if (chunk->used < PAGES)
        ring_append(chunk->dirty ? &chunks->dirty : &chunks->clean, &chunk->link);
}

struct page_start *caw__chunks_take_page(struct caw__chunks *chunks, bool *is_intact) {
    bool is_dirty = chunks->dirty_pages;
    struct ring *ring = is_dirty ? &chunks->dirty : &chunks->clean;
    struct chunk *chunk = ring_is_empty(ring) ? add_chunk(chunks) : (struct chunk *)ring->next;
    if (!chunk)
        return NULL;
    unsigned char *state = memchr(chunk->states, is_dirty ? DIRTY : CLEAN, PAGES);
    *state = USED;
    chunk->used++;
    chunk->dirty -= is_dirty;
    chunks->dirty_pages -= is_dirty;
    if (is_dirty ? !chunk->dirty : chunk->used == PAGES)
        refile(chunks, chunk);

    struct page_start *page =
        (void *)(chunk->start + (size_t)(state - chunk->states) * CAW__POOL_PAGE);
    page->chunk = chunk;
    *is_intact = is_dirty;
    return page;
}

void caw__chunks_put_page(struct caw__chunks *chunks, struct page_start *page) {
    struct chunk *chunk = page->chunk;
    chunk->states[(size_t)((char *)page - chunk->start) / CAW__POOL_PAGE] = DIRTY;
    chunk->used--;
    chunks->dirty_pages++;
    if (!chunk->dirty++)
        refile(chunks, chunk);
}

/* The system's pages may be larger than ours, and then only those wholly inside can go. */
static void discard_pages(const struct chunk *chunk, size_t first_page, size_t end_page) {
    size_t unit = (size_t)sysconf(_SC_PAGESIZE);
    size_t begin = (first_page * CAW__POOL_PAGE + unit - 1) / unit * unit;
    size_t end = end_page * CAW__POOL_PAGE / unit * unit;
    if (begin < end)
        discard_range(chunk->start + begin, end - begin);
}

static void discard_dirty_pages(struct chunk *chunk) {
    /* Or the kernel would make a huge page of it again, and fill the holes. */
    advise_huge_pages(chunk, false);
    for (size_t first = 0, end = 0; first < PAGES; first = ++end) {
        bool has_dirty = false;
        for (; end < PAGES && chunk->states[end] != USED; end++) {
            has_dirty |= chunk->states[end] == DIRTY;
            chunk->states[end] = CLEAN;
        }
        if (has_dirty)
            discard_pages(chunk, first, end);
    }
    chunk->dirty = 0;
}

/* Pages are taken from the first dirty chunk, so the last is the least likely to be missed. */
void caw__chunks_release_one(struct caw__chunks *chunks) {
    struct chunk *chunk = (struct chunk *)chunks->dirty.previous;
    chunks->dirty_pages -= chunk->dirty;
    if (chunk->used) {
        discard_dirty_pages(chunk);
        refile(chunks, chunk);
        return;
    }
    ring_remove(&chunk->link);
    chunks->count--;
    munmap(chunk->start, CHUNK_BYTES);
    free(chunk);
}

#endif
