/* Copying an item of a channel. */
#ifndef CAWAIT_SCHED_ITEM_H
#define CAWAIT_SCHED_ITEM_H

#include "size.h"

/* Two moves that may overlap cover every small size without a call. */
static inline void copy_item(const struct caw__channel *channel, void *to, const void *from) {
    size_t size = channel->item_size;
    if (!to)
        return;
    if (!TAKES_SHORTCUTS || size < 4 || size > 16) {
        __builtin_memmove(to, from, size);
    } else if (size >= 8) {
        __builtin_memmove(to, from, 8);
        __builtin_memmove((char *)to + size - 8, (const char *)from + size - 8, 8);
    } else {
        __builtin_memmove(to, from, 4);
        __builtin_memmove((char *)to + size - 4, (const char *)from + size - 4, 4);
    }
}

#endif
