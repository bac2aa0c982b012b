/* Signals. Part of <cawait/runtime.h>. These work in any thread's loop. */
#ifndef CAWAIT_IO_SIGNAL_H
#define CAWAIT_IO_SIGNAL_H

/* Watches the signal, and returns 0 when it arrives, to every task that is waiting for it. Signals
 * that arrive while none waits count as one, for the next wait; a cancelled wait takes none.
 * -EINVAL for a signal that cannot be caught. */
caw_async int caw_signal_wait(int signo);

/* Catches the signal from now on, so that none is missed before the first wait. It then no longer
 * has its usual effect, nor cancels `async int main`. Holds one descriptor. */
CAW__API int caw_signal_watch(int signo);

/* Puts back the action from before the watch: 0, or -EBUSY while a task waits for the signal. */
CAW__API int caw_signal_release(int signo);

#endif
