#include <stdarg.h>

#include <cawait/keywords.h>

async long far_list(int count, va_list list) {
    long sum = 0;
    while (count--)
        sum += va_arg(list, int);
    await caw_suspend();
    return sum;
}

async long far_sum(int count, ...) {
    va_list list;
    va_start(list, count);
    long sum = await far_list(count, list);
    va_end(list);
    return sum;
}
