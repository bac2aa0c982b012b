/* The list of all loops. */
#ifndef CAWAIT_LOOP_REGISTRY_H
#define CAWAIT_LOOP_REGISTRY_H

#include <cawait/runtime.h>

void caw__register_loop(struct caw__loop *loop);
void caw__unregister_loop(struct caw__loop *loop);

/* `host` may be NULL, or that of a loop which has been freed. */
bool caw__loop_is_open(const struct caw__host *host);

int caw__watch_dump_signal(void);

#endif
