// SIGINT and SIGTERM cancel `async int main`, and then end the process.
// DEFINE: %{interrupt} = %python %S/Inputs/interrupt.py
// RUN: %build -Wno-blocking-call %asan %s -o %t
// RUN: %{interrupt} ready:SIGINT %t tidy | FileCheck %s --check-prefix=TIDY -DNAME=SIGINT
// RUN: %{interrupt} ready:SIGTERM %t tidy | FileCheck %s --check-prefix=TIDY -DNAME=SIGTERM
// RUN: %{interrupt} ready:SIGINT,stuck:SIGTERM %t stuck | FileCheck %s --check-prefix=TWICE
// RUN: %{interrupt} ready:SIGINT %t limited | FileCheck %s --check-prefix=LIMITED
// RUN: %{interrupt} ready:SIGINT %t hasty | FileCheck %s --check-prefix=HASTY
// RUN: %{interrupt} - %t echo | FileCheck %s --check-prefix=TIDY -DNAME=SIGTERM
// RUN: %{interrupt} - %t repeat | FileCheck %s --check-prefix=REPEAT
// RUN: %{interrupt} ready:SIGINT %t own | FileCheck %s --check-prefix=OWN
// RUN: %{interrupt} ready:SIGINT sh -c 'trap "" INT; exec %t ignored' | FileCheck %s --check-prefix=OWN
// RUN: %{interrupt} ready:SIGTERM %t drains | FileCheck %s --check-prefix=DRAINS
// RUN: %{interrupt} ready:SIGTERM %t dawdles | FileCheck %s --check-prefix=DAWDLES
// RUN: %{interrupt} - %t drains-early | FileCheck %s --check-prefix=DRAINS
// TIDY: 100 defers ran
// TIDY-NEXT: ended by [[NAME]]
// TWICE: stuck
// TWICE-NEXT: forced exit: a second request
// TWICE-NEXT: a task is keeping the main loop from running
// TWICE-NEXT: (main) (cancelled) is running
// TWICE: ended by SIGTERM
// LIMITED: stuck
// LIMITED-NEXT: forced exit: the shutdown timeout has passed
// LIMITED: ended by SIGINT
// HASTY: ended by SIGINT
// REPEAT: ready
// REPEAT-NEXT: forced exit: a second request
// REPEAT: (one of 50 alike)
// REPEAT: ended by SIGTERM
// DRAINS: outlived the timeout
// DRAINS: exited with 3
// DAWDLES: outlived the timeout
// DAWDLES-NEXT: cancelled
// DAWDLES-NEXT: forced exit: the shutdown timeout has passed
// DAWDLES: (main) waits for a timer that never fires
// DAWDLES-NEXT: at drain
// DAWDLES: ended by SIGTERM
// OWN: not cancelled
// OWN: exited with 0
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include <cawait.h>

static int defers;
static volatile sig_atomic_t handled;

static void say(const char *line) {
    puts(line);
    fflush(stdout);
}

static void handle(int number) {
    handled = number;
}

static async void sleeper(void) {
    defer {
        await caw_sleep(CAW_MS);
        if (++defers == 100)
            puts("100 defers ran");
    }
    await caw_sleep(3600 * CAW_SEC);
}

static async int drain(bool dawdles, bool is_early) {
    caw_event stop = {0};
    caw_set_shutdown_timeout(500 * CAW_MS);
    if (is_early)
        raise(SIGTERM);
    caw_on_shutdown(&stop, dawdles ? 2 * CAW_SEC : CAW_FOREVER);
    defer caw_on_shutdown(NULL, 0);
    say("ready");
    if (await caw_event_wait(&stop) == 0 && await caw_sleep(600 * CAW_MS) == 0)
        say("outlived the timeout");
    if (dawdles && await caw_sleep(CAW_FOREVER) == -ECANCELED) {
        say("cancelled");
        caw_with_shield();
        await caw_sleep(CAW_FOREVER);
    }
    return 3;
}

async int main(int argc, char **argv) {
    const char *mode = argv[argc - 1];
    if (mode[0] == 'd')
        return await drain(strcmp(mode, "dawdles") == 0, strcmp(mode, "drains-early") == 0);
    caw_set_shutdown_timeout(strcmp(mode, "limited") == 0 ? 300 * CAW_MS : CAW_FOREVER);
    if (strcmp(mode, "hasty") == 0)
        caw_set_shutdown_timeout(0);
    if (strcmp(mode, "own") == 0)
        signal(SIGINT, handle);
    caw_with_group(group);
    for (int i = 0; i < 50; i++) {
        caw_group_spawn(&group, sleeper());
        caw_detach(caw_spawn(sleeper()));
    }
    await caw_checkpoint();
    say("ready");

    if (strcmp(mode, "own") == 0 || strcmp(mode, "ignored") == 0) {
        if (mode[0] == 'i')
            handled = raise(SIGINT) == 0;
        while (!handled)
            await caw_sleep(CAW_MS);
        say(await caw_sleep(CAW_MS) ? "cancelled" : "not cancelled");
        return 0;
    }
    if (strcmp(mode, "echo") == 0 || strcmp(mode, "repeat") == 0) {
        raise(SIGTERM);
        if (mode[0] == 'r')
            usleep(110000);
        raise(SIGTERM);
    }
    await caw_group_wait(&group);
    if (strcmp(mode, "tidy") != 0 && strcmp(mode, "echo") != 0) {
        say("stuck");
        for (;;)
            pause();
    }
    return 0;
}
