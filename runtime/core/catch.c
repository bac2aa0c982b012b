/* Coroutines that call setjmp. See <cawait/core/jumps.h>. */
#define _DEFAULT_SOURCE

#include "nest.h"

#if CAW__POSIX
#include <signal.h>

static void save_mask(struct caw__mask *mask) {
    _Static_assert(sizeof(sigset_t) <= sizeof *mask, "the mask fits");
    pthread_sigmask(SIG_SETMASK, NULL, (sigset_t *)(void *)mask);
}

static void restore_mask(const struct caw__mask *mask) {
    pthread_sigmask(SIG_SETMASK, (const sigset_t *)(const void *)mask, NULL);
}
#else
#define save_mask(mask) ((void)(mask))
#define restore_mask(mask) ((void)(mask))
#endif

#ifdef __has_include
#if __has_include(<newlib.h>)
#define HAS_NEWLIB
#endif
#endif

/* The start of a jmp_buf, which holds what setjmp writes. */
#if CAW__SEES_JUMPS
#include <setjmp.h>
#define WRITTEN_BYTES (sizeof(__jmp_buf) + sizeof(int)) /* and whether it has a mask */
#elif CAW__POSIX || CAW__WINDOWS || defined(__AVR__) || defined(HAS_NEWLIB)
#include <setjmp.h>
#define WRITTEN_BYTES (sizeof(jmp_buf))
#else
#define WRITTEN_BYTES (6 * sizeof(size_t))
#endif

static int take_detour(caw_coro *detour, caw_context *context) {
    context->leaf = ((struct caw__catcher *)(void *)detour)->anchor;
    return CAW__CALLED;
}

static void condemn_callees(const struct caw__catch *self) {
    caw__condemn_stack(self->top, self->held);
    caw__condemn_chain(self->context->leaf, self->catcher->anchor);
    self->context->leaf = self->catcher->anchor;
    self->context->depth = self->depth;
}

static void abandon_catcher(void *data) {
    const struct caw__catch *self = data;
    condemn_callees(self);
    caw__condemn_holdings(self->frame, self->frame_size, 0);
    caw__end_holdings(&self->catcher->holdings);
}

struct caw__catch *caw__catch_begin(void *room, const void *top, caw_context *context,
                                    int is_resume, const void *frame, size_t frame_size,
                                    struct caw__catcher *catcher, struct caw__mark *marks,
                                    size_t mark_count) {
    static const struct caw__type detour_type = {.resume = take_detour};
    struct caw__catch *self = room;
    if (!is_resume) {
        *catcher = (struct caw__catcher){.detour.type = &detour_type};
        for (size_t i = 0; i < mark_count; i++)
            marks[i].buffer = NULL;
    }
    catcher->anchor = context->leaf;
    *self = (struct caw__catch){.catcher = catcher,
                                .marks = marks,
                                .mark_count = mark_count,
                                .top = top,
                                .frame = frame,
                                .frame_size = frame_size,
                                .context = context,
                                .depth = context->depth,
                                .here = caw__here};
    caw__nest_enter(&self->nest, top, &catcher->holdings, abandon_catcher, self);
    self->held = self->nest.holdings->count;
    return self;
}

/* A catcher that only suspends has let go of its nest already. */
void caw__catch_end(struct caw__catch *const *self) {
    if (!(*self)->catcher)
        return;
    caw__nest_leave(&(*self)->nest);
    caw__end_holdings(&(*self)->catcher->holdings);
}

int caw__catch_drive(struct caw__catch *self, int status) {
    struct caw__catcher *catcher = self->catcher;
    caw_context *context = self->context;
    while (status == CAW__CALLED && context->leaf != catcher->anchor) {
        status = context->leaf->type->resume(context->leaf, context);
        if (status == CAW_DONE) {
            caw__pop(context);
            status = CAW__CALLED;
        }
    }
    if (status == CAW__CALLED)
        return CAW_DONE;
    if (context->leaf != catcher->anchor)
        caw__push(context, &catcher->detour);
    caw__nest_leave(&self->nest);
    self->catcher = NULL;
    return status;
}

int caw__catch_resume(struct caw__catch *self) {
    caw_coro *detour = &self->catcher->detour;
    if (detour->link)
        self->context->leaf = detour->link;
    detour->link = NULL;
    return caw__catch_drive(self, CAW__CALLED);
}

static const struct caw__region *innermost_region(void) {
    bool is_task = caw__here.root && caw__here.root->host_flags & CAW__TASK;
    return is_task ? caw__here.host->calls->innermost_region() : NULL;
}

