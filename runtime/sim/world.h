/* A simulation: some loops, one clock, and a network in memory.
 *
 * Each loop keeps its thread, but only one runs at a time, so nothing here needs a lock. */
#ifndef CAWAIT_SIM_WORLD_H
#define CAWAIT_SIM_WORLD_H

#include "backend/network.h"

#if CAW__POSIX
#include <cawait/sim.h>

#include "backend/driver.h"
#include "backend/threads.h"
#include "hosted/hosted.h"

/* A loop's back end. */
struct member {
    struct caw__backend backend;
    struct caw__link link;
    struct caw__hosted *hosted;
    caw__condition has_turn;
    caw_queue settlers;
    bool must_look_for_crashes;
    void *records; /* a tree of tsearch: see tasks.c */
};

struct host {
    struct host *next;
    uint32_t address;
    unsigned restarts;
    char name[];
};

/* A host from one start to its crash. */
struct life {
    struct life *next;
    struct host *host;
    unsigned restarts;
};

struct world {
    struct world *outer; /* whose offloaded call has started this one, or NULL */
    caw__lock lock;
    struct member *running, *founder; /* the first is under the lock */
    struct caw__link members;
    size_t threads;
    caw_ns now;
    uint64_t dice;
    caw_sim_faults faults;
    bool traces;
    unsigned tasks_seen;

    struct host *hosts;
    struct life *lives;
    struct cut *cuts;
    int stand_in;
    struct endpoint **by_fd;
    size_t fd_count;
    struct caw__link endpoints, bound;
    uint16_t last_port;
    struct caw__wheel wheel;
};

extern CAW__PER_THREAD struct world *caw__world;

static inline struct member *member_here(void) {
    return caw_container_of(hosted_of(this_loop())->backend, struct member, backend);
}

#define each_member(member)                                                                        \
    for (struct caw__link *in = caw__world->members.next; in != &caw__world->members;              \
         in = in->next)                                                                            \
        for (struct member *member = caw_container_of(in, struct member, link); member;            \
             member = NULL)

static inline uint64_t random_below(uint64_t limit) {
    return roll(&caw__world->dice) % limit;
}

static inline bool by_chance(double probability) {
    return probability > 0 && (double)random_below(1U << 30) < probability * (1U << 30);
}

/* world.c */
/* Panics unless this thread is in a simulation. */
struct world *caw__need_world(void);
/* Zeroed memory. The simulator's own lack of any is a panic. */
void *caw__sim_allocate(size_t size);
__attribute__((format(printf, 1, 2))) void caw__trace(const char *format, ...);

/* tasks.c */
int caw__drive_simulated(struct caw__loop *loop, caw_coro *root, caw_context *context);
void caw__forget_tasks(struct member *member);

/* hosts.c */
const struct life *caw__life_here(void);
static inline bool is_alive(const struct life *life) {
    return life->restarts == life->host->restarts;
}
bool caw__can_reach(const struct host *one, const struct host *other);
void caw__cancel_crashed_tasks(void);
void caw__free_hosts(void);
int caw__sim_look_up(const char *host, int port, int family, bool passive, caw_address *addresses,
                     size_t capacity);

/* driver.c */
/* Has the operations that wait on the descriptor tried again, on every loop. */
void caw__sim_notify(int fd);
int caw__sim_refuse(const char *what);

/* sockets.c */
extern const struct caw__network caw__sim_network;
void caw__free_endpoints(void);
/* After a crash or a change of the partitions. */
void caw__review_endpoints(void);
#endif

#endif
