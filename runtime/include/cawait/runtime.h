/* The core plus the runtime, with prefixed names only: for libraries' headers, plain C and C++.
 *
 * Awaitables return a value >= 0 or a negative errno. A loop belongs to its thread, and so does
 * every call here that does not say otherwise. */
#ifndef CAWAIT_RUNTIME_H
#define CAWAIT_RUNTIME_H

#include <stdbool.h>

#include "core.h"

#if CAW__HOSTED
#include <stdio.h>
#include <sys/types.h>
#define CAW__FILE FILE
#else
#define CAW__FILE void /* nothing is printed */
#endif

/* With no C library the numbers are those of Linux. So they are with avr-libc, which gives most of
 * them one value. */
#ifndef ECANCELED
#undef EAGAIN
#undef ENOMEM
#undef EINVAL
#undef EPIPE
#undef ETIMEDOUT
#define EAGAIN 11
#define ENOMEM 12
#define EINVAL 22
#define EPIPE 32
#define ETIMEDOUT 110
#define ECANCELED 125
#endif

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
#include "runtime/select.h"
#include "runtime/thread.h"
#include "runtime/sync.h"
#include "runtime/channel.h"

#if CAW__HAS_IO
#include "runtime/across.h"
#include "io/op.h"
#include "io/fd.h"
#include "io/file.h"
#include "io/socket.h"
#include "io/signal.h"
#include "io/process.h"
#include "io/stream.h"
#include "io/serve.h"
#endif

#ifdef __cplusplus
}
#endif

#include "core/restore_macros.h"

#include "runtime/absent.h"

#endif
