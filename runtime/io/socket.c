/* Making sockets: listening, connecting, and datagrams. */
#include "backend/network.h"

#if CAW__HAS_IO
#include <errno.h>
#include <limits.h>
#include <string.h>

#include "address.h"
#include "fd.h"

#include <cawait/keywords.h>

enum { MOST_ADDRESSES = 16 };
#define ATTEMPT_DELAY (250 * CAW_MS) /* as RFC 8305 recommends */

static const caw_socket_options defaults;

static const struct sockaddr *native(const caw_address *address) {
    return (const struct sockaddr *)&address->storage;
}

static bool set_option(int fd, int level, int name, int value) {
    return ON_SOCKET(setsockopt, fd, level, name, (const char *)&value, sizeof value) == 0;
}

static bool bind_to(int fd, const caw_address *address) {
    return ON_SOCKET(bind, fd, native(address), (socklen_t)address->length) == 0;
}

static int close_with_error(int fd) {
    int error = caw__socket_error(fd);
    caw_close(fd);
    return error;
}

static int open_socket(int family, int type, const caw_socket_options *options) {
#ifndef SO_REUSEPORT
    if (options->reuse_port)
        return -ENOPROTOOPT;
#endif
    const struct caw__network *network = caw__network();
    int fd = network ? network->open_socket(family, type) : caw__open_socket(family, type, 0);
    if (fd < 0)
        return fd;
    caw__fd_forget(fd);
    bool tcp = type == SOCK_STREAM && (family == AF_INET || family == AF_INET6);
    int receive = options->receive_buffer, send = options->send_buffer;
    if ((tcp && !options->nagle && !set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1)) ||
        (options->keep_alive && !set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1)) ||
#ifdef SO_REUSEPORT
        (options->reuse_port && !set_option(fd, SOL_SOCKET, SO_REUSEPORT, 1)) ||
#endif
        (receive && !set_option(fd, SOL_SOCKET, SO_RCVBUF, receive)) ||
        (send && !set_option(fd, SOL_SOCKET, SO_SNDBUF, send)))
        return close_with_error(fd);
    return fd;
}

static int bind_one(const caw_address *address, int type, const caw_socket_options *options) {
    int family = caw__address_family(address);
    int fd = open_socket(family, type, options);
    if (fd < 0)
        return fd;
    /* On a datagram socket SO_REUSEADDR would let a second one take the port unnoticed. On Windows
     * it does so on a listener too, and a port in TIME_WAIT can be bound without it. */
    bool listener = type == SOCK_STREAM;
    if ((listener && !CAW__WINDOWS && !set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1)) ||
        (family == AF_INET6 &&
         !set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, options->family == AF_INET6)) ||
        !bind_to(fd, address) ||
        (listener && ON_SOCKET(listen, fd, options->backlog > 0 ? options->backlog : INT_MAX) < 0))
        return close_with_error(fd);
    return fd;
}

/* Only a family or address that this machine lacks is passed over: a port that is taken must not
 * quietly give a listener on some other address. */
static int bind_first(const caw_address *addresses, int count, int type,
                      const caw_socket_options *options) {
    int fd = -EADDRNOTAVAIL;
    for (int i = 0; i < count && (fd == -EADDRNOTAVAIL || fd == -EAFNOSUPPORT); i++)
        fd = bind_one(&addresses[i], type, options);
    return fd;
}

/* A plain await would panic if there were no memory for the frame. */
static async int look_up(const char *host, int port, int family, bool passive,
                         caw_address addresses[MOST_ADDRESSES]) {
    int count = -ENOMEM;
    await caw_coro_await(
        caw_new(count = caw__lookup(host, port, family, passive, addresses, MOST_ADDRESSES)));
    return count;
}

