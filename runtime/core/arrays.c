/* The memory of variable-length arrays and of alloca, where it has to outlast a suspension. */
#include "nest.h"

/* Lies just below the memory that the program gets. */
struct piece {
    struct caw__holding holding;
    size_t size, align;
    void *older; /* the alloca before this one */
};

static struct piece *piece_of(void *array) {
    return (struct piece *)array - 1;
}

static void free_piece(struct caw__holding *holding) {
    struct piece *piece = (struct piece *)holding;
    caw__block_free((char *)(piece + 1) - caw__below(sizeof *piece, piece->align), piece->size,
                    piece->align);
}

void *caw__array_new(const volatile void *variable, size_t size, size_t align) {
    if (align < _Alignof(struct piece))
        align = _Alignof(struct piece);
    size_t below = caw__below(sizeof(struct piece), align);
    char *block = size <= SIZE_MAX / 2 ? caw__block_alloc(below + size, align) : NULL;
    if (!block)
        caw__fail("out of memory for a variable-length array or alloca in a coroutine");
    struct piece *piece = piece_of(block + below);
    piece->size = below + size;
    piece->align = align;
    piece->older = NULL;
    caw__hold(&piece->holding, caw__untyped(variable), free_piece);
    return block + below;
}

void caw__array_free(void *array) {
    while (array) {
        struct piece *piece = piece_of(array);
        array = piece->older;
        caw__unhold(&piece->holding);
        free_piece(&piece->holding);
    }
}

/* A longjmp takes back what alloca has given since the setjmp. */
static void unlist_piece(struct caw__holding *holding) {
    void **newest = caw__untyped(holding->owner);
    *newest = ((struct piece *)holding)->older;
}

void *caw__alloca(void **newest, size_t align, size_t size) {
    void *array = caw__array_new(newest, size, align);
    piece_of(array)->older = *newest;
    piece_of(array)->holding.detach = unlist_piece;
    return *newest = array;
}
