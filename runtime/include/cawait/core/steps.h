/* The functions that call a coroutine's body, as macros that generated code invokes after it. Part
 * of <cawait/core.h>. tool/ir/entries.h says what each is for. These and the macros of entries.h
 * have the same parameters:
 *
 *   linkage      what stands in front of the function: attributes, and perhaps `static`
 *   f            the tag of the coroutine's struct, such as total_co, and the prefix of each name
 *   kind         what it returns: CAW__NOTHING, CAW__SCALAR or CAW__OBJECT
 *   parameters   its own, in parentheses and each after a comma: (, int count, long *sum)
 *   arguments    their names, likewise: (, count, sum)
 *   stores       statements in parentheses, which put arguments into caw_frame
 *   passed       in parentheses, whether the body is to resume, and then what it takes for each
 *                parameter that does not live in the frame */
#ifndef CAWAIT_CORE_STEPS_H
#define CAWAIT_CORE_STEPS_H

/* The formatter cannot tell where a statement ends in these. */
/* clang-format off */

#define CAW__OPEN(...) __VA_ARGS__
#define CAW__RESULT_OF(f) __typeof__(((struct f *)0)->result)

/* For each kind: text that only a result needs, room for one at caw_result, and a copy of one. */
#define CAW__NOTHING_IF(...)
#define CAW__SCALAR_IF(...) __VA_ARGS__
#define CAW__OBJECT_IF(...) __VA_ARGS__
#define CAW__NOTHING_ROOM(f)
#define CAW__SCALAR_ROOM(f) CAW__RESULT_OF(f) caw_value = 0, *caw_result = &caw_value;
#define CAW__OBJECT_ROOM(f)                                                                        \
    union { char caw_none; CAW__RESULT_OF(f) caw_value; } caw_room;                                \
    CAW__RESULT_OF(f) *caw_result = &caw_room.caw_value;
#define CAW__SCALAR_COPY(to, from) ((to) = (from))
#define CAW__OBJECT_COPY(to, from) CAW__ASSIGN(to, from)
#define CAW__POINTER(f, kind, name) kind##_IF(, CAW__RESULT_OF(f) *name)

/* The head of a function that works on the coroutine's variables, and a call of another. */
#define CAW__ON_FRAME(f, name, kind, parameters)                                                   \
    int f##name(struct f##_frame *caw_frame, caw_context *caw_cx                                   \
                CAW__POINTER(f, kind, caw_result) CAW__OPEN parameters)
#define CAW__PASS_ON(f, name, kind, passed)                                                        \
    f##name(caw_frame, caw_cx kind##_IF(, caw_result), CAW__OPEN passed)

/* `next` is the end of the name of the function to call: _body or _enter. */
#define CAW__START(linkage, f, kind, next, parameters, stores, passed)                             \
    linkage CAW__ON_FRAME(f, _start, kind, parameters) {                                           \
        CAW__OPEN stores                                                                           \
        return CAW__PASS_ON(f, next, kind, passed);                                                \
    }

#define CAW__STEP(linkage, f, kind, next, passed)                                                  \
    linkage CAW__ON_FRAME(f, _step, kind, ()) {                                                    \
        return CAW__PASS_ON(f, next, kind, passed);                                                \
    }

#define CAW__ENTER_HEAD(f, kind, parameters)                                                       \
    CAW__ON_FRAME(f, _enter, kind, (, int caw_resumes CAW__OPEN parameters))
#define CAW__BODY(f, kind, arguments)                                                              \
    CAW__PASS_ON(f, _body, kind, (caw_resumes CAW__OPEN arguments))
#define CAW__ENTER(linkage, f, kind, parameters, arguments)                                        \
    linkage CAW__ENTER_HEAD(f, kind, parameters) {                                                 \
        return CAW__BODY(f, kind, arguments);                                                      \
    }

/* The same by way of f_co_code, which the body is inlined into. That function is the one really
 * called, so its arguments and its result are made to take few instructions. */
