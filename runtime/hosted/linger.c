/* Watching for mail for a moment before going to sleep.
 *
 * To be woken by the kernel takes many times longer than a call on another loop does. So a loop
 * that has just had mail expects more. Each time that none comes, it waits twice as long to try
 * again. */
#include "backend/spin.h"

#include "hosted.h"

#if CAW__HAS_IO
#define LINGER_TIME (50 * CAW_US)
enum { MOST_SKIPS = 256, PAUSES_PER_LOOK = 8 };

static bool watch(struct caw__hosted *hosted, caw_ns end) {
    do {
        for (int i = 0; i < PAUSES_PER_LOOK; i++) {
            if (atomic_load_explicit(&hosted->loop.needs_attention, memory_order_relaxed))
                return true;
            caw__relax();
        }
        if (has_pending_io(&hosted->loop) && caw__backend_wait(hosted->backend, 0))
            return true;
    } while (caw_port_now() < end);
    return false;
}

bool caw__linger(struct caw__loop *loop, caw_ns deadline) {
    struct caw__hosted *hosted = hosted_of(loop);
    if (!hosted->has_had_mail)
        return false;
    hosted->has_had_mail = false;
    if (hosted->skips_left) {
        hosted->skips_left--;
        return false;
    }
    caw_ns end = caw_port_now() + LINGER_TIME;
    if (deadline < end)
        return false;
    if (watch(hosted, end)) {
        hosted->skips /= 2;
        return true;
    }
    hosted->skips = hosted->skips < MOST_SKIPS ? 2 * hosted->skips + 1 : hosted->skips;
    hosted->skips_left = hosted->skips;
    return false;
}
#endif
