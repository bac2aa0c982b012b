/* Socket addresses as values and as text. */
#include "backend/network.h"

#if CAW__HAS_IO
#include <errno.h>
#include <stdio.h>
#include <string.h>
#if CAW__POSIX
#include <sys/un.h>
#endif

#include "address.h"

_Static_assert(sizeof(((caw_address *)0)->storage) >= sizeof(struct sockaddr_storage),
               "a caw_address holds any socket address");

union any_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
#if CAW__POSIX
    struct sockaddr_un local;
#endif
};

static union any_address unpack(const caw_address *address) {
    union any_address unpacked;
    memset(&unpacked, 0, sizeof unpacked);
    memcpy(&unpacked, &address->storage,
           address->length < sizeof unpacked ? address->length : sizeof unpacked);
    return unpacked;
}

int caw__address_family(const caw_address *address) {
    return unpack(address).any.sa_family;
}

#if CAW__POSIX
int caw__address_of_path(const char *path, caw_address *address) {
    struct sockaddr_un local = {.sun_family = AF_UNIX};
    if (!path || !*path)
        return -EINVAL;
    size_t length = strlen(path);
    if (length >= sizeof local.sun_path)
        return -ENAMETOOLONG;
    memcpy(local.sun_path, path, length + 1);
    if (*path == '@' && !CAW__LINUX)
        return -EAFNOSUPPORT;
    if (*path == '@')
        local.sun_path[0] = '\0';
    memcpy(&address->storage, &local, sizeof local);
    address->length = (uint32_t)(offsetof(struct sockaddr_un, sun_path) + length);
    return 0;
}

static void format_path(const struct sockaddr_un *local, char text[CAW_ADDRESS_TEXT]) {
    const char *path = local->sun_path;
    int room = sizeof local->sun_path;
    if (!path[0] && path[1])
        (void)snprintf(text, CAW_ADDRESS_TEXT, "@%.*s", room - 1, path + 1);
    else
        (void)snprintf(text, CAW_ADDRESS_TEXT, "%.*s", room, path);
}
#endif

int caw_address_port(const caw_address *address) {
    union any_address unpacked = unpack(address);
    if (unpacked.any.sa_family == AF_INET)
        return ntohs(unpacked.v4.sin_port);
    return unpacked.any.sa_family == AF_INET6 ? ntohs(unpacked.v6.sin6_port) : -EAFNOSUPPORT;
}

char *caw_address_format(const caw_address *address, char text[CAW_ADDRESS_TEXT]) {
    union any_address unpacked = unpack(address);
    char host[INET6_ADDRSTRLEN];
    if (unpacked.any.sa_family == AF_INET) {
        inet_ntop(AF_INET, &unpacked.v4.sin_addr, host, sizeof host);
        (void)snprintf(text, CAW_ADDRESS_TEXT, "%s:%d", host, caw_address_port(address));
    } else if (unpacked.any.sa_family == AF_INET6) {
        inet_ntop(AF_INET6, &unpacked.v6.sin6_addr, host, sizeof host);
        (void)snprintf(text, CAW_ADDRESS_TEXT, "[%s]:%d", host, caw_address_port(address));
#if CAW__POSIX
    } else if (unpacked.any.sa_family == AF_UNIX) {
        format_path(&unpacked.local, text);
#endif
    } else {
        (void)snprintf(text, CAW_ADDRESS_TEXT, "(family %d)", unpacked.any.sa_family);
    }
    return text;
}

int caw_local_address(int fd, caw_address *address) {
    socklen_t length = sizeof address->storage;
    if (ON_SOCKET(getsockname, fd, (struct sockaddr *)&address->storage, &length) < 0)
        return caw__socket_error(fd);
    address->length = length;
    return 0;
}

int caw_peer_address(int fd, caw_address *address) {
    socklen_t length = sizeof address->storage;
    if (ON_SOCKET(getpeername, fd, (struct sockaddr *)&address->storage, &length) < 0)
        return caw__socket_error(fd);
    address->length = length;
    return 0;
}

int caw_local_port(int fd) {
    caw_address address = {0};
    int error = caw_local_address(fd, &address);
    return error ? error : caw_address_port(&address);
}
#endif
