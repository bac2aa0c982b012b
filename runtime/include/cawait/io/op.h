/* One operation on a descriptor, as the back ends see it. Private: it is here because it lives in
 * the frame of the coroutine that waits for it. */
#ifndef CAWAIT_IO_OP_H
#define CAWAIT_IO_OP_H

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
    /* These move `data` and `size` along as they go, and their result is 0 or an error. */
    CAW__OP_WRITE_ALL = 9,
    CAW__OP_WRITEV_ALL = 11
};

/* The result of a read or write of a regular file or block device, which cannot be waited for. */
#define CAW__NEEDS_THREAD (-4096)

struct caw__op {
    struct caw__op *next, *previous;
    void (*done)(struct caw__op *);
    void *data;
    size_t size;
    ssize_t result;
    int fd;
    uint8_t kind;
    uint8_t state;       /* the back end's */
    uint16_t generation; /* of `fd`, when a wait for readiness was suspended */
};

#endif
