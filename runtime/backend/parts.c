/* The bytes of a read or a write, as parts. */
#include "system.h"

#if CAW__HAS_IO
#include "driver.h"

#include <cawait/runtime.h>

/* A result must fit an int. Linux stops here by itself. */
enum { LARGEST_TRANSFER = 0x7ffff000 };

size_t caw__parts_size(const struct iovec *parts, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].iov_len;
    return size;
}

const struct iovec *caw__op_parts(const struct caw__op *op, struct iovec *whole, int *count) {
    const struct iovec *parts = op->data;
    *whole = (struct iovec){op->data, op->size};
    if (caw__op_is_vectored(op)) {
        size_t room = LARGEST_TRANSFER;
        for (*count = 0; (size_t)*count < op->size && *count < IOV_MAX; ++*count) {
            if (parts[*count].iov_len > room)
                break;
            room -= parts[*count].iov_len;
        }
        if (room < LARGEST_TRANSFER || (size_t)*count == op->size || *count == IOV_MAX)
            return parts;
        *whole = parts[*count]; /* the first that is not empty, and too large by itself */
    }
    if (whole->iov_len > LARGEST_TRANSFER)
        whole->iov_len = LARGEST_TRANSFER;
    *count = 1;
    return whole;
}

void caw__op_consume_parts(struct caw__op *op, size_t size) {
    struct iovec *part = op->data;
    for (; op->size > 0 && part->iov_len <= size; part++, op->size--) {
        size -= part->iov_len;
        part->iov_len = 0;
    }
    if (op->size > 0)
        *part = (struct iovec){(char *)part->iov_base + size, part->iov_len - size};
    op->data = part;
}
#endif
