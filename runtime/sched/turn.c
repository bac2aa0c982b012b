/* One turn of the loop: run the tasks that are ready, do I/O, read the mail, fire the timers. */
#include "loop.h"

enum {
    /* So many timers at once suggest that more follow closely, and those are taken in batches. */
    CROWD_OF_TIMERS = 16,
    /* With nothing else to run, tasks that timers wake run while they are still in the cache. */
    TIMERS_AT_ONCE = 256,
    PREFETCH_BYTES = 4096
};
#define TIMER_BATCH (500 * CAW_US)

static bool has_ready_tasks(const struct caw__loop *loop) {
    return loop->host.ready.end != &loop->host.ready.first;
}

static bool has_other_work(const struct caw__loop *loop) {
    return atomic_load_explicit(&loop->needs_attention, memory_order_relaxed) |
           (WHEEL_HAS_LEVELS ? loop->wheel.occupied_words : wheel_is_turning(&loop->wheel)) |
           (CAW__HOSTED ? *loop->pending_io : 0);
}

static inline bool is_idle(const struct caw__loop *loop) {
    return !has_ready_tasks(loop) && !has_other_work(loop);
}

/* Returns whether the task is to run again without being woken. */
COPIED bool end_step(struct caw__loop *loop, caw_coro *root, int status) {
    if (CAW__LIKELY(status != CAW_DONE))
        return caw__here.budget >= 0;
    caw__task_ended(loop, task_of(root));
    return false;
}

COPIED bool run_task(struct caw__loop *loop, bool is_watched, caw_coro *root,
                     caw_context *context) {
    caw__here.budget = CAW__BUDGET;
    int status = is_watched ? loop->drive(loop, root, context) : drive_task(root, context);
    return end_step(loop, root, status);
}

static inline void requeue(struct caw__ready *ready, caw_coro *root) {
    *ready->end = root;
    ready->end = &root->host;
}

/* Returns the task that followed it in the queue. */
COPIED caw_coro *run_and_requeue(struct caw__loop *loop, bool is_watched, caw_coro *root,
                                 caw_context *context) {
    caw_coro *next = root->host;
    /* Tasks that were made together lie together, and tend to run in that order. */
    __builtin_prefetch((char *)root + PREFETCH_BYTES);
    caw__here.root = root;
    if (CAW__LIKELY(run_task(loop, is_watched, root, context)))
        requeue(&loop->host.ready, root);
    return next;
}

/* Empties the queue, which still leads from `first` to the root that this returns. */
static inline caw_coro *take_turn(struct caw__ready *ready) {
    caw_coro *last = caw_container_of(ready->end, caw_coro, host);
    ready->end = &ready->first;
    return last;
}

/* A turn runs the tasks that were ready when it began. */
COPIED void run_turn(struct caw__loop *loop, bool is_watched) {
    caw_context context = {NULL, NULL, NULL, 0, 0}; /* a task's own frames leave it as it is */
    if (!has_ready_tasks(loop))
        return;
    if (CAW__HOSTED)
        loop->context = &context;
    const caw_coro *last = take_turn(&loop->host.ready), *root = NULL;
    for (caw_coro *next = loop->host.ready.first; root != last;) {
        root = next;
        next = run_and_requeue(loop, is_watched, next, &context);
    }
}

/* For a task that wants another turn, while there is no other work: it goes round without the
 * queue. Returns as run_task does. */
LONG_WAY bool run_alone(struct caw__loop *loop, caw_coro *root, caw_context *context) {
#if CAW__HOSTED
    caw_coro *leaf = context->leaf = leaf_of(task_of(root));
    int status = 0;
    do {
        caw__here.budget = CAW__BUDGET;
        status = leaf->type->resume(leaf, context);
        if (CAW__UNLIKELY(status < CAW_WAITING) || CAW__UNLIKELY(context->leaf != leaf))
            return end_step(loop, root, caw__task_moved(task_of(root), context, status));
    } while (CAW__LIKELY(caw__here.budget >= 0) && CAW__LIKELY(is_idle(loop)));
    return caw__here.budget >= 0;
#else
    return run_task(loop, false, root, context);
#endif
}

/* As run_turn, again and again until there is other work. The last task of a turn has a call of its
 * own, since many turns have no other. */
