/* Noting the memory that a longjmp may have to free. */
#include "nest.h"

/* AddressSanitizer keeps locals elsewhere, and knows which native frame each belongs to. */
static uintptr_t native_address(const void *address) {
#if CAW__SEES_JUMPS
    extern void *fake_stack(void) __asm__("__asan_get_current_fake_stack") __attribute__((weak));
    extern void *real_frame(void *stack, const void *, void **begin, void **end) __asm__(
        "__asan_addr_is_in_fake_stack") __attribute__((weak));
    const void *real = fake_stack ? real_frame(fake_stack(), address, NULL, NULL) : NULL;
    address = real ? real : address;
#endif
    return (uintptr_t)address;
}

static uintptr_t place_on_stack(const void *owner) {
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    uintptr_t place = owner ? native_address(owner) : here;
    return here <= place && place < (uintptr_t)caw__innermost_nest->base ? place : 0;
}

void caw__hold(struct caw__holding *holding, const void *owner,
               void (*release)(struct caw__holding *)) {
    struct caw__holdings *list = caw__holdings();
    holding->place = NULL;
    if (CAW__LIKELY(!list))
        return;
    *holding = (struct caw__holding){.older = list->newest,
                                     .place = &list->newest,
                                     .owner = owner,
                                     .on_stack = place_on_stack(owner),
                                     .number = ++list->count,
                                     .release = release};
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
        note->host = gen->host;
        note->type = gen->type;
        note->owned = gen->owned;
        gen->host = note;
        gen->flags |= CAW__HELD;
    }
    return gen;
}
