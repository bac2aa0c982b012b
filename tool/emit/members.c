/* Generated text names the members of our structs, and the program may have macros of those names.
 * The user's own names in such text have been expanded already, so it needs none of them. */
#include "emit/emitter.h"

static const char *const MEMBERS[] = {"convert",  "depth",  "dest",   "flags", "frame",
                                      "function", "head",   "leaf",   "link",  "out",
                                      "owned",    "result", "signal", "state", "to"};

static void write_pragmas(struct emitter *emitter, bool hides) {
    for (size_t i = 0; i < G_N_ELEMENTS(MEMBERS); i++) {
        if (!g_hash_table_contains(emitter->unit->object_macros, MEMBERS[i]))
            continue;
        writer_end_line(emitter->out);
        PUTF("#pragma %s_macro(\"%s\")\n", hides ? "push" : "pop", MEMBERS[i]);
        if (hides)
            PUTF("#undef %s\n", MEMBERS[i]);
    }
}

void members_write(struct emitter *emitter, unsigned at, const char *text) {
    if (!*text)
        return;
    write_pragmas(emitter, true);
    writer_generated(emitter->out, at, text);
    write_pragmas(emitter, false);
}
