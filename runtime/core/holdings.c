/* Noting the memory that a longjmp may have to free. */
#include "nest.h"

CAW__PER_THREAD struct caw__nest *caw__innermost_nest;

void caw__hold(struct caw__holding *holding, const void *owner,
               void (*release)(struct caw__holding *)) {
    struct caw__holdings *list = caw__holdings();
    holding->place = NULL;
    if (CAW__LIKELY(!list))
        return;
    *holding = (struct caw__holding){list->newest, &list->newest, owner, ++list->count,
                                     NULL,         release,       NULL};
    if (list->newest)
        list->newest->place = &holding->older;
    list->newest = holding;
}

static void free_note(struct caw__holding *note) {
    caw__block_free(note, sizeof *note, _Alignof(struct caw__holding));
}

/* With no memory for the note, a jump would leak the generator, and nothing worse. */
caw_coro *caw__hold_generator(caw_coro *gen, const void *owner) {
    struct caw__holding *note =
        caw__holdings() ? caw__block_alloc(sizeof *note, _Alignof(struct caw__holding)) : NULL;
    if (CAW__UNLIKELY(note)) {
        caw__hold(note, owner, free_note);
        note->gen = gen;
        gen->host = note;
        gen->flags |= CAW__HELD;
    }
    return gen;
}
