#include "waits.h"

#include <stdbool.h>
#include <stdio.h>

#include "check.h"

static long suspensions, most_suspended;

#ifdef PLAIN
#ifndef __wasm__
void suspend(void) {}
#endif
#else
static void witness(bool *ran) {
    *ran = true;
    suspensions++;
}

/* A spawn never runs its task inline, so the witness runs only if the whole chain of callers has
 * returned to the loop. Unlike a checkpoint, a join is a wait that a barrier refuses. */
async void suspend(void) {
    static long suspended;
    if (++suspended > most_suspended)
        most_suspended = suspended;
    bool ran = false;
    await caw_join(caw_spawn(witness(&ran)));
    CHECK(ran);
    suspended--;
}
#endif

void print_count(const char *name, long count) {
    fprintf(stderr, "count of %s: %ld\n", name, count);
}

void print_suspensions(void) {
    print_count("suspensions", suspensions);
    print_count("tasks suspended at once", most_suspended);
}
