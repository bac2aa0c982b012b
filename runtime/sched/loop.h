/* What the files of the scheduler share. It needs no system: only <cawait/port.h>, and the few
 * calls of outside.h.
 *
 * Tasks form a tree. Each is a child of one group, and leads through region_of to a chain of the
 * shields, scopes and groups that it has opened, innermost first, and from there to that group.
 * Tasks from caw_spawn are children of the loop's own group. */
#ifndef CAWAIT_SCHED_LOOP_H
#define CAWAIT_SCHED_LOOP_H

#include <stdatomic.h>

#include <cawait/port.h>

#include "core/host.h"
#include "outside.h"
#include "size.h"
#include "task.h"
#include "wheel.h"

struct caw__extras_table {
    struct caw__extras **buckets;
    size_t bucket_count, count;
};

struct caw__loop {
    struct caw__host host;
    /* It must look up from its tasks. Only loaded and stored, as small processors can do no more.
     */
    atomic_bool needs_attention;
    atomic_bool is_awake; /* it will see that without being woken */
    bool runs_cancels, is_virtual, is_simulated, is_stepping;
    const size_t *pending_io;   /* operations that caw_port_idle has to be called for */
    size_t started, ended;      /* tasks */
    const caw_context *context; /* of the running task */

    caw_group top;
    caw_task *main;
    caw_task orphan_owner;     /* owns the groups whose task has ended */
    struct caw__link unjoined; /* tasks that have ended and whose handle is unconsumed */
    struct caw__link triggers; /* of the open caw_with_event blocks, on a hosted target */
    caw_task *spared;          /* by the cancellation that is spreading */
    caw_task *suspect;         /* to be reported for ignoring cancellation */
    struct caw__queued_cancel *first_cancel, *last_cancel;
    struct caw__extras_table extras;
    struct caw__select_co_wait *enlisting; /* the select that is starting its arms */
    uint16_t select_angle;

    caw_thread_state *thread;
    size_t remote_waits, clock_holds;
    caw_remote_wait *first_mail, *last_mail; /* in the critical section for the loop */

    int (*drive)(struct caw__loop *, caw_coro *,
                 caw_context *); /* in place of drive_task, or NULL */
    size_t last_fired;
#if CAW__HOSTED
    caw_waker shared_waker;
    bool has_shared_wake; /* in the critical section for the loop */
    uint64_t turns;
    caw_ns busy_time; /* less the time at which it woke, while it is stepping */
#endif
    caw_ns virtual_now;
    struct caw__wheel wheel;
};

/* loop.c */
/* Makes it this thread's loop. All up to the wheel must be zero, or set by the outside. */
void caw__loop_begin(struct caw__loop *loop);
/* Runs `coro` as the main task of this thread's loop, until it and all other tasks have ended. */
void caw__run_to_end(struct caw__loop *loop, caw_coro *coro);
/* Cancels the tasks that are left, and runs them to their end. */
void caw__end_tasks(struct caw__loop *loop);
/* Frees what the loop holds, and leaves the thread with none. */
void caw__loop_end(struct caw__loop *loop);
/* From any thread, interrupt or signal handler. */
void caw__call_attention(struct caw__loop *loop);

/* turn.c */
void caw__run_until(struct caw__loop *loop, bool (*is_over)(const struct caw__loop *));

/* Moves a virtual clock on to the next timer once I/O has settled. False if it has to stay. */
bool caw__jump_clock(struct caw__loop *loop, bool may_pause);
extern PART_POINTER(caw__jump_clock);

/* task.c */
void caw__task_ended(struct caw__loop *loop, caw_task *task);
void caw__free_unjoined(struct caw__loop *loop);
void caw__task_leave_tree(struct caw__loop *loop, caw_task *task);

