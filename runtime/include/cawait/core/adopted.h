/* The first line of each file that is built with --adopt. The file has yet to choose the C
 * library's features, with _GNU_SOURCE and the like, so this must include none of that library's
 * headers. */
#ifndef CAWAIT_CORE_ADOPTED_H
#define CAWAIT_CORE_ADOPTED_H

#if defined(__UINTPTR_TYPE__) && defined(__UINT8_TYPE__)
#define CAW__BEFORE_LIBC
typedef __UINT8_TYPE__ uint8_t;
typedef __UINT16_TYPE__ uint16_t;
typedef __UINT32_TYPE__ uint32_t;
typedef __UINTPTR_TYPE__ uintptr_t;
#endif
#include <cawait/core.h>
#undef CAW__BEFORE_LIBC

/* Ties the objects of an adoption together: each defines one symbol, and needs the next one's. */
#if defined(__GNUC__) && defined(__ELF__) && (__GNUC__ >= 12 || __clang_major__ >= 13)
#define CAW__KEPT __attribute__((used, retain))
#elif defined(__GNUC__)
#define CAW__KEPT __attribute__((used))
#else
#define CAW__KEPT
#endif
#define CAW__SEAL(defined, needed)                                                                 \
    CAW__BEGIN_SEAL extern CAW__API const void *const needed;                                      \
    extern CAW__API const void *const defined;                                                     \
    CAW__MERGED CAW__KEPT const void *const defined = &needed;
#if defined(__GNUC__)
#define CAW__BEGIN_SEAL                                                                            \
    _Pragma("GCC diagnostic ignored \"-Wattributes\"")                                             \
        _Pragma("GCC diagnostic ignored \"-Wredundant-decls\"")
#else
#define CAW__BEGIN_SEAL
#endif

#endif
