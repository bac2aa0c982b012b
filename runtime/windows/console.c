/* Reading the console, of which a process has one.
 *
 * It echoes and edits a line only while a read is under way, and such a read cannot be given up
 * without losing what was typed. So a thread reads into a buffer here, and what comes after a
 * cancel stays for the next caller. */
#include "backend/system.h"

#if CAW__WINDOWS
#include <string.h>

#include "thread.h"

static struct {
    caw__lock lock;
    enum { IDLE, READING, FULL } state;
    ssize_t left; /* bytes from `start` on, 0 for the end, or an error */
    size_t start;
    char bytes[4096];
} input = {.lock = CAW__LOCK_INIT};

static void *read_line(void *console) {
    DWORD count = 0;
    SetLastError(0);
    bool has_read = ReadFile(console, input.bytes, sizeof input.bytes, &count, NULL);
    DWORD code = GetLastError();
    CloseHandle(console);
    caw__lock_acquire(&input.lock);
    input.state = !count && code == ERROR_OPERATION_ABORTED ? IDLE : FULL; /* by Ctrl-C */
    input.left = has_read ? (ssize_t)count : caw__error_of(code);
    input.start = 0;
    caw__lock_release(&input.lock);
    return NULL;
}

/* The thread has a handle of its own, since the descriptor may be closed before it is done. */
static int begin_reading(HANDLE console) {
    HANDLE process = GetCurrentProcess(), own;
    if (!DuplicateHandle(process, console, process, &own, 0, FALSE, DUPLICATE_SAME_ACCESS))
        return caw__error_of(GetLastError());
    caw__worker reader;
    if (caw__start_thread(&reader, read_line, own) < 0) {
        CloseHandle(own);
        return -ENOMEM;
    }
    caw__detach_thread(reader);
    input.state = READING;
    return -EAGAIN;
}

static ssize_t take(void *buf, size_t n) {
    ssize_t result = input.left > 0 && n < (size_t)input.left ? (ssize_t)n : input.left;
    if (result == input.left)
        input.state = IDLE;
    if (result > 0) {
        memcpy(buf, input.bytes + input.start, (size_t)result);
        input.start += (size_t)result;
        input.left -= result;
    }
    return result;
}

ssize_t caw__read_console(HANDLE console, void *buf, size_t n) {
    caw__lock_acquire(&input.lock);
    ssize_t result = input.state == IDLE      ? begin_reading(console)
                     : input.state == READING ? -EAGAIN
                     : n                      ? take(buf, n)
                                              : 0;
    caw__lock_release(&input.lock);
    return result;
}
#endif
