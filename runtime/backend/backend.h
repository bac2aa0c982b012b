/* The back ends: io_uring, epoll and poll behind one table of operations. They know no tasks.
 *
 * A back end belongs to the thread that created it; only caw__backend_wake may be called from
 * elsewhere. Operations on one descriptor and in one direction run in the order submitted. */
#ifndef CAWAIT_BACKEND_H
#define CAWAIT_BACKEND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include <cawait/io/op.h>

struct caw__backend;
struct caw__descriptor;
struct iovec;

/* Only the first operation of a queue is a driver's concern. */
struct caw__driver {
    const char *name;
    size_t size; /* of the driver's own struct, which starts with a struct caw__backend */
    int (*open)(struct caw__backend *);
    void (*close)(struct caw__backend *);
    /* Begins an operation that has come first. True if it is over already and has its result. */
    bool (*start)(struct caw__backend *, struct caw__op *);
    /* Asks the kernel to give an operation up, which then finishes in a later wait. NULL if the
     * kernel is never handed one: the next in the queue then just takes its place. */
    void (*stop)(struct caw__backend *, struct caw__op *);
    /* The file is about to be closed, and whatever waited on it has been stopped. */
    void (*forget)(struct caw__backend *, int fd, bool had_waiters);
    void (*wait)(struct caw__backend *, int64_t timeout);
    int (*descriptor)(struct caw__backend *);
    int64_t (*flush)(struct caw__backend *);
};

/* The lists of descriptors that a back end keeps: see stall.c and settle.c. */
enum caw__list { CAW__STALLED, CAW__USED, CAW__LISTS };

struct caw__backend {
    const struct caw__driver *driver;
    struct caw__descriptor *descriptors;
    size_t descriptor_count;
    size_t pending;
    unsigned finished;       /* during this wait */
    unsigned forks;          /* how many lay behind this process at creation */
    int wake_fd, ringing_fd; /* a bell: see system.h */
    bool settles;  /* to be set, before any operation, by one who will call caw__backend_settle */
    bool saw_hold; /* TCP has held data back since the settling began */
    uint32_t lists[CAW__LISTS];
    int64_t pause, retry_at; /* of stalled sends */
    int64_t settling_since;  /* or 0 */
};

/* `name` is "io_uring", "epoll" or "poll"; NULL or "" takes epoll, or else poll. Returns 0,
 * -EINVAL for an unknown name, -ENOSYS for one that was not built, or why it could not start. */
int caw__backend_create(const char *name, struct caw__backend **backend);

/* No operation may be pending. */
void caw__backend_destroy(struct caw__backend *backend);

static inline const char *caw__backend_name(const struct caw__backend *backend) {
    return backend->driver->name;
}

/* Sleeps for up to `timeout` nanoseconds (0 only looks; a negative one has no limit) and calls
 * `done` of the operations that finish. It may return early: on a wake, a signal, or for no reason.
 * Returns how many finished. A look finishes all that could when it began, however many they are;
 * a sleep may leave some behind. */
unsigned caw__backend_wait(struct caw__backend *backend, int64_t timeout);

/* A look, for use before a virtual clock jumps. True if nothing finished and nothing is about to.
 * Otherwise ask again, after a short wait if the back end is settling. */
bool caw__backend_settle(struct caw__backend *backend);

static inline bool caw__backend_is_settling(const struct caw__backend *backend) {
    return backend->settling_since;
}

/* Ends the current wait, or else the next. For any thread and for signal handlers; keeps errno. */
void caw__backend_wake(struct caw__backend *backend);

/* Operations submitted and not finished. While there are any, wait must be called now and then
 * even if tasks are ready, and the loop is not deadlocked. */
static inline size_t caw__backend_pending(const struct caw__backend *backend) {
    return backend->pending;
}

/* For a host loop: a descriptor that is readable when a wait would find something, a wake
 * included, or a negative errno. It stays the back end's. */
int caw__backend_descriptor(struct caw__backend *backend);

/* To be called last before a host loop sleeps on that descriptor; calls no `done`. Returns the
 * longest that the host may sleep, in nanoseconds, or -1 for no limit. */
int64_t caw__backend_flush(struct caw__backend *backend);

/* Fill in done, data, size, fd and kind. True if the operation is over already; otherwise `done` is
 * called once, later. `result` is then >= 0 or a negative errno, never -EAGAIN or -EINTR. Of the
 * back end, `done` may call only caw__backend_cancel. */
bool caw__backend_submit(struct caw__backend *backend, struct caw__op *op);

/* True if the operation is withdrawn, and `done` will not be called. Otherwise `done` follows in a
 * later wait, with -ECANCELED or with what the operation achieved; until then its buffer must live.
 */
bool caw__backend_cancel(struct caw__backend *backend, struct caw__op *op);

/* Call before closing `fd`, and when it is new. Its operations finish, now or in a later wait, with
 * -EBADF or with what they achieved. */
void caw__backend_forget(struct caw__backend *backend, int fd);

/* Changes each time that `fd` is forgotten. */
uint16_t caw__backend_generation(const struct caw__backend *backend, int fd);

/* The bytes of a read or a write, as many as one system call takes. `whole` is room to describe
 * them in. */
const struct iovec *caw__op_parts(const struct caw__op *op, struct iovec *whole, int *count);

void caw__op_consume_parts(struct caw__op *op, size_t size);

/* These three are for files that cannot be waited for, and give a count, a descriptor or a negative
 * errno. An offset of -1 is the file's position. Each system's room has them, in file.c. */
/* One system call, which may block. A NULL `op` is an fsync, or with this `offset` an fdatasync. */
enum { CAW__DATA_ONLY = 1 };
int caw__call_on_file(int fd, const struct caw__op *op, int64_t offset);
/* Never blocks. Anything but a count above 0 means that a thread has to read. */
int caw__read_cached(const struct caw__op *op, int64_t offset);
/* Gives -EAGAIN if it is to be tried again later. */
int caw__open_file(const char *path, int flags, unsigned mode);

/* Takes note of what one system call gave. True if the operation is over. */
static inline bool caw__op_account(struct caw__op *op, ssize_t result) {
    op->result = result;
    if (op->kind < CAW__OP_WRITE_ALL || result < 0)
        return true;
    if (op->kind == CAW__OP_WRITE_ALL) {
        op->data = (char *)op->data + result;
        op->size -= (size_t)result;
    } else {
        caw__op_consume_parts(op, (size_t)result);
    }
    op->result = 0;
    return op->size == 0;
}

#endif
