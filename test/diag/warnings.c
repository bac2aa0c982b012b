// RUN: %expect %s
// RUN: not %cawait %s -Werror -Wno-blocking-call -Wno-dangling-task -Wno-return-type -Wno-implicit-int -Wno-lone-defer 2>&1 | FileCheck %s --implicit-check-not=[-W
// RUN: %cawait %s -Werror -Wno-blocking-call -Wno-dangling-task -Wno-uncancellable-loop -Wno-return-type -Wno-implicit-int -Wno-lone-defer -o %t.c 2>&1 | count 0
// CHECK: error: this loop drops {{.*}} [-Wuncancellable-loop]

/* Each warning, beside the right code that is closest to it. */
#include <netdb.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>
#include <cawait.h>

async int use(int *value);

async void blocks(pthread_mutex_t *mutex) {
    // warning: 'sleep' blocks the thread, and every task on it [-Wblocking-call] => await caw_sleep
    sleep(1);
    // warning: 'pthread_mutex_lock' blocks => a caw_mutex is for the tasks of one loop
    pthread_mutex_lock(mutex);
    // warning: 'system' blocks => caw_process_start
    system("true");
    // warning: 'getaddrinfo' blocks => await caw_resolve
    getaddrinfo("", "", NULL, NULL);
    await caw_offload(NULL, sleep(1));
}

generator(int) void may_block(void) {
    yield(sleep(1));
}

async void endless(int way) {
    // warning: it can never be cancelled [-Wuncancellable-loop] => leave it when a wait fails
    for (;;)
        await caw_sleep(1);
    while (await caw_sleep(1) == 0) {}
    while (1) {
        await caw_sleep(1);
        if (caw_cancelled())
            break;
    }
}

async int forgets(int way) {
    if (way)
        return 1;
    // warning: 'forgets' can reach its end without returning a value [-Wreturn-type] => add a 'return'
}

async int returns_nothing(void) {
    // warning: 'returns_nothing' returns here without a value [-Wreturn-type] => give a value
    return;
}

// warning: 'untyped' has no return type [-Wimplicit-int] => put 'void'
generator(int) untyped(void) {
    yield(1);
}

async void lends(int *given) {
    // note: it is declared here
    int early = 0, result;
    // note: it is declared here
    int local = 0;
    caw_with_group(group);
    caw_group_spawn(&group, result = use(&early));
    caw_group_spawn(&group, use(given));
    {
        // note: it is declared here
        int inner = 0;
        // note: it is declared here
        int dest;
        // warning: a group's child is given 'inner', which may end first [-Wdangling-task] => before the group
        caw_group_spawn(&group, use(&inner));
        // warning: a group's child is given 'dest' => before the group
        caw_group_spawn(&group, dest = use(NULL));
        await caw_join(caw_spawn(dest = use(&inner)));
    }
    int *block = malloc(sizeof *block);
    // note: the 'defer' is here
    defer free(block);
    // warning: is given 'block', whose 'defer' may run first => before the group
    caw_group_spawn(&group, use(block));
    // warning: a detached task is given 'local' => on the heap
    caw_detach(caw_spawn(use(&local)));
    caw_detach(caw_spawn(result = use(given)));
    // warning: a task that is never joined is given 'result' => caw_join
    caw_spawn(result = use(given));
    caw_spawn(use(given));
}

caw_blocking int query(void);
caw_blocking int rmdir(const char *);
caw_blocking static void crunch(void) {}

async void marked(int file) {
    // warning: 'fsync' blocks => await caw_fsync
    fsync(file);
    // warning: 'sync' blocks => caw_offload
    sync();
    // warning: 'query' blocks => caw_offload
    query();
    // warning: 'rmdir' blocks => caw_offload
    rmdir("");
    // warning: 'crunch' blocks => caw_offload
    crunch();
    await caw_offload(NULL, query());
}

async void alone(int *block) {
    if (block)
        // warning: runs at once, because it is alone under an 'if' [-Wlone-defer] => inside the 'defer'
        defer free(block);
    else {
        // warning: 'caw_with_timeout' covers nothing => move it out
        caw_with_timeout(limit, CAW_MS);
    }
    defer if (block) free(block);
    if (block) {
        caw_with_shield();
        await use(block);
    }
}

async void keeps(void) {
    caw_coro *jobs[3];
    caw_task *tasks[3];
    int each[3];
    // note: it is declared here
    for (int i = 0; i < 3; i++) {
        // note: it is declared here
        int lap[1] = {i};
        // warning: kept for later is given 'lap', which may end first [-Wdangling-task] => by value
        jobs[i] = caw_new(use(lap));
        // warning: kept for later is given 'i' => by value
        tasks[i] = caw_spawn(use(&i));
    }
    for (int i = 0; i < 3; i++)
        jobs[i] = caw_new(use(&each[i]));
    for (int i = 0; i < 3; i++) {
        int lap = i;
        jobs[i] = caw_new(use(&lap));
        await caw_coro_await(jobs[i]);
        tasks[i] = caw_spawn(use(&lap));
        await caw_sleep(1);
    }
}