LONG_WAY void run_turns(struct caw__loop *loop) {
    caw_context context = {NULL, NULL, NULL, 0, 0};
    struct caw__ready *ready = &loop->host.ready;
    if (!has_ready_tasks(loop))
        return;
    if (CAW__HOSTED)
        loop->context = &context;
    do {
        caw_coro *last = take_turn(ready), *root = ready->first;
        if (CAW__UNLIKELY(root != last)) {
            do
                root = run_and_requeue(loop, false, root, &context);
            while (CAW__LIKELY(root != last));
        }
        caw__here.root = last;
        if (CAW__UNLIKELY(run_task(loop, false, last, &context)) &&
            (!is_idle(loop) || run_alone(loop, last, &context)))
            requeue(ready, last);
    } while (CAW__LIKELY(has_ready_tasks(loop) && !has_other_work(loop)));
}

/* Under a seed, a turn is as many draws as there were tasks, so one may miss many turns. But a step
 * for another loop runs each exactly once. */
static __attribute__((noinline)) void run_watched_turn(struct caw__loop *loop, bool may_go_on) {
    size_t draws =
        CAW__HOSTED && loop->wheel.dice ? caw__draw_tasks(loop, may_go_on ? 1 : SIZE_MAX) : 0;
    if (!draws || !may_go_on) {
        run_turn(loop, true);
        return;
    }
    for (; CAW__HOSTED && draws; draws--) {
        run_turn(loop, true);
        caw__draw_tasks(loop, 1);
    }
}

static void run_tasks(struct caw__loop *loop, bool may_go_on) {
    if (CAW__HOSTED && CAW__UNLIKELY(loop->drive))
        run_watched_turn(loop, may_go_on);
    else if (TAKES_SHORTCUTS && may_go_on)
        run_turns(loop);
    else
        run_turn(loop, false);
    caw__here.root = NULL;
    if (CAW__HOSTED)
        loop->context = NULL;
}

static void count_turn(struct caw__loop *loop) {
#if CAW__HOSTED
    loop->turns++;
#endif
    (void)loop;
}

static void attend(struct caw__loop *loop) {
    if (!atomic_load_explicit(&loop->needs_attention, memory_order_relaxed))
        return;
    atomic_store(&loop->needs_attention, false);
    caw__read_mail(loop);
    caw__attend_outside(loop);
}

/* Whatever has come by now, as I/O or as mail, is taken before the deadlines that have passed by
 * now. However long the turn was, a wait whose answer came in time then does not time out. Returns
 * whether it has looked at I/O. */
static bool attend_and_fire_timers(struct caw__loop *loop) {
    count_turn(loop);
    if (!wheel_is_turning(&loop->wheel)) {
        attend(loop);
        loop->last_fired = 0;
        return false;
    }
    caw_ns now = loop_now(loop);
    bool looks = has_pending_io(loop) && caw__wheel_next(&loop->wheel) <= now;
    if (looks)
        caw_port_idle(loop->thread, 0);
    attend(loop); /* after the look, which may have taken the wake-up that came with the mail */
    size_t most = has_ready_tasks(loop) || has_virtual_clock(loop) ? SIZE_MAX : TIMERS_AT_ONCE;
    loop->last_fired = caw__wheel_expire(&loop->wheel, now, most);
    return looks;
}

bool caw__jump_clock(struct caw__loop *loop, bool may_pause) {
    if (!wheel_is_turning(&loop->wheel) || loop->clock_holds || has_ready_tasks(loop) ||
        (!WHEEL_HAS_LEVELS && caw__wheel_next(&loop->wheel) == CAW_FOREVER))
        return false;
    if (!caw__settle(loop, may_pause))
        return true;
    do
        loop->virtual_now = caw__wheel_next(&loop->wheel);
    while (!caw__wheel_expire(&loop->wheel, loop->virtual_now, SIZE_MAX));
    return true;
}

static bool clock_jumps(struct caw__loop *loop, bool may_pause) {
    return has_virtual_clock(loop) && PART(caw__jump_clock)(loop, may_pause);
}

