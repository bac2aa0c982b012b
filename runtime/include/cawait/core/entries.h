/* A coroutine with a header: its struct, its type, and the entry points that make and drive one, as
 * macros that generated code invokes. Part of <cawait/core.h>. steps.h explains their parameters.
 */
#ifndef CAWAIT_CORE_ENTRIES_H
#define CAWAIT_CORE_ENTRIES_H

/* The formatter cannot tell where a statement ends in these. */
/* clang-format off */

#define CAW__WITH_HEADER(f)                                                                        \
    struct f {                                                                                     \
        caw_coro head;                                                                             \
        struct f##_frame frame;                                                                    \
    };

/* The result takes the place of the variables once it has finished. */
#define CAW__WITH_HEADER_AND_RESULT(f, declaration)                                                \
    struct f {                                                                                     \
        caw_coro head;                                                                             \
        struct caw__dest dest;                                                                     \
        CAW__EXTENSION union {                                                                     \
            struct f##_frame frame;                                                                \
            declaration;                                                                           \
        };                                                                                         \
    };

#define CAW__NOTHING_DEST NULL
#define CAW__SCALAR_DEST caw_dest
#define CAW__OBJECT_DEST caw_dest

/* A generator that is closed or thrown out of gives no result. */
#define CAW__FINISH(f, kind, is_generator)                                                         \
    if (is_generator && caw_cx->signal) {                                                          \
        CAW__ZERO(caw_self->result);                                                               \
        return CAW_DONE;                                                                           \
    }                                                                                              \
    kind##_COPY(caw_self->result, *caw_result);                                                    \
    if (caw_self->dest.to && CAW__UNLIKELY(caw_self->dest.convert))                                \
        caw_self->dest.convert(caw_self->dest.to, &caw_self->result);                              \
    else if (caw_self->dest.to)                                                                    \
        kind##_COPY(*(CAW__RESULT_OF(f) *)caw_self->dest.to, *caw_result);

/* The `resume` of its type. One that has an f_co_call leaves the chain by itself, which saves the
 * driver a turn. */
#define CAW__RUN(linkage, f, kind, is_generator, is_called)                                        \
    linkage int f##_run(caw_coro *caw_head, caw_context *caw_cx) {                                 \
        struct f *caw_self = (struct f *)(void *)caw_head;                                         \
        kind##_ROOM(f)                                                                             \
        int caw_status = f##_step(&caw_self->frame, caw_cx kind##_IF(, caw_result));               \
        if (caw_status != CAW_DONE)                                                                \
            return caw_status;                                                                     \
        kind##_IF(CAW__FINISH(f, kind, is_generator))                                              \
        if (is_called && (caw_head->flags & CAW__CALLEE)) {                                        \
            caw_cx->leaf = caw_head->link;                                                         \
            caw__block_free(caw_self, sizeof(struct f), CAW__ALIGNOF(struct f));                   \
            return CAW__CALLED;                                                                    \
        }                                                                                          \
        return CAW_DONE;                                                                           \
    }

/* The `next` of a generator that never adds a frame to its chain. */
#define CAW__ADVANCE(linkage, f)                                                                   \
    linkage int f##_advance(caw_coro *caw_head, void *caw_out) {                                   \
        caw_context caw_cx = {NULL, NULL, NULL, 0, 0};                                             \
        if (CAW__UNLIKELY(!caw_head->link))                                                        \
            return caw__gen_stopped(caw_head->flags);                                              \
        caw_head->link = NULL;                                                                     \
        caw_cx.out = caw_out;                                                                      \
        if (CAW__UNLIKELY(f##_run(caw_head, &caw_cx) == CAW_DONE)) {                               \
            caw_head->flags |= CAW__FINISHED;                                                      \
            return 0;                                                                              \
        }                                                                                          \
        caw_head->link = caw_head;                                                                 \
        return 1;                                                                                  \
    }

