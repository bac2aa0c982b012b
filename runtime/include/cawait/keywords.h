/* The core plus the short words. Include it after other libraries' headers. */
#ifndef CAWAIT_KEYWORDS_H
#define CAWAIT_KEYWORDS_H

#include "core.h"

#undef defer /* <stddefer.h> has one that cannot await */

#ifndef CAW__EXPANDING
#define async caw_async
#define generator(...) caw_generator(__VA_ARGS__)
#define await caw_await
#define yield(...) caw_yield(__VA_ARGS__)
#define yield_recv(...) caw_yield_recv(__VA_ARGS__)
#define yield_from(...) caw_yield_from(__VA_ARGS__)
#define foreach(...) caw_foreach (__VA_ARGS__)
#define await_foreach(...) caw_await_foreach (__VA_ARGS__)
#define defer caw_defer
#endif

#endif
