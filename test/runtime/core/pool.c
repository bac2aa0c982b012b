// Pooled blocks are distinct and aligned, and go back to their own thread and to the system.
// RUN: %build -O2 %s -o %t && %t
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include <cawait/core.h>

#include "check.h"
#include "resident.h"

enum { MANY = 200000, SIZE = 200 };

static void *many[MANY];

static void random_blocks_keep_their_contents(void) {
    static struct {
        unsigned char *bytes;
        size_t size, align;
    } held[4096];
    unsigned seed = 1;
    for (int step = 0; step < 300000; step++) {
        size_t i = (size_t)rand_r(&seed) % 4096;
        if (held[i].bytes) {
            CHECK_EQ(held[i].bytes[0], i % 251);
            CHECK(!memcmp(held[i].bytes, held[i].bytes + 1, held[i].size - 1));
            caw__block_free(held[i].bytes, held[i].size, held[i].align);
        }
        held[i].size = 1 + (size_t)rand_r(&seed) % 2500;
        held[i].align = (size_t)1 << rand_r(&seed) % 7;
        held[i].bytes = caw__block_alloc(held[i].size, held[i].align);
        CHECK(held[i].bytes && (uintptr_t)held[i].bytes % held[i].align == 0);
        memset(held[i].bytes, (int)(i % 251), held[i].size);
        if (step % 50000 == 0)
            caw_trim_memory();
    }
}

static void *allocate_many(void *unused) {
    for (int i = 0; i < MANY; i++) {
        many[i] = caw__block_alloc(SIZE, 8);
        CHECK(many[i]);
        memset(many[i], 1, SIZE);
    }
    return unused;
}

static void *free_many(void *unused) {
    for (int i = 0; i < MANY; i++)
        caw__block_free(many[i], SIZE, 8);
    return unused;
}

static void on_another_thread(void *(*run)(void *)) {
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, run, NULL), 0);
    CHECK_EQ(pthread_join(thread, NULL), 0);
}

int main(void) {
    random_blocks_keep_their_contents();
    long before = resident_megabytes();

    allocate_many(NULL);
    long peak = resident_megabytes();
    CHECK(peak > before + 30);
    for (int round = 0; round < 3; round++) {
        on_another_thread(free_many);
        allocate_many(NULL);
    }
    CHECK(resident_megabytes() < peak + 8);
    free_many(NULL);
    caw_trim_memory();
    CHECK(resident_megabytes() < before + 8);

    on_another_thread(allocate_many);
    free_many(NULL);
    CHECK(resident_megabytes() < before + 8);
}