static async int bind_host(const char *host, int port, int type,
                           const caw_socket_options *options) {
    caw_address addresses[MOST_ADDRESSES];
    int count = await look_up(host, port, options->family, true, addresses);
    if (count < 0)
        return count;
    /* The IPv6 wildcard takes IPv4 too, so it goes first. */
    if (!host && count == 2 && caw__address_family(&addresses[0]) == AF_INET) {
        caw_address v4 = addresses[0];
        addresses[0] = addresses[1];
        addresses[1] = v4;
    }
    return bind_first(addresses, count, type, options);
}

static int pending_error(int fd) {
    int error;
    socklen_t size = sizeof error;
    return ON_SOCKET(getsockopt, fd, SOL_SOCKET, SO_ERROR, (char *)&error, &size) < 0
               ? caw__socket_error(fd)
           : error ? caw__error_of(error)
                   : 0;
}

static async int establish(int fd, const caw_address *address) {
    while (ON_SOCKET(connect, fd, native(address), (socklen_t)address->length) < 0) {
        int error = caw__socket_error(fd);
        if (error == (CAW__WINDOWS ? -EAGAIN : -EINPROGRESS)) {
            error = await caw_writable(fd);
            return error ? error : pending_error(fd);
        }
        if (error != -EAGAIN)
            return error;
        /* A Unix listener's backlog is full, and nothing tells when it has room. */
        error = await caw_sleep(5 * CAW_MS);
        if (error)
            return error;
    }
    return 0;
}

static async int connect_one(const caw_address *address, int type,
                             const caw_socket_options *options, caw_ns timeout) {
    int fd = open_socket(caw__address_family(address), type, options);
    if (fd < 0)
        return fd;
    if (options->from && !bind_to(fd, options->from))
        return close_with_error(fd);
    caw_with_timeout(attempt, timeout);
    int error = await establish(fd, address);
    if (!error)
        return fd;
    caw_close(fd);
    return error == -ECANCELED && caw_scope_interrupted(&attempt) ? -ETIMEDOUT : error;
}

struct contest {
    int type;
    const caw_socket_options *options;
    int winner; /* -1 until there is one */
    int error;  /* of the last address */
    size_t running;
    caw_event has_news;
};

static async void compete(struct contest *contest, const caw_address *address, bool is_last) {
    caw_ns limit = contest->options->attempt_timeout;
    int fd = await connect_one(address, contest->type, contest->options,
                               limit > 0 && !is_last ? limit : CAW_FOREVER);
    if (fd >= 0 && contest->winner >= 0)
        caw_close(fd);
    else if (fd >= 0)
        contest->winner = fd;
    else if (is_last)
        contest->error = fd;
    contest->running--;
    caw_event_set(&contest->has_news);
}

/* Each attempt begins when the one before has failed, or has had a head start. */
static async int hold_contest(struct contest *contest, const caw_address *addresses, size_t count) {
    const caw_address *from = contest->options->from;
    /* Two sockets could not both have one port. */
    caw_ns delay = from && caw_address_port(from) > 0 ? CAW_FOREVER : ATTEMPT_DELAY;
    caw_with_group(attempts);
    for (size_t next = 0; contest->winner < 0 && (next < count || contest->running);) {
        if (next < count) {
            if (caw_group_spawn(&attempts, compete(contest, &addresses[next], next + 1 == count)))
                return -ENOMEM;
            contest->running++;
            next++;
        }
        caw_event_clear(&contest->has_news);
        if (await caw_select(caw_event_wait(&contest->has_news),
                             caw_sleep(next < count ? delay : CAW_FOREVER)) < 0)
            return -ECANCELED;
    }
    return contest->error;
}

static async int connect_first(const caw_address *addresses, size_t count, int type,
                               const caw_socket_options *options) {
    int error = count ? await caw_pace() : -EINVAL;
    if (error || count == 1)
        return error ? error : await connect_one(addresses, type, options, CAW_FOREVER);
    struct contest contest = {.type = type, .options = options, .winner = -1};
    error = await hold_contest(&contest, addresses, count);
    return contest.winner >= 0 ? contest.winner : error;
}

