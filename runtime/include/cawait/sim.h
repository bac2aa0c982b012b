/* The simulator's faults and hosts, for a loop whose back end is "sim". Each call but the first
 * panics on any other. All that is random is drawn from CAW_SEED. */
#ifndef CAWAIT_SIM_H
#define CAWAIT_SIM_H

#include "runtime.h"

#if !CAW__POSIX
#error "<cawait/sim.h> is not available: this target has no simulator"
#endif

#include "core/hide_macros.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A number below `limit`, or any for 0. It works on any loop. */
CAW__API uint64_t caw_sim_random(uint64_t limit);

/* Waits until every other task is blocked, without letting time pass: 0 or -ECANCELED. */
caw_async int caw_sim_settle(void);

/* Zero is no fault. But for the first, each is a probability from 0 to 1. */
typedef struct caw_sim_faults {
    caw_ns latency;        /* the longest that a connect or a packet takes */
    double short_transfer; /* a read or a write of a stream moves only some of what it could */
    double full_buffer;    /* a new connection or pipe has room for only a few bytes */
    double reset;          /* a write breaks its TCP connection */
    double lost, repeated, reordered; /* a datagram */
    double no_memory;                 /* an allocation of a frame, a task or a channel fails */
} caw_sim_faults;

/* Replaces the faults of the whole simulation. NULL is none. */
CAW__API void caw_sim_set_faults(const caw_sim_faults *faults);

/* Cancels a task of this loop at one of its next `suspensions` suspensions. */
CAW__API void caw_sim_cancel_within(caw_task *task, unsigned suspensions);

/* Puts the running task, and those that it spawns from now on, on the host of that name. A host
 * comes to be when it is first named, and its name then resolves. 0 or -ENOMEM. */
CAW__API int caw_sim_enter_host(const char *name);

/* Cuts or mends the link between two hosts. NULL is every other host. */
CAW__API void caw_sim_partition(const char *one, const char *other);
CAW__API void caw_sim_heal(const char *one, const char *other);

/* Resets the host's connections, unbinds its sockets and cancels its tasks, which can send nothing
 * more. A task that enters the host afterwards finds it restarted. */
CAW__API void caw_sim_crash(const char *name);

#ifdef __cplusplus
}
#endif

#include "core/restore_macros.h"

#endif
