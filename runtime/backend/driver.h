/* What the three drivers share: the table of descriptors, its queues, and system calls that never
 * block. */
#ifndef CAWAIT_BACKEND_DRIVER_H
#define CAWAIT_BACKEND_DRIVER_H

#include <cawait/port.h>
#include <stdlib.h>

#include "backend.h"

enum { CAW__INPUT, CAW__ROOM };

enum caw__file_kind { CAW__FILE_UNKNOWN, CAW__FILE_SOCKET, CAW__FILE_OTHER };

/* What is known of one descriptor number. A plain close() goes unseen, so `hints` and `kind` may
 * describe an earlier file: acting on them may cost time, but must never give a wrong result. */
struct caw__descriptor {
    struct caw__op *first[2]; /* a ring of operations for each direction */
    uint32_t links[CAW__LISTS];
    uint32_t place; /* the driver's */
    uint8_t hints;  /* the driver's */
    uint8_t kind;
    uint16_t generation;
};

/* Bits of an operation's state. Those from CAW__OP_DRIVER up are the driver's. */
enum {
    CAW__OP_STOPPING = 1,
    CAW__OP_ORPHANED = 2, /* its file was closed: it is in no queue, and its fd means nothing */
    CAW__OP_STALLED = 4,  /* no driver watches it: see stall.c */
    CAW__OP_DRIVER = 8
};

extern const struct caw__driver caw__uring_driver, caw__epoll_driver, caw__poll_driver,
    caw__sim_driver;

static inline int caw__op_direction(const struct caw__op *op) {
    return op->kind & 1;
}

static inline bool caw__op_is_vectored(const struct caw__op *op) {
    return op->kind == CAW__OP_WRITEV || op->kind == CAW__OP_WRITEV_ALL;
}

static inline void *caw__resize_array(void *array, size_t count, size_t size) {
    return count > SIZE_MAX / size ? NULL : realloc(array, count * size);
}

/* A list is its first descriptor plus 1, or 0 if it is empty. A member's link is the rest of the
 * list plus 1, and that of any other descriptor is 0. */
static inline void caw__list_add(struct caw__backend *backend, enum caw__list list, int fd) {
    uint32_t *link = &backend->descriptors[fd].links[list];
    if (*link)
        return;
    *link = backend->lists[list] + 1;
    backend->lists[list] = (uint32_t)fd + 1;
}

/* Empties a list. The caller must pop all of what it returns, and may add them again meanwhile. */
static inline uint32_t caw__list_take(struct caw__backend *backend, enum caw__list list) {
    uint32_t members = backend->lists[list];
    backend->lists[list] = 0;
    return members;
}

static inline int caw__list_pop(struct caw__backend *backend, enum caw__list list, uint32_t *rest) {
    int fd = (int)*rest - 1;
    *rest = backend->descriptors[fd].links[list] - 1;
    backend->descriptors[fd].links[list] = 0;
    return fd;
}

/* Does as much of the operation as can be done without waiting. True if it is over. Otherwise the
 * driver is to watch its descriptor, unless it is stalled. */
bool caw__op_attempt(struct caw__backend *backend, struct caw__op *op);

void caw__backend_stall(struct caw__backend *backend, struct caw__op *op);
void caw__backend_retry_stalled(struct caw__backend *backend);
/* Shortens a timeout, of which a negative one has no limit, to end when that is due. */
int64_t caw__backend_until_retry(const struct caw__backend *backend, int64_t limit);

/* Reports an operation that has its result, and takes it off its queue. Starts no other. */
void caw__backend_finish(struct caw__backend *backend, struct caw__op *op);

/* Finishes the operations of a queue, first to last, for as long as `step` says they are over. */
static inline void caw__backend_advance(struct caw__backend *backend, int fd, int direction,
                                        bool (*step)(struct caw__backend *, struct caw__op *)) {
    struct caw__op *op;
    while ((op = backend->descriptors[fd].first[direction]) && step(backend, op))
        caw__backend_finish(backend, op);
}

void caw__backend_clear_wake(struct caw__backend *backend);

#endif
