/* Having the kernel send this process a signal later. start_reminder is safe in a signal handler,
 * and replaces any earlier reminder. */
#ifndef CAWAIT_POSIX_REMINDER_H
#define CAWAIT_POSIX_REMINDER_H

#include <cawait/runtime.h>

#include <signal.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
/* Before glibc 2.34 its own functions would have every program link librt. */
#if defined(__GLIBC__) && __GLIBC__ == 2 && __GLIBC_MINOR__ < 34
#include <sys/syscall.h>
#define timer_t int
#define timer_create(clock, ...) syscall(SYS_timer_create, (long)(clock), __VA_ARGS__)
#define timer_settime(timer, flags, ...)                                                           \
    syscall(SYS_timer_settime, (long)(timer), (long)(flags), __VA_ARGS__)
#endif

struct reminder {
    bool has_timer;
    timer_t timer;
};

static inline void prepare_reminder(struct reminder *reminder, int number) {
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = number};
    reminder->has_timer = timer_create(CLOCK_MONOTONIC, &event, &reminder->timer) == 0;
}

static inline void start_reminder(const struct reminder *reminder, caw_ns delay) {
    struct itimerspec when = {
        .it_value = {.tv_sec = (time_t)(delay / CAW_SEC), .tv_nsec = (long)(delay % CAW_SEC)}};
    if (reminder->has_timer)
        timer_settime(reminder->timer, 0, &when, NULL);
}
#else
/* macOS and OpenBSD have no timer_create, so this takes over the alarm when it starts. */
#include <sys/time.h>

struct reminder {
    int number;
};

static volatile sig_atomic_t reminded_signal;

static inline void send_reminder(int alarm) {
    (void)alarm;
    kill(getpid(), reminded_signal);
}

static inline void prepare_reminder(struct reminder *reminder, int number) {
    reminder->number = number;
}

static inline void start_reminder(const struct reminder *reminder, caw_ns delay) {
    const caw_ns longest = 100000000 * CAW_SEC; /* that macOS accepts */
    delay = delay < longest ? delay + CAW_US - 1 : longest;
    struct itimerval when = {.it_value = {.tv_sec = (time_t)(delay / CAW_SEC),
                                          .tv_usec = (suseconds_t)(delay % CAW_SEC / CAW_US)}};
    reminded_signal = reminder->number;
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = send_reminder, .sa_flags = SA_RESTART},
              NULL);
    setitimer(ITIMER_REAL, &when, NULL);
}
#endif

#endif
