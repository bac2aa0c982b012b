/* A function that really suspends, unless this is the plain build. */
#ifdef PLAIN
static int hook(int value) {
    return value + 1;
}
#else
#include <cawait.h>

static void nothing(void) {}

static async int hook(int value) {
    await caw_join(caw_spawn(nothing()));
    return value + 1;
}
#endif

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHOW(value) printf("%ld\n", (long)(value))
