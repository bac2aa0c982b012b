/* Whose turn it is, and when the clock moves. */
#include "world.h"

#if CAW__POSIX
#include <stdarg.h>

#include "core/heap.h"

/* How long the program's own threads get to end a wait that would otherwise be a deadlock. */
enum { PATIENCE_MS = 500 };

CAW__PER_THREAD struct world *caw__world;

const void *caw__simulated_network(void) {
    return caw__world ? &caw__sim_network : NULL;
}

struct world *caw__need_world(void) {
    if (!caw__world)
        caw__fail("<cawait/sim.h> needs a running loop whose back end is sim");
    return caw__world;
}

void *caw__sim_allocate(size_t size) {
    void *block = calloc(1, size);
    if (!block)
        caw__fail("out of memory for the simulation");
    return block;
}

void caw__trace(const char *format, ...) {
    if (!caw__world->traces)
        return;
    va_list arguments;
    va_start(arguments, format);
    (void)fprintf(stderr, "%lld.%09lld ", (long long)(caw__world->now / CAW_SEC),
                  (long long)(caw__world->now % CAW_SEC));
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
}

static bool refuses_allocation(void) {
    if (!caw__world || !caw__here.root || !by_chance(caw__world->faults.no_memory))
        return false;
    caw__trace("fault: an allocation fails");
    return true;
}

void caw_sim_set_faults(const caw_sim_faults *faults) {
    caw__need_world()->faults = faults ? *faults : (caw_sim_faults){0};
    if (faults && faults->no_memory > 0 && !caw__screen_allocations(refuses_allocation))
        caw__fail("failing allocations need the simulator to be chosen before the first one");
}

static struct world *new_world(struct member *founder) {
    struct world *world = caw__sim_allocate(sizeof *world);
    caw__lock_init(&world->lock);
    world->outer = caw__world;
    world->running = world->founder = founder;
    world->dice = ~founder->hosted->seed;
    world->traces = caw__setting("CAW_TRACE");
    world->stand_in = caw__open_stand_in();
    list_init(&world->members);
    list_init(&world->endpoints);
    list_init(&world->bound);
    caw__wheel_init(&world->wheel, 0);
    return world;
}

void caw__sim_join(struct caw__hosted *hosted) {
    struct member *member = caw_container_of(hosted->backend, struct member, backend);
    member->hosted = hosted;
    caw__condition_init(&member->has_turn);
    caw__world = caw__choices.world ? caw__choices.world : new_world(member);
    caw__choices.world = NULL;
    caw__world->threads++;
    list_append(&caw__world->members, &member->link);
    hosted->loop.virtual_now = caw__world->now;
    hosted->loop.is_simulated = true;
    hosted->loop.drive = caw__drive_simulated;
}

struct world *caw__sim_world(void) {
    return caw__world;
}

static void wait_for_turn(struct member *self) {
    caw__lock_acquire(&caw__world->lock);
    while (caw__world->running != self)
        caw__condition_wait(&self->has_turn, &caw__world->lock);
    caw__lock_release(&caw__world->lock);
}

void caw__sim_wait_for_turn(void) {
    wait_for_turn(member_here());
}

static void give_turn(struct member *next) {
    struct world *world = caw__world;
    caw__lock_acquire(&world->lock);
    world->running = next;
    caw__condition_signal(&next->has_turn);
    caw__lock_release(&world->lock);
}

void caw__sim_leave(struct caw__hosted *hosted) {
    struct member *member = caw_container_of(hosted->backend, struct member, backend);
    struct world *world = caw__world;
    list_remove(&member->link);
    caw__forget_tasks(member);
    caw__condition_destroy(&member->has_turn);
    world->threads--;
    if (member != world->founder)
        return;
    /* Loops that were never stopped get no more turns, but still wait on the world. */
    caw__free_endpoints();
    caw__free_hosts();
    close(world->stand_in);
    caw__world = world->outer;
    if (!world->threads) {
        caw__lock_destroy(&world->lock);
        free(world);
    }
}

void caw__sim_depart(void) {
    if (caw__world) /* or else it was the founder */
        give_turn(caw__world->founder);
    caw__world = NULL;
}

static bool has_work(const struct member *member) {
    const struct caw__loop *loop = &member->hosted->loop;
    return loop->host.ready.end != &loop->host.ready.first || loop->needs_attention ||
           member->backend.lists[CAW__USED] || member->must_look_for_crashes ||
           (wheel_is_turning(&loop->wheel) && caw__wheel_next(&loop->wheel) <= caw__world->now);
}

/* To change threads is slow, so the loop that is running mostly goes on. */
static struct member *choose_member(struct member *self) {
    if (has_work(self) && (caw__world->threads == 1 || random_below(4)))
        return self;
    struct member *chosen = NULL;
    size_t seen = 0;
    each_member(member) {
        if (has_work(member) && (!seen++ || !random_below(seen)))
            chosen = member;
    }
    return chosen;
}

static struct member *find_settler(void) {
    each_member(member) {
        if (member->settlers.first)
            return member;
    }
    return NULL;
}

static bool advance_clock(void) {
    caw_ns next = caw__wheel_next(&caw__world->wheel);
    each_member(member) {
        caw_ns own = caw__wheel_next(&member->hosted->loop.wheel);
        next = own < next ? own : next;
    }
    if (next == CAW_FOREVER)
        return false;
    caw__world->now = next > caw__world->now ? next : caw__world->now;
    caw__wheel_expire(&caw__world->wheel, caw__world->now, SIZE_MAX);
    return true;
}

static void end_in_deadlock(void) {
    (void)fflush(NULL);
    (void)fputs("cawait: deadlock: every task is waiting, and nothing can wake one\n", stderr);
    each_member(member) {
        caw__here.host = &member->hosted->loop.host;
        member->hosted->loop.virtual_now = caw__world->now;
        caw_dump_tasks(stderr);
    }
    _exit(EXIT_FAILURE);
}

/* A thread from outside may yet end a remote wait. */
static void wait_for_outsiders(uint64_t waited_ms) {
    bool is_hopeful = false;
    each_member(member) {
        is_hopeful |= member->hosted->loop.remote_waits > 0;
    }
    /* A loop that a plain thread has started is there for that thread's calls. */
    bool serves_outsider = caw__world->founder->hosted->is_started;
    if (!serves_outsider && (!is_hopeful || waited_ms == PATIENCE_MS))
        end_in_deadlock();
    poll(NULL, 0, 1);
}

void caw__sim_take_turn(struct caw__loop *loop) {
    struct member *self = member_here();
    /* An offload ends in time even if tasks stay ready. */
    if (loop->clock_holds && !random_below(64))
        advance_clock();
    for (uint64_t waited_ms = 0;;) {
        struct member *next = choose_member(self);
        bool has_settled = !next && (next = find_settler());
        if (next && next != self) {
            give_turn(next);
            wait_for_turn(self);
            if (!has_work(self))
                continue;
        } else if (has_settled) {
            caw_wait_complete(&caw_queue_pop(&self->settlers)->wait, 0);
        } else if (!next) {
            if (!advance_clock())
                wait_for_outsiders(waited_ms++);
            continue;
        }
        break;
    }
    loop->virtual_now = caw__world->now;
    if (self->must_look_for_crashes)
        caw__cancel_crashed_tasks();
    self->must_look_for_crashes = false;
    caw__backend_wait(&self->backend, 0);
}

caw_queue *caw__sim_settlers(void) {
    caw__need_world();
    return &member_here()->settlers;
}
#endif
