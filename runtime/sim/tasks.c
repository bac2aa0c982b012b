/* What the simulator does at each step of a task: the trace, and cancels that are due. */
#include "world.h"

#if CAW__POSIX
#include <search.h>

/* A trace names a task by its number, since addresses differ from run to run. */
struct record {
    const caw_task *task;
    unsigned number;    /* 0 until it has run */
    unsigned countdown; /* of suspensions until it is cancelled, or 0 */
};

static int compare_records(const void *left, const void *right) {
    uintptr_t one = (uintptr_t)((const struct record *)left)->task;
    uintptr_t other = (uintptr_t)((const struct record *)right)->task;
    return (one > other) - (one < other);
}

static struct record *record_of(struct member *member, const caw_task *task, bool adds) {
    struct record **node = tfind(&(struct record){.task = task}, &member->records, compare_records);
    if (node || !adds)
        return node ? *node : NULL;
    struct record *record = caw__sim_allocate(sizeof *record);
    record->task = task;
    caw__need(tsearch(record, &member->records, compare_records));
    return record;
}

static void drop_record(struct member *member, struct record *record) {
    tdelete(record, &member->records, compare_records);
    free(record);
}

void caw__forget_tasks(struct member *member) {
    while (member->records)
        drop_record(member, *(struct record **)member->records);
}

void caw_sim_cancel_within(caw_task *task, unsigned suspensions) {
    caw__need_world();
    if (task && !(task->root.flags & CAW__FINISHED))
        record_of(member_here(), task, true)->countdown =
            suspensions ? 1 + (unsigned)random_below(suspensions) : 1;
}

static void trace_step(const caw_task *task, struct record *record, int status) {
    if (!record->number)
        record->number = ++caw__world->tasks_seen;
    const char *name = caw__task_name(task);
    char label[64];
    (void)snprintf(label, sizeof label, name ? "task %u \"%.40s\"" : "task %u", record->number,
                   name);
    if (status == CAW_DONE) {
        caw__trace("%s ends", label);
        return;
    }
    const caw_wait *wait = wait_of(task);
    struct caw__place place = caw__place_of(&task->root);
    caw__trace("%s %s%s in %s (%s:%u)", label, wait ? "waits for " : "pauses",
               wait && wait->type->name ? wait->type->name : "", place.function, place.file,
               place.line);
}

int caw__drive_simulated(struct caw__loop *loop, caw_coro *root, caw_context *context) {
    int status = drive_task(root, context);
    caw__here.root = NULL; /* so that its frames are read */
    struct member *member = caw_container_of(hosted_of(loop)->backend, struct member, backend);
    struct record *record = record_of(member, task_of(root), caw__world->traces);
    if (!record)
        return status;
    if (caw__world->traces)
        trace_step(task_of(root), record, status);
    if (status == CAW_DONE) {
        drop_record(member, record);
    } else if (record->countdown && !--record->countdown) {
        caw__trace("fault: task %u is cancelled", record->number);
        caw_cancel(task_of(root));
    }
    return status;
}
#endif
