/* The system calls on regular files. */
#include "backend/system.h"

#if CAW__POSIX
#include "backend/backend.h"

/* Copying more than this out of the cache would itself hold the loop up. */
enum { LARGEST_READ_IN_PLACE = 256 * 1024 };

static ssize_t transfer(int fd, const struct caw__op *op, int64_t offset) {
    struct iovec whole;
    int count;
    const struct iovec *parts = caw__op_parts(op, &whole, &count);
    if (offset < 0)
        return op->kind == CAW__OP_READ ? readv(fd, parts, count) : writev(fd, parts, count);
    /* No call with an offset is vectored. */
    return op->kind == CAW__OP_READ ? pread(fd, parts->iov_base, parts->iov_len, offset)
                                    : pwrite(fd, parts->iov_base, parts->iov_len, offset);
}

static int sync_file(int fd, int64_t extent) {
#if defined(_POSIX_SYNCHRONIZED_IO) && _POSIX_SYNCHRONIZED_IO > 0
    if (extent == CAW__DATA_ONLY)
        return fdatasync(fd);
#endif
    (void)extent;
    return fsync(fd);
}

int caw__call_on_file(int fd, const struct caw__op *op, int64_t offset) {
    ssize_t result;
    do
        result = caw__or_errno(op ? transfer(fd, op, offset) : sync_file(fd, offset));
    while (result == -EINTR);
    return (int)result;
}

/* Only a count above 0 is believed, as some kernels give 0 for data that is merely not cached. */
int caw__read_cached(const struct caw__op *op, int64_t offset) {
    if (op->size > LARGEST_READ_IN_PLACE || !caw__has_page_cache(op->fd))
        return 0;
    return (int)caw__transfer_now(op->fd, false, &(struct iovec){op->data, op->size}, 1, offset);
}

/* O_NONBLOCK keeps a named pipe or a lease from holding the thread, where no cancel could reach it.
 * Gives -EAGAIN if the open would have waited. */
int caw__open_file(const char *path, int flags, unsigned mode) {
    struct stat status;
    int fd = open(path, flags | O_CLOEXEC | O_NONBLOCK, mode);
    if (fd >= 0) {
        if (!(flags & O_NONBLOCK))
            fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) & ~O_NONBLOCK);
        return fd;
    }
    int error = -errno;
    bool lacks_reader = error == -ENXIO && !(flags & O_NONBLOCK) && stat(path, &status) == 0 &&
                        S_ISFIFO(status.st_mode);
    return lacks_reader || error == -EINTR ? -EAGAIN : error;
}
#endif
