/* What the scheduler needs of a target. A hosted one has all this from the runtime, and for any
 * other the program defines these functions. caw_port_thread, in <cawait/core.h>, belongs here too.
 */
#ifndef CAWAIT_PORT_H
#define CAWAIT_PORT_H

#include "runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Nanoseconds from any start. It is never negative, and never goes back. */
CAW__API caw_ns caw_port_now(void);

/* Sleeps until caw_port_now() has reached the deadline, which may be CAW_FOREVER or have passed, or
 * until this thread is woken. A wake that has come since the last call ends this one at once. It
 * may return early for no reason. */
CAW__API void caw_port_idle(caw_thread_state *self, caw_ns deadline);

/* Ends that thread's current idling, or else its next. It is called from any thread or interrupt,
 * perhaps inside a critical section. */
CAW__API void caw_port_wake(caw_thread_state *thread);

/* A critical section, which keeps other threads and interrupts from entering one for the same
 * object. Sections are short and do not nest, and a port may use one for all objects. What the
 * first returns is passed to the second. */
CAW__API uintptr_t caw_port_lock(const void *object);
CAW__API void caw_port_unlock(uintptr_t saved);

#ifdef __cplusplus
}
#endif

#endif
