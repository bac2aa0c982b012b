// RUN: %four_ways(%s)
// RUN: %erased(%s)

/* A stack of handlers, whose top changes while the buffers below it are still in use. */
#include <setjmp.h>
#include "twice.h"

DEFINE_ID

static struct handler {
    struct handler *below;
    jmp_buf buffer;
} *top;

static __attribute__((noreturn)) void throw(void) {
    struct handler *handler = top;
    top = top->below;
    longjmp(handler->buffer, 1);
}

static async void rethrow(int depth) {
    struct handler handler = {.below = top};
    top = &handler;
    if (setjmp(top->buffer))
        note('0' + depth);
    else if (depth)
        await rethrow(depth - 1);
    else if (await id(!top))
        return;
    throw();
}

static async void nested(void) {
    struct handler outer = {.below = top}, inner = {.below = &outer};
    top = &outer;
    if (setjmp(top->buffer)) {
        CHECK_NOTES("012i");
        return;
    }
    top = &inner;
    if (setjmp(top->buffer)) {
        note('i');
        throw();
    }
    await rethrow(2);
    abort();
}

/* The block after the handler's may get its storage, and write only a part of it. */
static async void storage_is_reused(size_t at) {
    {
        struct handler handler = {.below = top};
        top = &handler;
        if (setjmp(top->buffer))
            abort();
        await id(0);
        top = handler.below;
    }
    {
        volatile char bytes[sizeof(struct handler)];
        bytes[at] = 'x';
        await id(0);
        CHECK_EQ(bytes[at], 'x');
    }
}

int main(void) {
    RUN(nested());
    for (size_t at = 0; at < sizeof(struct handler); at++)
        RUN(storage_is_reused(at));
}
