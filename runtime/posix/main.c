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
static _Atomic(caw_ns) received_at, echoes_end, time_limit, dumps_end;
static atomic_int received, forced_by, running_handlers;
static atomic_bool is_dumping_in_handler;
static pid_t main_process;

static void unblock(int number) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
}

static void end_by(int number) {
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    unblock(number);
    (void)raise(number);
    _exit(128 + number); /* the first process of a container is immune to default actions */
}

static void remind(int number, caw_ns delay) {
    start_reminder(&stop_signals[number == SIGTERM].reminder, delay);
}

static void set_time_limit(int number, caw_ns since) {
    caw_ns span = caw__shutdown_limit();
    time_limit = span == CAW_FOREVER ? CAW_FOREVER : since + span;
    caw_ns left = span == CAW_FOREVER ? INT32_MAX * CAW_SEC : time_limit - caw_port_now();
    remind(number, left > 0 ? left : 1);
}

static void say(const char *line) {
    if (write(STDERR_FILENO, line, strlen(line)) < 0)
        return; /* there is nowhere else to say it */
}

static void tell_main_loop(int number) {
    running_handlers++;
    struct caw__loop *loop = main_loop;
    if (!loop)
        end_by(number);
    hosted_of(loop)->is_told_to_stop = true;
    caw__call_attention(loop);
    running_handlers--;
}

static void force_exit(int number, caw_ns now) {
    dumps_end = now + LAST_DUMP_TIME;
    say(now >= time_limit ? OUT_OF_TIME : SECOND_REQUEST);
    remind(number, LAST_DUMP_TIME);
    caw__request_dumps();
    tell_main_loop(number);
}

/* The main loop has not had a turn, so a task is stuck in its own code and the tree is at rest.
 * stdio is not safe here, but the process is ending anyway, and one more reminder sees to that. */
static void dump_stuck_loop(int number) {
    if (!atomic_exchange(&is_dumping_in_handler, true) && main_loop == loop_or_null() &&
        main_loop && hosted_of(main_loop)->wants_dump) {
        say("cawait: a task is keeping the main loop from running\n");
        remind(number, LAST_DUMP_TIME);
        unblock(number);
        caw__print_tree(main_loop, stderr);
    }
    end_by(number);
}

static void on_stop_signal(int number) {
    int saved = errno, first = 0, unforced = 0;
    if (getpid() != main_process)
        end_by(number);
    caw_ns span = caw__shutdown_limit(), now = caw_port_now(), unset = 0;
    /* The signal that the time limit sends must never pass for an echo. */
    atomic_compare_exchange_strong(&echoes_end, &unset,
                                   now + (span < ECHO_TIME ? span : ECHO_TIME));
    if (atomic_compare_exchange_strong(&received, &first, number)) {
        received_at = now;
        set_time_limit(number, now);
        tell_main_loop(number);
    } else if (number != first || now >= echoes_end) {
        if (atomic_compare_exchange_strong(&forced_by, &unforced, number))
            force_exit(number, now);
        else if (dumps_end && now >= dumps_end)
            dump_stuck_loop(forced_by);
    }
    errno = saved;
}

static void end_if_forced(void) {
    if (!forced_by)
        return;
    if (hosted_of(this_loop())->wants_dump) {
        caw__report_tasks("the tasks of one loop");
        hosted_of(this_loop())->wants_dump = false;
    }
    while (caw__dumps_are_due() && caw_port_now() < dumps_end)
        sched_yield();
    end_by(forced_by);
}

static void on_stop_request(struct caw__loop *loop) {
    end_if_forced();
    /* main may have asked for a grace only since the signal came. */
    if (time_limit != CAW_FOREVER && caw__shutdown_limit() > time_limit - received_at)
        set_time_limit(received, received_at);
    caw__begin_shutdown(loop);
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
    hosted_of(this_loop())->on_stop_request = on_stop_request;
    main_loop = this_loop();
    take_if_unclaimed(&stop_signals[0]);
    take_if_unclaimed(&stop_signals[1]);

    caw__run_to_end(this_loop(), main_frame);

    if (received)
        (void)fflush(NULL);
    end_if_forced();
    give_back(&stop_signals[0]);
    give_back(&stop_signals[1]);
    main_loop = NULL;
    while (running_handlers) /* on another thread */
        sched_yield();
    caw_loop_close();
    if (received && !caw__main_has_drained())
        end_by(received);
}
#endif
