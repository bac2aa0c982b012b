/* Chooses the allocator of frames: the program's own, malloc, or the built-in pool of heap.c. */
#define _DEFAULT_SOURCE

#include "heap.h"

static caw_allocator replacement;

#if CAW__POSIX

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum source { UNCHOSEN, POOL, MALLOC };
static _Atomic enum source chosen;
static atomic_bool is_screened;

/* These symbols exist only when the program is linked with a sanitizer. */
#ifdef __APPLE__ /* whose linker wants even a weak one defined */
#include <dlfcn.h>

static bool has_sanitizer(void) {
    return dlsym(RTLD_DEFAULT, "__asan_init") || dlsym(RTLD_DEFAULT, "__tsan_init") ||
           dlsym(RTLD_DEFAULT, "__lsan_disable");
}
#else
extern void __asan_init(void) __attribute__((weak, visibility("default")));
extern void __tsan_init(void) __attribute__((weak, visibility("default")));
extern void __msan_init(void) __attribute__((weak, visibility("default")));
extern void __lsan_disable(void) __attribute__((weak, visibility("default")));

static bool has_sanitizer(void) {
    return __asan_init || __tsan_init || __msan_init || __lsan_disable;
}
#endif

/* valgrind preloads one library of its own, and a second for a tool that replaces malloc. */
static bool valgrind_watches_malloc(void) {
    const char *preloaded = getenv("LD_PRELOAD");
    const char *first = preloaded ? strstr(preloaded, "/vgpreload_") : NULL;
    return first && strstr(first + 1, "/vgpreload_");
}

/* A checker must see each block's life, so under one every block comes from malloc. */
static enum source choose_source(void) {
    bool is_watched = has_sanitizer() || valgrind_watches_malloc() || is_screened ||
                      caw__names_simulator(getenv("CAW_BACKEND"));
    enum source unchosen = UNCHOSEN;
    atomic_compare_exchange_strong(&chosen, &unchosen, is_watched ? MALLOC : POOL);
    return chosen;
}

static bool uses_malloc(size_t size, size_t align) {
    enum source source = atomic_load_explicit(&chosen, memory_order_relaxed);
    return (source ? source : choose_source()) == MALLOC || !caw__pooled(size, align);
}

static void *built_in_alloc(size_t size, size_t align) {
    if (!uses_malloc(size, align))
        return caw__heap_alloc(caw__size_class(size, align));
    if (align <= _Alignof(max_align_t))
        return malloc(size);
    void *block = NULL;
    return posix_memalign(&block, align, size) ? NULL : block;
}

static bool (*_Atomic screen)(void);

bool caw__screen_allocations(bool (*refuses)(void)) {
    is_screened = true;
    if (refuses)
        screen = refuses;
    return chosen != POOL;
}

void *caw__pool_alloc(size_t size, size_t align) {
    bool (*refuses)(void) = screen;
    if (CAW__UNLIKELY(refuses) && refuses())
        return NULL;
    if (replacement.allocate)
        return replacement.allocate(replacement.data, size, align);
    return built_in_alloc(size, align);
}

void caw__pool_free(void *block, size_t size, size_t align) {
    if (replacement.allocate)
        replacement.release(replacement.data, block, size, align);
    else if (uses_malloc(size, align))
        free(block);
    else
        caw__heap_free(block);
}

static bool built_in_is_used(void) {
    return chosen != UNCHOSEN;
}

#elif __STDC_HOSTED__
#include <stdlib.h>

static bool has_used_malloc;

/* The address that malloc gave lies just below the block. */
static void *aligned_malloc(size_t size, size_t align) {
    size_t slack = sizeof(void *) + align - 1;
    char *start = size <= SIZE_MAX - slack ? malloc(size + slack) : NULL;
    if (!start)
        return NULL;
    has_used_malloc = true;
    char *block = start + slack - ((uintptr_t)start + slack) % align;
    caw__memcpy(block - sizeof start, &start, sizeof start);
    return block;
}

void *caw__pool_alloc(size_t size, size_t align) {
    return replacement.allocate ? replacement.allocate(replacement.data, size, align)
                                : aligned_malloc(size, align);
}

void caw__pool_free(void *block, size_t size, size_t align) {
    void *start = NULL;
    if (replacement.allocate)
        replacement.release(replacement.data, block, size, align);
    else
        free(*(void **)caw__memcpy(&start, (char *)block - sizeof start, sizeof start));
}

static bool built_in_is_used(void) {
    return has_used_malloc;
}

#else

void *caw__pool_alloc(size_t size, size_t align) {
    return replacement.allocate ? replacement.allocate(replacement.data, size, align) : NULL;
}

void caw__pool_free(void *block, size_t size, size_t align) {
    replacement.release(replacement.data, block, size, align);
}

static bool built_in_is_used(void) {
    return false;
}

#endif

int caw_set_allocator(const caw_allocator *allocator) {
    if (!allocator || !allocator->allocate || !allocator->release)
        caw__fail("caw_set_allocator needs both an allocate and a release function");
    if (built_in_is_used())
        return CAW_BUSY;
    replacement = *allocator;
    return 0;
}
