/* What the headers and the generated code ask of the compiler. Part of <cawait/core.h>. */
#ifndef CAWAIT_CORE_COMPILER_H
#define CAWAIT_CORE_COMPILER_H

/* A copy of the runtime inside someone's library leaves its visibility to their flags. */
#if defined(__GNUC__) && !defined(CAW__OWN_COPY)
#define CAW__API __attribute__((visibility("default")))
#else
#define CAW__API
#endif

#if defined(__GNUC__)
#define CAW__INLINE static __inline__ __attribute__((unused))
#define CAW__UNUSED __attribute__((unused))
#define CAW__CONST __attribute__((const))
#define CAW__COLD __attribute__((cold))
#define CAW__NOT_INLINED __attribute__((noinline))
#define CAW__MERGED __attribute__((weak)) /* each file defines it, and the linker keeps one */
#define CAW__NORETURN __attribute__((noreturn))
#define CAW__LIKELY(condition) __builtin_expect(!!(condition), 1)
#define CAW__UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define CAW__EXTENSION __extension__
#define CAW__ALIGNOF(type) __alignof__(type)
#define CAW__ALIGNED(bytes) __attribute__((aligned(bytes)))
#define caw__memcpy __builtin_memcpy
#define caw__memset __builtin_memset
#else
#define CAW__INLINE static inline
#define CAW__UNUSED
#define CAW__CONST
#define CAW__COLD
#define CAW__NOT_INLINED
#define CAW__MERGED
#define CAW__NORETURN
#define CAW__LIKELY(condition) (condition)
#define CAW__UNLIKELY(condition) (condition)
#define CAW__EXTENSION
#define CAW__ALIGNOF(type) _Alignof(type)
#define CAW__ALIGNED(bytes) _Alignas(bytes)
void *memcpy(void *, const void *, size_t);
void *memset(void *, int, size_t);
#define caw__memcpy memcpy
#define caw__memset memset
#endif

/* The user's attributes that only one of the compilers knows. */
#if defined(__clang__)
#define CAW__CLANG_ATTRIBUTE(list) __attribute__(list)
#else
#define CAW__CLANG_ATTRIBUTE(list)
#endif
#if defined(__GNUC__) && !defined(__clang__)
#define CAW__GCC_ATTRIBUTE(list) __attribute__(list)
#else
#define CAW__GCC_ATTRIBUTE(list)
#endif

/* For generated headers, which C++ reads too. */
#ifdef __cplusplus
#define CAW__BOOL bool
#else
#define CAW__BOOL _Bool
#endif

/* State that each thread has to itself. Inline code reads it only where CAW__INLINE_STATE is 1. */
#if CAW__POSIX && defined(__GLIBC__) /* only it keeps room for this model in a plug-in */
#define CAW__PER_THREAD __thread __attribute__((tls_model("initial-exec")))
#elif CAW__POSIX || CAW__WINDOWS
#define CAW__PER_THREAD __thread
#else
#define CAW__PER_THREAD
#endif
#define CAW__INLINE_STATE CAW__HOSTED

/* Without optimisation gcc inlines nothing, and keeps each unused static function that is not
 * inline, and each unused table with all that it points at. */
#if defined(__GNUC__) && !defined(__clang__) && !defined(__OPTIMIZE__)
#define CAW__OWN CAW__INLINE
#define CAW__OUT_OF_LINE CAW__INLINE
#define CAW__BEGIN_TABLES _Pragma("GCC push_options") _Pragma("GCC optimize(\"toplevel-reorder\")")
#define CAW__END_TABLES _Pragma("GCC pop_options")
#else
#define CAW__OWN static CAW__UNUSED /* inlined or not, as a function of the user's would be */
#define CAW__OUT_OF_LINE static CAW__NOT_INLINED CAW__UNUSED
#define CAW__BEGIN_TABLES
#define CAW__END_TABLES
#endif

/* Rarer than CAW__UNLIKELY: rare enough for the code to be made small, and not aligned. */
#if defined(__has_builtin)
#if __has_builtin(__builtin_expect_with_probability)
#define CAW__RARELY_IS(value, condition)                                                           \
    __builtin_expect_with_probability(!!(condition), value, 0.00048828125)
#endif
#endif
#ifdef CAW__RARELY_IS
#define CAW__SELDOM(condition) CAW__RARELY_IS(1, condition)
#define CAW__MOSTLY(condition) CAW__RARELY_IS(0, condition)
#else
#define CAW__SELDOM CAW__UNLIKELY
#define CAW__MOSTLY CAW__LIKELY
#endif

/* A body that is always compiled as a part of the entry points that call it. */
#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
#define CAW__ALWAYS_INLINE CAW__INLINE __attribute__((always_inline))
#else
#define CAW__ALWAYS_INLINE CAW__INLINE
#endif

/* A body that keeps a label's address across a suspension must exist in one copy only. */
#define CAW__ONE_COPY CAW__OUT_OF_LINE CAW__GCC_ATTRIBUTE((noclone))