#if defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__) && __SIZEOF_POINTER__ > 2
#define CAW__ENTER_CODE(linkage, f, kind, parameters, arguments, flag)                             \
    kind##_CODE(linkage, f, kind, parameters, arguments, flag)
#else
#define CAW__ENTER_CODE(linkage, f, kind, parameters, arguments, flag)                             \
    CAW__ENTER(CAW__INLINE, f, kind, parameters, arguments)
#endif

/* `flag` is how it is told to resume. CAW__FLAG_APART suits one that may be inlined.
 * CAW__FLAG_ADDED spares a register, by adding 1 to the context's address. Its `asm` keeps the
 * compiler from subtracting that without a branch, which every start would pay for. */
#define CAW__FLAG_APART_TAKEN caw_context *caw_cx, int caw_resumes
#define CAW__FLAG_APART_GIVEN caw_cx, caw_resumes
#define CAW__FLAG_APART_READ
#define CAW__FLAG_ADDED_TAKEN char *caw_sum
#define CAW__FLAG_ADDED_GIVEN (char *)caw_cx + caw_resumes
#define CAW__FLAG_ADDED_READ                                                                       \
    int caw_resumes = (int)((caw__uintptr)caw_sum & 1);                                            \
    caw_context *caw_cx;                                                                           \
    if (CAW__LIKELY(!caw_resumes)) {} else { __asm__ __volatile__(""); caw_sum--; }                \
    caw_cx = (caw_context *)(void *)caw_sum;

#define CAW__NOTHING_CODE CAW__OBJECT_CODE
#define CAW__OBJECT_CODE(linkage, f, kind, parameters, arguments, flag)                            \
    linkage int f##_code(struct f##_frame *caw_frame, flag##_TAKEN                                 \
                         CAW__POINTER(f, kind, caw_result) CAW__OPEN parameters) {                 \
        flag##_READ                                                                                \
        return CAW__BODY(f, kind, arguments);                                                      \
    }                                                                                              \
    CAW__INLINE CAW__ENTER_HEAD(f, kind, parameters) {                                             \
        return f##_code(caw_frame, flag##_GIVEN kind##_IF(, caw_result) CAW__OPEN arguments);      \
    }

#if defined(__LP64__)
/* A struct of two words is returned in registers, so a scalar never has to be in memory. */
#define CAW__SCALAR_CODE(linkage, f, kind, parameters, arguments, flag)                            \
    struct f##_code { CAW__RESULT_OF(f) caw_value; long caw_status; };                             \
    linkage struct f##_code f##_code(struct f##_frame *caw_frame, flag##_TAKEN                     \
                                     CAW__OPEN parameters) {                                       \
        struct f##_code caw_pair;                                                                  \
        CAW__SCALAR_ROOM(f)                                                                        \
        flag##_READ                                                                                \
        caw_pair.caw_status = CAW__BODY(f, kind, arguments);                                       \
        caw_pair.caw_value = caw_value;                                                            \
        return caw_pair;                                                                           \
    }                                                                                              \
    CAW__INLINE CAW__ENTER_HEAD(f, kind, parameters) {                                             \
        struct f##_code caw_pair = f##_code(caw_frame, flag##_GIVEN CAW__OPEN arguments);          \
        *caw_result = caw_pair.caw_value;                                                          \
        return (int)caw_pair.caw_status;                                                           \
    }
#elif defined(__wasm32__)
/* WebAssembly returns a struct through memory, but not an integer with two halves. CAW__HALF is the
 * size of a result that fits in one, and otherwise 0. */
