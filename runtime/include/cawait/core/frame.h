/* The frame ABI: what generated code and the runtime agree on. Part of <cawait/core.h>.
 *
 * A coroutine's bare frame has no header and is embedded in its caller's where that is possible.
 * Only a `struct f_co` starts with a caw_coro. Those form a chain, whose root points at the
 * innermost, so that resuming takes constant time at any depth. */
#ifndef CAWAIT_CORE_FRAME_H
#define CAWAIT_CORE_FRAME_H

typedef struct caw_coro caw_coro;

/* Why a start or a step returned. */
enum {
    CAW_DONE,
    CAW__CALLED, /* the innermost frame has changed, and the driver is to run it */
    CAW_WAITING,
    CAW__YIELDED,
    CAW__RECEIVING /* yielded at a yield_recv */
};

/* Lives on the native stack while a chain runs. */
typedef struct caw_context {
    caw_coro *leaf;   /* the innermost frame with a header */
    void *out;        /* where a yield puts its value, or NULL */
    const void *sent; /* what a yield_recv is to give, or NULL for zero */
    int signal;       /* 0, a thrown code, or CAW__CLOSE */
    unsigned depth;   /* calls of frames with headers that are on the native stack */
} caw_context;

/* The context's `out`, for a body in which that may be the name of a macro. */
enum { CAW__OUT_OFFSET = offsetof(caw_context, out) };
#define CAW__OUT(context) (*(void **)(void *)((char *)(context) + CAW__OUT_OFFSET))

#define CAW__CLOSE 1
#define CAW__MAX_DEPTH 32

enum { CAW__HAS_DEST = 1, CAW__IS_ASYNC = 2, CAW__IS_GENERATOR = 4, CAW__IS_SINK = 8 };
/* The bits above those hold a digest of the type that a generator is sent, or 0 for none. */
#define CAW__IS_SENT(digest) ((0UL + (digest)) << 8)

/* One for each coroutine function. */
struct caw__type {
    int (*resume)(caw_coro *, caw_context *);
    int (*next)(caw_coro *, void *out); /* caw_gen_next, for a generator that is not async */
    void (*release)(caw_coro *);        /* gives a heap frame back; NULL under --no-heap */
    void (*discard)(caw_coro *);        /* frees the calls that an unstarted one owns, or is NULL */
    const struct caw__traces *traces;   /* or NULL */
    size_t size;
    uint32_t align;
    uint32_t frame_offset; /* of the bare frame, which starts with its unsigned state */
    uint32_t traits;
    uint32_t trace; /* its own, among those */
};

enum {
    CAW__ON_HEAP = 1,
    CAW__FINISHED = 2,
    CAW__AWAITING = 4, /* an async generator is between yields, or this runs inside another chain */
    CAW__LISTED = 8,   /* `host` is the next of a caw_new_list */
    CAW__CALLEE = 16, /* it leaves the chain and frees itself when it ends; a driver may unset it */
    CAW__CLOSED = 32, /* a generator's; it outlasts a release until the memory is used again */
    CAW__HELD = 128   /* a generator whose `host` is the note that a longjmp finds it by */
};

struct caw_coro {
    void *host; /* starts as NULL; the executor's from the start of a root */
    const struct caw__type *type;
    /* A root's innermost frame (NULL while running or finished); else the caller. The scheduler has
     * its own use for that of a task's root. */
    caw_coro *link;
    uint16_t flags;
    uint8_t host_flags; /* these three start as 0 and are the executor's */
    uint8_t host_wake;
    uint16_t host_count;
    uint8_t prefix; /* bytes below the header, over 8 */
    uint8_t owned;  /* bit i: the i-th handle among the arguments is a nested CALL */
};

/* Follows the header when the type has CAW__HAS_DEST. */
struct caw__dest {
    void *to;
    void (*convert)(void *to, const void *result); /* NULL if `to` has the result's own type */
};

/* Every fatal error ends here. The default prints the message and aborts; a program replaces it by
 * defining a function of this name, which must not return. */
CAW__API void caw_panic(const char *message);
CAW__API CAW__NORETURN void caw__fail(const char *message);

/* How a frame is made: a prefix size, joined with the bits below. */
#if defined(__SIZEOF_POINTER__) && __SIZEOF_POINTER__ < 4
typedef uint32_t caw__how;
#define CAW__AWAITED_IN(context) CAW__AT_ONCE
#else
typedef uintptr_t caw__how;
#define CAW__AWAITED_IN(context) ((caw__how)(context) + CAW__AT_ONCE)
#endif

CAW__INLINE void caw__begin(caw_coro *coro, const struct caw__type *type, caw__how how) {
    coro->type = type;
    coro->link = coro;
    coro->host = NULL;
    coro->flags = (uint16_t)(how >> 24);
    coro->prefix = (uint8_t)(how >> 3);
    coro->owned = (uint8_t)(how >> 16);
    coro->host_flags = 0;
    coro->host_wake = 0;
    coro->host_count = 0;
}

#define CAW__OWNS(mask) ((caw__how)(mask) << 16)
#define CAW__HOW_HEAP ((caw__how)CAW__ON_HEAP << 24)
#define CAW__HOW_CALLEE ((caw__how)(CAW__ON_HEAP | CAW__CALLEE) << 24)
#define CAW__HOW_PREFIX 0x7f8u
/* The call is being awaited, and the other bits are the context's address, or 0. It may then be run
 * at once, and the status comes back in place of the coroutine. A plain function always is. */
#define CAW__AT_ONCE 1u
#define CAW__STATUS(status) ((caw_coro *)((caw__uintptr)(status) + 1))
#define CAW__RAN CAW__STATUS(CAW_DONE)

CAW__INLINE struct caw__dest *caw__dest_of(caw_coro *coro) {
    return (struct caw__dest *)(void *)(coro + 1);
}

#endif
