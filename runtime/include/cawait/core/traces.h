/* The table from which async backtraces are printed, one for each generated file. Nothing reads it
 * while a program runs. It holds numbers in place of pointers, so that it needs no relocation.
 * Freestanding builds leave it out, and so does -DCAW_BACKTRACES=0. Part of <cawait/core.h>. */
#ifndef CAWAIT_CORE_TRACES_H
#define CAWAIT_CORE_TRACES_H

#ifndef CAW_BACKTRACES
#define CAW_BACKTRACES __STDC_HOSTED__
#endif

/* One state of a coroutine. In state 0, which waits for nothing, `offset` leads into the table's
 * names instead, and `callee` is the index of its file. */
struct caw__site {
    uint32_t line;
    uint32_t offset; /* of what it waits in, from the start of the coroutine's variables */
    uint32_t callee; /* the trace of an embedded callee, or one of the two below */
};
#define CAW__NOT_EMBEDDED 0xffffffff
#define CAW__IN_GENERATOR 0xfffffffe /* `offset` leads to a struct caw__agen_run_co_wait */

/* A coroutine's trace is the index of the site for its state 0, which those of the others follow.
 */
struct caw__traces {
    const struct caw__site *sites;
    const char *names;
    const char *const *files;
};

#if CAW_BACKTRACES
#define CAW__DECLARE_TRACES(table)                                                                 \
    CAW__BEGIN_TRACES static const struct caw__traces table CAW__UNUSED;                           \
    CAW__END_TRACES
#define CAW__TRACES(table) &table
#else
#define CAW__DECLARE_TRACES(table)
#define CAW__TRACES(table) NULL
#endif

CAW__INLINE const char *caw__traced_name(const struct caw__traces *table, uint32_t trace) {
    return table->names + table->sites[trace].offset;
}

CAW__INLINE const char *caw__traced_file(const struct caw__traces *table, uint32_t trace) {
    return table->files[table->sites[trace].callee];
}

#endif
