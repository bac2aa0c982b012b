/* One operation on a descriptor, as the back ends see it. Private: it is here because it lives in
 * the frame of the coroutine that waits for it. */
#ifndef CAWAIT_IO_OP_H
#define CAWAIT_IO_OP_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* The low bit is the direction: 0 waits for input, 1 for room. */
enum caw__op_kind {
    CAW__OP_READ = 0,
    CAW__OP_WRITE = 1,
    CAW__OP_READABLE = 2,
    CAW__OP_WRITABLE = 3,
    CAW__OP_ACCEPT = 4,
    CAW__OP_WRITEV = 5,  /* `data` is an array of `size` struct iovec */
    CAW__OP_RECVMSG = 6, /* `data` is a struct msghdr, and `size` holds the flags */
    CAW__OP_SENDMSG = 7,
    CAW__OP_WRITE_ALL = 9 /* moves `data` and `size` along; its result is 0 or an error */
};

struct caw__op {
    struct caw__op *next, *previous;
    void (*done)(struct caw__op *);
    void *data;
    size_t size;
    ssize_t result;
    int fd;
    uint8_t kind;
    uint8_t state; /* the back end's */
};

#endif
