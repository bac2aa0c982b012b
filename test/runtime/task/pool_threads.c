// A pool's threads retire, let faults reach handlers, and start afresh in a forked child.
// REQUIRES: unemulated
// RUN: %build -Wno-blocking-call %s -o %t && %t
// RUN: %build -Wno-blocking-call %tsan %s -o %t && %t retire
// RUN: %if native %{ %build -Wno-blocking-call -g -fsanitize=address %s -o %t %}
// RUN: %if native %{ not %t crash 2>&1 | FileCheck %s %}
// CHECK: AddressSanitizer: SEGV
// CHECK: in store_at
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cawait.h>

#include "check.h"

enum { BURST = 8, HANDLED = 42, PATIENCE_SECONDS = 60 };

static const char *self;

/* A wait status. The child is killed if it hangs. */
static int status_of_child(void (*run)(caw_pool *), caw_pool *pool) {
    int status = 0;
    pid_t child = fork();
    CHECK(child >= 0);
    if (!child) {
        run(pool);
        _exit(0);
    }
    for (int tries = 0; !waitpid(child, &status, WNOHANG); tries++) {
        if (tries == PATIENCE_SECONDS * 200)
            kill(child, SIGKILL);
        usleep(5000);
    }
    return status;
}

static void offload_once(caw_pool *pool) {
    pid_t process = 0;
    CHECK_EQ(caw_run(caw_offload(pool, process = getpid())), 0);
    CHECK_EQ(process, getpid());
}

static void offload_and_free(caw_pool *pool) {
    offload_once(pool);
    caw_pool_free(pool);
}

static void a_pool_works_after_fork(caw_pool *pool) {
    offload_once(pool);
    CHECK_EQ(status_of_child(offload_and_free, pool), 0);
    CHECK_EQ(status_of_child(caw_pool_free, pool), 0);
    offload_and_free(pool);
}

static void end_with_last_thread(caw_pool *pool) {
    offload_once(pool);
    offload_once(NULL);
    pthread_exit(NULL);
}

/* With musl 1.2.3, threads hang if the one that a fork has left calls pthread_exit. */
static void start_afresh(caw_pool *unused) {
    (void)unused;
    execl(self, self, "last", (char *)NULL);
    abort();
}

static void on_fault(int number) {
    _exit(number == SIGSEGV ? HANDLED : 1);
}

static void store_at(volatile int *address) {
    *address = 1;
}

static int descend(const volatile char *above) {
    volatile char room[512] = {*above};
    return *above ? descend(room) + *room : 0;
}

static void handle_faults(void) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_ONSTACK}, NULL);
}

static void crash(caw_pool *pool) {
    static int *volatile nowhere;
    caw_run(caw_offload(pool, store_at(nowhere)));
}

static void crash_with_handler(caw_pool *pool) {
    handle_faults();
    crash(pool);
}

static void overflow_with_handler(caw_pool *pool) {
    handle_faults();
    caw_run(caw_offload(pool, descend("on")));
}

static pthread_key_t census;
static pthread_barrier_t all_started;
static atomic_int counted_threads;

static void count_out(void *unused) {
    (void)unused;
    counted_threads--;
}

static void count_in(void) {
    if (!pthread_getspecific(census))
        counted_threads++;
    pthread_setspecific(census, &census);
    pthread_barrier_wait(&all_started);
}

static async void burst(caw_pool *pool) {
    caw_with_group(group);
    for (int i = 0; i < BURST; i++)
        CHECK_EQ(caw_group_spawn(&group, caw_offload(pool, count_in())), 0);
    CHECK_EQ(await caw_group_wait(&group), 0);
}

static int calls_on_this_thread(void) {
    static _Thread_local int calls;
    return ++calls;
}

static async void threads_retire_beside_a_trickle_of_calls(void) {
    caw_with_timeout(patience, PATIENCE_SECONDS * CAW_SEC);
    caw_pool *pool = caw_pool_new(BURST);
    pthread_key_create(&census, count_out);
    pthread_barrier_init(&all_started, NULL, BURST);
    caw_pool *single = caw_pool_new(1);
    int calls = 0;
    CHECK_EQ(await caw_offload(single, calls_on_this_thread()), 0);
    await burst(pool);
    while (counted_threads > 1) {
        CHECK_EQ(await caw_offload(pool, getpid()), 0);
        CHECK_EQ(await caw_sleep(CAW_MS), 0);
    }
    CHECK_EQ(await caw_offload(single, calls = calls_on_this_thread()), 0);
    CHECK_EQ(calls, 2); /* a pool of one keeps its thread */
    caw_pool_free(single);
    await burst(pool);
    caw_pool_free(pool);
    CHECK_EQ(counted_threads, 0);
}

int main(int argc, char **argv) {
    if (strcmp(argv[argc - 1], "crash") == 0)
        crash(NULL);
    if (strcmp(argv[argc - 1], "last") == 0)
        end_with_last_thread(caw_pool_new(2));
    self = argv[0];
    if (argc > 1)
        return caw_run(threads_retire_beside_a_trickle_of_calls());
    setenv("CAW_DUMP_SIGNAL", "USR1", 1); /* which must keep no thread either */
    caw_pool *pool = caw_pool_new(2);
    CHECK_EQ(status_of_child(start_afresh, NULL), 0);
    CHECK_EQ(status_of_child(crash_with_handler, pool), HANDLED << 8);
    CHECK_EQ(status_of_child(overflow_with_handler, pool), HANDLED << 8);
    a_pool_works_after_fork(pool);
    a_pool_works_after_fork(NULL);
}
