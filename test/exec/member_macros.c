// RUN: %four_ways(%s)
// RUN: %build -DAFTER %s -o %t && %t
// RUN: %build_clang -DAFTER %s -o %t && %t
// RUN: %cawait -I %S/../support %s -o %t.out.c --header %t.h
// RUN: echo 'int main(void) { return head; }' | %gcc -Dhead=0 -I %root/runtime/include -include %t.h -fsyntax-only -xc -

/* Macros may have the names of our members, and be defined before our headers or after them. */
#include "check.h"

#ifdef AFTER
#include <cawait.h>
#endif

#define head 1
#define frame (2)
#define result (numbers[0])
#define dest "text"
#define state 3
#define out (total)

#include <cawait.h>

async int pause_once(void);
struct pause_once_co_wait {
    caw_wait wait;
};
static int pause_once_co_wait_start(struct pause_once_co_wait *self, caw_context *context,
                                    int *value) {
    (void)context;
    return caw_wait_ready(&self->wait, value, 4);
}
CAW_WAIT_STEP(pause_once, wait)

static async int later(int value);

generator(int) int count(void) {
    int numbers[state] = {head};
    for (; result <= state; result++)
        yield(result);
    return frame;
}

static int plain(int value) {
    return value + frame;
}

async int main(void) {
    int total = 0, spawned = 0;
    long converted = 0;
    foreach (int x, count())
        out += await later(x);
    async int (*pointer)(int) = plain;
    await caw_all(spawned = plain(head), converted = later(state));
    CHECK_EQ(out + spawned + converted + await pointer(0) + await pause_once(), 22);
#ifdef __CAWAIT__ /* linters do not know the generated names */
    caw_frame(count) storage;
    int first = 0;
    count_co_init(&storage);
    CHECK(count_co_resume(&storage, &first) && first == head && *dest == 't');
    count_co_close(&storage);
#endif
    return await later(out) - 10;
}

static async int later(int value) {
    char bytes[state] = {head};
    await caw_checkpoint();
    return value + bytes[0];
}
