// RUN: %build %asan %s -o %t && %virtual %t | diff - %S/Inputs/async_executor.out
// RUN: %build_clang -O2 %s -o %t && %virtual %t | diff - %S/Inputs/async_executor.out

/* An async function driven by hand, with a home-made awaitable: no loop and no heap. */
#include <stdio.h>
#include <cawait/keywords.h>

static int mailbox, wakes;
static caw_waker *reader;

async int take(void) {
    while (!mailbox) {
        reader = caw_current_waker();
        if (await caw_suspend() == CAW_CANCELED)
            return 0;
    }
    int v = mailbox;
    mailbox = 0;
    return v;
}

async int sum_of(int n) {
    int sum = 0;
    while (n--)
        sum += await take();
    return sum;
}

static void count_wake(caw_waker *self) {
    (void)self;
    wakes++;
}

int main(void) {
    static caw_frame(sum_of) frame;
    caw_waker waker = {count_wake};
    int sum = 0, next = 10;
    caw_coro *c = caw_init(&frame, sum = sum_of(3));
    while (caw_coro_poll(c, &waker)) {
        mailbox = next++;
        reader->wake(reader);
    }
    printf("sum=%d wakes=%d\n", sum, wakes);
}
