/* Regular files. Part of <cawait/runtime.h>.
 *
 * What may wait for a disk runs on the default thread pool. A cancelled call either gives
 * -ECANCELED, having done nothing, or runs to its end and gives its result. caw_read and caw_write
 * work on files too. */
#ifndef CAWAIT_IO_FILE_H
#define CAWAIT_IO_FILE_H

/* As open(2), always close-on-exec: the descriptor, or a negative errno. A named pipe opens for
 * reading at once, and for writing once it has a reader. */
caw_async int caw_open(const char *path, int flags, unsigned mode);

/* As pread(2) and pwrite(2): the count, which may be short, or a negative errno. */
caw_async ssize_t caw_pread(int fd, void *buf, size_t n, int64_t offset);
caw_async ssize_t caw_pwrite(int fd, const void *buf, size_t n, int64_t offset);

/* As fsync(2), after the writes to `fd` that were begun before it. */
caw_async int caw_fsync(int fd);
/* The same for fdatasync(2), where the system has it. */
caw_async int caw_fdatasync(int fd);

#endif
