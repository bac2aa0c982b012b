// RUN: %four_ways(%s)
// RUN: %erased(%s)

/* C's statements and jumps around suspensions. */
#include <setjmp.h>
#include <stdarg.h>
#include "twice.h"

DEFINE_ID

static async int hit(int event) {
    return note(await id(event));
}

static async void loops(void) {
    for (int k = 0; k < 3; k++)
        await hit('0' + k);
    CHECK_NOTES("012");
    for (int i = await hit('i') - 'i', j = 3; await hit('c') && i < j; await hit('s'), i++) {
        if (i == 1)
            continue;
        note('b');
    }
    CHECK_NOTES("icbscscbsc");
    int n;
    for (n = await id(0);; n += await id(1))
        if (n == 2)
            break;
    for (; await id(n);)
        n--;
    do {
        if (++n == 1)
            continue;
        note('d');
    } while (await hit('w') && n < 2);
    CHECK_NOTES("wdw");
    while (await id(n--))
        switch (n) {
        case 1:
            continue;
        default:
            note('x');
        }
    do
        await hit('o');
    while (0);
    while (await id(++n) < 3)
        ;
    CHECK_EQ(n, 3);
    CHECK_NOTES("xo");
    /* The body's name does not reach the step or the condition. */
    for (int i = 0; await id(i) < 2; i += await id(1)) {
        int i = await id('a');
        note(i);
    }
    do {
        int n = await id(0);
        note('0' + n);
    } while (await id(--n) > 1);
    CHECK_NOTES("aa00");
}

static async void branches(void) {
    for (int i = 0; i < 4; i++)
        if (await id(i) == 0)
            await hit('a');
        else if (await hit('?') && i == 1)
            note('b');
        else if (i == 2)
            for (int j = await id(0); j < 1; j++)
                note('c');
        else
            await hit('d');
    CHECK_NOTES("a?b?c?d");
}

static async int classify(int value) {
    switch (await id(value)) {
        int early;
    case 0:
        await hit('0');
        /* fall through */
    case 1:
        early = await hit('1');
        __attribute__((fallthrough));
    case 2 ... 4:
        early = await id(7);
        await id(0);
        return early;
    default:
        if (await id(value) > 100)
            break;
        // fallthrough
    case 5: {
        int inner = await id(5);
        return inner + await id(0);
    }
    case 6:
        if (value)
            return await id(6);
        else
            return 0;
    case 7:
        for (;;)
            if (await id(1))
                return 70;
    case 8:
        await id(0);
        abort();
    case 9:;
    }
    return -1;
}

static async void copy(char *to, const char *from, int count) {
    int laps = (count + 3) / 4;
    switch (count % 4) {
    case 0:
        do {
            *to++ = (char)await id(*from++);
            /* fall through */
        case 3:
            *to++ = (char)await id(*from++);
            /* fall through */
        case 2:
            *to++ = (char)await id(*from++);
            /* fall through */
        case 1:
            *to++ = (char)await id(*from++);
        } while (await id(--laps) > 0);
    }
}

static async void switches(void) {
    CHECK(await classify(0) == 7 && await classify(3) == 7 && await classify(50) == 5);
    CHECK(await classify(101) == -1 && await classify(6) == 6 && await classify(7) == 70);
    CHECK_NOTES("01");
    for (int count = 1; count < 9; count++) {
        char to[10] = "";
        await copy(to, "abcdefghi", count);
        CHECK(strlen(to) == (size_t)count && memcmp(to, "abcdefghi", (size_t)count) == 0);
    }
}

static async void gotos(void) {
    int laps = 0;
    goto inside;
    while (await id(laps) < 2) {
        int kept[2];
        note('t');
    inside:
        kept[0] = laps++;
        await id(0);
        note('0' + kept[0]);
    }
    CHECK_NOTES("0t1");
    if (0) {
    never:
        await hit('0' + laps);
        goto out;
    }
    for (int i = 0;; i++)
        for (int j = 0; j < 2; j++)
            if (await id(i + j) == 2)
                goto never;
out:
    CHECK_NOTES("2");
    /* An object lives from the start of its block, even above its declaration. */
    int *seen = NULL;
again:
    await id(0);
    if (seen) {
        CHECK_EQ(*seen, 4);
        goto last;
    }
    int late = 4, plain = 5;
    seen = &late;
    goto again;
last:
    CHECK_EQ(plain, 5);
    if (laps)
    labelled:
        await hit('l');
    else
        note('!');
    if (laps-- == 2)
        goto labelled;
    CHECK_NOTES("ll");
}

