/* The primitive waits on descriptors: a back end's operation joined to a task's wait. */
#include "backend/network.h"

#if CAW__HAS_IO
#include "backend/backend.h"
#include "fd.h"

#include <cawait/keywords.h>

static void complete(struct caw__op *op) {
    struct caw__io *io = caw_container_of(op, struct caw__io, op);
    caw_wait_complete(&io->wait, (int)op->result);
}

static void abort_io(caw_wait *wait) {
    struct caw__io *io = caw_container_of(wait, struct caw__io, wait);
    if (caw__backend_cancel(caw__loop_backend(), &io->op))
        caw_wait_complete(wait, -ECANCELED);
}

static void describe_io(const caw_wait *wait, FILE *out) {
    const struct caw__op *op = &caw_container_of(wait, const struct caw__io, wait)->op;
    (void)fprintf(out, " %d to %s", op->fd,
                  op->kind == CAW__OP_ACCEPT ? "accept"
                  : op->kind & 1             ? "write"
                                             : "read");
}

static const caw_wait_type io_wait = {"descriptor", abort_io, describe_io};

static int ready(struct caw__io *io, int value) {
    return caw_wait_ready(&io->wait, &io->wait.result, value);
}

static bool is_void(const struct caw__op *op) {
    return op->size == 0 && (op->kind == CAW__OP_READ || op->kind >= CAW__OP_WRITE_ALL);
}

int caw__io_start(struct caw__io *io, caw_context *context) {
    struct caw__op *op = &io->op;
    struct caw__backend *backend = caw__loop_backend();
    if (CAW__UNLIKELY(!backend))
        caw__fail("I/O was awaited outside a loop: use 'async int main' or caw_run");
    if (CAW__UNLIKELY(caw_cancelled()))
        return ready(io, -ECANCELED);
    if (CAW__UNLIKELY(is_void(op)))
        return ready(io, 0);
    op->done = complete;
    io->wait.result = 0;
    if (!caw__backend_submit(backend, op))
        return caw_wait_park(&io->wait, &io_wait);
    if (CAW__UNLIKELY(op->result == CAW__NEEDS_THREAD))
        return caw__io_on_file(io, context);
    return ready(io, (int)op->result);
}

int caw__io_on_file(struct caw__io *io, caw_context *context) {
    io->wait.result = -ENOMEM;
    caw_coro *transfer = caw_new(io->wait.result = caw__file_transfer(&io->op));
    return transfer ? caw__enter(context, transfer) : ready(io, -ENOMEM);
}

uint16_t caw__io_generation(int fd) {
    return caw__backend_generation(caw__loop_backend(), fd);
}

int caw_writev_all_co_wait_start(struct caw_writev_all_co_wait *self, caw_context *context,
                                 int *result, int fd, struct iovec *parts, int count,
                                 size_t *written) {
    struct caw__io_all *all = &self->all;
    all->io.op = (struct caw__op){
        .kind = CAW__OP_WRITEV_ALL, .fd = fd, .data = parts, .size = count < 0 ? 0 : (size_t)count};
    all->total = caw__parts_size(parts, all->io.op.size);
    all->written = written;
    caw__op_account(&all->io.op, 0); /* passes over empty parts */
    int status = count < 0 ? ready(&all->io, -EINVAL) : caw__io_start(&all->io, context);
    return caw__io_all_report(all, status, result);
}

void caw__fd_forget(int fd) {
    struct caw__backend *backend = caw__loop_backend();
    if (backend)
        caw__backend_forget(backend, fd);
}

int caw_close(int fd) {
    int later = caw__file_close_later(fd);
    if (later)
        return later < 0 ? later : 0;
    caw__fd_forget(fd);
    const struct caw__network *network = caw__network();
    if (network)
        network->forget(fd);
    return caw__close_descriptor(fd);
}

int caw_pipe(int ends[2]) {
    const struct caw__network *network = caw__network();
    int error = network ? network->open_pipe(ends) : caw__open_pipe(ends);
    if (error)
        return error;
    caw__fd_forget(ends[0]);
    caw__fd_forget(ends[1]);
    return 0;
}

/* The same waits as ordinary async functions, for deferred calls and pointers. */

async ssize_t caw_read(int fd, void *buf, size_t n) {
    return await caw_read(fd, buf, n);
}

async ssize_t caw_write(int fd, const void *buf, size_t n) {
    return await caw_write(fd, buf, n);
}

async ssize_t caw_writev(int fd, const struct iovec *parts, int count) {
    return await caw_writev(fd, parts, count);
}

async int caw_write_all(int fd, const void *buf, size_t n, size_t *written) {
    return await caw_write_all(fd, buf, n, written);
}

async int caw_writev_all(int fd, struct iovec *parts, int count, size_t *written) {
    return await caw_writev_all(fd, parts, count, written);
}

async int caw_readable(int fd) {
    return await caw_readable(fd);
}

async int caw_writable(int fd) {
    return await caw_writable(fd);
}

async int caw_accept(int listener) {
    return await caw_accept(listener);
}

async ssize_t caw_recvmsg(int fd, struct msghdr *message, int flags) {
    return await caw_recvmsg(fd, message, flags);
}

async ssize_t caw_sendmsg(int fd, const struct msghdr *message, int flags) {
    return await caw_sendmsg(fd, message, flags);
}
#endif
