/* When a loop gives the memory of its frames back to the system.
 *
 * Pages that are free are marked, and those that nothing has needed a second later are released.
 * That is done a step at a time, with a turn of the loop between steps. */
#include "core/heap.h"
#include "loop.h"

#define TRIM_DELAY CAW_SEC

caw_ns caw__trim_when_due(struct caw__loop *loop) {
    if (loop->trim_time) {
        caw_ns left = loop->trim_time - caw__real_now();
        if (left > 0)
            return left;
        if (caw__heap_trim_step())
            return 0;
        loop->trim_time = 0;
    }
    if (!caw__heap_has_surplus())
        return CAW_FOREVER;
    caw__heap_mark_surplus();
    loop->trim_time = caw__real_now() + TRIM_DELAY;
    return TRIM_DELAY;
}
