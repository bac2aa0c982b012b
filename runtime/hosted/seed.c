/* CAW_SEED: the ready tasks run in an order that the seed chooses.
 *
 * They lie in a bag, and the ready queue holds just the one that has been drawn. So the scheduler
 * still sees whether any is ready. */
#include "hosted.h"

#if CAW__HOSTED
#include <stdlib.h>

static bool make_room(struct caw__hosted *hosted) {
    if (hosted->bagged < hosted->bag_size)
        return true;
    size_t size = 2 * hosted->bag_size + 16;
    caw_coro **bag = realloc(hosted->bag, size * sizeof(caw_coro *));
    if (bag) {
        hosted->bag = bag;
        hosted->bag_size = size;
    }
    return bag != NULL;
}

size_t caw__draw_tasks(struct caw__loop *loop, size_t most) {
    struct caw__hosted *hosted = hosted_of(loop);
    struct caw__ready *ready = &loop->host.ready;
    while (ready->end != &ready->first) {
        if (!make_room(hosted))
            return 1; /* the rest of the queue runs in order */
        caw_coro *root = hosted->bag[hosted->bagged++] = ready->first;
        ready->first = root->host;
        if (ready->end == &root->host)
            ready->end = &ready->first;
    }
    size_t count = hosted->bagged;
    for (; most && hosted->bagged; most--) {
        caw_coro **drawn = &hosted->bag[roll(&loop->wheel.dice) % hosted->bagged];
        make_ready(loop, *drawn);
        *drawn = hosted->bag[--hosted->bagged];
        loop->select_angle = (uint16_t)roll(&loop->wheel.dice);
    }
    return count;
}
#endif
