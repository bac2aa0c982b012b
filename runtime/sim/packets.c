/* Sending and receiving, and the faults of both. */
#include "endpoint.h"

#if CAW__POSIX
enum { LARGEST_DATAGRAM = 65507 };

static struct packet *packet_of(const struct caw__link *link) {
    return caw_container_of(link, struct packet, link);
}

static bool is_on_network(const struct endpoint *self) {
    return self->family == AF_INET || self->family == AF_INET6;
}

caw_ns caw__sim_latency(const struct endpoint *self) {
    caw_ns most = caw__world->faults.latency;
    return most > 0 && is_on_network(self) ? (caw_ns)random_below((uint64_t)most + 1) : 0;
}

void caw__sim_set_timer(struct endpoint *self, caw_ns deadline, void (*fire)(caw_timer *)) {
    if (self->timer.link.next)
        wheel_remove(&caw__world->wheel, &self->timer);
    self->timer.deadline = deadline;
    self->timer.fire = fire;
    if (fire)
        wheel_add(&caw__world->wheel, &self->timer);
}

static void on_arrival(caw_timer *timer) {
    caw__sim_deliver(caw_container_of(timer, struct endpoint, timer));
}

void caw__sim_deliver(struct endpoint *self) {
    if (self->type == SOCK_STREAM && !caw__can_reach(self->life->host, self->far_host))
        return;
    struct caw__link *link = self->packets.previous;
    while (link != &self->packets && !packet_of(link)->has_arrived)
        link = link->previous;
    for (link = link->next; link != &self->packets; link = link->next) {
        struct packet *packet = packet_of(link);
        if (packet->arrival > caw__world->now) {
            caw__sim_set_timer(self, packet->arrival, on_arrival);
            return;
        }
        packet->has_arrived = true;
        if (packet->error < 0 && self->type == SOCK_STREAM)
            self->is_broken = true;
        caw__sim_notify(self->fd);
    }
}

static size_t size_of_message(const struct msghdr *message) {
    return caw__parts_size(message->msg_iov, (size_t)message->msg_iovlen);
}

static void copy_parts(const struct msghdr *message, char *bytes, size_t offset, size_t size,
                       bool into_parts) {
    for (const struct iovec *part = message->msg_iov; size; part++) {
        size_t skipped = offset < part->iov_len ? offset : part->iov_len;
        size_t count = part->iov_len - skipped < size ? part->iov_len - skipped : size;
        offset -= skipped;
        if (!count)
            continue;
        char *place = (char *)part->iov_base + skipped;
        memcpy(into_parts ? place : bytes, into_parts ? bytes : place, count);
        bytes += count;
        size -= count;
    }
}

/* A stream's packets keep their order, and datagrams that of their arrival. */
static struct packet *post(struct endpoint *to, size_t size, caw_ns delay) {
    struct packet *packet = caw__sim_allocate(sizeof *packet + size);
    packet->size = size;
    packet->arrival = caw__world->now + delay;
    struct caw__link *next = &to->packets;
    while (to->type == SOCK_DGRAM && next->previous != &to->packets &&
           packet_of(next->previous)->arrival > packet->arrival)
        next = next->previous;
    list_append(next, &packet->link);
    to->queued += size;
    return packet;
}

static void drop_packet(struct endpoint *self, struct packet *packet) {
    self->queued -= packet->size - packet->offset;
    list_remove(&packet->link);
    free(packet);
}

void caw__sim_drop_packets(struct endpoint *self) {
    for (struct caw__link *link = self->packets.next, *next = NULL; link != &self->packets;
         link = next) {
        next = link->next;
        drop_packet(self, packet_of(link));
    }
}

void caw__sim_signal_peer(struct endpoint *self, int error) {
    struct endpoint *peer = self->peer;
    if (!peer)
        return;
    post(peer, 0, caw__sim_latency(self))->error = error;
    caw__sim_deliver(peer);
}

static struct packet *first_arrived(const struct endpoint *self) {
    struct packet *first = list_is_empty(&self->packets) ? NULL : packet_of(self->packets.next);
    return first && first->has_arrived ? first : NULL;
}

bool caw__sim_is_ready(const struct endpoint *self, bool writes) {
    if (self->error || self->is_broken || (writes ? self->cannot_write : self->cannot_read))
        return true;
    if (!writes)
        return self->has_ended || first_arrived(self) || !list_is_empty(&self->backlog);
    return self->state != CONNECTING && self->state != LISTENING &&
           (self->is_shut || (self->peer ? self->peer->queued < self->peer->room
                                         : caw__can_reach(self->life->host, self->far_host)));
}

static int take_error(struct endpoint *self) {
    int error = self->error;
    self->error = 0;
    return error;
}

static size_t cut_short_by_chance(size_t size, const char *what) {
    if (size < 2 || !by_chance(caw__world->faults.short_transfer))
        return size;
    size_t shorter = 1 + (size_t)random_below(size - 1);
    caw__trace("fault: a %s of %zu bytes moves %zu", what, size, shorter);
    return shorter;
}

static ssize_t receive_datagram(struct endpoint *self, struct packet *packet,
                                struct msghdr *message, int flags) {
    size_t room = size_of_message(message), size = packet->size;
    int error = packet->error;
    copy_parts(message, packet->bytes, 0, size < room ? size : room, true);
    if (message->msg_name)
        store_name(&packet->sender, message->msg_name, &message->msg_namelen);
    message->msg_flags = size > room ? MSG_TRUNC : 0;
    if (!(flags & MSG_PEEK))
        drop_packet(self, packet);
    return error ? error : (ssize_t)(flags & MSG_TRUNC || size < room ? size : room);
}

