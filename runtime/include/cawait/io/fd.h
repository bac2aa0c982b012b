/* Reading, writing and closing descriptors. Part of <cawait/runtime.h>.
 *
 * Any descriptor will do, blocking or not, and its flags are left alone. Errors are those of the
 * system call, negated, but never -EAGAIN or -EINTR, and no call raises SIGPIPE. Any number of
 * tasks may wait on one descriptor; readers are served in order, and so are writers. A cancelled
 * call gives -ECANCELED only if it moved nothing, and else its result. */
#ifndef CAWAIT_IO_FD_H
#define CAWAIT_IO_FD_H

struct iovec;
struct msghdr;

/* Between 1 and `n` bytes; 0 at the end, or if `n` is 0. */
caw_async ssize_t caw_read(int fd, void *buf, size_t n);

/* How many bytes were written, which may be fewer than were given. */
caw_async ssize_t caw_write(int fd, const void *buf, size_t n);
caw_async ssize_t caw_writev(int fd, const struct iovec *parts, int count);

/* 0 once all is written, with no other task's bytes in between; or an error, -ECANCELED included.
 * `*written`, unless NULL, is how many bytes went out in any case. The second takes what it has
 * written off `parts`, so calling it again sends the rest. */
caw_async int caw_write_all(int fd, const void *buf, size_t n, size_t *written);
caw_async int caw_writev_all(int fd, struct iovec *parts, int count, size_t *written);

/* 0 once a read or a write would not block, which is also so at the end and after an error. */
caw_async int caw_readable(int fd);
caw_async int caw_writable(int fd);

/* A new connection, non-blocking and close-on-exec. After -EMFILE or -ENFILE it is still queued. */
caw_async int caw_accept(int listener);

/* As recvmsg(2) and sendmsg(2). Descriptors that arrive are close-on-exec. */
caw_async ssize_t caw_recvmsg(int fd, struct msghdr *message, int flags);
caw_async ssize_t caw_sendmsg(int fd, const struct msghdr *message, int flags);

/* A close-on-exec pipe: ends[0] reads and ends[1] writes. */
CAW__API int caw_pipe(int ends[2]);

/* Closes `fd` and wakes this loop's waiters on it with -EBADF, or with what they had achieved. A
 * plain close(2) is safe too while nothing waits. Works outside a loop. */
CAW__API int caw_close(int fd);

struct caw__io {
    caw_wait wait;
    struct caw__op op;
};

struct caw__io_all {
    struct caw__io io;
    size_t total, *written;
};

CAW__API int caw__io_start(struct caw__io *io, caw_context *context);
CAW__API int caw__io_on_file(struct caw__io *io, caw_context *context);
CAW__API uint16_t caw__io_generation(int fd);
CAW__API size_t caw__parts_size(const struct iovec *parts, size_t count);

/* These leave the outcome in wait.result. No single transfer exceeds an int on Linux. */
CAW__INLINE int caw__io_begin(struct caw__io *io, caw_context *context, enum caw__op_kind kind,
                              int fd, const void *data, size_t size) {
    io->op.kind = (uint8_t)kind;
    io->op.fd = fd;
    io->op.data = (void *)(uintptr_t)data;
    io->op.size = size;
    return caw__io_start(io, context);
}

CAW__INLINE int caw__io_step(struct caw__io *io, caw_context *context) {
    if (CAW__UNLIKELY(io->wait.result == CAW__NEEDS_THREAD))
        return caw__io_on_file(io, context);
    return CAW_DONE;
}

#define CAW__IO_WAIT(name, R, kind, data, size, ...)                                               \
    struct name##_co_wait {                                                                        \
        struct caw__io io;                                                                         \
    };                                                                                             \
    CAW__INLINE int name##_co_wait_start(struct name##_co_wait *self, caw_context *context,        \
                                         R *result, __VA_ARGS__) {                                 \
        int status = caw__io_begin(&self->io, context, kind, fd, data, (size_t)(size));            \
        if (status == CAW_DONE)                                                                    \
            *result = self->io.wait.result;                                                        \
        return status;                                                                             \
    }                                                                                              \
    CAW__INLINE int name##_co_wait_step(struct name##_co_wait *self, caw_context *context,         \
                                        R *result) {                                               \
        int status = caw__io_step(&self->io, context);                                             \
        if (status == CAW_DONE)                                                                    \
            *result = self->io.wait.result;                                                        \
        return status;                                                                             \
    }

