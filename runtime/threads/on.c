/* Calls that run on another loop. */
#include "door.h"

#if CAW__HAS_IO
typedef struct caw__on_co_wait visit;

/* Returns 0, or why the loop takes no call. */
static int leave_call(caw_loop *handle, caw_coro *root) {
    struct caw__door *door = caw__door_of(handle);
    uintptr_t lock = caw_port_lock(door);
    bool is_taken = door->handle == handle && door->is_open;
    if (is_taken) {
        bool is_first = list_is_empty(&door->calls);
        list_append(&door->calls, &task_of(root)->sibling);
        if (is_first)
            caw__knock(door);
    }
    caw_port_unlock(lock);
    return is_taken ? 0 : handle ? -EPIPE : -EINVAL;
}

int caw__detach_on(caw_loop *loop, caw_coro *call) {
    if (!call)
        return -ENOMEM;
    if (call->type->traits & CAW__HAS_DEST)
        caw__dest_of(call)->to = NULL;
    int error = leave_call(loop, call);
    if (error)
        caw_coro_free(call);
    return error;
}

static visit *visit_of(const caw_coro *root) {
    return caw_container_of(root, visit, root);
}

static int resume_visit(caw_coro *root, caw_context *context) {
    visit *self = visit_of(root);
    return self->state++ ? CAW_DONE : caw__enter(context, self->call);
}

/* The last that the other loop does with the task, whose memory is then the caller's again. */
static void release_visit(caw_coro *root) {
    visit *self = visit_of(root);
    uintptr_t lock = caw_port_lock(caw__door_of(self->loop));
    list_remove(&self->cancel);
    self->cancel.next = NULL;
    caw_port_unlock(lock);
    caw_remote_wait_complete(&self->remote, 0);
}

void caw__cancel_visit(struct caw__link *link) {
    list_remove(link);
    list_init(link);
    caw__cancel_within(task_of(&caw_container_of(link, visit, cancel)->root), NULL);
}

static void abort_visit(caw_wait *wait) {
    visit *self = caw_container_of(wait, visit, remote.wait);
    struct caw__door *door = caw__door_of(self->loop);
    uintptr_t lock = caw_port_lock(door);
    if (self->cancel.next && door->handle == self->loop && door->loop) {
        list_append(&door->cancels, &self->cancel);
        caw__knock(door);
    }
    caw_port_unlock(lock);
}

int caw__on_co_wait_start(visit *self, caw_context *context, int *result, caw_loop *loop,
                          caw_coro *call) {
    static const struct caw__type type = {.resume = resume_visit,
                                          .release = release_visit,
                                          .frame_offset =
                                              offsetof(visit, state) - offsetof(visit, root),
                                          .traits = CAW__IS_ASYNC};
    static const caw_wait_type waiting = {"a call on another loop", abort_visit, NULL};
    (void)context;
    *self = (visit){.loop = loop, .call = call};
    if (!call)
        return caw_wait_ready(&self->remote.wait, result, -ENOMEM);
    if (call->type->traits & CAW__IS_GENERATOR)
        caw__fail("caw_on of a generator");
    caw__begin(&self->root, &type, CAW__HOW_HEAP);
    self->root.host_flags = caw_cancelled() ? CAW__CANCELLED : 0;
    list_init(&self->cancel);
    /* The thread that allocated the frame frees it, which is cheaper. */
    self->on_heap = call->flags & CAW__ON_HEAP;
    call->flags ^= self->on_heap;
    caw_remote_wait_begin(&self->remote, false);
    int error = leave_call(loop, &self->root);
    if (error) {
        self->cancel.next = NULL;
        caw_remote_wait_complete(&self->remote, error);
    }
    return caw_wait_park(&self->remote.wait, &waiting);
}

int caw__on_co_wait_step(visit *self, caw_context *context, int *result) {
    (void)context;
    if (self->call) {
        self->call->flags |= self->on_heap;
        caw_coro_free(self->call);
    }
    *result = self->remote.wait.result;
    if (!*result && caw_cancelled())
        *result = caw__note_cancelled();
    return CAW_DONE;
}
#endif
