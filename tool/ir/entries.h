/* The functions generated for a coroutine f, each called f_co_NAME, and their signatures. */
#ifndef IR_ENTRIES_H
#define IR_ENTRIES_H

#include "ir/spelling.h"
#include "ir/unit.h"

enum entry {
    /* Public. */
    ENTRY_NEW,
    ENTRY_INIT,
    ENTRY_RESUME,
    ENTRY_SEND,
    ENTRY_THROW,
    ENTRY_CLOSE,
    ENTRY_RESULT,

    /* Between generated files. */
    ENTRY_MAKE,  /* an unstarted one on the heap; what pointers hold */
    ENTRY_PLACE, /* an unstarted one in a given struct f_co */

    /* Within one file. */
    ENTRY_CALL,    /* runs one on the heap, with its arguments as C parameters */
    ENTRY_ENTER,   /* starts or resumes one in a given bare frame, as its caller says */
    ENTRY_START,   /* starts one there */
    ENTRY_BEGIN,   /* the same for a variadic one, whose ENTRY_START takes a list */
    ENTRY_STEP,    /* resumes a bare frame */
    ENTRY_PREPARE, /* stores the arguments in a bare frame */
    ENTRY_NEXT,    /* resumes a flat generator for `foreach` */
    ENTRY_PULL,    /* the same for a stage of a pipeline, which it tells how to ask its source */
    ENTRY_STOP,    /* and closes it */
    ENTRY_INLINE,  /* caw_run_inline, with the frame on the native stack */
    ENTRY_COUNT
};

#define each_entry(entry) for (enum entry entry = 0; entry != ENTRY_COUNT; entry++)

/* Whether users may name it. */
bool entry_is_public(enum entry entry);
/* Whether other files can call the coroutine. */
bool entries_are_exported(const struct function *function);
/* Whether they also get the entry points that users may name. */
bool entries_are_published(const struct function *function);
/* Whether its ENTRY_MAKE runs it at once when it is awaited, which takes more code and less time.
 */
bool entries_start_when_made(const struct function *function);
/* What a pointer to a coroutine holds, and other files call. A variadic one has to start at once.
 */
enum entry entry_of_pointer(const struct type *signature);
bool entry_applies(const struct function *function, enum entry entry);
/* "_new" and the like. */
bool entry_is_public_suffix(const char *suffix);
const char *entry_name(struct arena *arena, const struct function *function, enum entry entry);
/* The coroutine's own, each after a comma. */
const char *entry_own_parameters(const struct spelling *how, const struct function *function);
/* With `tag` added to its name. */
const char *entry_signature(const struct spelling *how, const struct function *function,
                            enum entry entry, const char *tag);

bool returns_value(const struct type *signature);
const struct type *result_type(struct arena *arena, const struct type *signature);
const char *parameter_name(struct arena *arena, const struct function *function, unsigned index);

#endif
