/* Timeouts and shields. */
#include "loop.h"

#define OUT_OF_ORDER "a scope, shield or group is left twice or out of order"

/* Regions end innermost first, except that a generator may hold a group across a yield. Such a
 * group then finds itself in the region further out. */
void caw__region_unlink(struct caw__region *region) {
    region_pointer *link = region_place(region->owner);
    for (; *link != region; link = &(*link)->outer) {
        struct caw__region *inner = *link;
        if (inner->owner != region->owner ||
            (region->kind != REGION_GROUP && inner->kind != REGION_GROUP))
            caw__fail(OUT_OF_ORDER);
        if (region->kind == REGION_GROUP)
            continue;
        inner->outer_cancelled = region->outer_cancelled;
        inner->outer_interrupted = false;
        if (inner->outer_cancelled)
            caw_group_cancel(group_of(inner));
    }
    *link = region->outer;
}

static inline void leave(struct caw__region *region) {
    caw_task *task = region->owner;
    if (CAW__LIKELY(region_of(task) == region))
        *region_place(task) = region->outer;
    else if (HAS_GROUPS)
        PART(caw__region_unlink)(region);
    else
        caw__fail(OUT_OF_ORDER);
    if (CAW__LIKELY(task_is_cancelled(task) == region->outer_cancelled))
        return;
    task->root.host_flags ^= CAW__CANCELLED;
    if (!region->outer_cancelled)
        forgive_cancelled_waits(task);
}

void caw__task_shield_enter(struct caw__shield *shield) {
    caw_task *task = task_of(caw__here.root);
    region_enter(&shield->region, task, REGION_SHIELD);
    task->root.host_flags &= (uint8_t)~CAW__CANCELLED;
}

void caw__task_shield_leave(struct caw__shield *shield) {
    leave(&shield->region);
}

struct caw__region *caw__innermost_region(void) {
    caw_task *task = task_of(caw__here.root);
    bool is_bare_polled_task = is_polled_task(task) && region_of(task) == &this_loop()->top.region;
    return is_bare_polled_task ? NULL : region_of(task);
}

static void check_scope(const caw_scope *scope) {
    if (!scope->region.owner)
        caw__fail("a caw_scope is used after its block has ended");
}

void caw_scope_cancel(caw_scope *scope) {
    check_scope(scope);
    if (scope->region.cancelled)
        return;
    caw_timer_stop(&scope->timer);
    scope->region.cancelled = true;
    caw__cancel_within(scope->region.owner, scope);
}

static void expire(caw_timer *timer) {
    caw_scope *scope = caw_container_of(timer, caw_scope, timer);
    scope->region.kind = REGION_EXPIRED_SCOPE;
    caw_scope_cancel(scope);
}

static inline void arm(caw_scope *scope, caw_ns timeout) {
    if (CAW__LIKELY(timeout > 0 && timeout != CAW_FOREVER)) {
        timer_start(loop_or_null(), &scope->timer, timeout, expire);
        return;
    }
    scope->timer.link.next = NULL;
    if (timeout <= 0)
        expire(&scope->timer);
}

void caw_scope_enter(caw_scope *scope, caw_ns timeout) {
    region_enter(&scope->region, this_task(), REGION_SCOPE);
    arm(scope, timeout);
}

void caw_scope_leave(caw_scope *scope) {
    check_scope(scope);
    if (scope->timer.link.next)
        wheel_remove(&loop_or_null()->wheel, &scope->timer);
    leave(&scope->region);
    scope->region.owner = NULL;
}

void caw_scope_reset(caw_scope *scope, caw_ns timeout) {
    check_scope(scope);
    if (scope->region.cancelled)
        return;
    caw_timer_stop(&scope->timer);
    arm(scope, timeout);
}

caw_ns caw_time_left(void) {
    const caw_coro *root = caw__here.root;
    if (caw_cancelled())
        return 0;
    caw_ns nearest = CAW_FOREVER;
    for (const struct caw__region *up =
             root && root->host_flags & CAW__TASK ? region_of(task_of(root)) : NULL;
         up && up->kind != REGION_SHIELD; up = up->outer) {
        const caw_timer *timer = &caw_container_of(up, caw_scope, region)->timer;
        if (up->kind == REGION_SCOPE && timer->link.next && timer->deadline < nearest)
            nearest = timer->deadline;
    }
    if (nearest == CAW_FOREVER)
        return CAW_FOREVER;
    caw_ns now = caw_now();
    return nearest > now ? nearest - now : 0;
}

bool caw_scope_expired(caw_scope *scope) {
    /* A task that computes without waiting gives the loop no chance to fire the timer. */
    if (scope->timer.link.next && scope->timer.deadline <= caw_now())
        expire(&scope->timer);
    return scope->region.kind == REGION_EXPIRED_SCOPE;
}

bool caw_scope_interrupted(const caw_scope *scope) {
    return scope->region.interrupted;
}

bool caw_scope_interrupted_from_outside(const caw_scope *scope) {
    return scope->region.outer_interrupted;
}