/* Keeps the order within each family. */
static void alternate_families(caw_address *addresses, int count) {
    for (int place = 1; place < count; place++) {
        int family = caw__address_family(&addresses[place - 1]), other = place;
        while (other < count && caw__address_family(&addresses[other]) == family)
            other++;
        if (other == count)
            return;
        caw_address moved = addresses[other];
        memmove(&addresses[place + 1], &addresses[place], (size_t)(other - place) * sizeof moved);
        addresses[place] = moved;
    }
}

static async int connect_host(const char *host, int port, int type,
                              const caw_socket_options *options) {
    caw_address addresses[MOST_ADDRESSES];
    int count = await look_up(host, port, options->family, false, addresses);
    if (count < 0)
        return count;
    alternate_families(addresses, count);
    return await connect_first(addresses, (size_t)count, type, options);
}

async int caw_tcp_listen(const char *host, int port) {
    return await bind_host(host, port, SOCK_STREAM, &defaults);
}

async int caw_tcp_listen_with(const char *host, int port, const caw_socket_options *options) {
    return await bind_host(host, port, SOCK_STREAM, options ? options : &defaults);
}

async int caw_tcp_connect(const char *host, int port) {
    return await connect_host(host, port, SOCK_STREAM, &defaults);
}

async int caw_tcp_connect_with(const char *host, int port, const caw_socket_options *options) {
    return await connect_host(host, port, SOCK_STREAM, options ? options : &defaults);
}

async int caw_connect(const caw_address *addresses, size_t count,
                      const caw_socket_options *options) {
    return await connect_first(addresses, count, SOCK_STREAM, options ? options : &defaults);
}

async int caw_udp_bind(const char *host, int port, const caw_socket_options *options) {
    return await bind_host(host, port, SOCK_DGRAM, options ? options : &defaults);
}

async int caw_udp_connect(const char *host, int port, const caw_socket_options *options) {
    return await connect_host(host, port, SOCK_DGRAM, options ? options : &defaults);
}

#if CAW__POSIX
async int caw_unix_listen(const char *path) {
    caw_address address;
    int error = caw__address_of_path(path, &address);
    if (!error)
        error = await caw_pace();
    return error ? error : bind_one(&address, SOCK_STREAM, &defaults);
}

async int caw_unix_connect(const char *path) {
    caw_address address;
    int error = caw__address_of_path(path, &address);
    return error ? error : await caw_connect(&address, 1, NULL);
}
#endif

/* MSG_TRUNC asks for the whole length of a datagram, but tells TCP to throw the data away. The type
 * is not remembered, since a plain close() would go unseen. */
static int whole_length_flag(int fd) {
    int type = SOCK_STREAM;
    socklen_t size = sizeof type;
    (void)ON_SOCKET(getsockopt, fd, SOL_SOCKET, SO_TYPE, (char *)&type, &size);
    return type == SOCK_STREAM ? 0 : MSG_TRUNC;
}

async ssize_t caw_recv_from(int fd, void *buf, size_t n, caw_address *from) {
    struct iovec part = {buf, n};
    struct msghdr message = {.msg_name = from ? &from->storage : NULL,
                             .msg_namelen = from ? sizeof from->storage : 0,
                             .msg_iov = &part,
                             .msg_iovlen = 1};
    ssize_t length = await caw_recvmsg(fd, &message, whole_length_flag(fd));
    if (length >= 0 && from)
        from->length = message.msg_namelen;
    return length;
}

async ssize_t caw_send_to(int fd, const void *buf, size_t n, const caw_address *to) {
    struct iovec part = {(void *)buf, n};
    struct msghdr message = {.msg_name = to ? (void *)&to->storage : NULL,
                             .msg_namelen = to ? to->length : 0,
                             .msg_iov = &part,
                             .msg_iovlen = 1};
    return await caw_sendmsg(fd, &message, 0);
}

int caw_shutdown(int fd) {
    return ON_SOCKET(shutdown, fd, SHUT_WR) < 0 ? caw__socket_error(fd) : 0;
}
#endif
