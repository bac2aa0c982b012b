/* setjmp in a coroutine. Part of <cawait/core.h>.
 *
 * A coroutine that calls setjmp is a catcher. It drives the frames that it adds to the chain
 * itself, so it is on the native stack whenever they run, and it calls setjmp again on each resume.
 * Its variables live in its frame, so a landing is much like a resume. */
#ifndef CAWAIT_CORE_JUMPS_H
#define CAWAIT_CORE_JUMPS_H

/* What has been allocated for frames under the outermost catcher or inline run. */
struct caw__holdings {
    struct caw__holding *newest;
    size_t count; /* of all that were ever added */
};

/* A stretch of the native stack that a longjmp may leave. */
struct caw__nest {
    void *room[4]; /* for the C library's record of it */
    struct caw__nest *outer;
    struct caw__holdings *holdings; /* or NULL */
    const void *base;               /* the top of the outermost stretch that has those */
    void (*abandon)(void *data);
    void *data;
};

/* The signal mask that sigsetjmp saved. */
struct caw__mask {
    unsigned long bits[128 / sizeof(unsigned long)];
};

/* The second argument of setjmp's function. MinGW's is the frame to unwind to, and saves no mask.
 */
#if CAW__WINDOWS
typedef const void *caw__saves;
#else
typedef int caw__saves;
#endif

#define CAW__MOST_WITNESSES 4

/* One call of setjmp in the source. */
struct caw__mark {
    void *buffer; /* NULL unless it is to be filled again on a resume */
    /* The pointers that led to the buffer, outermost first. If one changes, it may be gone. */
    struct {
        const void *place, *value;
    } witnesses[CAW__MOST_WITNESSES];
    const struct caw__mask *mask; /* or NULL */
    const struct caw__region *region;
    const struct caw__holdings *holdings;
    size_t held;
    size_t digest; /* of what setjmp wrote, if the buffer is borrowed */
    uint16_t shields;
    uint8_t witness_count, is_borrowed, is_in_frame;
};

/* What a catcher keeps in its frame. */
struct caw__catcher {
    caw_coro
        detour; /* the innermost frame while a callee is suspended: it leads the driver to us */
    caw_coro *anchor; /* the innermost frame with a header when the catcher itself runs */
    struct caw__holdings holdings;
};
#define CAW__CATCHER(sites)                                                                        \
    struct {                                                                                       \
        struct caw__catcher catcher;                                                               \
        struct caw__mark marks[sites];                                                             \
    }

/* What it keeps on the native stack, from a start or a resume until it returns. */
struct caw__catch {
    struct caw__nest nest;
    struct caw__catcher *catcher;
    struct caw__mark *marks;
    size_t mark_count, held;
    const void *top, *frame; /* of the native frame, and the coroutine's own */
    size_t frame_size;
    caw_context *context;
    unsigned depth;
    struct caw__running here;
};

CAW__API struct caw__catch *caw__catch_begin(void *room, const void *top, caw_context *context,
                                             int is_resume, const void *frame, size_t frame_size,
                                             struct caw__catcher *catcher, struct caw__mark *marks,
                                             size_t mark_count);
CAW__API void caw__catch_end(struct caw__catch *const *self);
/* Goes on with a callee that has given `status`: CAW_DONE if the catcher is to run again. */
CAW__API int caw__catch_drive(struct caw__catch *self, int status);
/* The same after a resume. */
CAW__API int caw__catch_resume(struct caw__catch *self);
/* Comes before a landing, for each variable that is still in scope and may hold a generator. */
CAW__API void caw__catch_spare(struct caw__catch *self, size_t site, const volatile void *variable,
                               size_t size);
/* Frees what a longjmp to this site has abandoned, and puts the thread's state back. */
CAW__API void caw__catch_land(struct caw__catch *self, size_t site, const char *function);

CAW__API void caw__mark_set(struct caw__catch *self, size_t site, const volatile void *buffer);
CAW__API void caw__mark_witness(struct caw__mark *mark, const volatile void *place);
CAW__API void caw__mark_mask(struct caw__mark *mark, struct caw__mask *mask, caw__saves saves);
/* Follows each filling of a buffer that is not part of a variable. */
CAW__API void caw__mark_seal(struct caw__mark *mark);
CAW__API int caw__mark_is_armed(const struct caw__mark *mark);

/* The C library tells which nests a jump leaves by their addresses, and AddressSanitizer moves
 * ordinary locals off the native stack. */
#define CAW__CATCH(co, jumps, is_resume)                                                           \
    _Pragma("GCC diagnostic push")                                                                 \
        _Pragma("GCC diagnostic ignored \"-Walloca\"") struct caw__catch *const caw_catching       \
        __attribute__((cleanup(caw__catch_end))) =                                                 \
            caw__catch_begin(__builtin_alloca(sizeof(struct caw__catch)),                          \
                             __builtin_frame_address(0), caw_cx, is_resume, co, sizeof *(co),      \
                             &(jumps).catcher, (jumps).marks,                                      \
                             sizeof(jumps).marks / sizeof *(jumps).marks);                         \
    _Pragma("GCC diagnostic pop") volatile int caw_jumped = 0

/* Gives `gen`, which a `foreach` has made on the heap, after noting that a jump out of the frame
 * `owner` must free it. The owner is NULL for a plain function. */
CAW__API caw_coro *caw__hold_generator(caw_coro *gen, const void *owner);

#endif
