/* CAW_DUMP_SIGNAL=BREAK: on Ctrl-Break, each loop prints its own tasks between two turns. */
#include "backend/system.h"

#if CAW__WINDOWS
#include "hosted/hosted.h"

#include <string.h>

#include "thread.h"

static int watch_error;

/* The handler is an ordinary thread, which takes the lock of the list. */
void caw__await_handlers(void) {}

void caw__request_dumps(void) {
    uintptr_t lock = caw_port_lock(&caw__loops);
    for (struct caw__hosted *hosted = caw__loops; hosted; hosted = hosted->next) {
        hosted->wants_dump = true;
        caw__call_attention(&hosted->loop);
    }
    caw_port_unlock(lock);
}

static BOOL WINAPI request_dump(DWORD event) {
    if (event == CTRL_BREAK_EVENT)
        caw__request_dumps();
    return event == CTRL_BREAK_EVENT;
}

static void start_watching(void) {
    const char *name = caw__setting("CAW_DUMP_SIGNAL");
    if (name && (strcmp(name, "BREAK") == 0 || strcmp(name, "SIGBREAK") == 0))
        SetConsoleCtrlHandler(request_dump, TRUE);
    else if (name)
        watch_error = caw__refuse_setting("CAW_DUMP_SIGNAL", "BREAK");
}

int caw__prepare_system(void) {
    static caw__once once = CAW__ONCE_INIT;
    caw__call_once(&once, start_watching);
    return watch_error ? watch_error : caw__start_winsock();
}
#endif
