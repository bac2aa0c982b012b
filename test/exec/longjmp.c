// RUN: %four_ways(%s)
// RUN: %if glibc %{ %build -O2 -D_FORTIFY_SOURCE=2 -fexceptions %s -o %t && %t %}
// RUN: %erased(%s)

/* A setjmp stays valid across suspensions, and a longjmp frees the frames that it abandons. */
#include <setjmp.h>
#include <signal.h>
#include "twice.h"
#ifndef ERASED
#include "allocator.h"
#endif

DEFINE_ID

static jmp_buf shared;

static __attribute__((noinline, noreturn)) void jump(jmp_buf buffer, int value) {
    longjmp(buffer, value);
}

static async int descend(jmp_buf buffer, int depth, int value) {
    await id(0);
    if (depth)
        return 1 + await descend(buffer, depth - 1, value);
    if (value)
        jump(buffer, value);
    return 0;
}

static async void from_any_depth(void) {
    static const int depths[] = {0, 1, 31, 32, 33, 100};
    for (volatile size_t i = 0; i < sizeof depths / sizeof *depths; i++) {
        jmp_buf buffer;
        volatile int stage = 0;
        switch (setjmp(buffer)) {
        case 0:
            CHECK_EQ(await descend(buffer, depths[i], 0), depths[i]);
            stage = 1;
            await descend(buffer, depths[i], 5);
            abort();
        case 5:
            CHECK_EQ(stage++, 1);
            await descend(buffer, depths[i], 6);
            abort();
        case 6:
            note('0' + await id(stage));
        }
    }
    CHECK_NOTES("222222");
}

static async int keeps_locals(int parameter) {
    const int before = parameter * 2;
    char text[8] = "kept";
    volatile int laps = 0;
    if (_setjmp(shared))
        note('j');
    await id(0);
    if (++laps < 4)
        _longjmp(shared, 0);
    return parameter + before + laps + (int)strlen(text);
}

static async void locals(void) {
    CHECK_EQ(await keeps_locals(10), 38);
    CHECK_NOTES("jjj");
}

static async void two_buffers(void) {
    jmp_buf outer, inner;
    if (setjmp(outer)) {
        note('o');
        CHECK_NOTES("bio");
        return;
    }
    if (setjmp(inner)) {
        note('i');
        await descend(outer, 2, 1);
    }
    note('b');
    await descend(inner, 2, 1);
    abort();
}

static async void latest_setjmp_wins(void) {
    volatile int lap = 0;
again:
    if (setjmp(shared))
        note('a');
    else if (lap++)
        await descend(shared, 1, 1);
    else if (setjmp(shared)) {
        note('b');
        goto again;
    } else
        await descend(shared, 1, 1);
    CHECK_NOTES("ba");
}

static jmp_buf *counted_buffer(void) {
    note('e');
    return &shared;
}

static async void operand_is_evaluated_once(void) {
    jmp_buf buffers[2];
    volatile int next = 0;
    if (!setjmp(*counted_buffer()))
        await descend(shared, 3, 1);
    if (!setjmp(buffers[next++]))
        await descend(buffers[0], 3, 1);
    CHECK_EQ(next, 1);
    CHECK_NOTES("e");
}

static async int is_blocked_after_jump(int saves_mask) {
    sigjmp_buf buffer;
    sigset_t set;
    if (!sigsetjmp(buffer, saves_mask)) {
        sigemptyset(&set);
        sigaddset(&set, SIGUSR1);
        sigprocmask(SIG_BLOCK, &set, NULL);
        await id(0);
        siglongjmp(buffer, 1);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, &set);
    return sigismember(&set, SIGUSR1);
}

static async void signal_masks(void) {
    CHECK_EQ(await is_blocked_after_jump(1), 0);
    CHECK_EQ(await is_blocked_after_jump(0), 1);
}

/* An interpreter's protected call: handlers are locals, linked into its state. */
struct handler {
    struct handler *previous;
    jmp_buf buffer;
    volatile int status;
};

struct state {
    struct handler *handler;
    int depth, caught;
};

#define TRY(handler, action)                                                                       \
    if (_setjmp((handler)->buffer) == 0) {                                                         \
        action                                                                                     \
    }

static async int run_protected(struct state *state, async void (*body)(struct state *)) {
    int depth = state->depth;
    struct handler handler;
    handler.status = 0;
    handler.previous = state->handler;
    state->handler = &handler;
    TRY(&handler, await body(state);)
    state->handler = handler.previous;
    state->depth = depth;
    return handler.status;
}

static void throw(struct handler * handler, int status) {
    handler->status = status;
    _longjmp(handler->buffer, 1);
}

static async void rethrow(struct state *state) {
    int status = ++state->depth < 200 ? await run_protected(state, rethrow) : 0;
    state->caught += status > 0;
    throw(state->handler, await id(status + 1));
}

static async void throw_to_outermost(struct state *state) {
    if (++state->depth < 50)
        await run_protected(state, throw_to_outermost);
    struct handler *handler = state->handler;
    while (handler->previous)
        handler = handler->previous;
    throw(handler, await id(state->depth));
}

static async void protected_calls(void) {
    struct state state = {0};
    CHECK_EQ(await run_protected(&state, rethrow), 200);
    CHECK_EQ(state.caught, 199);
    CHECK_EQ(await run_protected(&state, throw_to_outermost), 50);
    CHECK(!state.handler && !state.depth);
}

/* A decoder whose buffer goes when it is destroyed. Its memory then has another use. */
struct decoder {
    jmp_buf buffer;
};

static struct decoder arena;

static void destroy(struct decoder **decoder) {
    memset(*decoder, 'x', sizeof **decoder);
    *decoder = NULL;
}

static void check_arena_is_untouched(void) {
    for (size_t i = 0; i < sizeof arena; i++)
        CHECK_EQ(((const char *)&arena)[i], 'x');
}

static async void buffer_is_destroyed(void) {
    struct decoder *decoder = &arena;
    if (!setjmp(decoder->buffer))
        await descend(decoder->buffer, 2, 1);
    destroy(&decoder);
    await id(0);
    check_arena_is_untouched();
}

static async void buffer_is_destroyed_unseen(void) {
    struct decoder *decoder = &arena, *other_name = decoder;
    if (!setjmp(decoder->buffer))
        await descend(decoder->buffer, 2, 1);
    destroy(&other_name);
    await id(0);
    check_arena_is_untouched();
}

static async void buffer_is_freed(void) {
    struct decoder *decoder = malloc(1 << 22);
    if (!setjmp(decoder->buffer))
        await descend(decoder->buffer, 2, 1);
    free(decoder);
    await id(0);
}

static async void buffer_leaves_scope(void) {
    {
        jmp_buf buffer;
        if (!setjmp(buffer))
            await descend(buffer, 0, 1);
    }
    {
        struct decoder sharer;
        memset(&sharer, 'x', sizeof sharer);
        await id(0);
        arena = sharer;
    }
    check_arena_is_untouched();
}

int main(void) {
#ifndef ERASED
    count_blocks();
#endif
    RUN(from_any_depth());
    RUN(locals());
    RUN(two_buffers());
    RUN(latest_setjmp_wins());
    RUN(operand_is_evaluated_once());
    RUN(signal_masks());
    RUN(protected_calls());
    RUN(buffer_is_destroyed());
    RUN(buffer_is_destroyed_unseen());
    RUN(buffer_is_freed());
    RUN(buffer_leaves_scope());
#ifndef ERASED
    check_no_block_is_left();
#endif
}
