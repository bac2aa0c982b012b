// RUN: %four_ways(%s %S/Inputs/elsewhere.c -pthread)

/* Faults that other coroutine compilers have shipped. */
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#include "twice.h"

DEFINE_ID

static int total, *escaped;

static async int hit(int event) {
    return note(await id(event));
}

static async void add_one(void) {
    total += await id(1);
}

static async void shared_slots_and_early_reads(void) {
    CHECK_EQ(await id(7) * 10 + await id(2), 72);
    caw_waker waker = {ignore_wake};
    caw_coro *first = caw_new(add_one()), *second = caw_new(add_one());
    total = 0;
    caw_coro_poll(first, &waker);
    caw_coro_poll(second, &waker);
    drive(first);
    drive(second);
    int a[1] = {1};
    a[note('n') - 'n'] += await id(5);
    CHECK(total == 2 && a[0] == 6);
    CHECK_NOTES("n");
}

static async void conditional_arms(void) {
    struct point {
        int x, y;
    } z = {0, 0};
    for (int c = 0; c < 2; c++) {
        c ? await hit('1') : await hit('2');
        (void)(0 && await hit('3'));
        CHECK_EQ((c ? (struct point){await hit('4'), 2} : z).y, 2 * c);
    }
    CHECK_NOTES("214");
}

static async int bump(void) {
    return await id(++total);
}

static async void asserts(int from) {
    total = from;
    assert(await bump() == 1);
    CHECK_EQ(total, 1);
}

static void assertion_shows_source(void) {
    int ends[2], status;
    char message[1024] = "";
    CHECK_EQ(pipe(ends), 0);
    if (fork() == 0) {
        dup2(ends[1], STDERR_FILENO);
        drive(caw_new(asserts(1)));
        _exit(0);
    }
    CHECK(wait(&status) > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
    CHECK(read(ends[0], message, sizeof message - 1) > 0);
    CHECK(strstr(message, "pitfalls.c") && strstr(message, " asserts: "));
    CHECK(strstr(message, "await bump() == 1"));
}

#define NDEBUG
#include <assert.h>

static async void does_not_assert(void) {
    total = await id(0);
    assert(await bump() == 1);
    CHECK_EQ(total, 0);
}

static async void escaped_locals(void) {
    int x = 5;
    struct {
        int row[1];
    } s = {{5}};
    escaped = &x;
    CHECK_EQ((await id(0), *escaped), 5);
    escaped = s.row;
    CHECK_EQ((await id(0), *escaped), 5);
    escaped = (int[]){5};
    CHECK_EQ((await id(0), *escaped), 5);
}

static async int hidden_reads(void) {
    int r = 5, last = 'z';
    defer note(last);
    defer r = await id(9);
    for (int k = 0; k < 3; k++)
        await hit('k');
    return r;
}

static async void back_edges_and_cleanups(void) {
    CHECK_EQ(await hidden_reads(), 5);
    CHECK_NOTES("kkkz");
}

static async void aligned(void) {
    _Alignas(64) char b[64];
    char *volatile address = b;
    await id(0);
    CHECK(address == b && (uintptr_t)address % 64 == 0);
}

static async void over_alignment(void) {
    async void (*pooled)(void) = aligned;
    caw_frame(aligned) frame;
    await aligned();
    await pooled();
    await caw_coro_await(caw_new(aligned()));
    await caw_coro_await(caw_init(&frame, aligned()));
}

static async generator(int) void inner(void) {
    defer await hit('i');
    yield(await id(1));
}

static async generator(int) void outer(void) {
    defer await hit('o');
    yield_from(inner());
}

static async void close_reaches_delegate(void) {
    await_foreach (int x, outer())
        if (x)
            break;
    CHECK_NOTES("io");
}

static generator(int) void sets_errno(void) {
    for (int code = 1;; code++) {
        errno = code;
        yield(errno);
    }
}

static void *resume_on_thread(void *handle) {
    errno = 0;
    CHECK(caw_gen_next((caw_gen(int))handle, NULL) && errno == 2);
    return NULL;
}

static void errno_follows_thread(void) {
    pthread_t thread;
    caw_gen(int) g = caw_new(sets_errno());
    CHECK(caw_gen_next(g, NULL) && errno == 1);
    CHECK_EQ(pthread_create(&thread, NULL, resume_on_thread, (void *)g), 0);
    pthread_join(thread, NULL);
    CHECK(errno != 2);
    caw_gen_close(g);
}

async int elsewhere(int value);

static async void many_awaits(void) {
    int sum = 0;
    for (int i = 0; i < 1000000; i++)
        sum += await elsewhere(1);
    CHECK_EQ(await id(sum), 1000000);
}

enum { DEEP = 100000 };

static async int descend(int depth) {
    return depth ? await descend(depth - 1) + await id(1) : await id(0);
}

static generator(int) void delegate(int depth) {
    defer total++;
    if (depth)
        yield_from(delegate(depth - 1));
    yield(depth);
}

static async void depth(void) {
    CHECK_EQ(await descend(DEEP), DEEP);
    int next = total = 0;
    foreach (int x, delegate(DEEP))
        CHECK_EQ(x, next++);
    foreach (int x, delegate(DEEP))
        if (x == 0)
            break;
    CHECK(next == DEEP + 1 && total == 2 * next);
}

static void *on_small_stack(void *nothing) {
    RUN(many_awaits());
    RUN(depth());
    return nothing;
}

static void stack_stays_shallow(void) {
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    CHECK_EQ(pthread_attr_setstacksize(&attributes, 256 << 10), 0);
    CHECK_EQ(pthread_create(&thread, &attributes, on_small_stack, NULL), 0);
    pthread_join(thread, NULL);
}

int main(void) {
    RUN(shared_slots_and_early_reads());
    RUN(conditional_arms());
    RUN(asserts(0));
    for (id_suspends = 0; id_suspends < 2; id_suspends++)
        assertion_shows_source();
    RUN(does_not_assert());
    RUN(escaped_locals());
    RUN(back_edges_and_cleanups());
    RUN(over_alignment());
    RUN(close_reaches_delegate());
    errno_follows_thread();
    stack_stays_shallow();
}
