/* `async int main`, which Ctrl-C, Ctrl-Break and the closing of the console cancel.
 *
 * The system calls the handler on a new thread for each event, but one event at a time. Another
 * thread keeps the time limit, which therefore holds even when a task never returns to the loop. */
#include "backend/system.h"

#if CAW__WINDOWS
#include "hosted/hosted.h"
#include "thread.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static SRWLOCK main_lock;
static struct caw__loop *main_loop; /* under the lock */
static atomic_bool received;

/* With the status that the event's default action gives. ExitProcess would run the code of
 * libraries whose locks a stuck thread may hold. */
static void end_process(void) {
    TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
}

static void force_exit(const char *reason) {
    DWORD written; /* a stuck thread may hold the lock of stderr */
    WriteFile(GetStdHandle(STD_ERROR_HANDLE), reason, (DWORD)strlen(reason), &written, NULL);
    caw__request_dumps();
    for (caw_ns end = caw_port_now() + LAST_DUMP_TIME;
         caw__dumps_are_due() && caw_port_now() < end;)
        Sleep(1);
    end_process();
}

static bool begin_shutdown(void) {
    AcquireSRWLockExclusive(&main_lock);
    bool begins = main_loop && !atomic_exchange(&received, true);
    if (begins) {
        hosted_of(main_loop)->is_told_to_stop = true;
        caw__call_attention(main_loop);
    }
    ReleaseSRWLockExclusive(&main_lock);
    return begins;
}

static void *keep_time_limit(void *unused) {
    /* main may ask for a grace only after the event has come. */
    for (caw_ns slept = 0, limit = 0; slept < (limit = caw__shutdown_limit()); slept = limit)
        Sleep(limit == CAW_FOREVER ? INFINITE : (DWORD)caw__milliseconds(limit - slept));
    force_exit(OUT_OF_TIME);
    return unused;
}

/* The C library has no call that only asks. */
static bool is_claimed(int number) {
    void (*handler)(int) = signal(number, SIG_DFL);
    (void)signal(number, handler);
    return handler != SIG_DFL;
}

static bool stops_main(DWORD event) {
    if (event == CTRL_C_EVENT)
        return !is_claimed(SIGINT);
    if (event == CTRL_BREAK_EVENT)
        return !is_claimed(SIGBREAK) && !caw__setting("CAW_DUMP_SIGNAL");
    return event == CTRL_CLOSE_EVENT && !is_claimed(SIGBREAK);
}

static BOOL WINAPI on_event(DWORD event) {
    if (!stops_main(event))
        return FALSE;
    caw__worker time_limiter;
    if (!begin_shutdown())
        force_exit(SECOND_REQUEST);
    /* After a close, the system ends the process as soon as the handler returns. */
    else if (event == CTRL_CLOSE_EVENT ||
             caw__start_thread(&time_limiter, keep_time_limit, NULL) < 0)
        keep_time_limit(NULL);
    return TRUE;
}

static void set_main_loop(struct caw__loop *loop) {
    AcquireSRWLockExclusive(&main_lock);
    main_loop = loop;
    ReleaseSRWLockExclusive(&main_lock);
}

void caw__run_main(caw_coro *main_frame) {
    int error = caw_loop_open();
    if (error) {
        (void)fprintf(stderr, "cawait: cannot start the loop: %s\n", strerror(-error));
        exit(EXIT_FAILURE);
    }
    hosted_of(this_loop())->on_stop_request = caw__begin_shutdown;
    set_main_loop(this_loop());
    /* The newest handler is asked first, so one that the program adds keeps an event for itself.
     * The C library adds its own at the first call of signal, which must not be inside ours. */
    (void)is_claimed(SIGINT);
    SetConsoleCtrlHandler(on_event, TRUE);

    caw__run_to_end(this_loop(), main_frame);

    if (received)
        (void)fflush(NULL);
    set_main_loop(NULL);
    caw_loop_close();
    if (received && !caw__main_has_drained())
        end_process();
    SetConsoleCtrlHandler(on_event, FALSE);
}
#endif
