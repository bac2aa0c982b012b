/* What the campaign's programs share. Each is built twice from the same source: through cawait, and
 * with -DPLAIN as the reference, in which calls block and tasks run one after another. */
#ifndef ADOPT_WAITS_H
#define ADOPT_WAITS_H

#ifdef PLAIN
#include <unistd.h>

#define async
#define await
#define caw_pread pread
#define caw_pwrite pwrite
#define caw_fsync fsync
#define caw_with_group(group) (void)0
#define caw_group_spawn(group, call) ((call), 0)
#define caw_group_wait(group) 0
#else
#include <cawait.h>
#endif

/* As plain WebAssembly it is the host's, so that Asyncify can suspend there. */
#if defined PLAIN && defined __wasm__
__attribute__((import_name("suspend"))) void suspend(void);
#endif

/* Returns only after another task has run, also when cancelled. In the reference it does nothing.
 */
async void suspend(void);

/* Prints a figure on stderr, for the driver to judge. */
void print_count(const char *name, long count);

/* Prints how often `suspend` has waited, and the most tasks that were in it at once. */
void print_suspensions(void);

#endif
