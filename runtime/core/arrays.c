/* The memory of variable-length arrays and of alloca, where it has to outlast a suspension. */
#include <cawait/core.h>

/* Lies just below the memory that the program gets. */
struct piece {
    size_t size, align;
    void *older; /* the alloca before this one */
};

static struct piece *piece_of(void *array) {
    return (struct piece *)array - 1;
}

void *caw__array_new(size_t size, size_t align) {
    if (align < _Alignof(struct piece))
        align = _Alignof(struct piece);
    size_t below = caw__below(sizeof(struct piece), align);
    char *block = size <= SIZE_MAX / 2 ? caw__block_alloc(below + size, align) : NULL;
    if (!block)
        caw__fail("out of memory for a variable-length array or alloca in a coroutine");
    *piece_of(block + below) = (struct piece){below + size, align, NULL};
    return block + below;
}

void caw__array_free(void *array) {
    while (array) {
        struct piece piece = *piece_of(array);
        caw__block_free((char *)array - caw__below(sizeof piece, piece.align), piece.size,
                        piece.align);
        array = piece.older;
    }
}

void *caw__alloca(void **newest, size_t align, size_t size) {
    void *array = caw__array_new(size, align);
    piece_of(array)->older = *newest;
    return *newest = array;
}