/* `discards` has a CAW__FREE_OWNED for each argument that is a handle, in parentheses. */
#define CAW__DISCARD(f, discards)                                                                  \
    CAW__INLINE void f##_discard(caw_coro *caw_head) {                                             \
        struct f *caw_self = (struct f *)(void *)caw_head;                                         \
        unsigned caw_owned = caw_head->owned;                                                      \
        CAW__OPEN discards                                                                         \
        caw_head->owned = 0;                                                                       \
    }
#define CAW__FREE_OWNED(bit, handle)                                                               \
    if (caw_owned & (bit)) { caw_coro_free((caw_coro *)(caw__uintptr)(handle)); }

/* `first` is the member that starts with the state, and `release` is CAW__HEAP or CAW__NO_HEAP. */
#define CAW__TYPE(f, first, traits, next, release, discard, traces, trace)                         \
    CAW__DECLARE_TRACES(traces)                                                                    \
    CAW__BEGIN_TABLES                                                                              \
    static const struct caw__type f##_type = {                                                     \
        f##_run, next, release(f), discard, CAW__TRACES(traces),                                   \
        sizeof(struct f), CAW__ALIGNOF(struct f), offsetof(struct f, first), traits, trace};       \
    CAW__END_TABLES
#define CAW__HEAP(f) (CAW__ALIGNOF(struct f) <= 8 ? caw__release : caw__release_aligned)
#define CAW__NO_HEAP(f) NULL

#define CAW__PLACE_HEAD(f, name, kind, parameters)                                                 \
    caw_coro *f##name(struct f *caw_self, caw__how caw_how CAW__POINTER(f, kind, caw_dest)         \
                      CAW__OPEN parameters)
