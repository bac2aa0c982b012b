/* The calls of backend/system.h, for Windows.
 *
 * The descriptors below CAW__FIRST_SOCKET are the C library's, which never has more. Each from
 * there on is a socket: those are handles of the kernel, which are small multiples of 4. */
#ifndef CAWAIT_WINDOWS_SYSTEM_H
#define CAWAIT_WINDOWS_SYSTEM_H

#include "win32.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <cawait/windows.h>

enum { CAW__FIRST_SOCKET = 8192 };

#define IOV_MAX 1024
#define SHUT_WR SD_SEND
#ifndef MSG_TRUNC
#define MSG_TRUNC 0x100
#endif

/* Only caw_recv_from and caw_send_to make messages here, each of one part. */
struct msghdr {
    void *msg_name;
    int msg_namelen;
    struct iovec *msg_iov;
    int msg_iovlen;
};
#undef caw_recvmsg
#undef caw_sendmsg

static inline bool caw__is_socket(int fd) {
    return fd >= CAW__FIRST_SOCKET;
}

static inline bool caw__is_other_than_socket(int fd) {
    return !caw__is_socket(fd);
}

static inline SOCKET caw__native(int fd) {
    return caw__is_socket(fd) ? (SOCKET)(fd - CAW__FIRST_SOCKET) * 4 : INVALID_SOCKET;
}

static inline int caw__fd_of(SOCKET socket) {
    return (int)(socket / 4 % (INT_MAX / 2)) + CAW__FIRST_SOCKET;
}

/* A read finds that out by itself. */
static inline bool caw__is_write_only(int fd) {
    (void)fd;
    return false;
}

/* socket.c */
int caw__socket_error(int fd);
int caw__open_socket(int family, int type, int protocol);
/* Takes over what a call of Winsock has just given, which may be INVALID_SOCKET. */
int caw__own_socket(SOCKET socket);
/* SOCK_STREAM, SOCK_DGRAM or a negative errno. */
int caw__socket_type(int fd);

/* attempt.c */
ssize_t caw__receive(int fd, void *data, size_t size);

/* bell.c */
struct caw__bell {
    int fd, ringing_fd;
};
int caw__bell_open(struct caw__bell *bell);
void caw__bell_ring(struct caw__bell bell);
void caw__bell_clear(struct caw__bell bell);
void caw__bell_close(struct caw__bell bell);

/* pipe.c */
int caw__open_pipe(int ends[2]);

/* file.c */
bool caw__is_open(int fd);
int caw__close_descriptor(int fd);
/* The first part of a read or write that is not empty, if there is one. */
struct iovec caw__first_part(const struct caw__op *op);

/* Given no socket that is open, WSAPoll fails where poll marks each entry. */
static inline int caw__poll(struct pollfd *entries, ULONG count, int64_t timeout) {
    int ready = WSAPoll(entries, count, caw__milliseconds(timeout));
    if (ready >= 0 || WSAGetLastError() == WSAENOBUFS)
        return ready < 0 ? -ENOMEM : ready;
    ready = 0;
    for (ULONG i = 0; i < count; i++) {
        entries[i].revents = caw__is_open(caw__fd_of(entries[i].fd)) ? 0 : POLLNVAL;
        ready += entries[i].revents != 0;
    }
    return ready ? ready : -EINVAL;
}

/* Winsock does not tell what a socket has yet to deliver. */
static inline enum caw__transit caw__tcp_transit(int fd) {
    (void)fd;
    return CAW__ON_ITS_WAY;
}

static inline bool caw__tcp_hurry(int fd) {
    return caw__is_socket(fd);
}

static inline void *caw__map(size_t size) {
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

static inline void caw__unmap(void *data, size_t size) {
    (void)size;
    VirtualFree(data, 0, MEM_RELEASE);
}

static inline const char *caw__find_bytes(const char *data, size_t size, const char *wanted,
                                          size_t length) {
    for (const char *end = data + size; (size_t)(end - data) >= length; data++) {
        data = memchr(data, *wanted, (size_t)(end - data) - length + 1);
        if (!data || memcmp(data, wanted, length) == 0)
            return data;
    }
    return NULL;
}

#endif