/* group.c */
void caw__group_init(caw_group *group, struct caw__loop *loop);
/* Panics if the group is open on another thread's loop. */
void caw__group_check_loop(const caw_group *group);
/* Makes `coro` a child of the group, and schedules it. */
void caw__group_start(struct caw__loop *loop, caw_group *group, caw_coro *coro);
void caw__group_refill(struct caw__loop *loop, caw_group *group);
void caw__orphan_groups(struct caw__loop *loop, caw_task *task);
extern PART_POINTER(caw__group_refill);
extern PART_POINTER(caw__orphan_groups);
/* Whether there may be any group but the loop's own. */
#define HAS_GROUPS HAS_PART(caw__group_refill)
/* Visits the tasks and groups below the loop's own group, each before what it holds. */
struct caw__visitor {
    void (*task)(caw_task *, size_t depth, void *data);
    void (*group)(caw_group *, size_t depth, void *data); /* may be NULL */
    void *data;
};
void caw__visit_tasks(struct caw__loop *loop, const struct caw__visitor *visitor);

/* cancel.c */
/* Cancels what is inside one of the task's scopes, or with NULL the whole task. */
void caw__cancel_within(caw_task *task, caw_scope *scope);
void caw__queue_cancel(struct caw__queued_cancel *queued_cancel,
                       void (*run)(struct caw__queued_cancel *));
/* Records that cancellation has ended a wait of the task. */
void caw__note_interruption(caw_task *task);

/* scope.c */
struct caw__region *caw__innermost_region(void);
void caw__region_unlink(struct caw__region *region);
extern PART_POINTER(caw__region_unlink);
void caw__task_shield_enter(struct caw__shield *shield);
void caw__task_shield_leave(struct caw__shield *shield);

/* select.c */
void caw__end_arm(caw_wait *wait, int result);
caw_waiter *caw__claim_past_arms(caw_queue *queue);
extern PART_POINTER(caw__end_arm);
extern PART_POINTER(caw__claim_past_arms);

/* remote.c */
void caw__deliver_remote(struct caw__loop *loop, caw_remote_wait *remote, int result);
void caw__read_mail(struct caw__loop *loop);
void caw__wake_task(caw_waker *waker);
void caw__wake(caw_task *task);
int caw__task_suspend(struct caw_suspend_co_wait *room, int *result);
int caw__task_suspended(struct caw_suspend_co_wait *room);

/* waker.c, on a hosted target */
caw_waker *caw__waker_of(caw_coro *root);
/* Passes on a wake of the loop's shared waker, if there has been one. */
void caw__pass_on_shared_wake(struct caw__loop *loop);

/* polled_task.c. Polled tasks need a heap, and more code than a bare target has room for. */
#define FOR_POLLED_TASKS(function) (CAW__HOSTED ? (function) : NULL)
caw_task *caw__make_polled_task(void);
caw_coro *caw__admit_polled_task(caw_coro *coro, caw_waker *waker);
const char *caw__polled_task_waits_for(const caw_coro *coro);
void caw__cancel_polled_task(caw_coro *coro);
void caw__release_polled_task(caw_coro *coro);
void caw__wake_polled_task(caw_task *task);
int caw__polled_task_suspend(caw_task *task, caw_remote_wait *remote);
/* The coroutine that a polled task stands in for; NULL for the orphan owner. */
caw_coro *caw__polled_task_coro(const struct caw__loop *loop, const caw_task *task);

/* extras.c */
/* NULL if it has none. */
const char *caw__task_name(const caw_task *task);
void *caw__local_of(const caw_task *task, const caw_local *key);
int caw__pass_on_locals(struct caw__loop *loop, caw_task *task);
void caw__drop_extras(struct caw__loop *loop, caw_task *task);
void caw__free_extras(struct caw__loop *loop);
/* NULL if out of memory. */
caw_waker *caw__extra_waker(struct caw__loop *loop, caw_task *task);
extern PART_POINTER(caw__pass_on_locals);
extern PART_POINTER(caw__drop_extras);
extern PART_POINTER(caw__free_extras);

static inline struct caw__loop *loop_or_null(void) {
    return (struct caw__loop *)caw__here.host;
}

static inline struct caw__loop *this_loop(void) {
    if (CAW__UNLIKELY(!caw__here.host))
        caw__lend_loop();
    return loop_or_null();
}