/* The caller acts on the number only once it runs again, when it may be another file's. */
#define CAW__READY_WAIT(name, kind)                                                                \
    struct name##_co_wait {                                                                        \
        struct caw__io io;                                                                         \
    };                                                                                             \
    CAW__INLINE int name##_co_wait_start(struct name##_co_wait *self, caw_context *context,        \
                                         int *result, int fd) {                                    \
        int status = caw__io_begin(&self->io, context, kind, fd, NULL, 0);                         \
        if (status == CAW_DONE)                                                                    \
            *result = self->io.wait.result;                                                        \
        else                                                                                       \
            self->io.op.generation = caw__io_generation(fd);                                       \
        return status;                                                                             \
    }                                                                                              \
    CAW__INLINE int name##_co_wait_step(struct name##_co_wait *self, caw_context *context,         \
                                        int *result) {                                             \
        (void)context;                                                                             \
        *result = self->io.wait.result;                                                            \
        if (!*result && self->io.op.generation != caw__io_generation(self->io.op.fd))              \
            *result = -EBADF;                                                                      \
        return CAW_DONE;                                                                           \
    }

CAW__IO_WAIT(caw_read, ssize_t, CAW__OP_READ, buf, n, int fd, void *buf, size_t n)
CAW__IO_WAIT(caw_write, ssize_t, CAW__OP_WRITE, buf, n, int fd, const void *buf, size_t n)
CAW__IO_WAIT(caw_writev, ssize_t, CAW__OP_WRITEV, parts, count, int fd, const struct iovec *parts,
             int count)
CAW__READY_WAIT(caw_readable, CAW__OP_READABLE)
CAW__READY_WAIT(caw_writable, CAW__OP_WRITABLE)
CAW_SELECTABLE(caw_readable)
CAW_SELECTABLE(caw_writable)
CAW__IO_WAIT(caw_accept, int, CAW__OP_ACCEPT, NULL, 0, int fd)
CAW__IO_WAIT(caw_recvmsg, ssize_t, CAW__OP_RECVMSG, message, flags, int fd, struct msghdr *message,
             int flags)
CAW__IO_WAIT(caw_sendmsg, ssize_t, CAW__OP_SENDMSG, message, flags, int fd,
             const struct msghdr *message, int flags)

CAW__INLINE int caw__io_all_report(struct caw__io_all *all, int status, int *result) {
    const struct caw__op *op = &all->io.op;
    if (status != CAW_DONE)
        return status;
    if (all->written)
        *all->written = all->total - (op->kind == CAW__OP_WRITE_ALL
                                          ? op->size
                                          : caw__parts_size((struct iovec *)op->data, op->size));
    *result = all->io.wait.result;
    return CAW_DONE;
}

struct caw_write_all_co_wait {
    struct caw__io_all all;
};

CAW__INLINE int caw_write_all_co_wait_start(struct caw_write_all_co_wait *self,
                                            caw_context *context, int *result, int fd,
                                            const void *buf, size_t n, size_t *written) {
    int status = caw__io_begin(&self->all.io, context, CAW__OP_WRITE_ALL, fd, buf, n);
    self->all.total = n;
    self->all.written = written;
    return caw__io_all_report(&self->all, status, result);
}

CAW__INLINE int caw_write_all_co_wait_step(struct caw_write_all_co_wait *self, caw_context *context,
                                           int *result) {
    return caw__io_all_report(&self->all, caw__io_step(&self->all.io, context), result);
}

struct caw_writev_all_co_wait {
    struct caw__io_all all;
};

CAW__API int caw_writev_all_co_wait_start(struct caw_writev_all_co_wait *, caw_context *,
                                          int *result, int fd, struct iovec *parts, int count,
                                          size_t *written);

CAW__INLINE int caw_writev_all_co_wait_step(struct caw_writev_all_co_wait *self,
                                            caw_context *context, int *result) {
    return caw__io_all_report(&self->all, caw__io_step(&self->all.io, context), result);
}

#endif
