/* From a lowered coroutine to the layout of its frame. Each pass needs the one before. */
#ifndef FRAME_FRAME_H
#define FRAME_FRAME_H

#include "ir/machine.h"

/* Gives the machine its points, and each variable the points that read it. */
void cfg_build(struct unit *unit, struct function *function);

/* Decides which variables live in the frame, and which are saved at each suspension. */
void liveness_find(struct unit *unit, struct function *function);

/* Groups the variables that states save alike into bundles. The pass above calls it. */
void bundles_find(struct arena *arena, const struct function *function);

/* Decides which awaits repeat their call on a resume, and which inline their callee. */
void calls_choose(const struct unit *unit, const struct function *function);

/* For a catcher: finds where the buffers of its setjmp calls may be gone. */
void buffers_follow(struct unit *unit, const struct function *function);

/* Gives the machine its fields, grouped so that those of disjoint scopes share storage. */
void layout_plan(struct unit *unit, struct function *function);

#endif
