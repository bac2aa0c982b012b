/* `async int main`, which SIGINT and SIGTERM cancel. */
#define _DEFAULT_SOURCE

#include "hosted/hosted.h"

#if CAW__POSIX
#include "reminder.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* The time limit sends the signal again, so that it holds even when a task never returns to the
 * loop. */
static struct stop_signal {
    int number;
    struct reminder reminder;
} stop_signals[] = {{.number = SIGINT}, {.number = SIGTERM}};

/* timeout(1) signals its child and then the child's whole group, so one request can arrive twice.
 */
#define ECHO_TIME (100 * CAW_MS)

static _Atomic(struct caw__loop *) main_loop;
static _Atomic(caw_ns) echoes_end;
static atomic_int received, running_handlers;
static atomic_int limit_seconds = 10, limit_nanoseconds; /* both 0 for no limit */
static pid_t main_process;

void caw_set_shutdown_timeout(caw_ns timeout) {
    caw_ns limit = timeout / CAW_SEC > INT32_MAX ? 0 : timeout > 0 ? timeout : 1;
    limit_seconds = (int)(limit / CAW_SEC);
    limit_nanoseconds = (int)(limit % CAW_SEC);
}

static void end_by(int number) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    (void)raise(number);
    _exit(128 + number); /* the first process of a container is immune to default actions */
}

static void begin_shutdown(int number, caw_ns limit) {
    running_handlers++;
    struct caw__loop *loop = main_loop;
    if (!loop)
        end_by(number);
    if (limit)
        start_reminder(&stop_signals[number == SIGTERM].reminder, limit);
    hosted_of(loop)->is_told_to_stop = true;
    caw__call_attention(loop);
    running_handlers--;
}

static void on_stop_signal(int number) {
    int saved = errno, first = 0;
    if (getpid() != main_process)
        end_by(number);
    caw_ns span = limit_seconds * CAW_SEC + limit_nanoseconds;
    caw_ns now = caw_port_now(), unset = 0;
    /* The signal that the time limit sends must never pass for an echo. */
    atomic_compare_exchange_strong(&echoes_end, &unset,
                                   now + (span && span < ECHO_TIME ? span : ECHO_TIME));
    if (atomic_compare_exchange_strong(&received, &first, number))
        begin_shutdown(number, span);
    else if (number != first || now >= echoes_end)
        end_by(number);
    errno = saved;
}

static bool is_handled_by(int number, void (*handler)(int)) {
    struct sigaction current;
    return sigaction(number, NULL, &current) == 0 && current.sa_handler == handler;
}

static void take_if_unclaimed(struct stop_signal *stop) {
    if (!is_handled_by(stop->number, SIG_DFL))
        return;
    prepare_reminder(&stop->reminder, stop->number);
    struct sigaction action = {.sa_handler = on_stop_signal, .sa_flags = SA_RESTART};
    sigaction(stop->number, &action, NULL);
}

static void give_back(const struct stop_signal *stop) {
    if (is_handled_by(stop->number, on_stop_signal))
        sigaction(stop->number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
}

void caw__run_main(caw_coro *main_frame) {
    int error = caw_loop_open();
    if (error) {
        (void)fprintf(stderr, "cawait: cannot start the loop: %s\n", strerror(-error));
        exit(EXIT_FAILURE);
    }
    main_process = getpid();
    main_loop = this_loop();
    take_if_unclaimed(&stop_signals[0]);
    take_if_unclaimed(&stop_signals[1]);

    caw__run_to_end(this_loop(), main_frame);

    if (received)
        (void)fflush(NULL);
    give_back(&stop_signals[0]);
    give_back(&stop_signals[1]);
    main_loop = NULL;
    while (running_handlers) /* on another thread */
        sched_yield();
    caw_loop_close();
    if (received)
        end_by(received);
}
#endif
