/* The socket under a TLS connection, as OpenSSL sees it. Nothing here waits. */
#ifndef CAWAIT_TLS_WIRE_H
#define CAWAIT_TLS_WIRE_H

#include <openssl/bio.h>
#include <stdbool.h>
#include <stddef.h>

/* Ciphertext from `start` to `end`. An empty backlog holds no memory. */
struct backlog {
    char *data;
    size_t start, end, capacity;
};

/* Something to do once, inside OpenSSL's next read. */
struct wire_callback {
    void (*run)(struct wire_callback *callback);
};

struct wire {
    int fd;
    int receive_error, send_error; /* they last; the end of input is -ECONNRESET */
    bool has_ended;                /* the input has ended, with no error of the socket */
    int receives_left;             /* how often OpenSSL may still take input before it must pause */
    size_t written;                /* by OpenSSL, in all */
    struct backlog incoming, outgoing;
    struct wire_callback *callback;
    BIO *buffering; /* what OpenSSL puts before us while it is in a handshake message */
};

static inline size_t backlog_size(const struct backlog *backlog) {
    return backlog->end - backlog->start;
}

/* NULL if out of memory. The method must outlive its BIOs. */
BIO_METHOD *caw__wire_method_new(void);
BIO *caw__wire_bio_new(const BIO_METHOD *method, struct wire *wire);

/* NULL if the BIO is not one of ours. */
struct wire *caw__wire_of(BIO *bio);

void caw__wire_release(struct wire *wire);

/* Sends what OpenSSL has written: 0, -EAGAIN if some is left, or an error. */
int caw__wire_send(struct wire *wire);

/* Moves some of what the socket has into `incoming`: 0, -ENOMEM, or -ENOBUFS if that grows too
 * large. */
int caw__wire_absorb(struct wire *wire);

/* How many bytes the peer's system has not acknowledged. Only TCP has any. */
size_t caw__wire_in_flight(const struct wire *wire);

/* The error that has ended the connection both ways, or 0. */
int caw__wire_breakage(struct wire *wire);

#endif
