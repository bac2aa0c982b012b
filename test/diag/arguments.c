// RUN: %expect %s

/* Variable arguments do not outlast the first suspension. */
#include <stdarg.h>
#include <cawait.h>

async int id(int value);
async int say(const char *format, ...);
async int take(va_list *list);
generator(int) void each(int count, ...);

async int reads(va_list list) {
    // note: the coroutine suspends here
    await id(0);
    // error: a 'va_list' is used after a suspension => read them all before that
    return va_arg(list, int);
}

async void starts_late(int count, ...) {
    va_list list;
    // note: the coroutine suspends here
    await id(0);
    // error: 'va_start' is used after a suspension => read them all before that
    va_start(list, count);
    va_end(list);
}

async void loops(int count, ...) {
    va_list list;
    va_start(list, count);
    while (count--)
        // error: a 'va_list' is used after a suspension => read them all before that
        // note: the coroutine suspends here
        await id(va_arg(list, int));
    va_end(list);
}

async void lends(int count, ...) {
    va_list list;
    va_start(list, count);
    // error: a pointer to this 'va_list' may be used after a suspension => pass the list itself
    await take(&list);
    // error: 'reads' takes a 'va_list', so its call cannot be deferred here => await the call
    await caw_wait_for(1, reads(list));
    va_end(list);
}

async int hides(int count, ...) {
    struct {
        va_list list;
    } holder;
    static va_list lasting;
    // error: this 'va_list' may be used after a suspension => a local variable of its own
    va_start(holder.list, count);
    // error: this 'va_list' may be used after a suspension => a local variable of its own
    va_copy(lasting, holder.list);
    await id(0);
    return va_arg(holder.list, int);
}

async int keeps(va_list list) {
    // error: a copy of this 'va_list' may be used after a suspension => va_copy
    __auto_type copy = list;
    await id(0);
    return va_arg(copy, int);
}

void defers(void) {
    // error: 'say' takes a variable number of arguments, so its call cannot be deferred => await it
    caw_run(say("%d", 1));
    // error: 'each' takes a variable number of arguments, so its call cannot be deferred => use 'yield_from'
    foreach (int value, each(1, 2))
        (void)value;
}