void caw__mark_set(struct caw__catch *self, size_t site, const volatile void *buffer) {
    for (size_t i = 0; i < self->mark_count; i++)
        if (self->marks[i].buffer == buffer)
            self->marks[i].buffer = NULL;
    self->marks[site] = (struct caw__mark){
        .buffer = caw__untyped(buffer),
        .is_in_frame = caw__lies_in(caw__untyped(buffer), self->frame, self->frame_size),
        .region = innermost_region(),
        .holdings = self->nest.holdings,
        .held = self->nest.holdings->count,
        .shields = caw__here.poll ? caw__here.poll->coro->host_count : 0};
}

static const void *pointer_at(const volatile void *place) {
    const void *value = NULL;
    caw__copy((void *)&value, sizeof value, place);
    return value;
}

/* The catcher's own frame cannot have been freed, wherever the pointers have moved on to. */
void caw__mark_witness(struct caw__mark *mark, const volatile void *place) {
    if (mark->is_in_frame)
        return;
    mark->witnesses[mark->witness_count].place = caw__untyped(place);
    mark->witnesses[mark->witness_count++].value = pointer_at(place);
}

/* The buffer cannot keep the mask, since it is filled again under whichever is then in force. */
void caw__mark_mask(struct caw__mark *mark, struct caw__mask *mask, caw__saves saves) {
    if (!saves)
        return;
    save_mask(mask);
    mark->mask = mask;
}

/* The buffer may have been freed. */
__attribute__((no_sanitize_address)) static size_t digest_of(const void *buffer) {
    const uint32_t multiplier = 16777619;
    typedef unsigned __attribute__((may_alias)) word;
    size_t digest = 0;
    for (size_t i = 0; i < WRITTEN_BYTES / (sizeof(word)); i++)
        digest = (size_t)((digest ^ ((const word *)buffer)[i]) * multiplier);
    if (WRITTEN_BYTES % sizeof(word)) /* by one byte, where a word has two */
        digest ^= ((const unsigned char *)buffer)[WRITTEN_BYTES - 1];
    return digest;
}

void caw__mark_seal(struct caw__mark *mark) {
    mark->is_borrowed = 1;
    mark->digest = digest_of(mark->buffer);
}

/* A buffer that holds anything else has gone to another use, or to another setjmp. */
int caw__mark_is_armed(const struct caw__mark *mark) {
    for (unsigned i = 0; mark->buffer && i < mark->witness_count; i++)
        if (pointer_at(mark->witnesses[i].place) != mark->witnesses[i].value)
            return 0;
    return mark->buffer && (!mark->is_borrowed || digest_of(mark->buffer) == mark->digest);
}

/* A region outside the frames may have been on the native stack, and must not be read. */
static void leave_regions(const struct caw__catch *self, const struct caw__mark *mark,
                          const char *function) {
    for (const struct caw__region *region; (region = innermost_region()) != mark->region;) {
        bool is_whole =
            caw__lies_in(region, self->frame, self->frame_size) || caw__condemned_frame_at(region);
        caw__abandon_region(is_whole, function);
    }
    if (caw__here.poll)
        caw__drop_shields(mark->shields);
}

/* Only a library that does not call back leaves an inner poll in place. */
static void return_to_poll(const struct caw__running *here) {
    if (caw__here.poll == here->poll)
        return;
    caw__here = (struct caw__running){here->root, here->budget, here->poll, caw__here.host};
    if (here->poll && here->poll->coro->host)
        caw__here.root =
            caw__here.host->calls->admit_polled_task(here->poll->coro, here->poll->waker);
}

void caw__catch_spare(struct caw__catch *self, size_t site, const volatile void *variable,
                      size_t size) {
    const struct caw__mark *mark = &self->marks[site];
    struct caw__holding *holding =
        mark->holdings == self->nest.holdings ? mark->holdings->newest : NULL;
    for (; holding && holding->number > mark->held; holding = holding->older)
        holding->is_spared |= caw__lies_in(holding->owner, caw__untyped(variable), size);
}

/* After a jump to a buffer that a resume has left alone, `self` is whatever the stack now holds. */
static void check_is_live(const struct caw__catch *self) {
    const struct caw__nest *nest = caw__innermost_nest;
    while (nest && (const void *)nest != self)
        nest = nest->outer;
    if (!nest)
        caw__fail("a longjmp used a buffer that a suspension has made stale: it is a copy, or a "
                  "pointer in the operand of its setjmp has changed");
}

void caw__catch_land(struct caw__catch *self, size_t site, const char *function) {
    if (CAW__SEES_JUMPS)
        check_is_live(self);
    const struct caw__mark *mark = &self->marks[site];
    caw__innermost_nest = &self->nest;
    return_to_poll(&self->here);
    self->context->signal = 0;
    self->catcher->detour.link = NULL;
    condemn_callees(self);
    if (mark->holdings == self->nest.holdings)
        caw__condemn_holdings(self->frame, self->frame_size, mark->held);
    leave_regions(self, mark, function);
    caw__free_condemned();
    if (mark->mask)
        restore_mask(mark->mask);
}
