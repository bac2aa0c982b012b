/* Winsock: starting it, and sockets as descriptors. */
#include "backend/system.h"

#if CAW__WINDOWS
#include "thread.h"

static int start_error;

static void start_winsock(void) {
    WSADATA unused;
    int code = WSAStartup(MAKEWORD(2, 2), &unused);
    start_error = code ? caw__error_of(code) : 0;
}

int caw__start_winsock(void) {
    static caw__once once = CAW__ONCE_INIT;
    caw__call_once(&once, start_winsock);
    return start_error;
}

int caw__socket_error(int fd) {
    return caw__is_socket(fd)   ? caw__error_of(WSAGetLastError())
           : caw__handle_of(fd) ? -ENOTSOCK
                                : -EBADF;
}

static int as_descriptor(SOCKET socket) {
    if (ioctlsocket(socket, (long)FIONBIO, &(u_long){1}) < 0)
        return caw__error_of(WSAGetLastError());
    int fd = caw__fd_of(socket);
    return caw__native(fd) == socket ? fd : -EMFILE;
}

int caw__own_socket(SOCKET socket) {
    if (socket == INVALID_SOCKET)
        return caw__error_of(WSAGetLastError());
    int fd = as_descriptor(socket);
    if (fd < 0)
        closesocket(socket);
    return fd;
}

int caw__open_socket(int family, int type, int protocol) {
    return caw__own_socket(WSASocketW(family, type, protocol, NULL, 0,
                                      WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT));
}

int caw_fd_from_socket(uintptr_t socket) {
    return as_descriptor(socket);
}

uintptr_t caw_fd_to_socket(int fd) {
    return caw__native(fd);
}

int caw__socket_type(int fd) {
    int value = 0, size = sizeof value;
    return getsockopt(caw__native(fd), SOL_SOCKET, SO_TYPE, (char *)&value, &size) < 0
               ? caw__socket_error(fd)
               : value;
}
#endif
