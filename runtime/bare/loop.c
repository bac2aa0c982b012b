/* Loops on a target that has only the program's port. They need no heap, and report nothing. */
#include "sched/loop.h"

#if !CAW__HOSTED && CAW__HAS_SCHEDULER
PART_POINTER(caw__jump_clock);
PART_POINTER(caw__region_unlink);
PART_POINTER(caw__orphan_groups);
PART_POINTER(caw__group_refill);
PART_POINTER(caw__pass_on_locals);
PART_POINTER(caw__drop_extras);
PART_POINTER(caw__free_extras);
PART_POINTER(caw__end_arm);
PART_POINTER(caw__claim_past_arms);

static bool is_clock_virtual;

static bool is_same(const char *a, const char *b) {
    for (; *a && *a == *b; a++)
        b++;
    return *a == *b;
}

int caw_set_clock(const char *name) {
    if (name && !is_same(name, "real") && !is_same(name, "virtual"))
        return -EINVAL;
    NEED_PART(caw__jump_clock);
    is_clock_virtual = name && *name == 'v';
    return 0;
}

static void begin(struct caw__loop *loop) {
    if (caw__here.host)
        caw__fail("this thread has a loop already");
    caw__memset(loop, 0, sizeof *loop);
    loop->is_virtual = is_clock_virtual;
    caw__loop_begin(loop);
}

int caw_run_coro(caw_coro *coro) {
    struct caw__loop loop;
    if (!coro)
        return -ENOMEM;
    begin(&loop);
    caw__run_to_end(&loop, coro);
    caw__loop_end(&loop);
    return 0;
}

void caw__run_main(caw_coro *main_frame) {
    caw_run_coro(main_frame);
}

/* One loop at a time can be open without an allocator. */
static struct caw__loop first_loop;
static bool is_first_taken;

static bool take_first(bool is_taken) {
    uintptr_t lock = caw_port_lock(&first_loop);
    bool was_taken = is_first_taken;
    is_first_taken = is_taken;
    caw_port_unlock(lock);
    return !was_taken;
}

int caw_loop_open(void) {
    struct caw__loop *loop =
        take_first(true) ? &first_loop : caw__block_alloc(sizeof *loop, _Alignof(struct caw__loop));
    if (!loop)
        return -ENOMEM;
    begin(loop);
    return 0;
}

void caw_loop_close(void) {
    struct caw__loop *loop = this_loop();
    caw__end_tasks(loop);
    caw__loop_end(loop);
    if (loop == &first_loop)
        take_first(false);
    else
        caw__block_free(loop, sizeof *loop, _Alignof(struct caw__loop));
}

/* A wait's type may name it on every target. */
void caw_queue_describe(const caw_wait *wait, void *out) {
    (void)wait;
    (void)out;
}

void caw__lend_loop(void) {
    caw__fail("this thread has no loop");
}

bool caw__loop_is_open(const struct caw__host *host) {
    (void)host;
    return false;
}

void caw__attend_outside(struct caw__loop *loop) {
    (void)loop;
}

void caw__glance(struct caw__loop *loop) {
    (void)loop;
}

bool caw__settle(struct caw__loop *loop, bool may_pause) {
    (void)loop;
    (void)may_pause;
    return true;
}

caw_ns caw__prepare_to_sleep(struct caw__loop *loop, caw_ns deadline) {
    (void)loop;
    return deadline;
}

caw_ns caw__flush(struct caw__loop *loop) {
    (void)loop;
    return CAW_FOREVER;
}

void caw__note_deadlock(struct caw__loop *loop) {
    (void)loop;
}
#endif
