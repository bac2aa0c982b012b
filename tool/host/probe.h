/* Asks a compiler what it makes of an empty file. The answer is cached: see host/cache.h. */
#ifndef HOST_PROBE_H
#define HOST_PROBE_H

#include <glib.h>
#include <stdbool.h>

struct probe {
    bool succeeded;
    char *complaints;       /* what it said on standard error, without the log */
    char *target;           /* NULL if it does not say */
    GPtrArray *directories; /* searched for <...>, in order */
    GTree *macros; /* from a name to its definition as -D takes it; to "" for an operator */
};

/* `command` is the compiler and its flags. A refusal is remembered only if `expects_refusal`. */
struct probe *probe_ask(const char *const *command, bool expects_refusal);
void probe_free(struct probe *probe);
typedef struct probe Probe;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Probe, probe_free)

/* Whether the macro is defined, and to `value` unless that is NULL. */
bool probe_defines(const struct probe *probe, const char *name, const char *value);
/* 0 if it is not defined. */
long probe_number(const struct probe *probe, const char *name);

#endif
