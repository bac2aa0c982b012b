/* Timeouts, cancellable scopes and shields. Part of <cawait/runtime.h>. */
#ifndef CAWAIT_RUNTIME_SCOPE_H
#define CAWAIT_RUNTIME_SCOPE_H

typedef struct caw_scope {
    struct caw__region region;
    caw_timer timer;
    struct caw__region *inner; /* the next scope or shield inside, set only to cancel */
} caw_scope;

/* Declares `caw_scope name`. From its deadline to the end of the block, every wait is cancelled. */
#define caw_with_timeout(name, timeout)                                                            \
    caw_no_yield caw_scope name;                                                                   \
    caw_scope_enter(&name, timeout);                                                               \
    caw_defer caw_scope_leave(&name)

/* The same with no deadline. */
#define caw_with_scope(name) caw_with_timeout(name, CAW_FOREVER)

/* Cancellation from outside waits until the end of the block. */
#define caw_with_shield() CAW__WITH_SHIELD(CAW__JOIN(caw__shield_, __LINE__))
#define CAW__WITH_SHIELD(name)                                                                     \
    caw_no_yield struct caw__shield name;                                                          \
    caw__shield_enter(&name);                                                                      \
    caw_defer caw__shield_leave(&name)
#define CAW__JOIN(left, right) CAW__JOIN_EXPANDED(left, right)
#define CAW__JOIN_EXPANDED(left, right) left##right

/* What caw_with_timeout does, for awaitables written by hand. A task leaves its scopes in the
 * reverse of the order in which it entered them. A timeout of 0 or less has expired already. */
CAW__API void caw_scope_enter(caw_scope *scope, caw_ns timeout);
CAW__API void caw_scope_leave(caw_scope *scope);

/* Cancels the scope now, from any task of its loop. */
CAW__API void caw_scope_cancel(caw_scope *scope);

/* Moves the deadline to `timeout` from now. A scope that is cancelled stays so. */
CAW__API void caw_scope_reset(caw_scope *scope, caw_ns timeout);

/* How long until a deadline cancels the running task: 0 if it is cancelled, or CAW_FOREVER if there
 * is none. Scopes outside a shield do not count. */
CAW__API caw_ns caw_time_left(void);

/* Whether the deadline has passed and cancelled the scope. */
CAW__API bool caw_scope_expired(caw_scope *scope);

/* Whether the deadline or caw_scope_cancel has made a wait inside give -ECANCELED. */
CAW__API bool caw_scope_interrupted(const caw_scope *scope);

/* Whether cancellation from outside has made a wait inside give -ECANCELED. */
CAW__API bool caw_scope_interrupted_from_outside(const caw_scope *scope);

#endif
