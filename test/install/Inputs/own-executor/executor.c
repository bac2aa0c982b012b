#include "executor.h"

#include "board.h"

static struct task *running(void) {
    return (struct task *)caw_current_waker();
}

/* One store, so an interrupt handler may call it. */
static void wake(caw_waker *waker) {
    ((struct task *)waker)->ready = true;
}

void task_set_timeout(uint32_t milliseconds) {
    running()->timeout = (struct timer){board_milliseconds() + milliseconds, true};
}

void task_set_alarm(uint32_t milliseconds) {
    running()->alarm = (struct timer){board_milliseconds() + milliseconds, true};
}

bool task_alarm_is_set(void) {
    return running()->alarm.set;
}

static bool fires(struct timer *timer) {
    if (!timer->set || (int32_t)(board_milliseconds() - timer->due) < 0)
        return false;
    timer->set = false;
    return true;
}

/* False if the task had nothing to do. */
static bool step(struct task *task) {
    if (fires(&task->timeout)) {
        caw_coro_cancel(task->coro);
        task->ready = true;
    }
    if (!fires(&task->alarm) && !task->ready)
        return false;
    task->ready = false;
    if (!caw_coro_poll(task->coro, &task->waker))
        task->coro = NULL;
    return true;
}

void executor_run(struct task *tasks, size_t count) {
    for (size_t i = 0; i < count; i++) {
        tasks[i].waker.wake = wake;
        tasks[i].ready = true;
    }
    for (size_t left = count; left;) {
        bool busy = false;
        for (size_t i = 0; i < count; i++) {
            if (tasks[i].coro && step(&tasks[i])) {
                busy = true;
                left -= !tasks[i].coro;
            }
        }
        if (!busy)
            board_idle();
    }
}
