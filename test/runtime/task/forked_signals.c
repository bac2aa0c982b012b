// A forked child has none of its parent's signal watches, and can dump the tasks of its own loop.
// REQUIRES: unemulated
// RUN: %build %s -o %t && env CAW_DUMP_SIGNAL=USR1 %t 2>&1 | FileCheck %s
// CHECK: the tasks of one loop
// CHECK: "in the child"
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cawait.h>

#include "check.h"

static bool interrupts_child = true;

/* Registered first, so the signal comes before the runtime has learnt of the fork. */
static void interrupt_child(void) {
    if (interrupts_child)
        raise(SIGTERM);
}

static async void expect_no_signal(void) {
    CHECK_EQ(await caw_wait_for(10 * CAW_MS, caw_signal_wait(SIGTERM)), -ETIMEDOUT);
}

static async void dump_own_tasks(void) {
    caw_task_set_name(caw_current_task(), "in the child");
    raise(SIGUSR1);
    await caw_sleep(CAW_MS);
}

int main(void) {
    int status = 0;
    pthread_atfork(NULL, NULL, interrupt_child);
    CHECK_EQ(caw_signal_watch(SIGTERM), 0);
    if (!fork())
        _exit(0);
    CHECK(wait(&status) > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
    CHECK_EQ(caw_run(expect_no_signal()), 0);

    interrupts_child = false;
    if (!fork())
        _exit(caw_run(dump_own_tasks()));
    CHECK(wait(&status) > 0 && status == 0);
    raise(SIGTERM);
    CHECK_EQ(caw_run(caw_signal_wait(SIGTERM)), 0);
}
