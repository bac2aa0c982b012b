/* The words. Part of <cawait/core.h>.
 *
 * To clang, and so to the tool and to editors, each is valid C that leaves a marker in the syntax
 * tree. To any other compiler, and in the tool's output, the marks on declarations vanish and the
 * other words are errors. While the tool expands users' macros (CAW__EXPANDING) the words that it
 * rewrites are left undefined, so that they come through as they were written. */
#ifndef CAWAIT_CORE_WORDS_H
#define CAWAIT_CORE_WORDS_H

#if defined(__clang__) && !defined(CAW__OUTPUT) && !defined(__cplusplus)
#pragma clang system_header
#define CAW__MARKERS 1
#define CAW__MARK(...) __attribute__((annotate(__VA_ARGS__)))
#else
#define CAW__MARK(...)
#endif

#ifndef CAW__EXPANDING

/* Between a name and its arguments, keeps a macro that names itself from expanding twice. */
#define CAW__APART

#define caw_async CAW__MARK("caw_async")
#define caw_generator(...) CAW__GENERATOR(__VA_ARGS__, void, ~)
#define CAW__GENERATOR(Y, S, ...) CAW__MARK("caw_generator", (__typeof__(Y) *)0, (__typeof__(S) *)0)

/* Marks for libraries. */

/* On a local variable: `yield` in its scope is an error. */
#define caw_no_yield CAW__MARK("caw_no_yield")
/* On a function: a deferred call among its arguments runs until the scope of the variable whose
 * address is the first argument ends. The tool warns when the call borrows what ends sooner. */
#define caw_holds_call CAW__MARK("caw_holds_call")
/* On a function: the deferred call that its argument came from may outlive the caller. */
#define caw_detaches_call CAW__MARK("caw_detaches_call")
/* On any declaration of a plain function: it blocks, so the tool warns when async code calls it. */
#define caw_blocking CAW__MARK("caw_blocking")

#if defined(CAW__MARKERS) && !defined(__CAWAIT__)
struct caw__any_frame {
    void *unknown;
};
#define caw_frame(f) struct caw__any_frame
#else
#define caw_frame(f) CAW__FRAME(f)
#define CAW__FRAME(f) struct f##_co
#endif

/* Beside caw_new(CALL) and caw_init(&frame, CALL), libraries have:
 *   caw_new_with(prefix, CALL)         with that many bytes for the caller just below the handle;
 *                                      a constant multiple of 8, at most 2040
 *   caw_new_plain(prefix, CALL)        the same, and CALL must be of a plain function
 *   caw_new_list(prefix, CALL, ...)    one for each CALL, in order: the first, or NULL if any could
 *                                      not be made. See caw_coro_unlist.
 * All three refuse generators. */
#if defined(CAW__MARKERS)

/* What the tool puts in a file, for its own parse, where it will generate declarations. */
#define CAW__PLACEHOLDER(...) __VA_ARGS__

void caw__yield(...) __attribute__((overloadable));
void *caw__yield_recv(...) __attribute__((overloadable));
void caw__yield_from(void);
int caw__catch(int);
void caw__defer(void);
void caw__foreach(int);
void caw__await_foreach(int);
int caw__more(void);
void *caw__new(int);
void *caw__new_with(size_t, int);
void *caw__new_plain(size_t, int);
void *caw__new_list(size_t, int);
void *caw__init(void *, int);
void *caw__loan(int);
int caw__inline(int);

#define CAW__OPERAND(...) ((void)(__VA_ARGS__), 0)
#define CAW__RECV(S, ...) ((void)0, *(__typeof__(S) *)caw__yield_recv(__VA_ARGS__))
#define CAW__FOREACH(marker, variable, ...)                                                        \
    for (marker(CAW__OPERAND(__VA_ARGS__)); caw__more();)                                          \
        for (variable = {0}; caw__more();)

#define caw_await __extension__
#define caw_yield(...) caw__yield(__VA_ARGS__)
#define caw_yield_recv(...) CAW__RECV(__VA_ARGS__)
#define caw_yield_from(...) (caw__yield_from(), (__VA_ARGS__))
#define caw_catch(...) caw__catch(CAW__OPERAND(__VA_ARGS__))
#define caw_defer                                                                                  \
    if (1)                                                                                         \
        caw__defer();                                                                              \
    else
#define caw_foreach(...) CAW__FOREACH(caw__foreach, __VA_ARGS__)
#define caw_await_foreach(...) CAW__FOREACH(caw__await_foreach, __VA_ARGS__)
#define caw_new(...) caw__new(CAW__OPERAND(__VA_ARGS__))
#define caw_new_with(prefix, ...) caw__new_with(prefix, CAW__OPERAND(__VA_ARGS__))
#define caw_new_plain(prefix, ...) caw__new_plain(prefix, CAW__OPERAND(__VA_ARGS__))
#define caw_new_list(prefix, ...) caw__new_list(prefix, CAW__OPERAND(__VA_ARGS__))
#define caw_init(frame, ...) caw__init(frame, CAW__OPERAND(__VA_ARGS__))
#define caw_run_inline(...) caw__inline(CAW__OPERAND(__VA_ARGS__))
/* The tool puts this around a call of a generator that stands for a handle. */
#define caw__lent(...) caw__loan(CAW__OPERAND(__VA_ARGS__))

#else

#if defined(CAW__OUTPUT)
#define CAW__NEEDS_TOOL                                                                            \
    _Pragma("GCC error \"cawait did not see this code: give it the compiler's -D and -I flags\"")  \
        this_code_must_go_through_cawait
#else
#define CAW__NEEDS_TOOL                                                                            \
    _Pragma("GCC error \"this file must go through cawait: build it with 'cawait cc'\"")           \
        this_code_must_go_through_cawait
#endif

#define caw_await CAW__NEEDS_TOOL +
#define caw_yield(...) CAW__NEEDS_TOOL
#define caw_yield_recv(...) CAW__NEEDS_TOOL
#define caw_yield_from(...) CAW__NEEDS_TOOL
#define caw_catch(...) CAW__NEEDS_TOOL
#define caw_defer if (CAW__NEEDS_TOOL)
#define caw_foreach(variable, ...) for (variable = {0}; CAW__NEEDS_TOOL;)
#define caw_await_foreach(variable, ...) for (variable = {0}; CAW__NEEDS_TOOL;)
#define caw_new(...) CAW__NEEDS_TOOL
#define caw_new_with(...) CAW__NEEDS_TOOL
#define caw_new_plain(...) CAW__NEEDS_TOOL
#define caw_new_list(...) CAW__NEEDS_TOOL
#define caw_init(...) CAW__NEEDS_TOOL
#define caw_run_inline(...) CAW__NEEDS_TOOL

#endif
#endif
#endif
