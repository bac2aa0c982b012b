/* Opening and closing a loop, and caw_run. */
#include "core/nest.h"
#include "core/resident.h"
#include "hosted.h"

#if CAW__HOSTED
#include <stdlib.h>

int caw_loop_open(void) {
    if (caw__here.host)
        caw__fail("caw_loop_open on a thread that has a loop already");
    struct caw__hosted *hosted = malloc(sizeof *hosted);
    if (!hosted)
        return -ENOMEM;
    /* The wheel's slots are most of the struct, and are not touched until they are used. */
    caw__memset(hosted, 0, offsetof(struct caw__hosted, loop.wheel));
    int error = caw__apply_settings(hosted);
    if (error) {
        free(hosted);
        return error;
    }
    hosted->loop.pending_io = &hosted->backend->pending;
    caw__thread.port_data = hosted->backend;
    caw__loop_begin(&hosted->loop);
    caw__register_loop(hosted);
    return 0;
}

void caw__close_door(struct caw__loop *loop) {
    if (hosted_of(loop)->door)
        hosted_of(loop)->answer_door(loop, DOOR_CLOSES);
}

static void free_loop(struct caw__loop *loop) {
    struct caw__hosted *hosted = hosted_of(loop);
    if (hosted->door)
        hosted->answer_door(loop, DOOR_GOES);
    caw__loop_end(loop);
    caw__unregister_loop(hosted);
    if (CAW__SIMULATES && loop->is_simulated)
        caw__sim_leave(hosted);
    caw__backend_destroy(hosted->backend);
    free(hosted->bag);
    free(hosted);
}

void caw_loop_close(void) {
    caw__end_tasks(this_loop());
    free_loop(this_loop());
}

static void abandon_loop(void) {
    caw__close_door(this_loop());
    caw__abandon_tasks(this_loop());
    free_loop(this_loop());
}

static bool is_running_inline(void) {
    return caw__here.poll && caw__here.poll->is_inline;
}

void caw__lend_loop(void) {
    static const struct caw__loan loan = {caw_loop_close, abandon_loop};
    if (!is_running_inline())
        caw__fail("this thread has no loop: use async int main, caw_run or caw_loop_open");
    if (caw_loop_open() < 0)
        caw__fail("caw_run_inline needs a loop for this call, and cannot start one");
    caw__here.host->loan = &loan;
}

struct run {
    caw_coro *coro;
    uint16_t on_heap;
    struct caw__running outer;
};

static void run_to_end(void *data) {
    caw__run_to_end(this_loop(), ((struct run *)data)->coro);
}

/* A longjmp is leaving caw_run, as a test's failed assertion does. */
static void abandon_run(void *data) {
    const struct run *run = data;
    abandon_loop();
    caw__condemn_below(run->coro, run->coro->link);
    run->coro->flags |= run->on_heap;
    caw__condemn_chain(run->coro, NULL);
    caw__here = run->outer;
}

int caw_run_coro(caw_coro *coro) {
    if (caw__here.host)
        caw__fail("caw_run inside a task or an open loop: use await or caw_spawn");
    if (!coro)
        return -ENOMEM;
    struct run run = {coro, coro->flags & CAW__ON_HEAP, caw__here};
    int error = caw_loop_open();
    if (error) {
        caw_coro_free(coro);
        return error;
    }
    caw__run_in_nest(run_to_end, abandon_run, &run, NULL);
    caw_loop_close();
    return 0;
}

#if CAW__HAS_IO
int caw_loop_fd(void) {
    return caw__backend_descriptor(hosted_of(this_loop())->backend);
}
#endif

struct caw__backend *caw__loop_backend(void) {
    return caw__here.host || is_running_inline() ? hosted_of(this_loop())->backend : NULL;
}

void caw_loop_count(caw_loop_counters *counters) {
    struct caw__loop *loop = this_loop();
    *counters =
        (caw_loop_counters){.tasks = loop->started - loop->ended,
                            .turns = loop->turns,
                            .busy = loop->busy_time + (loop->is_stepping ? caw_port_now() : 0)};
    want_attention(loop); /* a loop with nothing to look for would not count its next turn */
}

const char *caw_backend_name(void) {
    return caw__here.host ? caw__backend_name(hosted_of(this_loop())->backend) : NULL;
}
#endif
