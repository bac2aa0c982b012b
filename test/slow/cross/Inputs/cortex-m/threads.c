/* Two preemptive threads with a loop each, which talk through futures. */
#include "loops.h"
#include "switcher.h"

enum { ROUNDS = 4000 };

static caw_future question, answer, second_has_ended;
static int timeouts[2];

/* Short timeouts race with the other thread, and the future is cleared as soon as it is seen. */
static async intptr_t take(caw_future *future, int round, int *timed_out) {
    intptr_t value = -1;
    caw_ns start = caw_now();
    caw_with_timeout(patience, CAW_SEC);
    if (await caw_wait_for(round % 50 * 10 * CAW_US, caw_future_wait(future, &value)) < 0) {
        ++*timed_out;
        EXPECT(await caw_future_wait(future, &value) == 0);
    }
    EXPECT(caw_now() - start < CAW_SEC / 2);
    *future = (caw_future){0};
    return value;
}

/* What a thread knows of its running task survives a switch. */
static async void keep_busy(void) {
    caw_task *self = caw_current_task();
    do {
        caw_with_shield();
        for (volatile int i = 0; i < 10; i++)
            EXPECT(caw_current_task() == self && !caw_cancelled());
    } while (await caw_checkpoint() == 0);
}

static async void ask(int first) {
    for (int i = first; i < first + ROUNDS; i++) {
        EXPECT(caw_future_resolve(&question, i));
        EXPECT(await take(&answer, i, &timeouts[0]) == 2 * i);
    }
}

static async void reply(int first) {
    for (int i = first; i < first + ROUNDS; i++) {
        EXPECT(await take(&question, i / 7, &timeouts[1]) == i);
        EXPECT(caw_future_resolve(&answer, 2 * i));
    }
}

/* Each loop first sleeps between messages, and then has other work. */
static async void second_main(void) {
    await reply(0);
    EXPECT(await caw_race(reply(ROUNDS), keep_busy()) == 0);
}

static void second_thread(void) {
    static caw_frame(second_main) frame;
    EXPECT(caw_run_coro(caw_init(&frame, second_main())) == 0);
    caw_future_resolve(&second_has_ended, 0);
}

async int main(void) {
    switcher_start(second_thread);
    await ask(0);
    EXPECT(await caw_race(ask(ROUNDS), keep_busy()) == 0);
    EXPECT(await caw_wait_for(CAW_SEC, caw_future_wait(&second_has_ended, NULL)) == 0);
    EXPECT(switcher_preemptions > ROUNDS);
    for (int i = 0; i < 2; i++)
        EXPECT(timeouts[i] > ROUNDS / 10 && timeouts[i] < 2 * ROUNDS - ROUNDS / 10);
    return 0;
}
