// RUN: %four_ways(%s)

/* `defer` with each kind of jump, in plain functions and in coroutines. */
#include "twice.h"

#pragma GCC diagnostic ignored "-Wlone-defer"

DEFINE_ID

static void leave(const char *name) {
    note(*name);
}

/* One body serves as a plain function, and as a coroutine whose defers suspend. */
#define DEFINE_EXITS(kind, name, value)                                                            \
    static kind int name(int way) {                                                                \
        static void *const targets[] = {&&inner, &&out};                                           \
        defer note(value('a'));                                                                    \
        for (int lap = 0; lap < 2; lap++) {                                                        \
            defer note(value('0' + lap));                                                          \
            defer note('c');                                                                       \
            switch (way) {                                                                         \
            case 0: {                                                                              \
                defer note(value('s'));                                                            \
                break;                                                                             \
            }                                                                                      \
            case 1:                                                                                \
                continue;                                                                          \
            case 2 ... 3:                                                                          \
                goto *targets[value(way - 2)];                                                     \
            case 4:                                                                                \
                goto out;                                                                          \
            default:                                                                               \
                return value(way);                                                                 \
            }                                                                                      \
        inner:                                                                                     \
            break;                                                                                 \
        }                                                                                          \
        note('.');                                                                                 \
    out:                                                                                           \
        return -1;                                                                                 \
    }

DEFINE_EXITS(, plain_exits, )
DEFINE_EXITS(async, async_exits, await id)

static async void exits(void) {
    static const char *const expected[] = {"sc0.a", "c0c1.a", "c0.a", "c0a", "c0a", "c0a"};
    for (int way = 0; way < 6; way++) {
        CHECK_EQ(plain_exits(way), way == 5 ? 5 : -1);
        CHECK_NOTES(expected[way]);
        CHECK_EQ(await async_exits(way), way == 5 ? 5 : -1);
        CHECK_NOTES(expected[way]);
    }
}

static async void shapes(void) {
    int laps = 0;
    {
        if (!laps)
            defer note('a');
        else
            note('!');
        for (int i = 0; i < 2; i++)
            defer note(await id('b'));
        defer {
            defer note(await id('e'));
            for (int i = 0;; i++) {
                defer note('d');
                if (await id(i))
                    break;
            }
            goto skip;
            note('!');
        skip:;
        }
        __attribute__((cleanup(leave))) char c = 'c';
        defer defer note('b');
        defer if (laps) note('!');
    }
    CHECK_NOTES("abbbcdde");
    {
    again:;
        int only_read_later = '0' + laps;
        defer note(only_read_later);
        {
            int only_read_later = await id('!');
            (void)only_read_later;
        }
        if (++laps < 3)
            goto again;
        only_read_later = 'z';
    }
    CHECK_NOTES("01z");
    int value = ({
        int inside = 1;
        defer inside = await id(2);
        inside;
    });
    CHECK_EQ(value, 1);
}

struct box {
    const int values[2];
};

static struct box plain_box(int early) {
    int first = 1;
    defer first = 9;
    if (early)
        return (struct box){{first, 2}};
    return (struct box){{first, 3}};
}

static async struct box async_box(void) {
    int first = 1;
    defer first = await id(9);
    return (struct box){{first, await id(2)}};
}

static int with_variable_length(int count) {
    int sum = 0;
    defer note('o');
    for (int lap = 0; lap < 2; lap++) {
        int values[count];
        defer sum += values[0];
        values[0] = lap + 1;
    }
    char last[count];
    defer note(last[0]);
    last[0] = 'l';
    return sum;
}

static int recurses(int depth) {
    defer note('0' + depth);
    return depth ? recurses(depth - 1) + 1 : 0;
}

static async void results(void) {
    CHECK(plain_box(1).values[0] == 1 && plain_box(0).values[1] == 3);
    struct box box = await async_box();
    CHECK(box.values[0] == 1 && box.values[1] == 2);
    CHECK(with_variable_length(2) == 3 && recurses(2) == 2);
    CHECK_NOTES("lo012");
}

static async void shielded(int *body, int *cleanup) {
    defer *cleanup = await caw_suspend();
    *body = await caw_suspend();
}

static void cancellation(void) {
    caw_waker waker = {ignore_wake};
    int body = 1, cleanup = 1;
    caw_coro *call = caw_new(shielded(&body, &cleanup));
    CHECK(caw_coro_poll(call, &waker));
    caw_coro_cancel(call);
    CHECK_EQ(drive(call), 1);
    CHECK(body == CAW_CANCELED && cleanup == 0);
}

int main(void) {
    defer CHECK_NOTES("m");
    RUN(exits());
    RUN(shapes());
    RUN(results());
    cancellation();
    note('m');
}
