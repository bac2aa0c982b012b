// Ctrl-C cancels `async int main`, and then ends the process. Wine makes it of SIGINT.
// CHECK-TIDY: 100 defers ran
// CHECK-TIDY-NEXT: exited with 58
// CHECK-STUCK: stuck
// CHECK-STUCK-NEXT: forced exit
// CHECK-STUCK-NEXT: exited with 58
// CHECK-OWN: not cancelled
// CHECK-OWN: exited with 0
#include <signal.h>
#include <string.h>
#include <windows.h>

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

async int main(int argc, char **argv) {
    const char *mode = argv[argc - 1];
    caw_set_shutdown_timeout(strcmp(mode, "limited") == 0 ? CAW_SEC : CAW_FOREVER);
    if (strcmp(mode, "own") == 0)
        signal(SIGINT, handle);
    caw_with_group(group);
    for (int i = 0; i < 50; i++) {
        caw_group_spawn(&group, sleeper());
        caw_detach(caw_spawn(sleeper()));
    }
    await caw_checkpoint();
    say("ready");

    if (strcmp(mode, "own") == 0) {
        while (!handled)
            await caw_sleep(CAW_MS);
        say(await caw_sleep(50 * CAW_MS) ? "cancelled" : "not cancelled");
        return 0;
    }
    await caw_group_wait(&group);
    if (strcmp(mode, "tidy") != 0) {
        say("stuck");
        Sleep(INFINITE);
    }
    return 0;
}
