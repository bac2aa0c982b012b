/* The part of io.h that differs on Windows. */
#ifndef TEST_SUPPORT_IO_WINDOWS_H
#define TEST_SUPPORT_IO_WINDOWS_H

#include <winsock2.h>
#include <ws2tcpip.h>

#include <io.h>

#include <cawait/windows.h>

#include "check.h"

enum { WATCHED_FDS = 1024 };

static inline int open_fds(void) {
    int count = 0, type;
    for (int i = 0; i < WATCHED_FDS; i++) {
        count += _get_osfhandle(i) != -1;
        count +=
            !getsockopt(4 * (SOCKET)i, SOL_SOCKET, SO_TYPE, (char *)&type, &(int){sizeof type});
    }
    return count;
}

static inline bool next_backend(const char *title) {
    static bool has_run;
    static int fds_before;
    has_run = !has_run;
    if (has_run) {
        fprintf(stderr, "%s\n", title);
        fflush(stderr);
        fds_before = open_fds();
    }
    CHECK_EQ(open_fds(), fds_before);
    return has_run;
}

static inline void hold_the_loop(caw_ns length) {
    Sleep((DWORD)(length / CAW_MS));
}

/* Made behind the runtime's back: ends[0] is the accepted one. */
static inline void make_tcp(int listener, int ends[2]) {
    caw_address address;
    CHECK_EQ(caw_local_address(listener, &address), 0);
    SOCKET client = socket(AF_INET, SOCK_STREAM, 0), server;
    CHECK_EQ(connect(client, (struct sockaddr *)&address.storage, (int)address.length), 0);
    while ((server = accept(caw_fd_to_socket(listener), NULL, NULL)) == INVALID_SOCKET)
        CHECK_EQ(WSAGetLastError(), WSAEWOULDBLOCK);
    ends[0] = caw_fd_from_socket(server);
    ends[1] = caw_fd_from_socket(client);
    CHECK(ends[0] >= 0 && ends[1] >= 0);
}

static inline void set_socket_option(int fd, int level, int name, int value) {
    CHECK_EQ(setsockopt(caw_fd_to_socket(fd), level, name, (char *)&value, sizeof value), 0);
}

/* As a pair of Unix sockets does, these hold little and delay nothing. */
static inline void make_sockets(int ends[2]) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    SOCKET listener = socket(AF_INET, SOCK_STREAM, 0);
    CHECK_EQ(bind(listener, (struct sockaddr *)&address, sizeof address), 0);
    CHECK_EQ(listen(listener, 1), 0);
    make_tcp(caw_fd_from_socket(listener), ends);
    closesocket(listener);
    for (int i = 0; i < 2; i++) {
        set_socket_option(ends[i], IPPROTO_TCP, TCP_NODELAY, 1);
        set_socket_option(ends[i], SOL_SOCKET, SO_SNDBUF, 64 << 10);
        set_socket_option(ends[i], SOL_SOCKET, SO_RCVBUF, 128 << 10);
    }
}

static inline ssize_t write_now(int fd, const void *buf, size_t n) {
    SOCKET socket = caw_fd_to_socket(fd);
    return socket == INVALID_SOCKET ? _write(fd, buf, (unsigned)n) : send(socket, buf, (int)n, 0);
}

static inline bool closes_on_exec(int fd) {
    SOCKET socket = caw_fd_to_socket(fd);
    DWORD flags;
    CHECK(GetHandleInformation(
        socket == INVALID_SOCKET ? (HANDLE)_get_osfhandle(fd) : (HANDLE)socket, &flags));
    return !(flags & HANDLE_FLAG_INHERIT);
}

static inline int socket_option(int fd, int level, int name) {
    int value = 0;
    CHECK_EQ(getsockopt(caw_fd_to_socket(fd), level, name, (char *)&value, &(int){sizeof value}),
             0);
    return value;
}

static inline caw_ns processor_time(void) {
    FILETIME unused, kernel, user;
    CHECK(GetThreadTimes(GetCurrentThread(), &unused, &unused, &kernel, &user));
    return ((caw_ns)kernel.dwLowDateTime + user.dwLowDateTime) * 100;
}

#endif
