/* Choosing a driver, and the queues of operations that stand in front of it. */
#include "system.h"

#if CAW__HAS_IO
#include "driver.h"
#include "threads.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <cawait/runtime.h>

static const struct {
    const struct caw__driver *driver;
    bool is_default; /* the first of these that starts is taken if none is named */
} drivers[] = {
#if CAW__LINUX
    {&caw__epoll_driver, true},
#endif
    {&caw__poll_driver, true},
#if CAW__POSIX
    {&caw__sim_driver, false},
#endif
#if CAW__LINUX && defined(CAW_HAVE_LIBURING)
    {&caw__uring_driver, false}, /* a ring has effects on the whole process: see docs/io.md */
#endif
};

/* A forked child shares the ring or the epoll instance, and by using it would take the parent's
 * completions. */
static unsigned forks;

static void count_fork(void) {
    forks++;
}

static void count_forks(void) {
    caw__at_fork(NULL, NULL, count_fork);
}

static void refuse_if_forked(const struct caw__backend *backend) {
    if (CAW__UNLIKELY(backend->forks != forks))
        caw__fail("a loop was used after fork: the child may only exec or _exit");
}

static struct caw__bell bell_of(const struct caw__backend *backend) {
    return (struct caw__bell){backend->wake_fd, backend->ringing_fd};
}

static int open_driver(const struct caw__driver *driver, struct caw__backend **opened) {
    struct caw__backend *backend = calloc(1, driver->size);
    if (!backend)
        return -ENOMEM;
    backend->driver = driver;
    backend->forks = forks;
    struct caw__bell bell;
    int error = caw__bell_open(&bell);
    if (!error) {
        backend->wake_fd = bell.fd;
        backend->ringing_fd = bell.ringing_fd;
        if ((error = driver->open(backend)))
            caw__bell_close(bell);
    }
    if (error) {
        free(backend);
        return error;
    }
    *opened = backend;
    return 0;
}

int caw__backend_create(const char *name, struct caw__backend **backend) {
    static caw__once once = CAW__ONCE_INIT;
    caw__call_once(&once, count_forks);
    caw__reserve_stdio();
    bool any = !name || !*name;
    bool is_known = !any && (strcmp(name, "io_uring") == 0 || strcmp(name, "epoll") == 0 ||
                             strcmp(name, CAW__SIMULATOR) == 0);
    int error = is_known ? -ENOSYS : -EINVAL;
    for (size_t i = 0; error && error != -ENOMEM && i < sizeof drivers / sizeof drivers[0]; i++)
        if (any ? drivers[i].is_default : strcmp(name, drivers[i].driver->name) == 0)
            error = open_driver(drivers[i].driver, backend);
    caw__release_stdio();
    return error;
}

void caw__backend_destroy(struct caw__backend *backend) {
    backend->driver->close(backend);
    caw__bell_close(bell_of(backend));
    free(backend->descriptors);
    free(backend);
}

unsigned caw__backend_wait(struct caw__backend *backend, int64_t timeout) {
    refuse_if_forked(backend);
    backend->finished = 0;
    if (CAW__UNLIKELY(backend->lists[CAW__STALLED])) {
        if (caw_port_now() >= backend->retry_at)
            caw__backend_retry_stalled(backend);
        timeout = backend->finished ? 0 : caw__backend_until_retry(backend, timeout);
    }
    backend->driver->wait(backend, timeout);
    return backend->finished;
}

void caw__backend_wake(struct caw__backend *backend) {
    int saved = errno;
    caw__bell_ring(bell_of(backend));
    errno = saved;
}

void caw__backend_clear_wake(struct caw__backend *backend) {
    caw__bell_clear(bell_of(backend));
}

int caw__backend_descriptor(struct caw__backend *backend) {
    caw__reserve_stdio();
    int fd = backend->driver->descriptor(backend);
    caw__release_stdio();
    return fd;
}

int64_t caw__backend_flush(struct caw__backend *backend) {
    refuse_if_forked(backend);
    int64_t limit = backend->driver->flush(backend);
    return backend->lists[CAW__STALLED] ? caw__backend_until_retry(backend, limit) : limit;
}

