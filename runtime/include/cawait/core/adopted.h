/* The first line of each file that is built with --adopt. The file has yet to choose the C
 * library's features, with _GNU_SOURCE and the like, so this must include none of that library's
 * headers. */
#ifndef CAWAIT_CORE_ADOPTED_H
#define CAWAIT_CORE_ADOPTED_H

/* A library may ask for strict C89, or for C that is also C++. Our part of the file is neither. */
#if defined(__GNUC__)
#pragma GCC diagnostic ignored "-Wc++-compat"
#endif
#if defined(__GNUC__) && (!defined(__STDC_VERSION__) || __STDC_VERSION__ < 199901L)
#pragma GCC diagnostic ignored "-Wpedantic"
#pragma GCC diagnostic ignored "-Wvariadic-macros"
#pragma GCC diagnostic ignored "-Wlong-long"
#pragma GCC diagnostic ignored "-Wdeclaration-after-statement"
#endif

/* An old library may define these types in its own way. */
#if defined(__UINTPTR_TYPE__) && defined(__UINT8_TYPE__)
#define CAW__BEFORE_LIBC
#pragma push_macro("uint8_t")
#pragma push_macro("uint16_t")
#pragma push_macro("uint32_t")
#pragma push_macro("uintptr_t")
#undef uint8_t
#undef uint16_t
#undef uint32_t
#undef uintptr_t
#define uint8_t __UINT8_TYPE__
#define uint16_t __UINT16_TYPE__
#define uint32_t __UINT32_TYPE__
#define uintptr_t __UINTPTR_TYPE__
#include <cawait/core.h>
#pragma pop_macro("uint8_t")
#pragma pop_macro("uint16_t")
#pragma pop_macro("uint32_t")
#pragma pop_macro("uintptr_t")
#undef CAW__BEFORE_LIBC
#else
#include <cawait/core.h>
#endif

#if defined(__GNUC__)
#define CAW__FORWARDS_FORMAT                                                                       \
    _Pragma("GCC diagnostic ignored \"-Wformat-nonliteral\"")                                      \
        _Pragma("GCC diagnostic ignored \"-Wmissing-format-attribute\"")
#else
#define CAW__FORWARDS_FORMAT
#endif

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
