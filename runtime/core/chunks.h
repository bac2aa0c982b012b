/* Where the frame pool's pages come from and go back to. For one thread at a time. */
#ifndef CAWAIT_CORE_CHUNKS_H
#define CAWAIT_CORE_CHUNKS_H

#include <stdbool.h>

#include <cawait/core.h>

#include "ring.h"

/* How a page starts. All but `chunk` is for the user of the page. */
struct page_start {
    struct caw__page shared;
    struct chunk *chunk;
};

struct caw__chunks {
    struct ring dirty;   /* those with a free page that holds memory */
    struct ring clean;   /* those whose free pages hold none */
    size_t count;        /* with the full ones, which are in neither ring */
    size_t dirty_pages;  /* in all of them */
    int64_t small_cost;  /* nanoseconds to fault a chunk in with small pages; 0 until measured */
    unsigned small_due;  /* chunks to map before huge pages are tried again */
    unsigned next_pause; /* what that becomes if the next huge page is slow */
};

void caw__chunks_init(struct caw__chunks *chunks);
/* NULL when there is no memory. `is_intact` tells whether it is as it was when it was put back. */
struct page_start *caw__chunks_take_page(struct caw__chunks *chunks, bool *is_intact);
void caw__chunks_put_page(struct caw__chunks *chunks, struct page_start *page);
/* Gives the system the free pages of one chunk. There must be a dirty page. */
void caw__chunks_release_one(struct caw__chunks *chunks);

#endif
