/* Gives the parser the compiler's header directories.
 *
 * One of them is the compiler's own. Its <stdatomic.h> and intrinsics use builtins that only it
 * has, so the parser reads clang's instead. Those that clang lacks, such as <omp.h>, are laid over
 * clang's directory. To search both would not do: clang's go on to the next header of their name.
 */
#ifndef HOST_HEADERS_H
#define HOST_HEADERS_H

#include <glib.h>

/* `resources` is clang's resource directory. */
void headers_add_flags(const GPtrArray *directories, const char *resources, GPtrArray *flags);

#endif