static int grow_table(struct caw__backend *backend, int fd) {
    if (!caw__is_open(fd)) /* a wild number must not size the table */
        return -EBADF;
    size_t old = backend->descriptor_count, count = old ? old : 64;
    while (count <= (size_t)fd)
        count *= 2;
    struct caw__descriptor *table = caw__resize_array(backend->descriptors, count, sizeof *table);
    if (!table)
        return -ENOMEM;
    memset(table + old, 0, (count - old) * sizeof *table);
    backend->descriptors = table;
    backend->descriptor_count = count;
    return 0;
}

static struct caw__op **queue_of(struct caw__backend *backend, const struct caw__op *op) {
    return &backend->descriptors[op->fd].first[caw__op_direction(op)];
}

static void dequeue(struct caw__op **first, struct caw__op *op) {
    op->previous->next = op->next;
    op->next->previous = op->previous;
    if (*first == op)
        *first = op->next == op ? NULL : op->next;
}

bool caw__backend_submit(struct caw__backend *backend, struct caw__op *op) {
    refuse_if_forked(backend);
    if (CAW__UNLIKELY((size_t)op->fd >= backend->descriptor_count)) {
        op->result = grow_table(backend, op->fd);
        if (op->result)
            return true;
    }
    if (CAW__UNLIKELY(backend->settles)) {
        caw__list_add(backend, CAW__USED, op->fd);
        backend->settling_since = 0;
    }
    struct caw__op **first = queue_of(backend, op);
    op->state = 0;
    if (CAW__UNLIKELY(*first)) {
        op->next = *first;
        op->previous = (*first)->previous;
        op->next->previous = op->previous->next = op;
    } else if (backend->driver->start(backend, op)) {
        return true;
    } else {
        *first = op->next = op->previous = op;
    }
    backend->pending++;
    return false;
}

void caw__backend_finish(struct caw__backend *backend, struct caw__op *op) {
    if (!(op->state & CAW__OP_ORPHANED))
        dequeue(queue_of(backend, op), op);
    backend->pending--;
    backend->finished++;
    op->done(op);
}

/* True if the kernel holds the operation, and has now been asked to give it up. */
static bool stop_in_kernel(struct caw__backend *backend, struct caw__op *op) {
    if (op->state & CAW__OP_STOPPING)
        return true;
    if (!backend->driver->stop || op->state & CAW__OP_STALLED || *queue_of(backend, op) != op)
        return false;
    op->state |= CAW__OP_STOPPING;
    backend->driver->stop(backend, op);
    return true;
}

bool caw__backend_cancel(struct caw__backend *backend, struct caw__op *op) {
    refuse_if_forked(backend);
    if (stop_in_kernel(backend, op))
        return false;
    op->next->state |= op->state & CAW__OP_STALLED; /* the retry is then what starts the next */
    dequeue(queue_of(backend, op), op);
    backend->pending--;
    return true;
}

static void fail_queue(struct caw__backend *backend, struct caw__op **first) {
    struct caw__op *op = *first;
    if (op && stop_in_kernel(backend, op)) {
        dequeue(first, op);
        op->state |= CAW__OP_ORPHANED;
    }
    while ((op = *first)) {
        op->result = -EBADF;
        caw__backend_finish(backend, op);
    }
}

void caw__backend_forget(struct caw__backend *backend, int fd) {
    if ((size_t)fd >= backend->descriptor_count || backend->forks != forks)
        return;
    struct caw__descriptor *descriptor = &backend->descriptors[fd];
    bool had_waiters = descriptor->first[CAW__INPUT] || descriptor->first[CAW__ROOM];
    fail_queue(backend, &descriptor->first[CAW__INPUT]);
    fail_queue(backend, &descriptor->first[CAW__ROOM]);
    descriptor->kind = CAW__FILE_UNKNOWN;
    descriptor->generation++;
    backend->driver->forget(backend, fd, had_waiters);
}

uint16_t caw__backend_generation(const struct caw__backend *backend, int fd) {
    return (size_t)fd < backend->descriptor_count ? backend->descriptors[fd].generation : 0;
}
#endif
