/* A tiny executor: a fixed array of tasks, each with one alarm and one timeout. */
#ifndef EXECUTOR_H
#define EXECUTOR_H

#include <stdbool.h>

#include <cawait/core.h>

struct timer {
    uint32_t due;
    bool set;
};

struct task {
    caw_waker waker; /* first, so that a waker leads to its task */
    caw_coro *coro;  /* NULL once it has finished */
    struct timer alarm, timeout;
    volatile bool ready;
};

/* Runs until every task has finished. Only their `coro` need be set. */
void executor_run(struct task *tasks, size_t count);

/* These are for the running task. A timeout cancels it, and an alarm wakes it. */
void task_set_timeout(uint32_t milliseconds);
void task_set_alarm(uint32_t milliseconds);
bool task_alarm_is_set(void);

#endif
