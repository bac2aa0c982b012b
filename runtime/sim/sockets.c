/* Opening, connecting and closing endpoints. */
#include "endpoint.h"

#if CAW__POSIX
enum { ROOM = 64 * 1024, SMALL_ROOM = 16, LONGEST_BACKLOG = 4096 };
#define CONNECT_RETRY CAW_SEC
enum { MOST_RETRIES = 127, DATAGRAM_ROOM = 208 * 1024 }; /* about what Linux has */

static struct endpoint *new_endpoint(int family, int type, const struct life *life) {
    struct endpoint *self = caw__sim_allocate(sizeof *self);
    *self = (struct endpoint){.fd = -1, .family = family, .type = type, .life = life, .room = ROOM};
    if (type == SOCK_DGRAM)
        self->room = DATAGRAM_ROOM;
    else if (by_chance(caw__world->faults.full_buffer))
        self->room = 1 + (size_t)random_below(SMALL_ROOM);
    self->far_host = life->host;
    list_append(&caw__world->endpoints, &self->in_world);
    list_init(&self->in_bound);
    list_init(&self->in_backlog);
    list_init(&self->packets);
    list_init(&self->backlog);
    return self;
}

static struct endpoint *first_in_backlog(const struct endpoint *listener) {
    return caw_container_of(listener->backlog.next, struct endpoint, in_backlog);
}

static void destroy(struct endpoint *self, bool resets);

static void disconnect(struct endpoint *self, bool resets) {
    caw__sim_set_timer(self, 0, NULL);
    list_remove(&self->in_bound);
    list_init(&self->in_bound);
    for (struct caw__link *link = self->backlog.next, *next = NULL; link != &self->backlog;
         link = next) {
        next = link->next;
        destroy(caw_container_of(link, struct endpoint, in_backlog), true);
    }
    if (self->peer) {
        bool has_unread = self->queued && self->family != AF_UNSPEC &&
                          caw_container_of(self->packets.next, struct packet, link)->has_arrived;
        if (resets || has_unread || !self->is_shut)
            caw__sim_signal_peer(self, resets || has_unread ? -ECONNRESET : PACKET_END);
        self->peer->peer = NULL;
        caw__sim_notify(self->peer->fd);
        self->peer = NULL;
    }
    caw__sim_drop_packets(self);
}

static void destroy(struct endpoint *self, bool resets) {
    disconnect(self, resets);
    list_remove(&self->in_backlog);
    list_remove(&self->in_world);
    if (self->fd >= 0)
        caw__world->by_fd[self->fd] = NULL;
    free(self);
}

static void forget_endpoint(int fd) {
    struct endpoint *self = endpoint_of(fd);
    if (self)
        destroy(self, false);
}

static int give_descriptor(struct endpoint *self) {
    struct world *world = caw__world;
    int fd = (int)caw__or_errno(fcntl(world->stand_in, F_DUPFD_CLOEXEC, 0));
    if (fd < 0)
        return fd;
    forget_endpoint(fd); /* a plain close has gone unseen */
    if ((size_t)fd >= world->fd_count) {
        size_t count = 2 * (size_t)fd + 16;
        struct endpoint **table = caw__sim_allocate(count * sizeof(struct endpoint *));
        if (world->by_fd)
            memcpy(table, world->by_fd, world->fd_count * sizeof(struct endpoint *));
        free(world->by_fd);
        world->by_fd = table;
        world->fd_count = count;
    }
    world->by_fd[fd] = self;
    return self->fd = fd;
}

static int open_endpoint(int family, int type) {
    const struct life *life = caw__life_here();
    if (!is_alive(life))
        return -ENETDOWN;
    struct endpoint *self = new_endpoint(family, type, life);
    int fd = give_descriptor(self);
    if (fd < 0)
        destroy(self, false);
    return fd;
}

static void pair_up(struct endpoint *one, struct endpoint *other) {
    one->peer = other;
    other->peer = one;
    one->far_host = other->life->host;
    other->far_host = one->life->host;
    one->state = other->state = CONNECTED;
}