static async int interpret(const char *program) {
    static void *const operations[] = {&&add, &&twice, &&stop};
    int value = 0;
    void *next = operations[*program++ - '0'];
    await id(0);
    goto *next;
add:
    value += await id(1);
    goto *operations[await id(*program++ - '0')];
twice:
    value *= 2;
    next = operations[*program++ - '0'];
    await id(0);
    goto *next;
stop:
    return value;
}

static async void computed_gotos(void) {
    CHECK_EQ(await interpret("001012"), 10);
}

static void leave(const char *name) {
    note(*name);
}

static void release(void *pointer) {
    free(*(void **)pointer);
}

#define SCOPED __attribute__((cleanup(leave))) char

static async int cleans_up(int way) {
    SCOPED a = 'a', b = (char)await id('b');
    for (SCOPED c = 'c'; await id(1);) {
        __attribute__((cleanup(release))) char *block = malloc(1);
        const char d __attribute__((cleanup(leave))) = 'd';
        await id(0);
        if (way == 0)
            return a++;
        if (way == 1)
            break;
        if (way-- == 2)
            goto out;
        continue; // NOLINT(readability-redundant-control-flow)
    }
    note('.');
out:
    return ({
        SCOPED e = 'e';
        await id(e);
    });
}

static async void cleanups(void) {
    CHECK_EQ(await cleans_up(0), 'a');
    CHECK_NOTES("dcbb");
    CHECK_EQ(await cleans_up(1), 'e');
    CHECK_NOTES("dc.eba");
    await cleans_up(3);
    CHECK_NOTES("ddceba");
}

static int add_up(int count, va_list *list) {
    return count ? va_arg(*list, int) + add_up(count - 1, list) : 0;
}

static int total(int count, ...) {
    va_list list;
    va_start(list, count);
    int sum = add_up(count, &list);
    va_end(list);
    return sum;
}

/* What is tied to the native stack is fine between two suspensions. */
static async void native_stack(int count) {
    await id(0);
    {
        int lengths[count];
        lengths[count - 1] = total(2, 3, 4);
        count = lengths[count - 1] + (int)(sizeof lengths / sizeof *lengths);
    }
    CHECK_EQ(await id(count), 9);
    char last[await id(3)];
    char *scratch = __builtin_alloca(4);
    CHECK(sizeof last == 3 && strcpy(scratch, "abc")[1] == 'b');
}

static async void jumps_far(void) {
    static jmp_buf back;
    await id(0);
    if (!setjmp(back))
        longjmp(back, note('j'));
    CHECK_NOTES("j");
}

static async void nothing(void) {}

static async void returns_void(int early) {
    if (early)
        return await nothing();
    await hit('v');
}

static async int ends_in_abort(int fine) {
    if (await id(fine))
        return 1;
    abort();
}

static async int is_odd(int n);

static async int is_even(int n) {
    return n ? await is_odd(n - 1) : await id(1);
}

static async int is_odd(int n) {
    return n && await is_even(n - 1);
}

static async long fibonacci(int n) {
    return n < 2 ? await id(n) : await fibonacci(n - 1) + await fibonacci(n - 2);
}

static async void calls(void) {
    await returns_void(1);
    await returns_void(0);
    CHECK_NOTES("v");
    CHECK(await ends_in_abort(1) && await is_even(100) && !await is_odd(100));
    CHECK_EQ(await fibonacci(12), 144);
}

int main(void) {
    RUN(loops());
    RUN(branches());
    RUN(switches());
    RUN(gotos());
    RUN(computed_gotos());
    RUN(cleanups());
    RUN(native_stack(2));
    RUN(jumps_far());
    RUN(calls());
}
