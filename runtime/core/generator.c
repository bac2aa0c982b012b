/* Send, throw and close through a handle, for plain and for async generators. */
#include "nest.h"

int caw__gen_stopped(unsigned flags) {
    if (!(flags & CAW__FINISHED))
        caw__fail("resuming a generator that is running");
    return 0;
}

int caw__chain_next(caw_coro *gen, void *out) {
    caw_context context = {.leaf = gen->link, .out = out};
    if (CAW__UNLIKELY(!context.leaf))
        return caw__gen_stopped(gen->flags);
    if (caw__drives_in_nest())
        return caw__drive_in_nest(gen, &context) != CAW_DONE;
    gen->link = NULL;
    int status;
    do
        status = context.leaf->type->resume(context.leaf, &context);
    while (status == CAW__CALLED);
    if (CAW__UNLIKELY(status == CAW_DONE))
        return caw__keep_driving(gen, &context, status) != CAW_DONE;
    gen->link = context.leaf;
    return 1;
}

void caw__expect_sent(const caw_context *context, uint32_t expected) {
    const caw_coro *root = context->leaf;
    while (root && root->link && !(root->host_flags & CAW__TASK))
        root = root->link;
    uint32_t sent = root ? root->type->traits & CAW__IS_SENT(UINT32_MAX) : 0;
    if (sent && sent != expected)
        caw__fail("yield_from leads to a generator that is sent another type than the outermost");
}

static int needs_priming(const caw_coro *gen) {
    return (gen->type->traits & CAW__IS_SINK) && caw__unstarted(gen);
}

int caw__gen_send(caw_coro *gen, const void *sent, void *out) {
    caw__expect_generator(gen);
    if (!gen->link)
        return caw__gen_stopped(gen->flags);
    caw_context context = {.out = out};
    if (needs_priming(gen)) {
        int status = CAW__YIELDED;
        while (status == CAW__YIELDED)
            status = caw__drive_nested(gen, &context);
        if (status == CAW_DONE)
            return 0;
    }
    context.sent = sent;
    return caw__drive_nested(gen, &context) != CAW_DONE;
}

/* Ends an unstarted generator without running it or releasing its handle. */
static void abandon(caw_coro *gen) {
    if (gen->owned)
        gen->type->discard(gen);
    gen->link = NULL;
    gen->flags |= CAW__FINISHED;
}

int caw__gen_throw(caw_coro *gen, int code, void *out) {
    caw__expect_generator(gen);
    if (code >= 0)
        caw__fail("caw_gen_throw needs a negative code");
    if (!gen->link) {
        caw__gen_stopped(gen->flags);
        return code;
    }
    if (caw__unstarted(gen)) {
        abandon(gen);
        return code;
    }
    caw_context context = {.out = out, .signal = code};
    return caw__drive_nested(gen, &context) != CAW_DONE ? 1 : context.signal;
}

/* This comes first, since the pool keeps a link where a freed generator had its type. */
static void expect_unclosed(const caw_coro *gen) {
    if (gen->flags & CAW__CLOSED)
        caw__fail("closing a generator that has been closed already");
}

static void free_closed(caw_coro *gen) {
    gen->flags |= CAW__CLOSED;
    if (!(gen->flags & CAW__LENT))
        caw_coro_free(gen);
    else if (gen->link)
        abandon(gen);
}

void caw__gen_close(caw_coro *gen) {
    if (!gen)
        return;
    expect_unclosed(gen);
    if (gen->type->traits & CAW__IS_ASYNC)
        caw__fail("caw_gen_close of an async generator: use await caw_agen_close");
    if (!gen->link) {
        caw__gen_stopped(gen->flags);
    } else if (!caw__unstarted(gen)) {
        caw_context context = {.signal = CAW__CLOSE};
        caw__drive_nested(gen, &context);
    }
    free_closed(gen);
}

static int advance(struct caw__agen_run_co_wait *self, caw_context *inner, int *result) {
    int status = caw__drive_nested(self->gen, inner);
    while (self->held && status >= CAW__YIELDED) {
        if (status == CAW__RECEIVING) {
            inner->sent = self->held;
            self->held = NULL;
        }
        status = caw__drive_nested(self->gen, inner);
    }
    if (status == CAW_WAITING)
        return CAW_WAITING;
    self->gen->flags &= (uint16_t)~CAW__AWAITING;
    *result = status != CAW_DONE;
    return CAW_DONE;
}

int caw__agen_run_co_wait_start(struct caw__agen_run_co_wait *self, caw_context *context,
                                int *result, caw_coro *gen, const void *sent, void *out,
                                int signal) {
    caw__expect_generator(gen);
    if (gen->flags & CAW__AWAITING)
        caw__fail("resuming an async generator that is running or in an await");
    if (signal && gen->link && caw__unstarted(gen))
        abandon(gen);
    if (!gen->link) {
        *result = 0;
        return CAW_DONE;
    }
    gen->flags |= CAW__AWAITING;
    *self = (struct caw__agen_run_co_wait){gen, out, sent && needs_priming(gen) ? sent : NULL};
    caw_context inner = {NULL, out, self->held ? NULL : sent, signal, context->depth};
    return advance(self, &inner, result);
}

int caw__agen_run_co_wait_step(struct caw__agen_run_co_wait *self, caw_context *context,
                               int *result) {
    caw_context inner = {.out = self->out, .depth = context->depth};
    return advance(self, &inner, result);
}

int caw__agen_close_co_wait_start(struct caw__agen_close_co_wait *self, caw_context *context,
                                  caw_coro *gen) {
    int more = 0;
    if (!gen)
        return CAW_DONE;
    expect_unclosed(gen);
    if (!(gen->type->traits & CAW__IS_ASYNC))
        caw__fail("caw_agen_close of a plain generator: use caw_gen_close");
    if (caw__agen_run_co_wait_start(&self->run, context, &more, gen, NULL, NULL, CAW__CLOSE))
        return CAW_WAITING;
    free_closed(gen);
    return CAW_DONE;
}

int caw__agen_close_co_wait_step(struct caw__agen_close_co_wait *self, caw_context *context) {
    int more = 0;
    if (caw__agen_run_co_wait_step(&self->run, context, &more))
        return CAW_WAITING;
    free_closed(self->run.gen);
    return CAW_DONE;
}

static int relay(struct caw__agen_relay_co_wait *self, caw_context *context, const void *sent) {
    caw_coro *gen = self->run.gen;
    if ((gen->flags & CAW__AWAITING) && !self->is_waiting)
        caw__fail("resuming an async generator that is running or in an await");
    if (!gen->link)
        return caw__gen_stopped(gen->flags);
    caw_context inner = {NULL, context->out, sent, context->signal, context->depth};
    int status = caw__drive_nested(gen, &inner);
    context->signal = inner.signal;
    self->is_waiting = status == CAW_WAITING;
    gen->flags &= (uint16_t)~CAW__AWAITING;
    gen->flags |= self->is_waiting ? CAW__AWAITING : 0;
    return status;
}

int caw__agen_relay_co_wait_start(struct caw__agen_relay_co_wait *self, caw_context *context,
                                  caw_coro *gen) {
    caw__expect_generator(gen);
    self->run.gen = gen;
    self->is_waiting = 0;
    return relay(self, context, NULL);
}

/* Nothing has checked the type of what is sent, unless the handle has one. */
int caw__agen_relay_co_wait_step(struct caw__agen_relay_co_wait *self, caw_context *context) {
    int is_sent = (self->run.gen->type->traits & CAW__IS_SENT(UINT32_MAX)) != 0;
    return relay(self, context, is_sent ? context->sent : NULL);
}
