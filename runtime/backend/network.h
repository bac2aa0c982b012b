/* The calls on sockets that are no operations of a back end. A simulation takes them over. */
#ifndef CAWAIT_BACKEND_NETWORK_H
#define CAWAIT_BACKEND_NETWORK_H

#include "system.h"

#include <cawait/runtime.h>

#if CAW__HAS_IO
struct msghdr;

/* Those with the name of a system call fail as it does. The others give a negative errno. */
struct caw__network {
    bool (*owns)(int fd);
    int (*open_socket)(int family, int type);
    int (*open_pipe)(int ends[2]);
    void (*forget)(int fd);
    ssize_t (*transfer)(int fd, bool writes, void *data, size_t size);
    int (*look_up)(const char *host, int port, int family, bool passive, caw_address *addresses,
                   size_t capacity);
    /* Says on stderr that `what` cannot be simulated, and gives -ENOTSUP. */
    int (*refuse)(const char *what);
#if CAW__POSIX
    int (*bind)(int, const struct sockaddr *, socklen_t);
    int (*listen)(int, int);
    int (*connect)(int, const struct sockaddr *, socklen_t);
    int (*shutdown)(int, int);
    int (*getsockname)(int, struct sockaddr *, socklen_t *);
    int (*getpeername)(int, struct sockaddr *, socklen_t *);
    int (*getsockopt)(int, int, int, void *, socklen_t *);
    int (*setsockopt)(int, int, int, const void *, socklen_t);
#endif
};

#if CAW__POSIX
#define caw__network() ((const struct caw__network *)caw__simulated_network())
#define ON_SOCKET(call, fd, ...)                                                                   \
    (caw__is_simulated(fd) ? caw__network()->call(fd, __VA_ARGS__) : call(fd, __VA_ARGS__))
#else
static inline const struct caw__network *caw__network(void) {
    return NULL;
}
#define ON_SOCKET(call, fd, ...) call(caw__native(fd), __VA_ARGS__)
#endif

static inline bool caw__is_simulated(int fd) {
    const struct caw__network *network = caw__network();
    return network && network->owns(fd);
}

static inline ssize_t caw__receive_any(int fd, void *data, size_t size) {
    const struct caw__network *network = caw__network();
    return network && network->owns(fd) ? network->transfer(fd, false, data, size)
                                        : caw__receive(fd, data, size);
}
#endif

#endif
