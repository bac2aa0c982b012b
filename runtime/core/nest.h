/* What a longjmp leaves behind, and how it is found.
 *
 * Frames are found along the chains that were running. Other memory is noted as a holding, but only
 * while a catcher or an inline run is on the native stack. All of it is condemned first and freed
 * later, since a landing has to look for open scopes in it. */
#ifndef CAWAIT_CORE_NEST_H
#define CAWAIT_CORE_NEST_H

#include "host.h"

/* glibc's longjmp calls back for each nest that it leaves, while the stack is still whole. With
 * another library, a catcher clears up what it can see from where it lands. */
#if CAW__POSIX && defined(__GLIBC__)
#define CAW__SEES_JUMPS 1
#else
#define CAW__SEES_JUMPS 0
#endif

struct caw__holding {
    struct caw__holding *older, **place; /* `place` points at it, or is NULL outside any list */
    const void *owner;                   /* an address in a frame, or NULL for a plain function */
    uintptr_t on_stack;                  /* about where the owner is on the native stack, or 0 */
    size_t number;
    bool is_spared; /* by the landing that is under way */
    caw_coro *gen;  /* NULL for plain memory */
    caw_coro *leaf; /* set if `gen` is not on the heap, since the native stack does not last */
    /* What `gen` had. The note takes over its host, and an owner may stand in for the others. */
    void *host;
    const struct caw__type *type;
    uint8_t owned;
    void (*release)(struct caw__holding *);
    void (*detach)(struct caw__holding *); /* from its owner, which may live on; or NULL */
};

#define caw__innermost_nest (caw__thread.caw_nest)

static inline struct caw__holdings *caw__holdings(void) {
    return caw__innermost_nest ? caw__innermost_nest->holdings : NULL;
}

/* chain.c */
/* Takes the innermost frame, which has finished, off the chain. */
void caw__pop(caw_context *context);

/* loans.c */
/* Takes any owner off the call, and gives the generators that nothing else will free. */
caw_coro *caw__abandon_owner(caw_coro *call);

/* poll.c */
/* Ends the innermost poll, which a longjmp is leaving. */
void caw__abandon_poll(void);
/* Leaves the shields of the innermost poll but for that many. */
void caw__drop_shields(uint16_t kept);

/* holdings.c */
void caw__hold(struct caw__holding *holding, const void *owner,
               void (*release)(struct caw__holding *));

static inline void caw__unhold(struct caw__holding *holding) {
    if (!holding->place)
        return;
    *holding->place = holding->older;
    if (holding->older)
        holding->older->place = holding->place;
    holding->place = NULL;
}

static inline void **caw__host_of(caw_coro *gen) {
    return gen->flags & CAW__HELD ? &((struct caw__holding *)gen->host)->host : &gen->host;
}

/* Undoes caw__hold_generator, if that has made a note. */
static inline void caw__drop_note(caw_coro *gen) {
    struct caw__holding *note = gen->host;
    if (CAW__LIKELY(!(gen->flags & CAW__HELD)))
        return;
    gen->flags &= (uint16_t)~CAW__HELD;
    gen->host = note->host;
    caw__unhold(note);
    note->release(note);
}

/* nest.c */
/* The nest inherits the holdings of the one around it, and takes `own` if there are none. */
void caw__nest_enter(struct caw__nest *nest, const void *top, struct caw__holdings *own,
                     void (*abandon)(void *), void *data);
void caw__nest_leave(struct caw__nest *nest);
/* Calls `run`, and `abandon` if a longjmp leaves that. */
void caw__run_in_nest(void (*run)(void *), void (*abandon)(void *), void *data,
                      struct caw__holdings *own);
int caw__drive_in_nest(caw_coro *root, caw_context *context);

static inline bool caw__drives_in_nest(void) {
    return CAW__SEES_JUMPS && CAW__UNLIKELY(caw__holdings());
}

/* caw__drive, for a chain that runs inside another or under plain code. */
static inline int caw__drive_nested(caw_coro *root, caw_context *context) {
    if (caw__drives_in_nest())
        return caw__drive_in_nest(root, context);
    return caw__drive(root, context);
}

/* abandon.c */
/* Condemns the frames from `leaf` up to but without `end`, and what they hold. */
void caw__condemn_chain(caw_coro *leaf, const caw_coro *end);
/* The same for a whole chain. Its root counts as finished, and is its owner's to free. */
void caw__condemn_below(caw_coro *root, caw_coro *leaf);
/* These two condemn the holdings after the first `kept` whose owner lies in the frame, or on the
 * native stack below `top`. */
void caw__condemn_holdings(const void *frame, size_t size, size_t kept);
void caw__condemn_stack(const void *top, size_t kept);
/* The condemned frame that holds this address, or NULL. */
const caw_coro *caw__condemned_frame_at(const void *address);
/* Leaves the running task's innermost region if that is a shield, and otherwise panics. The region
 * is read only if it `is_whole`. */
void caw__abandon_region(bool is_whole, const char *catcher);
void caw__free_condemned(void);
/* Lets go of what has outlived the list. */
void caw__end_holdings(struct caw__holdings *holdings);

static inline bool caw__lies_in(const void *address, const void *object, size_t size) {
    return (uintptr_t)address - (uintptr_t)object < size;
}

#endif
