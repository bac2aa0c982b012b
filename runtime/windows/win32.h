/* The system's headers, and what the files of this room share. Part of system.h. */
#ifndef CAWAIT_WINDOWS_WIN32_H
#define CAWAIT_WINDOWS_WIN32_H

#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <winsock2.h>
#include <ws2tcpip.h>

#include <cawait/runtime.h>

/* errors.c */
/* The negative errno for a code of GetLastError or WSAGetLastError. */
int caw__error_of(unsigned long code);

/* socket.c */
/* 0 or a negative errno. Any thread may call it, any number of times. */
int caw__start_winsock(void);

/* file.c */
/* NULL unless `fd` is an open descriptor of the C library. */
HANDLE caw__handle_of(int fd);

/* pipe.c */
/* These two give what caw__op_attempt needs: -EAGAIN in place of waiting. A read of no bytes only
 * asks whether one would wait. */
ssize_t caw__read_pipe(HANDLE pipe, void *buf, size_t n);
/* For a pipe that is caw__pipe_never_waits. */
ssize_t caw__write_pipe(HANDLE pipe, const void *buf, size_t n);
bool caw__pipe_never_waits(HANDLE pipe);

/* console.c */
/* As caw__read_pipe. */
ssize_t caw__read_console(HANDLE console, void *buf, size_t n);

#endif
