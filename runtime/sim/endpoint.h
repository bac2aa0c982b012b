/* A simulated socket, or one end of a pipe.
 *
 * What is sent joins the receiver's queue at once, as a packet that says when it arrives. Each
 * descriptor is a real one that can be neither read nor written, so no file can have its number. */
#ifndef CAWAIT_SIM_ENDPOINT_H
#define CAWAIT_SIM_ENDPOINT_H

#include "world.h"

#if CAW__POSIX
#include <sys/un.h>

union name {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
};

struct packet {
    struct caw__link link;
    caw_ns arrival;
    bool has_arrived;
    int error; /* 0 for bytes, PACKET_END, or a negative errno */
    union name sender;
    size_t size, offset;
    char bytes[];
};
enum { PACKET_END = 1, MOST_OPTIONS = 8 };

enum endpoint_state { FRESH, LISTENING, CONNECTING, CONNECTED };

struct endpoint {
    struct caw__link in_world, in_bound, in_backlog;
    int fd;           /* -1 until it is accepted */
    int family, type; /* a pipe's family is AF_UNSPEC */
    enum endpoint_state state;
    const struct life *life;
    const struct host *far_host;
    union name name, peer_name; /* AF_UNSPEC until there is one */
    struct endpoint *peer;      /* of a stream, while that is open */
    struct caw__link packets, backlog;
    size_t queued, room; /* bytes, or for a listener connections */
    int error;           /* to be reported once */
    bool has_ended, is_shut, is_broken, cannot_read, cannot_write;
    int retries; /* of a connect */
    caw_timer timer;
    struct option {
        int level, name, value;
    } options[MOST_OPTIONS];
};

static inline struct endpoint *endpoint_of(int fd) {
    return (size_t)fd < caw__world->fd_count ? caw__world->by_fd[fd] : NULL;
}

static inline socklen_t name_size(const union name *name) {
    return name->any.sa_family == AF_INET    ? sizeof name->v4
           : name->any.sa_family == AF_INET6 ? sizeof name->v6
                                             : sizeof name->local;
}

static inline void store_name(const union name *name, void *to, socklen_t *size) {
    memcpy(to, name, *size < name_size(name) ? *size : name_size(name));
    *size = name_size(name);
}

static inline union name load_name(const void *from, socklen_t size) {
    union name name;
    memset(&name, 0, sizeof name);
    memcpy(&name, from, size < sizeof name ? size : sizeof name);
    return name;
}

/* names.c */
int caw__sim_bind(struct endpoint *self, union name name);
/* Gives it a name from which `destination` can be reached, if it has none. */
union name caw__sim_source(struct endpoint *self, const union name *destination);
/* NULL if no host has that address. */
const struct host *caw__sim_route(const struct endpoint *self, const union name *destination);
struct endpoint *caw__sim_find(const struct host *host, int type, const union name *name);
int caw__sim_option(const struct endpoint *self, int level, int name);

/* packets.c */
caw_ns caw__sim_latency(const struct endpoint *self);
void caw__sim_set_timer(struct endpoint *self, caw_ns deadline, void (*fire)(caw_timer *));
/* Lets the packets arrive that are due, and can. */
void caw__sim_deliver(struct endpoint *self);
/* Sends the peer the end of the stream, or a reset. */
void caw__sim_signal_peer(struct endpoint *self, int error);
void caw__sim_drop_packets(struct endpoint *self);
bool caw__sim_is_ready(const struct endpoint *self, bool writes);
ssize_t caw__sim_receive(struct endpoint *self, struct msghdr *message, int flags);
ssize_t caw__sim_send(struct endpoint *self, const struct msghdr *message);

/* sockets.c */
int caw__sim_accept(struct endpoint *listener);
#endif

#endif
