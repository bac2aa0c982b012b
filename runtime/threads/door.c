/* The table of doors, and a loop's side of its own. */
#include "door.h"

#if CAW__HAS_IO
enum { DOOR_COUNT = 4096 };

/* A cache line each, so that busy loops do not slow each other. */
static struct {
    _Alignas(64) struct caw__door door;
} doors[DOOR_COUNT];

struct caw__door *caw__door_of(const caw_loop *handle) {
    return &doors[(uintptr_t)handle % DOOR_COUNT].door;
}

void caw__knock(struct caw__door *door) {
    hosted_of(door->loop)->has_callers = true;
    caw__call_attention(door->loop);
}

/* Neither starting a task nor cancelling one runs any, so none of them can end meanwhile. */
static void answer(struct caw__loop *loop, enum caw__door_change change) {
    struct caw__door *door = hosted_of(loop)->door;
    struct caw__link calls, cancels;
    uintptr_t lock = caw_port_lock(door);
    list_take(&calls, &door->calls);
    list_take(&cancels, &door->cancels);
    door->is_open &= change == DOOR_STAYS;
    if (change == DOOR_GOES) {
        door->loop = NULL;
        door->started = NULL;
    }
    caw_port_unlock(lock);
    for (struct caw__link *link = calls.next, *next = NULL; link != &calls; link = next) {
        next = link->next;
        caw__group_start(loop, &loop->top, &caw_container_of(link, caw_task, sibling)->root);
    }
    while (!list_is_empty(&cancels))
        caw__cancel_visit(cancels.next);
}

static bool take_door(size_t number, struct caw__loop *loop) {
    struct caw__door *door = &doors[number].door;
    uintptr_t lock = caw_port_lock(door);
    bool is_free = !door->loop;
    if (is_free) {
        uintptr_t uses = (uintptr_t)door->handle / DOOR_COUNT % (UINTPTR_MAX / DOOR_COUNT) + 1;
        *door = (struct caw__door){
            .handle = (caw_loop *)(uses * DOOR_COUNT + number), .loop = loop, .is_open = true};
        list_init(&door->calls);
        list_init(&door->cancels);
    }
    caw_port_unlock(lock);
    return is_free;
}

struct caw__door *caw__own_door(void) {
    struct caw__hosted *hosted = hosted_of(this_loop());
    for (size_t number = 0; !hosted->door && number < DOOR_COUNT; number++) {
        if (!take_door(number, &hosted->loop))
            continue;
        hosted->door = &doors[number].door;
        hosted->answer_door = answer;
        if (hosted->loop.top.region.cancelled)
            answer(&hosted->loop, DOOR_CLOSES);
    }
    return hosted->door;
}

caw_loop *caw_current_loop(void) {
    if (!loop_or_null())
        return NULL;
    const struct caw__door *door = caw__own_door();
    if (!door)
        caw__fail("caw_current_loop is used on more than 4096 loops at once");
    return door->handle;
}
#endif
