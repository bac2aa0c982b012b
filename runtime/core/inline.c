/* Polls a call until it has finished. If it has to wait, caw_run_inline cancels it, and a barrier
 * panics. */
#include "message.h"
#include "polling.h"

struct inline_waker {
    caw_waker waker;
    volatile bool is_woken;
};

static void note_wake(caw_waker *waker) {
    ((struct inline_waker *)waker)->is_woken = true;
}

/* Whether it has finished. If not, it waits for something that has not happened yet. */
static bool run_while_ready(caw_coro *coro, struct inline_waker *self) {
    for (;;) {
        self->is_woken = false;
        enum poll_outcome outcome = poll_once(coro, &self->waker, true);
        if (outcome != POLL_WANTS_TURN && !(outcome == POLL_PARKED && self->is_woken))
            return outcome == POLL_FINISHED;
        if (self->is_woken)
            coro->host_flags |= CAW__MAYBE_WOKEN;
    }
}

static const char *awaited_by(const caw_coro *coro) {
    return coro->host ? host_of_polled_task()->calls->polled_task_waits_for(coro) : "its waker";
}

struct inline_run {
    caw_coro *coro;
    const char *name;
    bool is_barrier, had_loop, was_ready;
    struct caw__holdings holdings;
};

static bool has_lent_loop(const struct inline_run *run) {
    return !run->had_loop && caw__here.host && caw__here.host->loan;
}

static void poll_to_end(void *data) {
    struct inline_run *run = data;
    struct inline_waker self = {{note_wake}, false};
    run->was_ready = run_while_ready(run->coro, &self);
    if (run->was_ready)
        return;
    if (run->is_barrier)
        FAIL_WITH("the barrier '", run->name, "' cannot suspend, but has to wait for ",
                  awaited_by(run->coro));
    caw_coro_cancel(run->coro);
    if (!run_while_ready(run->coro, &self))
        FAIL_WITH("caw_run_inline has cancelled '", run->name, "', which still waits for ",
                  awaited_by(run->coro));
}

#if CAW__SEES_JUMPS
/* With no catcher around it, the jump may land in plain code, which will not free anything. */
static void abandon_inline_run(void *data) {
    struct inline_run *run = data;
    caw__condemn_chain(run->coro, NULL);
    if (has_lent_loop(run))
        caw__here.host->loan->abandon();
    caw__end_holdings(&run->holdings);
    if (caw__holdings() == &run->holdings)
        caw__free_condemned();
}
#endif

static int run_inline(caw_coro *coro, const char *name, bool is_barrier) {
    struct inline_run run = {
        .coro = coro, .name = name, .is_barrier = is_barrier, .had_loop = caw__here.host};
#if CAW__SEES_JUMPS
    caw__run_in_nest(poll_to_end, abandon_inline_run, &run, &run.holdings);
    caw__end_holdings(&run.holdings);
#else
    poll_to_end(&run);
#endif
    if (has_lent_loop(&run))
        caw__here.host->loan->close();
    caw_coro_free(coro);
    return run.was_ready ? 0 : CAW_CANCELED;
}

int caw__run_inline(caw_coro *coro, const char *name) {
    return coro ? run_inline(coro, name, false) : CAW_NOMEM;
}

void caw__run_barrier(caw_coro *call, const char *place) {
    run_inline(caw__need(call), place, true);
}

/* It is resumed a second time only once its callee has finished. */
static int resume_variadic(caw_coro *head, caw_context *context) {
    struct caw__variadic *root = (struct caw__variadic *)head;
    return root->state++ ? CAW_DONE : root->caw_start(context, root);
}

void caw__run_variadic(struct caw__variadic *root, int (*start)(caw_context *, void *),
                       const char *place) {
    static const struct caw__type type = {.resume = resume_variadic,
                                          .size = sizeof *root,
                                          .align = _Alignof(struct caw__variadic),
                                          .frame_offset = offsetof(struct caw__variadic, state),
                                          .traits = CAW__IS_ASYNC};
    caw__begin(&root->head, &type, 0);
    root->state = 0;
    root->caw_start = start;
    run_inline(&root->head, place, true);
}
