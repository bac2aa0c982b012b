/* What a dump says of a task, and of each of the scheduler's waits. */
#include "hosted.h"
#include "sched/select.h"

#if CAW__HOSTED
void caw__describe_wait(const caw_wait *wait, FILE *out) {
    (void)fputs(wait->type->name ? wait->type->name : "something", out);
    if (wait->type->describe)
        wait->type->describe(wait, out);
}

void caw__describe_sleep(const caw_wait *wait, FILE *out) {
    caw_ns deadline = caw_container_of(wait, struct caw_sleep_co_wait, wait)->timer.deadline;
    caw_ns now = caw_now();
    if (deadline == CAW_FOREVER)
        (void)fputs(" that never fires", out);
    else if (deadline < now)
        (void)fputs(" that is due", out);
    else
        (void)fprintf(out, " that fires in %.3f s", (double)(deadline - now) / CAW_SEC);
}

void caw__describe_join(const caw_wait *wait, FILE *out) {
    (void)fputc(' ', out);
    caw_task_print(caw_container_of(wait, struct caw_join_co_wait, wait)->target, out);
}

void caw__describe_group(const caw_wait *wait, FILE *out) {
    (void)fprintf(out, " %p",
                  (void *)caw_container_of(caw_container_of(wait, caw_waiter, wait)->queue,
                                           caw_group, waiters));
}

void caw__describe_mutex(const caw_wait *wait, FILE *out) {
    const caw_mutex *mutex = caw_container_of(wait, struct caw__lock_waiter, waiter.wait)->mutex;
    (void)fprintf(out, " %p", (const void *)mutex);
    if (mutex->owner) {
        (void)fputs(", held by ", out);
        caw_task_print(mutex->owner, out);
    }
}

void caw__describe_send(const caw_wait *wait, FILE *out) {
    const caw_queue *queue = caw_container_of(wait, caw_waiter, wait)->queue;
    (void)fprintf(out, " %p", (void *)caw_container_of(queue, struct caw__channel, senders));
}

void caw__describe_select(const caw_wait *wait, FILE *out) {
    const char *separator = " ";
    for (const caw_coro *arm = caw_container_of(wait, selection, wait)->arms; arm;
         arm = arm->host) {
        const caw_wait *parked = parked_wait_of(arm);
        if (!parked)
            continue;
        (void)fputs(separator, out);
        caw__describe_wait(parked, out);
        separator = "; ";
    }
}

void caw__describe_future(const caw_wait *wait, FILE *out) {
    (void)fprintf(
        out, " %p",
        (void *)caw_container_of(wait, struct caw_future_wait_co_wait, remote.wait)->future);
}

void caw_queue_describe(const caw_wait *wait, FILE *out) {
    (void)fprintf(out, " %p", (void *)caw_container_of(wait, caw_waiter, wait)->queue);
}

void caw_task_print(const caw_task *task, FILE *out) {
    const char *name = caw__task_name(task);
    (void)fprintf(out, "task %p", (const void *)task);
    if (!name)
        return;
    (void)fputs(" \"", out);
    for (const unsigned char *c = (const unsigned char *)name; *c; c++) {
        if (*c < ' ' || *c == 127 || *c == '"' || *c == '\\')
            (void)fprintf(out, "\\x%02x", *c);
        else
            (void)fputc(*c, out);
    }
    (void)fputc('"', out);
}
#endif