static int open_simulated_pipe(int ends[2]) {
    int in = open_endpoint(AF_UNSPEC, SOCK_STREAM);
    int out = in < 0 ? in : open_endpoint(AF_UNSPEC, SOCK_STREAM);
    if (out < 0) {
        forget_endpoint(in);
        if (in >= 0)
            close(in);
        return out;
    }
    pair_up(endpoint_of(in), endpoint_of(out));
    endpoint_of(in)->cannot_write = endpoint_of(out)->cannot_read = true;
    ends[0] = in;
    ends[1] = out;
    return 0;
}

int caw__sim_accept(struct endpoint *listener) {
    if (listener->state != LISTENING)
        return listener->family == AF_UNSPEC ? -ENOTSOCK : -EINVAL;
    if (list_is_empty(&listener->backlog))
        return -EAGAIN;
    struct endpoint *accepted = first_in_backlog(listener);
    int fd = give_descriptor(accepted);
    if (fd >= 0) {
        list_remove(&accepted->in_backlog);
        list_init(&accepted->in_backlog);
        listener->queued--;
    }
    return fd;
}

/* -EAGAIN if nothing answers. */
static int knock(struct endpoint *self) {
    const struct host *host = caw__sim_route(self, &self->peer_name);
    if (!caw__can_reach(self->life->host, host))
        return -EAGAIN;
    struct endpoint *listener = caw__sim_find(host, SOCK_STREAM, &self->peer_name);
    if (!listener || listener->state != LISTENING)
        return -ECONNREFUSED;
    if (listener->queued > listener->room)
        return -EAGAIN;
    struct endpoint *accepted = new_endpoint(self->family, SOCK_STREAM, listener->life);
    memcpy(accepted->options, listener->options, sizeof listener->options);
    accepted->name = self->peer_name;
    accepted->peer_name = self->name;
    pair_up(self, accepted);
    list_append(&listener->backlog, &accepted->in_backlog);
    listener->queued++;
    caw__sim_notify(listener->fd);
    return 0;
}

static void try_to_connect(caw_timer *timer) {
    struct endpoint *self = caw_container_of(timer, struct endpoint, timer);
    int error = knock(self);
    if (error == -EAGAIN && self->retries++ == MOST_RETRIES)
        error = -ETIMEDOUT;
    if (error == -EAGAIN) {
        caw__sim_set_timer(self, caw__world->now + CONNECT_RETRY, try_to_connect);
        return;
    }
    self->state = error ? FRESH : CONNECTED;
    self->error = error;
    caw__sim_notify(self->fd);
}

static int as_system_call(int error) {
    errno = error ? -error : errno;
    return error ? -1 : 0;
}

static int connect_endpoint(int fd, const struct sockaddr *address, socklen_t size) {
    struct endpoint *self = endpoint_of(fd);
    union name name = load_name(address, size);
    if (self->is_broken || !caw__sim_route(self, &name))
        return as_system_call(-ENETUNREACH);
    self->peer_name = name;
    self->name = caw__sim_source(self, &name);
    if (self->type == SOCK_DGRAM) {
        self->state = CONNECTED;
        return 0;
    }
    if (self->family == AF_UNIX)
        return as_system_call(knock(self));
    self->state = CONNECTING;
    caw_ns delay = caw__sim_latency(self);
    if (delay)
        caw__sim_set_timer(self, caw__world->now + delay, try_to_connect);
    else
        try_to_connect(&self->timer);
    return as_system_call(-EINPROGRESS);
}

static int bind_endpoint(int fd, const struct sockaddr *address, socklen_t size) {
    return as_system_call(caw__sim_bind(endpoint_of(fd), load_name(address, size)));
}

static int listen_on(int fd, int backlog) {
    endpoint_of(fd)->state = LISTENING;
    endpoint_of(fd)->room = backlog < LONGEST_BACKLOG ? (size_t)backlog : LONGEST_BACKLOG;
    return 0;
}

