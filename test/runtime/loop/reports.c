// The tree of tasks, and the reports that use it, in an optimised build.
// RUN: %build -Wno-blocking-call -Wno-uncancellable-loop -O2 %s -o %t
// RUN: %virtual %t tree | FileCheck %s --strict-whitespace
// RUN: %virtual %t crowd | FileCheck %s --check-prefix=CROWD
// RUN: %virtual %t ignore 2>&1 | FileCheck %s --check-prefix=IGNORE
// RUN: env CAW_SLOW_TASK_MS=20 %t slow 2>&1 | FileCheck %s --check-prefix=SLOW
// After a signal, qemu-i386 7.2 leaves a thread with the thread-local storage of the newest one.
// RUN: %if !qemu-i386 %{ env CAW_DUMP_SIGNAL=USR1 %python %S/Inputs/interrupt.py ready:SIGUSR1,waits:SIGTERM %t | FileCheck %s --check-prefix=SIGNAL --implicit-check-not=deadlock %}
// RUN: %build %root/docs/examples/deadlock.c -o %t.deadlock
// RUN: %python %S/Inputs/interrupt.py deadlock:SIGINT %t.deadlock | FileCheck %s --check-prefix=DEADLOCK
#include <string.h>
#include <unistd.h>

#include <cawait.h>

// CHECK:      {{^}}loop 1{{$}}
// CHECK-NEXT: {{^}}task {{.*}} (main) is running
// CHECK-NEXT: {{^}}  group {{.*}} (limit 2)
// CHECK-NEXT: {{^}}    task {{.*}} "a \x22name\x22\x0a" waits for a timer that fires in 2.000 s
static async void embedded(void) {
    // CHECK-NEXT: {{^}}        at embedded ({{.*}}reports.c:[[@LINE+1]])
    await caw_sleep(3 * CAW_SEC);
}

static async generator(int) void source(void) {
    // CHECK-NEXT: at source ({{.*}}reports.c:[[@LINE+1]])
    await embedded();
    yield(1);
}

static async void recursive(int depth) {
    if (!depth) {
        // CHECK-NEXT: at recursive ({{.*}}reports.c:[[@LINE+1]])
        await_foreach (int value, source())
            (void)value;
        return;
    }
    // CHECK-COUNT-2: at recursive ({{.*}}reports.c:[[@LINE+1]])
    await recursive(depth - 1);
}

static async void named(void) {
    caw_task_set_name(caw_current_task(), "a \"name\"\n");
    // CHECK-NEXT: at named ({{.*}}reports.c:[[@LINE+1]])
    await recursive(2);
}

// CHECK-NEXT: {{^}}    task {{.*}} waits for the end of task [[HELPER:(0x)?[0-9a-f]+]]
// CHECK:      {{^}}    task {{.*}} has not started
// CHECK:      {{^}}task [[HELPER]] waits for an item from channel
static async void tree(void) {
    caw_channel(int) channel = caw_channel_new(int, 0);
    defer caw_channel_free(channel);
    caw_with_group(group);
    caw_group_limit(&group, 2);
    caw_task *helper = caw_spawn(caw_channel_recv(channel, NULL));
    caw_group_spawn(&group, named());
    caw_group_spawn(&group, caw_join(helper));
    caw_group_spawn(&group, embedded());
    await caw_sleep(CAW_SEC);
    caw_dump_tasks(stdout);
}

static async void two_waits(void) {
    caw_event never = {0};
    await caw_all(embedded(), caw_select(caw_event_wait(&never), caw_sleep(CAW_FOREVER)));
}

// CROWD:      (main) is running
// CROWD-NEXT: group
// CROWD-NEXT: task {{.*}} (one of 1000 alike) waits for a timer
// CROWD-NEXT: at embedded
// CROWD-NEXT: task {{.*}} (one of 500 alike) waits for the end of group
// CROWD-NEXT: at two_waits
// CROWD-NEXT: group
// CROWD-NEXT: task {{0x[0-9a-f]+}} waits for a timer
// CROWD-NEXT: at embedded
// CROWD-NEXT: task {{0x[0-9a-f]+}} waits for the first of: event {{.*}}; a timer that never fires
// CROWD-NOT:  task 0x
static async void crowd(void) {
    caw_with_group(group);
    for (int i = 0; i < 1000; i++) {
        caw_group_spawn(&group, embedded());
        if (i % 2)
            caw_group_spawn(&group, two_waits());
    }
    await caw_sleep(CAW_SEC);
    caw_dump_tasks(stdout);
}

static async void ignores(void) {
    // IGNORE: ignoring cancellation
    // IGNORE-NEXT: task {{.*}} (cancelled)
    // IGNORE-NEXT: at ignores ({{.*}}reports.c:[[@LINE+3]])
    // IGNORE-NOT: ignoring
    for (int i = 0; i < 100000; i++)
        await caw_sleep(1);
}

static async void times_out_often(void) {
    for (int i = 0; i < 10000; i++)
        await caw_wait_for(1, caw_sleep(2));
}

static async void hogs(void) {
    // SLOW: a task held the loop for {{[0-9.]+}} ms
    // SLOW: at hogs ({{.*}}reports.c:[[@LINE+2]])
    usleep(30000);
    await caw_checkpoint();
}

// DEADLOCK: deadlock: every task is waiting
// DEADLOCK: "first" waits for mutex {{.*}}, held by task {{.*}} "second"
// DEADLOCK-NEXT: at transfer ({{.*}}deadlock.c:{{[0-9]+}})
// DEADLOCK: "second" waits for mutex {{.*}}, held by task {{.*}} "first"
// DEADLOCK: ended by SIGINT

async int main(int argc, char **argv) {
    const char *mode = argv[argc - 1];
    if (strcmp(mode, "tree") == 0) {
        await tree();
    } else if (strcmp(mode, "crowd") == 0) {
        await crowd();
    } else if (strcmp(mode, "ignore") == 0) {
        await caw_all(caw_wait_for(0, ignores()), times_out_often());
    } else if (strcmp(mode, "slow") == 0) {
        await hogs();
    } else {
        fputs("ready\n", stderr);
        // SIGNAL: (main) waits for a timer that never fires
        // SIGNAL-NEXT: at main ({{.*}}reports.c:[[@LINE+1]])
        await caw_sleep(CAW_FOREVER);
    }
    return 0;
}
