/* What a coroutine with a setjmp adds to its dispatch and its states. */
#ifndef EMIT_CATCHER_H
#define EMIT_CATCHER_H

#include "emit/emitter.h"
#include "ir/landings.h"

/* In front of the dispatch: a resume fills the buffers again, and goes on with the callee. */
const char *catcher_prologue(struct emitter *emitter);
/* `arming` is the statements that arm the guards which are in scope there. */
void catcher_print_landing(struct emitter *emitter, const struct landing *landing,
                           const char *arming);
/* Statements that let go of the buffers which may be gone when the state is resumed. */
const char *catcher_endings(struct emitter *emitter, const struct suspension *state);

#endif
