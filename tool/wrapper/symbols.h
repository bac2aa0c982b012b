/* Reads the global symbols of what a linker takes: ELF files of any target, the objects of Windows
 * and WebAssembly, archives, and the objects of gcc's and clang's LTO. No one `nm` reads them all.
 */
#ifndef WRAPPER_SYMBOLS_H
#define WRAPPER_SYMBOLS_H

#include <glib.h>
#include <stdbool.h>

/* Two sets of names. Only the names that start with `prefix`, or hold `infix`, are collected. */
struct symbols {
    const char *prefix, *infix;
    GHashTable *defined, *undefined;
    bool as_linked;   /* keep the underscore that 32-bit Windows puts before a name */
    bool has_windows; /* an object for Windows has been read */
};

struct symbols symbols_new(const char *prefix);
void symbols_clear(struct symbols *symbols);

/* False if there is no such file. One that is damaged or of another kind adds nothing. */
bool symbols_read(struct symbols *symbols, const char *path);

/* A source has no symbols yet, so each identifier in it counts as undefined. */
void symbols_read_source(struct symbols *symbols, const char *path);

#endif