static ssize_t receive_bytes(struct endpoint *self, const struct msghdr *message, int flags) {
    size_t room = size_of_message(message), size = 0, done = 0;
    for (const struct caw__link *link = self->packets.next;
         link != &self->packets && packet_of(link)->has_arrived && size < room; link = link->next)
        size += packet_of(link)->size - packet_of(link)->offset;
    size = cut_short_by_chance(size < room ? size : room, "read");
    for (struct caw__link *link = self->packets.next, *next = NULL; done < size; link = next) {
        struct packet *packet = packet_of(link);
        next = link->next;
        size_t left = packet->size - packet->offset,
               count = left < size - done ? left : size - done;
        copy_parts(message, packet->bytes + packet->offset, done, count, true);
        done += count;
        if (flags & MSG_PEEK)
            continue;
        packet->offset += count;
        self->queued -= count;
        if (count == left)
            drop_packet(self, packet);
    }
    if (self->peer)
        caw__sim_notify(self->peer->fd);
    return (ssize_t)size;
}

ssize_t caw__sim_receive(struct endpoint *self, struct msghdr *message, int flags) {
    struct packet *packet = first_arrived(self);
    message->msg_controllen = 0;
    if (self->cannot_read)
        return -EBADF;
    if (self->error)
        return take_error(self);
    if (self->type == SOCK_DGRAM)
        return packet ? receive_datagram(self, packet, message, flags) : -EAGAIN;
    message->msg_namelen = 0;
    message->msg_flags = 0;
    if (self->has_ended)
        return 0;
    if (!packet)
        return self->state == FRESH || self->state == LISTENING ? -ENOTCONN : -EAGAIN;
    if (!packet->error)
        return receive_bytes(self, message, flags);
    int error = packet->error;
    self->has_ended = true;
    drop_packet(self, packet);
    return error == PACKET_END ? 0 : error;
}

static void post_datagram(struct endpoint *self, struct endpoint *to, const union name *destination,
                          const struct msghdr *message) {
    const caw_sim_faults *faults = &caw__world->faults;
    union name source = caw__sim_source(self, destination);
    if (to->state == CONNECTED && memcmp(&source, &to->peer_name, name_size(&source)) != 0)
        return;
    int copies = by_chance(faults->lost) ? 0 : by_chance(faults->repeated) ? 2 : 1;
    if (to->queued >= to->room)
        caw__trace("a datagram is dropped, since its receiver is full");
    if (copies != 1)
        caw__trace("fault: a datagram is %s", copies ? "repeated" : "lost");
    for (size_t size = size_of_message(message); copies-- && to->queued < to->room;) {
        caw_ns delay = caw__sim_latency(self);
        if (by_chance(faults->reordered)) {
            caw__trace("fault: a datagram is held up");
            delay += 1 + (caw_ns)random_below(4 * (uint64_t)faults->latency + CAW_MS);
        }
        struct packet *packet = post(to, size, delay);
        packet->sender = source;
        copy_parts(message, packet->bytes, 0, size, false);
    }
    caw__sim_deliver(to);
}

static ssize_t send_datagram(struct endpoint *self, const struct msghdr *message) {
    size_t size = size_of_message(message);
    union name destination =
        message->msg_name ? load_name(message->msg_name, message->msg_namelen) : self->peer_name;
    if (!destination.any.sa_family || size > LARGEST_DATAGRAM)
        return destination.any.sa_family ? -EMSGSIZE : -EDESTADDRREQ;
    const struct host *host = caw__sim_route(self, &destination);
    if (!host)
        return -ENETUNREACH;
    if (!caw__can_reach(self->life->host, host))
        return (ssize_t)size;
    struct endpoint *to = caw__sim_find(host, SOCK_DGRAM, &destination);
    if (to) {
        post_datagram(self, to, &destination, message);
    } else if (self->state == CONNECTED) {
        post(self, 0, caw__sim_latency(self))->error = -ECONNREFUSED;
        caw__sim_deliver(self);
    }
    return (ssize_t)size;
}

ssize_t caw__sim_send(struct endpoint *self, const struct msghdr *message) {
    if (message->msg_controllen)
        return caw__sim_refuse("a message with control data");
    if (self->cannot_write)
        return -EBADF;
    if (self->error)
        return take_error(self);
    if (self->is_shut || self->is_broken)
        return -EPIPE;
    if (self->type == SOCK_DGRAM)
        return send_datagram(self, message);
    if (self->state != CONNECTED)
        return self->state == CONNECTING ? -EAGAIN : -EPIPE;
    size_t size = size_of_message(message);
    struct endpoint *peer = self->peer;
    if (!peer) { /* TCP learns that nobody reads only by sending */
        if (!caw__can_reach(self->life->host, self->far_host))
            return -EAGAIN;
        self->is_broken = true;
        return is_on_network(self) ? (ssize_t)size : -EPIPE;
    }
    if (is_on_network(self) && by_chance(caw__world->faults.reset)) {
        caw__trace("fault: a connection is reset");
        caw__sim_signal_peer(self, -ECONNRESET);
        self->peer = peer->peer = NULL;
        self->is_broken = self->has_ended = true;
        caw__sim_notify(self->fd);
        return -ECONNRESET;
    }
    if (peer->queued >= peer->room)
        return -EAGAIN;
    size_t room = peer->room - peer->queued;
    size = cut_short_by_chance(size < room ? size : room, "write");
    if (size) {
        copy_parts(message, post(peer, size, caw__sim_latency(self))->bytes, 0, size, false);
        caw__sim_deliver(peer);
    }
    return (ssize_t)size;
}
#endif
