/* What the scheduler leaves to the room around it, which also opens and closes its loops. In
 * hosted/ these look after I/O and print reports. In bare/ they have next to nothing to do. */
#ifndef CAWAIT_SCHED_OUTSIDE_H
#define CAWAIT_SCHED_OUTSIDE_H

#include <cawait/runtime.h>

/* For a thread with no loop: opens one for the caw_run_inline that is running, or panics. */
void caw__lend_loop(void);
/* `host` may be NULL, or that of a loop which has been freed. False if that cannot be known. */
bool caw__loop_is_open(const struct caw__host *host);

/* The loop has looked up from its tasks, and read its mail. */
void caw__attend_outside(struct caw__loop *loop);
/* Tasks are ready and I/O is pending: looks at that, unless it has done so too often. */
void caw__glance(struct caw__loop *loop);
/* Whether a virtual clock may jump. If not, and the loop `may_pause`, it is worth asking again. */
bool caw__settle(struct caw__loop *loop, bool may_pause);
/* No task is ready. Gives the time of the port's clock until which the loop may sleep. */
caw_ns caw__prepare_to_sleep(struct caw__loop *loop, caw_ns deadline);
/* Gives the longest that another event loop may sleep before it has this one look at I/O. */
caw_ns caw__flush(struct caw__loop *loop);
void caw__note_deadlock(struct caw__loop *loop);

/* Under CAW_SEED: leaves in the ready queue at most that many tasks, drawn from all that are ready.
 * Returns how many those are. */
size_t caw__draw_tasks(struct caw__loop *loop, size_t most);
/* In a simulation: returns when this loop has work and it is its turn, with the clock set. */
void caw__sim_take_turn(struct caw__loop *loop);

/* Only a target with threads has these. */
/* Watches for mail for a moment, if some is likely. True if there is no need to sleep any more. */
bool caw__linger(struct caw__loop *loop, caw_ns deadline);
/* The loop is about to end its tasks, and so takes no more calls from other threads. */
void caw__close_door(struct caw__loop *loop);
int caw__shared_start(caw_wait *wait, int *result, struct caw__channel *channel, bool receives,
                      const void *item);
int caw__shared_try(struct caw__channel *channel, bool receives, const void *item);
size_t caw__shared_count(const struct caw__channel *channel);
void caw__shared_close(struct caw__channel *channel, bool frees);

/* Each is the `describe` of a kind of wait. */
void caw__describe_sleep(const caw_wait *wait, CAW__FILE *out);
void caw__describe_join(const caw_wait *wait, CAW__FILE *out);
void caw__describe_group(const caw_wait *wait, CAW__FILE *out);
void caw__describe_mutex(const caw_wait *wait, CAW__FILE *out);
void caw__describe_send(const caw_wait *wait, CAW__FILE *out);
void caw__describe_select(const caw_wait *wait, CAW__FILE *out);
void caw__describe_future(const caw_wait *wait, CAW__FILE *out);
#define DESCRIBED_BY(function) (CAW__HOSTED ? (function) : NULL)
/* Only dumps and polled tasks read the name of a kind of wait. */
#define NAMED(name) (CAW__HOSTED ? (name) : NULL)

#endif
