/* Uses what is tied to the native stack. Only `compare`, which qsort calls, has to stay plain. */
#include <alloca.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static jmp_buf failure;

static int weight(int value) {
    return value * 7 % 10;
}

static int compare(const void *a, const void *b) {
    return weight(*(const int *)a) - weight(*(const int *)b);
}

static void say_list(const char *format, va_list list) {
    vprintf(format, list);
    putchar('\n');
}

static void say(const char *format, ...) {
    va_list list;
    va_start(list, format);
    say_list(format, list);
    va_end(list);
    fflush(stdout);
}

static int weigh_all(int count, ...) {
    va_list list;
    int sum = 0;
    va_start(list, count);
    while (count--)
        sum += weight(va_arg(list, int));
    va_end(list);
    return weight(sum);
}

static int diagonal(int side, int square[side][side]) {
    int *found = alloca(side * sizeof *found);
    for (int i = 0; i < side; i++)
        found[i] = square[i][i];
    if (side > 4)
        longjmp(failure, side);
    return weigh_all(2, found[0], found[side - 1]);
}

static void show(int side) {
    int square[side][side];
    for (int i = 0; i < side * side; i++)
        square[i / side][i % side] = i;
    qsort(square, side, sizeof square[0], compare);
    say("%zu bytes, %d", sizeof square, diagonal(side, square));
}

static void attempt(int side) {
    if (setjmp(failure))
        say("%d is too large", side);
    else
        show(side);
}

int main(void) {
    for (int side = 1; side < 7; side++)
        attempt(side);
    return 0;
}
