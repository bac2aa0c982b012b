/* Descriptors, for the rest of this room. */
#ifndef CAWAIT_IO_PRIVATE_FD_H
#define CAWAIT_IO_PRIVATE_FD_H

#include <cawait/runtime.h>

/* Tells the back end that a number stands for a new file, which spares it finding that out. */
void caw__fd_forget(int fd);

/* Does a read or a write for which the back end gave CAW__NEEDS_THREAD. */
caw_async int caw__file_transfer(struct caw__op *op);

/* 0 if no thread is using `fd`. Otherwise it is left open until they have finished: 1, or -EBADF if
 * that was arranged before. */
int caw__file_close_later(int fd);

#endif
