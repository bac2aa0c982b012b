/* One turn of the loop: run the tasks that are ready, do I/O, read the mail, fire the timers. */
#include "backend/backend.h"
#include "core/heap.h"
#include "loop.h"

enum {
    /* While tasks stay ready and this many polls have found nothing, polls are spaced out. */
    EAGER_POLLS = 16,
    /* So many timers at once suggest that more follow closely, and those are taken in batches. */
    CROWD_OF_TIMERS = 16,
    /* With nothing else to run, tasks that timers wake run while they are still in the cache. */
    TIMERS_AT_ONCE = 256,
    PREFETCH_BYTES = 4096
};
#define POLL_SPACING (50 * CAW_US)
#define TIMER_BATCH (500 * CAW_US)
#define SETTLING_PAUSE CAW_MS

static bool has_ready_tasks(const struct caw__loop *loop) {
    return loop->host.ready.end != &loop->host.ready.first;
}

static bool has_other_work(const struct caw__loop *loop) {
    return atomic_load_explicit(&loop->attention, memory_order_relaxed) |
           loop->wheel.occupied_words | caw__backend_pending(loop->backend);
}

static int drive_timed(const struct caw__loop *loop, caw_coro *root, caw_context *context) {
    caw_ns began = caw__real_now();
    int status = caw__drive(root, context);
    caw_ns held = caw__real_now() - began;
    if (held >= loop->slow_task_limit)
        caw__report_slow_task(task_of(root), held);
    return status;
}

enum pace { ONE_TURN, ONE_TIMED_TURN, UNTIL_OTHER_WORK };

/* Returns whether the task is to run again without being woken. */
static inline __attribute__((always_inline)) bool run_task(struct caw__loop *loop, enum pace pace,
                                                           caw_coro *root, caw_context *context) {
    caw__here.budget = CAW__BUDGET;
    int status =
        pace == ONE_TIMED_TURN ? drive_timed(loop, root, context) : caw__drive(root, context);
    if (CAW__LIKELY(status != CAW_DONE))
        return caw__here.budget >= 0;
    caw__task_ended(loop, task_of(root));
    return false;
}

/* A turn runs the tasks that were ready when it began. */
static inline __attribute__((always_inline)) void run_turns(struct caw__loop *loop,
                                                            enum pace pace) {
    caw_context context = {NULL, NULL, NULL, 0, 0}; /* a task's own frames leave it as it is */
    struct caw__ready *ready = &loop->host.ready;
    if (!has_ready_tasks(loop))
        return;
    loop->context = &context;
    do {
        caw_coro *next = ready->first, *root = NULL;
        const caw_coro *last = caw_container_of(ready->end, caw_coro, host);
        ready->end = &ready->first;
        do {
            root = next;
            next = root->host;
            /* Tasks that were made together lie together, and tend to run in that order. */
            __builtin_prefetch((char *)root + PREFETCH_BYTES);
            caw__here.root = root;
            while (run_task(loop, pace, root, &context)) {
                /* A task that is alone goes round without the queue. */
                if (pace != UNTIL_OTHER_WORK || root != last || has_ready_tasks(loop) ||
                    has_other_work(loop)) {
                    *ready->end = root;
                    ready->end = &root->host;
                    break;
                }
            }
        } while (root != last);
    } while (pace == UNTIL_OTHER_WORK && has_ready_tasks(loop) && !has_other_work(loop));
}

static void run_tasks(struct caw__loop *loop, bool may_go_on) {
    if (loop->slow_task_limit)
        run_turns(loop, ONE_TIMED_TURN);
    else if (may_go_on)
        run_turns(loop, UNTIL_OTHER_WORK);
    else
        run_turns(loop, ONE_TURN);
    caw__here.root = NULL;
    loop->context = NULL;
}

static void attend(struct caw__loop *loop) {
    if (!atomic_load_explicit(&loop->attention, memory_order_relaxed))
        return;
    unsigned reasons = atomic_exchange(&loop->attention, 0);
    if (reasons & ATTEND_MAIL)
        caw__read_mail(loop);
    if (reasons & ATTEND_DUMP)
        caw__report_tasks("the tasks of one loop");
    if (reasons & ATTEND_SIGNAL)
        caw_cancel(loop->main);
    if (reasons & ATTEND_SUSPECT && loop->suspect) {
        caw__report_suspect(loop->suspect);
        loop->suspect = NULL;
    }
}

/* Whatever has come by now, as I/O or as mail, is taken before the deadlines that have passed by
 * now. However long the turn was, a wait whose answer came in time then does not time out. Returns
 * whether it has looked at I/O. */
static bool attend_and_fire_timers(struct caw__loop *loop) {
    if (!loop->wheel.occupied_words) {
        attend(loop);
        loop->last_fired = 0;
        return false;
    }
    caw_ns now = loop_now(loop);
    bool looks = caw__backend_pending(loop->backend) && caw__wheel_next(&loop->wheel) <= now;
    if (looks)
        caw__backend_wait(loop->backend, 0);
    attend(loop); /* after the look, which may have taken the wake-up that came with the mail */
    size_t most = has_ready_tasks(loop) || loop->is_virtual ? SIZE_MAX : TIMERS_AT_ONCE;
    loop->last_fired = caw__wheel_expire(&loop->wheel, now, most);
    return looks;
}