/* Marks where frame storage passes to a variable of another type. Clang's type-based alias
 * analysis could otherwise move an access to the earlier variable past this point. */
#if defined(__clang__)
#define CAW__REUSE(object) __asm__ __volatile__("" : : "r"(&(object)) : "memory")
#else
#define CAW__REUSE(object) ((void)0)
#endif

/* Tells the gdb script, in a build without optimisation, which of the user's variables have a
 * field. Each entry is "NAME FIELD FIRST-LAST FIRST-LAST...": the lines of its scope, from 0 for a
 * parameter, and the runs of states in which a C local is saved. One with no states lives in the
 * frame. */
#if defined(__GNUC__) && !defined(__OPTIMIZE__) && __STDC_HOSTED__
#define CAW__VARIABLES(entries)                                                                    \
    CAW__EXTENSION static const char *caw_variables CAW__UNUSED = entries;
#else
#define CAW__VARIABLES(entries)
#endif

/* A `#pragma pack` that is still in force is not meant for local variables. */
#if defined(__GNUC__)
#define CAW__BEGIN_FRAME _Pragma("pack(push)") _Pragma("pack()")
#define CAW__END_FRAME _Pragma("pack(pop)")
#else
#define CAW__BEGIN_FRAME
#define CAW__END_FRAME
#endif

/* The table of traces is declared before each type that refers to it, and defined last. */
#if defined(__GNUC__)
#define CAW__BEGIN_TRACES                                                                          \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wredundant-decls\"")         \
        CAW__BEGIN_TABLES
#define CAW__END_TRACES CAW__END_TABLES _Pragma("GCC diagnostic pop")
#else
#define CAW__BEGIN_TRACES
#define CAW__END_TRACES
#endif

/* gcc takes a variable for dead when a resume jumps back into its block. */
#if defined(__GNUC__) && __GNUC__ >= 12
#define CAW__JUMPS_INTO_SCOPES _Pragma("GCC diagnostic ignored \"-Wdangling-pointer\"")
#else
#define CAW__JUMPS_INTO_SCOPES
#endif

/* The dispatch comes before the body's first declaration, entry points have no prototypes, and
 * nothing may test the macro that says a coroutine has been compiled. */
#define CAW__DECLARES_FREELY                                                                       \
    _Pragma("GCC diagnostic ignored \"-Wdeclaration-after-statement\"")                            \
        _Pragma("GCC diagnostic ignored \"-Wmissing-prototypes\"")                                 \
            _Pragma("GCC diagnostic ignored \"-Wmissing-declarations\"")                           \
                _Pragma("GCC diagnostic ignored \"-Wunused-macros\"")

/* gcc cannot see that a state is only resumed after what it restores has been saved. */
#if defined(__GNUC__) && !defined(__clang__)
#define CAW__BEGIN_MACHINE                                                                         \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wmaybe-uninitialized\"")     \
        _Pragma("GCC diagnostic ignored \"-Wjump-misses-init\"")                                   \
            _Pragma("GCC diagnostic ignored \"-Wclobbered\"")                                      \
                _Pragma("GCC diagnostic ignored \"-Waggregate-return\"")                           \
                    CAW__JUMPS_INTO_SCOPES CAW__DECLARES_FREELY
#define CAW__END_MACHINE _Pragma("GCC diagnostic pop")
#elif defined(__clang__)
#define CAW__BEGIN_MACHINE _Pragma("GCC diagnostic push") CAW__DECLARES_FREELY
#define CAW__END_MACHINE _Pragma("GCC diagnostic pop")
#else
#define CAW__BEGIN_MACHINE
#define CAW__END_MACHINE
#endif

/* For macros and generated code, since an adopted file may have a uintptr_t of its own, or none. */
typedef uintptr_t caw__uintptr;

/* Initialises objects that assignment cannot: arrays, and whatever is or holds a const. */
#define CAW__ADDRESS(...) ((void *)(caw__uintptr) & (__VA_ARGS__))
#define CAW__ZERO(object) caw__memset(CAW__ADDRESS(object), 0, sizeof(object))

CAW__INLINE void *caw__copy(void *to, size_t size, const volatile void *from) {
    return caw__memcpy(to, (const void *)(caw__uintptr)from, size);
}

/* gcc sees through a cast, and would warn that a packed member is not aligned. */
CAW__INLINE void *caw__untyped(const volatile void *pointer) {
    return (void *)(caw__uintptr)pointer;
}

/* For the parts of a large object, which has been zeroed. */
#define CAW__COPY_STRING(array, string)                                                            \
    caw__copy(CAW__ADDRESS(array),                                                                 \
              sizeof(string) < sizeof(array) ? sizeof(string) : sizeof(array), string)

CAW__INLINE void caw__repeat(void *first, size_t size, size_t copies) {
    char *to = (char *)first;
    while (copies--)
        caw__memcpy(to += size, first, size);
}

#endif
