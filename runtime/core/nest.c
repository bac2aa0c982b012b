/* Nests: the stretches of the native stack that learn of a longjmp which leaves them. */
#include "nest.h"

#if CAW__SEES_JUMPS
#include <pthread.h>

/* The first form of pthread_cleanup_push. glibc still exports it, but no longer declares it. */
void push_cleanup(struct _pthread_cleanup_buffer *, void (*)(void *),
                  void *) __asm__("_pthread_cleanup_push");
void pop_cleanup(struct _pthread_cleanup_buffer *, int runs) __asm__("_pthread_cleanup_pop");

static struct _pthread_cleanup_buffer *record_of(struct caw__nest *nest) {
    _Static_assert(sizeof(struct _pthread_cleanup_buffer) <= sizeof nest->room, "the record fits");
    return (void *)nest->room;
}

/* Unless this is the last nest, the jump may go on to one that has yet to look at the frames. */
static void jump_over(void *data) {
    struct caw__nest *nest = data;
    nest->abandon(nest->data);
    caw__innermost_nest = nest->outer;
    if (!nest->outer)
        caw__free_condemned();
}
#endif

void caw__nest_enter(struct caw__nest *nest, const void *top, struct caw__holdings *own,
                     void (*abandon)(void *), void *data) {
    caw__free_condemned();
    *nest = (struct caw__nest){.outer = caw__innermost_nest,
                               .holdings = caw__holdings() ? caw__holdings() : own,
                               .base = caw__holdings() ? caw__innermost_nest->base : top,
                               .abandon = abandon,
                               .data = data};
    caw__innermost_nest = nest;
#if CAW__SEES_JUMPS
    push_cleanup(record_of(nest), jump_over, nest);
#endif
}

void caw__nest_leave(struct caw__nest *nest) {
#if CAW__SEES_JUMPS
    pop_cleanup(record_of(nest), 0);
#endif
    caw__innermost_nest = nest->outer;
    caw__free_condemned();
}

/* The sanitizer would move the nest off the native stack. */
__attribute__((noinline, no_sanitize_address)) void caw__run_in_nest(void (*run)(void *),
                                                                     void (*abandon)(void *),
                                                                     void *data,
                                                                     struct caw__holdings *own) {
    struct caw__nest nest;
    caw__nest_enter(&nest, __builtin_frame_address(0), own, abandon, data);
    run(data);
    caw__nest_leave(&nest);
}

struct drive {
    caw_coro *root;
    caw_context *context;
    size_t held;
    int status;
};

static void drive(void *data) {
    struct drive *self = data;
    self->status = caw__drive(self->root, self->context);
}

static void abandon_drive(void *data) {
    struct drive *self = data;
    if (!(self->root->flags & CAW__ON_HEAP))
        caw__drop_note(self->root);
    caw__condemn_stack(caw__innermost_nest, self->held);
    caw__condemn_below(self->root, self->context->leaf);
    if (caw__here.poll && caw__here.poll->coro == self->root)
        caw__abandon_poll();
}

/* A generator that lies in another frame goes with that one, and so must its heap frames. */
static void note_chain(caw_coro *gen) {
    if (!gen->link || gen->link == gen) {
        caw__drop_note(gen);
        return;
    }
    if (!(gen->flags & CAW__HELD))
        caw__hold_generator(gen, gen);
    if (gen->flags & CAW__HELD)
        ((struct caw__holding *)gen->host)->leaf = gen->link;
}

int caw__drive_in_nest(caw_coro *root, caw_context *context) {
    struct drive self = {root, context, caw__holdings()->count, 0};
    caw__run_in_nest(drive, abandon_drive, &self, NULL);
    if (root->type->traits & CAW__IS_GENERATOR && !(root->flags & CAW__ON_HEAP))
        note_chain(root);
    return self.status;
}
