/* What generated code needs for rarer constructs. Part of <cawait/core.h>. */
#ifndef CAWAIT_CORE_GENERATED_H
#define CAWAIT_CORE_GENERATED_H

/* A guard calls `function(argument)` if the stack is unwound while it is armed. */
#if defined(__EXCEPTIONS) && defined(__GNUC__) && !defined(__cplusplus)
struct caw__guard {
    void (*function)(void *);
    void *argument;
};

CAW__INLINE void caw__guard_end(struct caw__guard *guard) {
    if (guard->function)
        guard->function(guard->argument);
}

/* Gives a cleanup of any type the one that a guard calls, under a name that no local hides. */
#define CAW__UNWINDER(name, function)                                                              \
    CAW__INLINE void name(void *caw_argument) {                                                    \
        (void)(function)(caw_argument);                                                            \
    }
/* The same for a member of a frame, which goes on to the unwinder of the next member out. */
#define CAW__INNER_UNWINDER(name, function, tag, member, next, outer)                              \
    CAW__INLINE void name(void *caw_argument) {                                                    \
        (void)(function)(caw_argument);                                                            \
        next((char *)caw_argument - offsetof(struct tag, member) + offsetof(struct tag, outer));   \
    }
#define CAW__GUARD(guard) struct caw__guard guard __attribute__((cleanup(caw__guard_end))) = {0, 0}
#define CAW__ARM(guard, with, pointer)                                                             \
    ((guard).function = (with), (guard).argument = (void *)(caw__uintptr)(pointer))
#define CAW__DISARM(guard) ((guard).function = 0)
#else
#define CAW__UNWINDER(name, function)
#define CAW__INNER_UNWINDER(name, function, tag, member, next, outer)
#define CAW__GUARD(guard) ((void)0)
#define CAW__ARM(guard, with, pointer) ((void)0)
#define CAW__DISARM(guard) ((void)0)
#endif

/* Memory for a variable-length array, or a panic. caw__alloca also links it to the earlier ones
 * that `newest` leads to, and caw__array_free then frees them all. */
CAW__API void *caw__array_new(const volatile void *variable, size_t size, size_t align);
CAW__API void *caw__alloca(void **newest, size_t align, size_t size);
CAW__API void caw__array_free(void *array);

/* The cleanup of a variable that points at one. */
CAW__INLINE void caw__array_release(const volatile void *variable) {
    void *array;
    caw__array_free(*(void **)caw__copy(&array, sizeof array, variable));
}

/* A barrier runs a call to its end, and panics with `caw_place` if that has to wait. For a variadic
 * call, `caw_start` begins it as a callee of `caw_root`, whose address it is given. */
struct caw__variadic {
    caw_coro head;
    unsigned state;
    int (*caw_start)(caw_context *, void *);
};
CAW__API void caw__run_barrier(caw_coro *caw_call, const char *caw_place);
CAW__API void caw__run_variadic(struct caw__variadic *caw_root,
                                int (*caw_start)(caw_context *, void *), const char *caw_place);

/* A generator's CAW_DONE. gcc has to be told that it yields more often than it ends. */
#if defined(__GNUC__) && !defined(__clang__) && defined(__OPTIMIZE__)
#define CAW__EXHAUSTED                                                                             \
    __extension__({                                                                                \
        __label__ caw_end;                                                                         \
    caw_end:                                                                                       \
        __attribute__((cold, unused));                                                             \
        CAW_DONE;                                                                                  \
    })
#else
#define CAW__EXHAUSTED CAW_DONE
#endif

#define CAW__VA_START(list, ...) __builtin_va_copy(list, *caw_arguments)

/* Code after a label that no optimiser removes, or merges with that of another label. */
#define CAW__OWN_ADDRESS(number) ((void)(*(volatile unsigned[1]){0} = (number)))

/* For the copy of a variable of the frame that an OpenMP region gets. */
#define CAW__LIKE(slot, name) __typeof__(slot) name CAW__ALIGNED(CAW__ALIGNOF(slot)) CAW__UNUSED
#define CAW__ASSIGN(to, from) caw__copy(CAW__ADDRESS(to), sizeof(to), CAW__ADDRESS(from))

/* In place of a pragma that cawait could only accept because it expected no compiler to obey it. */
#ifdef _OPENMP
#define CAW__NO_OPENMP                                                                             \
    _Pragma("GCC error \"cawait has to know of -fopenmp: give it that flag too\"")
#else
#define CAW__NO_OPENMP
#endif
#ifdef _OPENACC
#define CAW__NO_OPENACC                                                                            \
    _Pragma("GCC error \"cawait has to know of -fopenacc: give it that flag too\"")
#else
#define CAW__NO_OPENACC
#endif

#endif