static int shut_endpoint(int fd, int how) {
    struct endpoint *self = endpoint_of(fd);
    (void)how;
    if (self->family == AF_UNSPEC || self->state != CONNECTED)
        return as_system_call(self->family == AF_UNSPEC ? -ENOTSOCK : -ENOTCONN);
    if (!self->is_shut)
        caw__sim_signal_peer(self, PACKET_END);
    self->is_shut = true;
    caw__sim_notify(fd);
    return 0;
}

static int own_name(int fd, struct sockaddr *address, socklen_t *size) {
    const struct endpoint *self = endpoint_of(fd);
    store_name(&self->name, address, size);
    return as_system_call(self->family == AF_UNSPEC ? -ENOTSOCK : 0);
}

static int far_name(int fd, struct sockaddr *address, socklen_t *size) {
    const struct endpoint *self = endpoint_of(fd);
    store_name(&self->peer_name, address, size);
    return as_system_call(self->family == AF_UNSPEC  ? -ENOTSOCK
                          : self->state == CONNECTED ? 0
                                                     : -ENOTCONN);
}

static int read_option(int fd, int level, int name, void *value, socklen_t *size) {
    struct endpoint *self = endpoint_of(fd);
    int number = caw__sim_option(self, level, name);
    if (level == SOL_SOCKET && name == SO_TYPE)
        number = self->type;
    if (level == SOL_SOCKET && name == SO_ERROR) {
        number = -self->error;
        self->error = 0;
    }
    memcpy(value, &number, *size = sizeof number);
    return 0;
}

/* The runtime sets each option once, and only ints. */
static int write_option(int fd, int level, int name, const void *value, socklen_t size) {
    for (struct option *option = endpoint_of(fd)->options;
         option < endpoint_of(fd)->options + MOST_OPTIONS; option++)
        if (!option->name && size == sizeof(int)) {
            *option = (struct option){level, name, *(const int *)value};
            return 0;
        }
    return as_system_call(-ENOPROTOOPT);
}

static bool owns_descriptor(int fd) {
    return endpoint_of(fd) != NULL;
}

static ssize_t transfer_bytes(int fd, bool writes, void *data, size_t size) {
    struct msghdr message = {.msg_iov = &(struct iovec){data, size}, .msg_iovlen = 1};
    return writes ? caw__sim_send(endpoint_of(fd), &message)
                  : caw__sim_receive(endpoint_of(fd), &message, 0);
}

const struct caw__network caw__sim_network = {.owns = owns_descriptor,
                                              .open_socket = open_endpoint,
                                              .open_pipe = open_simulated_pipe,
                                              .forget = forget_endpoint,
                                              .transfer = transfer_bytes,
                                              .look_up = caw__sim_look_up,
                                              .refuse = caw__sim_refuse,
                                              .bind = bind_endpoint,
                                              .listen = listen_on,
                                              .connect = connect_endpoint,
                                              .shutdown = shut_endpoint,
                                              .getsockname = own_name,
                                              .getpeername = far_name,
                                              .getsockopt = read_option,
                                              .setsockopt = write_option};

void caw__review_endpoints(void) {
    const struct caw__link *list = &caw__world->endpoints;
    /* One that waits in a backlog goes with its listener, which is older. */
    for (const struct caw__link *link = list->next; link != list; link = link->next) {
        struct endpoint *self = caw_container_of(link, struct endpoint, in_world);
        if (is_alive(self->life)) {
            caw__sim_deliver(self);
            caw__sim_notify(self->fd);
        } else if (self->state != FRESH || !self->is_broken) {
            disconnect(self, true);
            self->state = FRESH;
            self->is_broken = self->has_ended = true;
            caw__sim_notify(self->fd);
        }
    }
}

void caw__free_endpoints(void) {
    while (!list_is_empty(&caw__world->endpoints)) {
        struct endpoint *self =
            caw_container_of(caw__world->endpoints.next, struct endpoint, in_world);
        destroy(self, false);
    }
    free(caw__world->by_fd);
}
#endif
