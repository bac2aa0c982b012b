/* What a compiler may call even with no C library. Each is one instruction, and gives way to a
 * definition of the program's. */
#include <cawait/core.h>

#if CAW__JS
#define FALLBACK __attribute__((weak, target("bulk-memory")))

FALLBACK void *memcpy(void *to, const void *from, size_t size) {
    return __builtin_memcpy(to, from, size);
}

FALLBACK void *memmove(void *to, const void *from, size_t size) {
    return __builtin_memmove(to, from, size);
}

FALLBACK void *memset(void *to, int byte, size_t size) {
    return __builtin_memset(to, byte, size);
}
#endif
