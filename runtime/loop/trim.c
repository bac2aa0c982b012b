/* When a loop gives the memory of its frames back to the system. */
#include "loop.h"

enum { BURST_OF_TASKS = 4096 };
#define TRIM_DELAY CAW_SEC

/* Gives memory back a while after a burst of tasks, in case another follows. Returns how long that
 * is still to wait. */
caw_ns caw__trim_when_due(struct caw__loop *loop) {
    if (loop->ended - loop->ended_at_trim < BURST_OF_TASKS)
        return CAW_FOREVER;
    caw_ns now = caw__real_now();
    if (!loop->trim_time)
        loop->trim_time = now + TRIM_DELAY;
    if (now < loop->trim_time)
        return loop->trim_time - now;
    caw_trim_memory();
    loop->ended_at_trim = loop->ended;
    loop->trim_time = 0;
    return CAW_FOREVER;
}
