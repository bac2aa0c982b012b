/* Pipes, whose readiness the system does not report: they are looked at again and again. */
#include "backend/system.h"

#if CAW__WINDOWS
#include <fcntl.h>
#include <io.h>

enum { PIPE_SIZE = 64 * 1024 };

int caw__open_pipe(int ends[2]) {
    if (_pipe(ends, PIPE_SIZE, _O_BINARY | _O_NOINHERIT) < 0)
        return -errno;
    DWORD mode = PIPE_NOWAIT;
    if (SetNamedPipeHandleState(caw__handle_of(ends[1]), &mode, NULL, NULL))
        return 0;
    int error = caw__error_of(GetLastError());
    _close(ends[0]);
    _close(ends[1]);
    return error;
}

bool caw__pipe_never_waits(HANDLE pipe) {
    DWORD mode = 0;
    return GetNamedPipeHandleStateW(pipe, &mode, NULL, NULL, NULL, NULL, 0) && mode & PIPE_NOWAIT;
}

ssize_t caw__read_pipe(HANDLE pipe, void *buf, size_t n) {
    DWORD count = 0;
    if (!PeekNamedPipe(pipe, NULL, 0, NULL, &count, NULL)) {
        int error = caw__error_of(GetLastError());
        /* A socket, for one, calls itself a pipe and cannot be looked into. */
        return error == -EPIPE ? 0 : error == -EBADF ? error : n ? CAW__NEEDS_THREAD : 0;
    }
    if (!count || !n)
        return count ? 0 : -EAGAIN;
    if (!ReadFile(pipe, buf, n < count ? (DWORD)n : count, &count, NULL) &&
        GetLastError() != ERROR_MORE_DATA)
        return caw__error_of(GetLastError());
    return count ? (ssize_t)count : -EINTR; /* the peer wrote no bytes, which is not the end */
}

/* A pipe may take nothing of a write that does not fit as a whole. */
ssize_t caw__write_pipe(HANDLE pipe, const void *buf, size_t n) {
    for (DWORD size = n < PIPE_SIZE ? (DWORD)n : PIPE_SIZE, count; size > 0; size /= 2) {
        if (!WriteFile(pipe, buf, size, &count, NULL))
            return caw__error_of(GetLastError());
        if (count > 0)
            return (ssize_t)count;
    }
    return n ? -EAGAIN : 0;
}
#endif
