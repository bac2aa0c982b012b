// Each allocation of the pool itself fails in turn. That gives NULL, and the pool goes on working.
// RUN: %build -O2 %s -Wl,--wrap=calloc,--wrap=mmap -o %t && %t
#include <pthread.h>
#include <sys/mman.h>

#include <cawait/core.h>

#include "check.h"

enum { BLOCKS = 3000, SIZE = 1000 }; /* more than one chunk holds */

static int calls, failing, refusals;

void *__real_calloc(size_t count, size_t size);
void *__real_mmap(void *address, size_t size, int access, int flags, int fd, off_t offset);

void *__wrap_calloc(size_t count, size_t size) {
    return ++calls == failing ? NULL : __real_calloc(count, size);
}

void *__wrap_mmap(void *address, size_t size, int access, int flags, int fd, off_t offset) {
    return ++calls == failing ? MAP_FAILED : __real_mmap(address, size, access, flags, fd, offset);
}

static void *fill_and_empty(void *unused) {
    static void *blocks[BLOCKS];
    for (int i = 0; i < BLOCKS; i++)
        while (!(blocks[i] = caw__block_alloc(SIZE, 8)))
            CHECK_EQ(++refusals, 1);
    for (int i = 0; i < BLOCKS; i++)
        caw__block_free(blocks[i], SIZE, 8);
    return unused;
}

int main(void) {
    do {
        pthread_t thread;
        failing++;
        calls = refusals = 0;
        CHECK_EQ(pthread_create(&thread, NULL, fill_and_empty, NULL), 0);
        CHECK_EQ(pthread_join(thread, NULL), 0);
        CHECK_EQ(refusals, calls >= failing);
    } while (refusals);
    CHECK(failing > 5); /* a heap, and for each of two chunks a record and a mapping */
}