#define CAW__PLACE(linkage, f, kind, parameters, arguments)                                        \
    linkage CAW__PLACE_HEAD(f, _place, kind, parameters) {                                         \
        caw__begin(&caw_self->head, &f##_type, caw_how);                                           \
        kind##_IF(caw__aim(&caw_self->head, caw_dest);)                                            \
        f##_prepare(&caw_self->frame CAW__OPEN arguments);                                         \
        return &caw_self->head;                                                                    \
    }

/* `maker` is caw__make or caw__make_shared. `awaited` is one of the two macros that follow. */
#define CAW__MAKE(linkage, f, kind, parameters, arguments, maker, awaited, discards)               \
    linkage caw_coro *f##_make(caw__how caw_how CAW__POINTER(f, kind, caw_dest)                    \
                               CAW__OPEN parameters) {                                             \
        caw_coro *caw_head;                                                                        \
        awaited(f, kind, arguments)                                                                \
        caw_head = maker(caw_how, kind##_DEST, &f##_type);                                         \
        if (CAW__UNLIKELY(!caw_head)) {                                                            \
            caw__how caw_owned CAW__UNUSED = caw__owned(caw_how);                                  \
            CAW__OPEN discards                                                                     \
            return NULL;                                                                           \
        }                                                                                          \
        f##_prepare(&((struct f *)(void *)caw_head)->frame CAW__OPEN arguments);                   \
        return caw_head;                                                                           \
    }
#define CAW__UNSTARTED(f, kind, arguments)
#define CAW__STARTED_IF_AWAITED(f, kind, arguments)                                                \
    caw_context *caw_cx = caw__awaiting(caw_how);                                                  \
    if (caw_cx) {                                                                                  \
        int caw_status;                                                                            \
        kind##_ROOM(f)                                                                             \
        caw_head = caw__begin_call(caw_cx, kind##_DEST, &f##_type);                                \
        caw_cx->depth++;                                                                           \
        caw_status = f##_start(&((struct f *)(void *)caw_head)->frame, caw_cx                      \
                               kind##_IF(, caw_result) CAW__OPEN arguments);                       \
        kind##_IF(if (caw_status == CAW_DONE && caw_dest) { kind##_COPY(*caw_dest, *caw_result); })\
        return CAW__STATUS(caw__end_call(caw_cx, caw_head, &f##_type, caw_status));                \
    }

/* Past a certain depth the driver starts the callee, so recursion cannot overflow the stack. */
#define CAW__CALL(linkage, f, kind, parameters, arguments)                                         \
    linkage int f##_call(caw_context *caw_cx CAW__POINTER(f, kind, caw_dest)                       \
                         CAW__OPEN parameters) {                                                   \
        struct f *caw_self = (struct f *)(void *)caw__begin_call(caw_cx, kind##_DEST, &f##_type);  \
        if (CAW__UNLIKELY(caw_cx->depth >= CAW__MAX_DEPTH)) {                                      \
            f##_prepare(&caw_self->frame CAW__OPEN arguments);                                     \
            return CAW__CALLED;                                                                    \
        }                                                                                          \
        caw_cx->depth++;                                                                           \
        return caw__end_call(caw_cx, &caw_self->head, &f##_type,                                   \
            f##_start(&caw_self->frame, caw_cx kind##_IF(, caw_dest) CAW__OPEN arguments));        \
    }

/* The rest are the entry points that users may name. `head` is a linkage and a signature. */
#define CAW__NEW(head, f, kind, handle, arguments)                                                 \
    head {                                                                                         \
        return (handle)(void *)f##_make(0 kind##_IF(, caw_dest) CAW__OPEN arguments);              \
    }

#define CAW__INIT_BY(linkage, f, name, place, kind, parameters, arguments)                         \
    linkage void f##name(struct f *caw_self CAW__OPEN parameters) {                                \
        f##place(caw_self, 0 kind##_IF(, NULL) CAW__OPEN arguments);                               \
    }
#define CAW__INIT(linkage, f, kind, parameters, arguments)                                         \
    CAW__INIT_BY(linkage, f, _init, _place, kind, parameters, arguments)

/* With what a generated header calls, whose names end in the frame's fingerprint. */
#define CAW__PUBLISHED_INIT(linkage, f, kind, parameters, arguments, fingerprint)                  \
    linkage CAW__NOT_INLINED CAW__PLACE_HEAD(f, _place##fingerprint, kind, parameters) {           \
        return f##_place(caw_self, caw_how kind##_IF(, caw_dest) CAW__OPEN arguments);             \
    }                                                                                              \
    CAW__INIT_BY(linkage, f, _init##fingerprint, _place##fingerprint, kind, parameters, arguments) \
    CAW__INIT_BY(linkage, f, _init, _place##fingerprint, kind, parameters, arguments)

#define CAW__RESULT(linkage, f)                                                                    \
    linkage CAW__RESULT_OF(f) f##_result(const struct f *caw_self) {                               \
        return caw_self->result;                                                                   \
    }

#define CAW__ASYNC_RESUME(linkage, f)                                                              \
    linkage int f##_resume(struct f *caw_self, caw_waker *caw_wakes) {                             \
        return caw_coro_poll(&caw_self->head, caw_wakes);                                          \
    }

#define CAW__ASYNC_CLOSE(linkage, f)                                                               \
    linkage void f##_close(struct f *caw_self) {                                                   \
        caw_coro_free(&caw_self->head);                                                            \
    }

#define CAW__RESUME(linkage, f, out_parameter)                                                     \
    linkage int f##_resume(struct f *caw_self, out_parameter) {                                    \
        return caw__gen_next(&caw_self->head, caw_out);                                            \
    }

#define CAW__SEND(linkage, f, sent_parameter, out_parameter)                                       \
    linkage int f##_send(struct f *caw_self, sent_parameter, out_parameter) {                      \
        return caw__gen_send(&caw_self->head, &caw_sent, caw_out);                                 \
    }

#define CAW__THROW_AND_CLOSE(linkage, f, out_parameter)                                            \
    linkage int f##_throw(struct f *caw_self, int caw_code, out_parameter) {                       \
        return caw__gen_throw(&caw_self->head, caw_code, caw_out);                                 \
    }                                                                                              \
    linkage void f##_close(struct f *caw_self) {                                                   \
        caw__gen_close(&caw_self->head);                                                           \
    }

/* clang-format on */

#endif
