/* The core plus the runtime, with prefixed names only: for libraries' headers, plain C and C++.
 *
 * Awaitables return a value >= 0 or a negative errno. A loop belongs to its thread, and so does
 * every call here that does not say otherwise. */
#ifndef CAWAIT_RUNTIME_H
#define CAWAIT_RUNTIME_H

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

#include "core.h"

#include "core/hide_macros.h"

#ifdef __cplusplus
extern "C" {
#endif

#include "runtime/wait.h"
#include "runtime/time.h"
#include "runtime/loop.h"
#include "runtime/task.h"
#include "runtime/park.h"
#include "runtime/scope.h"
#include "runtime/group.h"
#include "runtime/combine.h"
#include "runtime/thread.h"
#include "runtime/sync.h"
#include "runtime/channel.h"

#include "io/op.h"
#include "io/fd.h"
#include "io/file.h"
#include "io/socket.h"
#include "io/signal.h"
#include "io/process.h"
#include "io/stream.h"
#include "io/serve.h"

#ifdef __cplusplus
}
#endif

#include "core/restore_macros.h"

#endif
