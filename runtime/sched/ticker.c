/* Tickers. Only a tick that is taken moves one on, so one that loses a select is not lost. */
#include <limits.h>

#include "loop.h"

static caw_ns later_by(caw_ns time, caw_ns delay) {
    return delay > CAW_FOREVER - time ? CAW_FOREVER : time + delay;
}

/* Returns how many more ticks have fallen due. */
static int take_tick(caw_ticker *ticker) {
    caw_ns now = caw_now();
    if (now < ticker->next) /* another task has taken it */
        return 0;
    caw_ns missed = (now - ticker->next) / ticker->period;
    ticker->next = later_by(ticker->next + missed * ticker->period, ticker->period);
    return missed < INT_MAX ? (int)missed : INT_MAX;
}

int caw_tick_co_wait_start(struct caw_tick_co_wait *self, caw_context *context, int *result,
                           caw_ticker *ticker) {
    caw_wait *wait = &self->sleep.wait;
    self->ticker = NULL;
    if (caw_cancelled() || ticker->period <= 0)
        return caw_wait_ready(wait, result, caw_cancelled() ? -ECANCELED : -EINVAL);
    caw_ns now = loop_now(this_loop());
    if (!ticker->next)
        ticker->next = later_by(now, ticker->period);
    if (ticker->next <= now)
        return caw_wait_ready(wait, result, take_tick(ticker));
    self->ticker = ticker;
    return caw_sleep_co_wait_start(&self->sleep, context, result,
                                   ticker->next == CAW_FOREVER ? CAW_FOREVER : ticker->next - now);
}

int caw_tick_co_wait_step(struct caw_tick_co_wait *self, caw_context *context, int *result) {
    (void)context;
    *result = self->sleep.wait.result;
    if (self->ticker && !*result)
        *result = take_tick(self->ticker);
    return CAW_DONE;
}
