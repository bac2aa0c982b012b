/* Waking a loop. WSAPoll waits for nothing but sockets, so the wake-up is a datagram that a socket
 * on the loopback address sends to itself. Being connected, it takes none from anyone else. */
#include "backend/system.h"

#if CAW__WINDOWS

int caw__bell_open(struct caw__bell *bell) {
    int fd = caw__open_socket(AF_INET, SOCK_DGRAM, 0);
    if (fd < 0)
        return fd;
    struct sockaddr_in own = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr *address = (struct sockaddr *)&own;
    if (bind(caw__native(fd), address, sizeof own) < 0 ||
        getsockname(caw__native(fd), address, &(int){sizeof own}) < 0 ||
        connect(caw__native(fd), address, sizeof own) < 0) {
        int error = caw__socket_error(fd);
        caw__close_descriptor(fd);
        return error;
    }
    *bell = (struct caw__bell){fd, fd};
    return 0;
}

void caw__bell_ring(struct caw__bell bell) {
    DWORD saved = GetLastError();
    send(caw__native(bell.fd), "", 1, 0);
    SetLastError(saved);
}

void caw__bell_clear(struct caw__bell bell) {
    char byte;
    while (recv(caw__native(bell.fd), &byte, 1, 0) >= 0)
        continue;
}

void caw__bell_close(struct caw__bell bell) {
    caw__close_descriptor(bell.fd);
}
#endif