static void poll_between_tasks(struct caw__loop *loop) {
    if (!caw__backend_pending(loop->backend))
        return;
    if (loop->empty_polls >= EAGER_POLLS && !loop->is_virtual) {
        caw_ns now = caw__real_now();
        if (now - loop->last_poll < POLL_SPACING)
            return;
        loop->last_poll = now;
    }
    if (caw__backend_wait(loop->backend, 0))
        loop->empty_polls = 0;
    else if (loop->empty_polls < EAGER_POLLS)
        loop->empty_polls++;
}

static bool clock_may_jump(const struct caw__loop *loop) {
    return loop->is_virtual && loop->wheel.occupied_words && !loop->clock_holds &&
           !has_ready_tasks(loop);
}

static void jump_to_next_timer(struct caw__loop *loop) {
    if (!caw__backend_settle(loop->backend))
        return;
    do
        loop->virtual_now = caw__wheel_next(&loop->wheel);
    while (!caw__wheel_expire(&loop->wheel, loop->virtual_now, SIZE_MAX));
}

static caw_ns time_to_next_timer(const struct caw__loop *loop) {
    caw_ns next = caw__wheel_next(&loop->wheel);
    if (next == CAW_FOREVER)
        return CAW_FOREVER;
    caw_ns delay = next - loop_now(loop);
    if (loop->is_virtual && delay > 0 && loop->clock_holds)
        return CAW_FOREVER;
    if (loop->is_virtual)
        return delay > 0 && caw__backend_is_settling(loop->backend) ? SETTLING_PAUSE : 0;
    if (loop->last_fired == TIMERS_AT_ONCE)
        return 0;
    caw_ns least = loop->last_fired >= CROWD_OF_TIMERS ? TIMER_BATCH : 0;
    return delay > least ? delay : least;
}

static caw_ns longest_sleep(struct caw__loop *loop) {
    bool may_trim = loop->trim_time || caw__heap_has_surplus();
    caw_ns trim = may_trim ? caw__trim_when_due(loop) : CAW_FOREVER;
    caw_ns timer = time_to_next_timer(loop);
    return trim < timer ? trim : timer;
}

static bool is_deadlocked(const struct caw__loop *loop) {
    return !has_other_work(loop) && list_is_empty(&loop->wheel.never) && !loop->remote_waits;
}

static void sleep_until_needed(struct caw__loop *loop) {
    if (is_deadlocked(loop) && !loop->reported_deadlock) {
        loop->reported_deadlock = true;
        caw__report_tasks("deadlock: every task is waiting, and nothing can wake one");
    }
    caw_ns timeout = longest_sleep(loop);
    loop->empty_polls = 0;
    caw__backend_wait(loop->backend, timeout == CAW_FOREVER ? -1 : timeout);
}

/* A loop may be driven from a coroutine that is being polled, whose state is put aside meanwhile.
 */
static struct caw__here begin_stepping(struct caw__loop *loop) {
    if (loop->is_stepping)
        caw__fail("caw_loop_step inside a task of that loop");
    loop->is_stepping = true;
    struct caw__here outer = caw__here;
    caw__here = (struct caw__here){.host = outer.host};
    return outer;
}

static void end_stepping(struct caw__loop *loop, struct caw__here outer) {
    loop->is_stepping = false;
    caw__here = outer;
}

void caw__run_until(struct caw__loop *loop, bool (*is_over)(const struct caw__loop *)) {
    struct caw__here outer = begin_stepping(loop);
    for (run_tasks(loop, true); !is_over(loop); run_tasks(loop, true)) {
        bool has_looked = attend_and_fire_timers(loop);
        if (has_ready_tasks(loop)) {
            if (!has_looked)
                poll_between_tasks(loop);
        } else if (clock_may_jump(loop)) {
            jump_to_next_timer(loop);
            if (caw__backend_is_settling(loop->backend))
                caw__backend_wait(loop->backend, SETTLING_PAUSE);
        } else if (!is_over(loop)) {
            sleep_until_needed(loop);
        }
    }
    end_stepping(loop, outer);
}

bool caw_loop_step(void) {
    struct caw__loop *loop = this_loop();
    struct caw__here outer = begin_stepping(loop);
    caw__backend_wait(loop->backend, 0);
    attend_and_fire_timers(loop);
    if (clock_may_jump(loop))
        jump_to_next_timer(loop);
    run_tasks(loop, false);
    caw__backend_flush(loop->backend);
    end_stepping(loop, outer);
    return loop->started != loop->ended;
}

caw_ns caw_loop_timeout(void) {
    struct caw__loop *loop = this_loop();
    caw_ns limit = caw__backend_flush(loop->backend);
    if (has_ready_tasks(loop) || atomic_load_explicit(&loop->attention, memory_order_relaxed))
        return 0;
    caw_ns timeout = longest_sleep(loop);
    return limit >= 0 && limit < timeout ? limit : timeout;
}