#define CAW__HALF(f) (sizeof(CAW__RESULT_OF(f)) > 4 ? 0 : sizeof(CAW__RESULT_OF(f)))
#define CAW__SCALAR_CODE(linkage, f, kind, parameters, arguments, flag)                            \
    linkage __UINT64_TYPE__ f##_code(struct f##_frame *caw_frame, flag##_TAKEN,                    \
                                     CAW__RESULT_OF(f) *caw_wide CAW__OPEN parameters) {           \
        unsigned caw_half = 0, caw_status;                                                         \
        CAW__SCALAR_ROOM(f)                                                                        \
        flag##_READ                                                                                \
        caw_result = CAW__HALF(f) ? caw_result : caw_wide;                                         \
        caw_status = (unsigned)CAW__BODY(f, kind, arguments);                                      \
        caw__memcpy(&caw_half, &caw_value, CAW__HALF(f));                                          \
        return (__UINT64_TYPE__)caw_status << 32 | caw_half;                                       \
    }                                                                                              \
    CAW__INLINE CAW__ENTER_HEAD(f, kind, parameters) {                                             \
        __UINT64_TYPE__ caw_pair = f##_code(caw_frame, flag##_GIVEN,                               \
                                            CAW__HALF(f) ? NULL : caw_result CAW__OPEN arguments); \
        caw__memcpy(caw_result, &caw_pair, CAW__HALF(f));                                          \
        return (int)(caw_pair >> 32);                                                              \
    }
#else
#define CAW__SCALAR_CODE CAW__OBJECT_CODE
#endif

#define CAW__PREPARE(linkage, f, parameters, stores)                                               \
    linkage void f##_prepare(struct f##_frame *caw_frame CAW__OPEN parameters) {                   \
        caw_frame->caw_state = 0;                                                                  \
        CAW__OPEN stores                                                                           \
    }

/* These drive a generator for `foreach`. With no chain, the context need never be in memory. */
#define CAW__NEXT(linkage, f, kind, out_parameter)                                                 \
    linkage int f##_next(struct f##_frame *caw_frame, out_parameter) {                             \
        caw_context caw_cx = {NULL, NULL, NULL, 0, 0};                                             \
        kind##_ROOM(f)                                                                             \
        caw_cx.out = caw_out;                                                                      \
        if (f##_step(caw_frame, &caw_cx kind##_IF(, caw_result)))                                  \
            return 1;                                                                              \
        caw_frame->caw_state = 0;                                                                  \
        return 0;                                                                                  \
    }

#define CAW__STOP(linkage, f, kind)                                                                \
    linkage void f##_stop(struct f##_frame *caw_frame) {                                           \
        caw_context caw_cx = {NULL, NULL, NULL, CAW__CLOSE, 0};                                    \
        kind##_ROOM(f)                                                                             \
        if (caw_frame->caw_state)                                                                  \
            f##_step(caw_frame, &caw_cx kind##_IF(, caw_result));                                  \
    }

/* A stage of a pipeline asks `caw_ask` for its values. What it takes for the handle of its source
 * is the address of the struct that holds all the stages. See tool/lower/pipelines.c. */
typedef int caw__asker(caw_coro *, void *);
#define CAW__PULL(linkage, f, kind, passed)                                                        \
    linkage int f##_pull(struct f##_frame *caw_frame, void *caw_out, caw_coro *caw_source,         \
                         caw__asker *caw_ask) {                                                    \
        caw_context caw_blank = {NULL, NULL, NULL, 0, 0}, *caw_cx = &caw_blank;                    \
        kind##_ROOM(f)                                                                             \
        caw_cx->out = caw_out;                                                                     \
        return CAW__PASS_ON(f, _body, kind, passed) != CAW_DONE;                                   \
    }

/* The caw__asker for stage `number`, which gives 0 ever after that has finished. */
#define CAW__ASKER(pipeline, number, f, name, more)                                                \
    CAW__INLINE int pipeline##_##number(caw_coro *caw_frames, void *caw_out) {                     \
        struct f##_frame *caw_frame = &((struct pipeline *)(void *)caw_frames)->caw_stage##number; \
        if (caw_frame->caw_state != ~0u && f##name(caw_frame, caw_out CAW__OPEN more))             \
            return 1;                                                                              \
        caw_frame->caw_state = ~0u;                                                                \
        return 0;                                                                                  \
    }
#define CAW__FIRST_STAGE(pipeline, f) CAW__ASKER(pipeline, 0, f, _next, ())
#define CAW__STAGE(pipeline, number, f, previous)                                                  \
    CAW__ASKER(pipeline, number, f, _pull, (, caw_frames, pipeline##_##previous))

/* clang-format on */

#endif