/* By the port's clock. */
static caw_ns time_of_next_timer(const struct caw__loop *loop) {
    caw_ns next = caw__wheel_next(&loop->wheel);
    if (next == CAW_FOREVER)
        return CAW_FOREVER;
    if (has_virtual_clock(loop))
        return next > loop->virtual_now && loop->clock_holds ? CAW_FOREVER : 0;
    if (!WHEEL_HAS_LEVELS)
        return next;
    if (loop->last_fired == TIMERS_AT_ONCE)
        return 0;
    caw_ns earliest = loop->last_fired >= CROWD_OF_TIMERS ? caw_port_now() + TIMER_BATCH : 0;
    return next > earliest ? next : earliest;
}

/* `sign` is -1 as the loop gets to work, and 1 as it stops. */
static void count_time(struct caw__loop *loop, int sign) {
#if CAW__HOSTED
    loop->busy_time += sign * caw_port_now();
#endif
    (void)loop, (void)sign;
}

static void wake_up(struct caw__loop *loop) {
    if (CAW__HAS_IO)
        atomic_store_explicit(&loop->is_awake, true, memory_order_relaxed);
}

/* False if attention has been called for, by one who may have thought that the loop was awake. */
static bool doze_off(struct caw__loop *loop) {
    if (!CAW__HAS_IO)
        return true;
    atomic_store(&loop->is_awake, false);
    return !atomic_load(&loop->needs_attention);
}

static void sleep_until_needed(struct caw__loop *loop) {
    if (CAW__HOSTED && !has_other_work(loop) && list_is_empty(&loop->wheel.sorted) &&
        !loop->remote_waits)
        caw__note_deadlock(loop);
    caw_ns deadline = caw__prepare_to_sleep(loop, time_of_next_timer(loop));
    count_time(loop, 1);
    if (!(CAW__HAS_IO && caw__linger(loop, deadline)))
        caw_port_idle(loop->thread, doze_off(loop) ? deadline : 0);
    wake_up(loop);
    count_time(loop, -1);
}

/* A loop may be driven from a coroutine that is being polled, whose state is put aside meanwhile.
 */
static struct caw__running begin_stepping(struct caw__loop *loop) {
    if (loop->is_stepping)
        caw__fail("caw_loop_step inside a task of that loop");
    loop->is_stepping = true;
    wake_up(loop);
    count_time(loop, -1);
    struct caw__running outer = caw__here;
    caw__here = (struct caw__running){.host = outer.host};
    return outer;
}

static void end_stepping(struct caw__loop *loop, struct caw__running outer) {
    loop->is_stepping = false;
    count_time(loop, 1);
    if (!doze_off(loop))
        caw_port_wake(loop->thread); /* for another loop that drives this one */
    caw__here = outer;
}

void caw__run_until(struct caw__loop *loop, bool (*is_over)(const struct caw__loop *)) {
    struct caw__running outer = begin_stepping(loop);
    for (run_tasks(loop, true); !is_over(loop); run_tasks(loop, true)) {
        if (CAW__SIMULATES && CAW__UNLIKELY(loop->is_simulated)) {
            caw__sim_take_turn(loop);
            attend_and_fire_timers(loop);
            continue;
        }
        bool has_looked = attend_and_fire_timers(loop);
        if (has_ready_tasks(loop)) {
            if (!has_looked && has_pending_io(loop))
                caw__glance(loop);
        } else if (!clock_jumps(loop, true) && !is_over(loop)) {
            sleep_until_needed(loop);
        }
    }
    end_stepping(loop, outer);
}

bool caw_loop_step(void) {
    struct caw__loop *loop = this_loop();
    if (CAW__HOSTED && loop->is_simulated)
        caw__fail("a loop inside another cannot be simulated");
    struct caw__running outer = begin_stepping(loop);
    caw_port_idle(loop->thread, 0);
    attend_and_fire_timers(loop);
    clock_jumps(loop, false);
    run_tasks(loop, false);
    caw__flush(loop);
    end_stepping(loop, outer);
    return loop->started != loop->ended;
}

caw_ns caw_loop_timeout(void) {
    struct caw__loop *loop = this_loop();
    caw_ns limit = caw__flush(loop);
    if (has_ready_tasks(loop) || atomic_load_explicit(&loop->needs_attention, memory_order_relaxed))
        return 0;
    caw_ns deadline = caw__prepare_to_sleep(loop, time_of_next_timer(loop));
    caw_ns left = deadline == CAW_FOREVER ? limit : deadline - caw_port_now();
    return left < 0 ? 0 : left < limit ? left : limit;
}
