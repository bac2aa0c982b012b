/* The prefixed words, handles and the executor interface. Needs no OS, heap or atomics. */
#ifndef CAW__BEFORE_LIBC /* see core/adopted.h */
#include <stdint.h>

#include "core/errors.h"
#endif

#ifndef CAWAIT_CORE_H
#define CAWAIT_CORE_H

#include <stddef.h>

#include "core/target.h"

#include "core/abi.h"
#include "core/compiler.h"
#include "core/words.h"

#include "core/hide_macros.h"

#ifdef __cplusplus
extern "C" {
#endif

#include "core/traces.h"
#include "core/frame.h"
#include "core/checks.h"
#include "core/generated.h"
#include "core/pool.h"
#include "core/call.h"
#include "core/executor.h"
#include "core/generator.h"
#include "core/jumps.h"
#include "core/loans.h"

/* For some warnings, gcc obeys the pragmas that are in force where a macro is defined. */
#ifndef __cplusplus
CAW__BEGIN_MACHINE
#include "core/steps.h"
#include "core/entries.h"
CAW__END_MACHINE
#endif

#ifdef __cplusplus
}
#endif

#include "core/restore_macros.h"

#endif
