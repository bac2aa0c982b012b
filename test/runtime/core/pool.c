// Pooled blocks are distinct and aligned, and go back to their own thread and to the system.
// RUN: %build -O2 %if native %{ -DNATIVE %} %s -o %t && %t
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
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

/* Each size fills as many bytes, and leaves a few blocks. Nothing is trimmed. */
static void sizes_share_pages(void) {
    enum { BYTES = 16 << 20, SURVIVORS = 8 };
    memset(many, 0, sizeof many);
    long before = resident_bytes();
    for (size_t size = 128; size <= CAW__POOL_LARGEST; size += 120) {
        size_t count = BYTES / size;
        for (size_t i = 0; i < count; i++) {
            CHECK(many[i] = caw__block_alloc(size, 8));
            memset(many[i], 1, size);
        }
        CHECK(resident_bytes() - before <= BYTES + BYTES / 2);
        for (size_t i = 0; i < count; i++)
            if (i % (count / SURVIVORS))
                caw__block_free(many[i], size, 8);
    }
    caw_trim_memory();
    CHECK(resident_bytes() - before < BYTES / 3);
}

static void holes_are_filled(void) {
    allocate_many(NULL);
    long peak = resident_megabytes();
    unsigned seed = 1;
    for (int step = 0; step < 5 * MANY; step++) {
        void **block = &many[rand_r(&seed) % MANY];
        caw__block_free(*block, SIZE, 8);
        CHECK(*block = caw__block_alloc(SIZE, 8));
    }
    CHECK(resident_megabytes() < peak + 10);
    free_many(NULL);
    caw_trim_memory();
}

/* Swaps blocks with other threads, so that most are freed away from their heaps. */
static void *trade(void *seed) {
    static _Atomic(size_t *) market[512];
    unsigned state = (unsigned)(uintptr_t)seed;
    for (int step = 0; step < 5000; step++) {
        size_t words = 1 + (size_t)rand_r(&state) % 8 * 30;
        size_t *block = caw__block_alloc(words * sizeof *block, _Alignof(size_t));
        CHECK(block);
        block[0] = block[words - 1] = words;
        if ((block = atomic_exchange(&market[rand_r(&state) % 512], block))) {
            CHECK_EQ(block[block[0] - 1], block[0]);
            caw__block_free(block, block[0] * sizeof *block, _Alignof(size_t));
        }
    }
    return NULL;
}

static void trade_in_a_child(void) {
    int status = 0;
    pid_t child = fork();
    if (!child) {
        alarm(60);
        trade(NULL);
        caw_trim_memory();
        _exit(0);
    }
    CHECK_EQ(waitpid(child, &status, 0), child);
    CHECK_EQ(status, 0);
}

static void threads_trade_end_and_fork(void) {
    enum { THREADS = 4 };
    for (uintptr_t round = 0; round < 20; round++) {
        pthread_t threads[THREADS];
        for (uintptr_t i = 0; i < THREADS; i++)
            CHECK_EQ(pthread_create(&threads[i], NULL, trade, (void *)(round * THREADS + i)), 0);
        trade_in_a_child();
        for (int i = 0; i < THREADS; i++)
            CHECK_EQ(pthread_join(threads[i], NULL), 0);
    }
}

int main(void) {
    sizes_share_pages();
    holes_are_filled();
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

    threads_trade_end_and_fork();
#ifdef NATIVE /* an emulator keeps memory of its own for each thread */
    CHECK(resident_megabytes() < before + 16);
#endif
}
