/* Loops with a thread of their own. */
#include "backend/spin.h"

#include "door.h"

#if CAW__HAS_IO
#include "backend/threads.h"

struct caw__started {
    caw__worker thread;
    struct caw__choices choices;
    caw__lock lock;
    caw__condition has_opened;
    int error; /* 1 until the thread has tried */
    caw_loop *handle;
    caw_remote_wait *stopper;
};

static bool is_dismissed(const struct caw__loop *loop) {
    return hosted_of(loop)->is_dismissed;
}

static int open_loop(struct caw__started *self) {
    caw__choices = self->choices;
    int error = caw_loop_open();
    if (error)
        return error;
    struct caw__door *door = caw__own_door();
    if (!door) {
        caw_loop_close();
        return -EAGAIN;
    }
    hosted_of(this_loop())->is_started = true;
    door->started = self;
    self->handle = door->handle;
    return 0;
}

static void serve(void *argument) {
    struct caw__started *self = argument;
    int error = open_loop(self);
    caw__lock_acquire(&self->lock);
    self->error = error;
    caw__condition_signal(&self->has_opened);
    caw__lock_release(&self->lock);
    if (error)
        return;
    bool is_simulated = this_loop()->is_simulated;
    if (CAW__SIMULATES && is_simulated)
        caw__sim_wait_for_turn();
    caw__run_until(this_loop(), is_dismissed);
    caw_loop_close();
    caw_remote_wait_complete(self->stopper, 0);
    if (CAW__SIMULATES && is_simulated)
        caw__sim_depart();
}

static void *run_thread(void *self) {
    caw__run_with_signal_stack(serve, self);
    return NULL;
}

static void dispose(struct caw__started *self) {
    caw__condition_destroy(&self->has_opened);
    caw__lock_destroy(&self->lock);
    caw__block_free(self, sizeof *self, _Alignof(struct caw__started));
}

int caw_loop_start(caw_loop **loop) {
    *loop = NULL;
    struct caw__started *self = caw__block_alloc(sizeof *self, _Alignof(struct caw__started));
    if (!self)
        return -ENOMEM;
    *self = (struct caw__started){.choices = caw__choices, .error = 1};
    if (CAW__SIMULATES && (self->choices.world = caw__sim_world()))
        self->choices.backend = CAW__SIMULATOR;
    if (loop_or_null())
        self->choices.salt = roll(&hosted_of(loop_or_null())->seed);
    caw__lock_init(&self->lock);
    caw__condition_init(&self->has_opened);
    int error = caw__start_thread(&self->thread, run_thread, self);
    if (!error) {
        caw__lock_acquire(&self->lock);
        while ((error = self->error) > 0)
            caw__condition_wait(&self->has_opened, &self->lock);
        caw__lock_release(&self->lock);
        if (error)
            caw__join_thread(self->thread);
    }
    if (error)
        dispose(self);
    else
        *loop = self->handle;
    return error;
}

size_t caw_core_count(void) {
    /* A run must not depend on the machine. */
    return CAW__SIMULATES && caw__sim_world() ? 2 : caw__count_cores();
}

static int ask_to_stop(struct caw_loop_stop_co_wait *self, caw_loop *handle) {
    const struct caw__loop *here = this_loop();
    (void)this_task();
    struct caw__door *door = caw__door_of(handle);
    uintptr_t lock = caw_port_lock(door);
    int error = door->handle != handle || !door->is_open ? -EPIPE
                : door->loop == here                     ? -EDEADLK
                : !door->started                         ? -EINVAL
                                                         : 0;
    if (!error) {
        self->started = door->started;
        self->started->stopper = &self->remote;
        door->is_open = false;
        caw_remote_wait_begin(&self->remote, false);
        hosted_of(door->loop)->is_dismissed = true;
        caw__call_attention(door->loop);
    }
    caw_port_unlock(lock);
    return error;
}

int caw_loop_stop_co_wait_start(struct caw_loop_stop_co_wait *self, caw_context *context,
                                int *result, caw_loop *loop) {
    static const caw_wait_type type = {"the end of another loop", NULL, NULL};
    (void)context;
    self->started = NULL;
    int error = loop ? ask_to_stop(self, loop) : 0;
    return self->started ? caw_wait_park(&self->remote.wait, &type)
                         : caw_wait_ready(&self->remote.wait, result, error);
}

int caw_loop_stop_co_wait_step(struct caw_loop_stop_co_wait *self, caw_context *context,
                               int *result) {
    (void)context;
    if (self->started) {
        caw__join_thread(self->started->thread);
        dispose(self->started);
    }
    *result = self->remote.wait.result;
    return CAW_DONE;
}
#endif
