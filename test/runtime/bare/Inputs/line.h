/* An awaitable written by hand that parks: `await line_rises(&line)` gives 0 or CAW_CANCELED. */
#ifndef TEST_BARE_LINE_H
#define TEST_BARE_LINE_H

#include <cawait/core.h>

struct line {
    caw_waker *volatile waker;
    volatile int is_high;
    int looks;
};

caw_async int line_rises(struct line *line);

struct line_rises_co_wait {
    struct line *line;
    caw_parking parking;
};

static inline int line_rises_co_wait_step(struct line_rises_co_wait *self, caw_context *context,
                                          int *result) {
    struct line *line = self->line;
    (void)context;
    line->looks++;
    line->waker = caw_current_waker();
    int is_high = line->is_high;
    if (!is_high && !caw_cancelled())
        return caw_park(&self->parking);
    line->waker = NULL;
    *result = is_high ? 0 : CAW_CANCELED;
    if (is_high)
        line->is_high = 0;
    return CAW_DONE;
}

static inline int line_rises_co_wait_start(struct line_rises_co_wait *self, caw_context *context,
                                           int *result, struct line *line) {
    self->line = line;
    return line_rises_co_wait_step(self, context, result);
}

static inline void line_raise(struct line *line) {
    caw_waker *waker = line->waker;
    line->is_high = 1;
    if (waker)
        waker->wake(waker);
}

#endif