PART_TEST bool has_extras(const struct caw__loop *loop) {
    return HAS_PART(caw__drop_extras) && loop->extras.count;
}

/* Gives a new task the local values of the running one: 0 or -ENOMEM. */
static inline int inherit_locals(struct caw__loop *loop, caw_task *task) {
    return has_extras(loop) ? PART(caw__pass_on_locals)(loop, task) : 0;
}

static inline void want_attention(struct caw__loop *loop) {
    atomic_store_explicit(&loop->needs_attention, true, memory_order_relaxed);
}

static inline caw_group *group_of(const struct caw__region *region) {
    return caw_container_of(region, caw_group, region);
}

/* The task that is about to wait or to open a region. */
static inline caw_task *this_task(void) {
    caw_coro *root = caw__here.root;
    return CAW__LIKELY(root && root->host_flags & CAW__TASK) ? task_of(root)
                                                             : caw__make_polled_task();
}

/* Of the task that is running, whatever it is polling; or NULL. */
static inline caw_coro *running_root(void) {
    return caw__here.poll ? caw__here.poll->task : caw__here.root;
}

static inline bool is_polled_task(const caw_task *task) {
    return CAW__HOSTED && task->root.host_flags & CAW__POLLED;
}

static inline bool is_selecting(const caw_task *task) {
    return HAS_PART(caw__end_arm) && task->root.host_flags & CAW__SELECTING;
}

static inline caw_waiter *claim_waiter(caw_queue *queue) {
    if (CAW__UNLIKELY(queue->first && is_selecting(queue->first->wait.task)))
        return PART(caw__claim_past_arms)(queue);
    return caw_queue_pop(queue);
}

static inline bool task_is_cancelled(const caw_task *task) {
    return task->root.host_flags & CAW__CANCELLED;
}

static inline void forgive_cancelled_waits(caw_task *task) {
    if (CAW__HOSTED && task->root.host_count != TASK_REPORTED)
        task->root.host_count = 0;
}

/* NULL unless the task is parked. */
static inline caw_wait *wait_of(const caw_task *task) {
    return (uintptr_t)task->root.host & 1 ? (caw_wait *)(void *)((char *)task->root.host - 1)
                                          : NULL;
}

static inline void task_park(caw_task *task, caw_wait *wait, const caw_wait_type *type) {
    caw__park_root(&task->root, wait, type);
}

static inline void make_ready(struct caw__loop *loop, caw_coro *root) {
    caw__make_ready(&loop->host.ready, root);
}

/* Makes the task a child of the group, without scheduling it. */
static inline void task_attach(caw_task *task, caw_group *group) {
    list_append(&group->children, &task->sibling);
    *own_region_place(task) = &group->region;
#if !CAW__HOSTED
    task->waker.wake = caw__wake_task;
#endif
    task->root.host_flags |= (uint8_t)(CAW__TASK | group->region.cancelled);
}

static inline void region_enter(struct caw__region *region, caw_task *task, uint8_t kind) {
    *region = (struct caw__region){.outer = region_of(task),
                                   .owner = task,
                                   .kind = kind,
                                   .outer_cancelled = task_is_cancelled(task)};
    *region_place(task) = region;
}

PART_TEST bool has_virtual_clock(const struct caw__loop *loop) {
    return HAS_PART(caw__jump_clock) && loop->is_virtual;
}

static inline bool has_pending_io(const struct caw__loop *loop) {
    return CAW__HOSTED && *loop->pending_io;
}

static inline caw_ns loop_now(const struct caw__loop *loop) {
    return has_virtual_clock(loop) ? loop->virtual_now : caw_port_now();
}

static inline void timer_start(struct caw__loop *loop, caw_timer *timer, caw_ns delay,
                               void (*fire)(caw_timer *)) {
    timer->fire = fire;
    uint64_t deadline = (uint64_t)loop_now(loop) + (uint64_t)(delay < 0 ? 0 : delay);
    timer->deadline = deadline > CAW_FOREVER ? CAW_FOREVER : (caw_ns)deadline;
    wheel_add(&loop->wheel, timer);
}

#endif
