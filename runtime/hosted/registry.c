/* The list of all loops, for debuggers and for the signal that CAW_DUMP_SIGNAL names.
 *
 * A handler cannot take a lock. So each change is one atomic store, and a loop that leaves waits
 * for the handlers that may have seen it. */
#include "hosted.h"

#if CAW__HOSTED
_Atomic(struct caw__hosted *) caw__loops;

/* The link that points at the loop, or else the null one that ends the list. */
static _Atomic(struct caw__hosted *) *link_to(const struct caw__host *host) {
    _Atomic(struct caw__hosted *) *link = &caw__loops;
    for (struct caw__hosted *next = *link; next && &next->loop.host != host; next = *link)
        link = &next->next;
    return link;
}

void caw__register_loop(struct caw__hosted *hosted) {
    uintptr_t lock = caw_port_lock(&caw__loops);
    static unsigned opened;
    hosted->number = ++opened;
    hosted->next = caw__loops;
    caw__loops = hosted;
    caw_port_unlock(lock);
}

void caw__unregister_loop(struct caw__hosted *hosted) {
    uintptr_t lock = caw_port_lock(&caw__loops);
    *link_to(&hosted->loop.host) = hosted->next;
    caw_port_unlock(lock);
    caw__await_handlers();
}

bool caw__dumps_are_due(void) {
    uintptr_t lock = caw_port_lock(&caw__loops);
    struct caw__hosted *hosted = caw__loops;
    while (hosted && !hosted->wants_dump)
        hosted = hosted->next;
    caw_port_unlock(lock);
    return hosted != NULL;
}

bool caw__loop_is_open(const struct caw__host *host) {
    uintptr_t lock = caw_port_lock(&caw__loops);
    bool is_open = *link_to(host) != NULL;
    caw_port_unlock(lock);
    return is_open;
}
#endif
