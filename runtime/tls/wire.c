/* OpenSSL's own socket BIO would block on a blocking socket, raise SIGPIPE, and make us repeat an
 * unfinished write with the same bytes. This one reads without waiting, and takes every write
 * whole, into a backlog. */
#include "backend/network.h"

#if CAW__POSIX
#include "wire.h"

#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

enum { ABSORBED_AT_ONCE = 16 * 1024, MOST_ABSORBED = 8 << 20 };

static bool backlog_reserve(struct backlog *backlog, size_t room) {
    if (backlog->capacity - backlog->end >= room)
        return true;
    size_t size = backlog_size(backlog), capacity = size + (size > room ? size : room);
    char *data = malloc(capacity);
    if (!data)
        return false;
    if (size > 0)
        memcpy(data, backlog->data + backlog->start, size);
    free(backlog->data);
    *backlog = (struct backlog){data, 0, size, capacity};
    return true;
}

static void backlog_consume(struct backlog *backlog, size_t size) {
    backlog->start += size;
    if (backlog_size(backlog) == 0) {
        free(backlog->data);
        *backlog = (struct backlog){0};
    }
}

/* How many bytes came. It keeps errno, which tells us whether OpenSSL ran out of memory. */
static size_t receive(struct wire *wire, char *buf, size_t n) {
    if (wire->receive_error)
        return 0;
    int before = errno;
    ssize_t count = caw__receive_any(wire->fd, buf, n);
    wire->has_ended = count == 0;
    if (count == 0)
        wire->receive_error = -ECONNRESET;
    else if (count < 0 && count != -EAGAIN && count != -EINTR)
        wire->receive_error = (int)count;
    errno = before;
    return count > 0 ? (size_t)count : 0;
}

/* To OpenSSL a socket never fails: it is only ever told to try again. */
static int bio_read(BIO *bio, char *buf, size_t n, size_t *count) {
    struct wire *wire = BIO_get_data(bio);
    struct backlog *incoming = &wire->incoming;
    *count = 0;
    struct wire_callback *callback = wire->callback;
    wire->callback = NULL;
    if (callback)
        callback->run(callback);
    if (wire->receives_left > 0) {
        wire->receives_left--;
        *count = n < backlog_size(incoming) ? n : backlog_size(incoming);
        if (*count > 0) {
            memcpy(buf, incoming->data + incoming->start, *count);
            backlog_consume(incoming, *count);
        } else {
            *count = receive(wire, buf, n);
        }
    }
    BIO_clear_retry_flags(bio);
    if (*count == 0)
        BIO_set_retry_read(bio);
    return *count > 0;
}

static int bio_write(BIO *bio, const char *buf, size_t n, size_t *count) {
    struct wire *wire = BIO_get_data(bio);
    struct backlog *outgoing = &wire->outgoing;
    BIO_clear_retry_flags(bio);
    *count = n > 0 && backlog_reserve(outgoing, n) ? n : 0;
    if (*count > 0)
        memcpy(outgoing->data + outgoing->end, buf, n);
    outgoing->end += *count;
    wire->written += *count;
    return *count > 0;
}

static long bio_control(BIO *bio, int command, long number, void *pointer) {
    struct wire *wire = BIO_get_data(bio);
    (void)number;
    if (command == BIO_CTRL_PUSH && pointer != bio)
        wire->buffering = pointer;
    else if (command == BIO_CTRL_POP)
        wire->buffering = NULL;
    return command == BIO_CTRL_FLUSH;
}

static const char method_name[] = "cawait";

BIO_METHOD *caw__wire_method_new(void) {
    BIO_METHOD *method = BIO_meth_new(BIO_TYPE_SOURCE_SINK, method_name);
    if (method) {
        BIO_meth_set_read_ex(method, bio_read);
        BIO_meth_set_write_ex(method, bio_write);
        BIO_meth_set_ctrl(method, bio_control);
    }
    return method;
}

BIO *caw__wire_bio_new(const BIO_METHOD *method, struct wire *wire) {
    BIO *bio = BIO_new(method);
    if (bio) {
        BIO_set_data(bio, wire);
        BIO_set_init(bio, 1);
    }
    return bio;
}

struct wire *caw__wire_of(BIO *bio) {
    return bio && strcmp(BIO_method_name(bio), method_name) == 0 ? BIO_get_data(bio) : NULL;
}

void caw__wire_release(struct wire *wire) {
    free(wire->incoming.data);
    free(wire->outgoing.data);
}

int caw__wire_send(struct wire *wire) {
    struct backlog *outgoing = &wire->outgoing;
    while (backlog_size(outgoing) > 0) {
        if (wire->send_error)
            return wire->send_error;
        char *data = outgoing->data + outgoing->start;
        ssize_t count = caw__is_simulated(wire->fd)
                            ? caw__network()->transfer(wire->fd, true, data, backlog_size(outgoing))
                            : caw__send(wire->fd, data, backlog_size(outgoing));
        if (count >= 0)
            backlog_consume(outgoing, (size_t)count);
        else if (count == -EAGAIN)
            return -EAGAIN;
        else if (count != -EINTR)
            wire->send_error = (int)count;
    }
    return 0;
}

int caw__wire_absorb(struct wire *wire) {
    struct backlog *incoming = &wire->incoming;
    if (backlog_size(incoming) >= MOST_ABSORBED)
        return -ENOBUFS;
    if (!backlog_reserve(incoming, ABSORBED_AT_ONCE))
        return -ENOMEM;
    incoming->end += receive(wire, incoming->data + incoming->end, ABSORBED_AT_ONCE);
    backlog_consume(incoming, 0);
    return 0;
}

static int socket_option(int fd, int name) {
    int value = 0;
    socklen_t size = sizeof value;
    return getsockopt(fd, SOL_SOCKET, name, &value, &size) < 0 ? 0 : value;
}

size_t caw__wire_in_flight(const struct wire *wire) {
    int size = caw__socket_family(wire->fd) == AF_UNIX ? 0 : caw__unacknowledged(wire->fd);
    return size < 0 ? 0 : (size_t)size;
}

/* A reset is reported once, to whichever call comes first, so any of three may have it. */
int caw__wire_breakage(struct wire *wire) {
    struct pollfd entry = {.fd = wire->fd};
    if (wire->send_error || caw__is_simulated(wire->fd) || poll(&entry, 1, 0) <= 0)
        return wire->send_error;
    int error = entry.revents & POLLNVAL ? EBADF : socket_option(wire->fd, SO_ERROR);
    if (error)
        wire->send_error = -error;
    else if (entry.revents & POLLHUP)
        wire->send_error = wire->receive_error && !wire->has_ended ? wire->receive_error : -EPIPE;
    return wire->send_error;
}
#endif
