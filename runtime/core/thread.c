/* The state of a thread. */
#include <cawait/core.h>

#if CAW__INLINE_STATE
CAW__PER_THREAD caw_thread_state caw__thread;

caw_thread_state *caw_port_thread(void) {
    return &caw__thread;
}
#else
__attribute__((weak)) caw_thread_state *caw_port_thread(void) {
    static caw_thread_state only;
    return &only;
}
#endif
