#ifndef LIB_H
#define LIB_H

#include <stddef.h>

#ifdef __cplusplus
#define LIB_API extern "C"
#else
#define LIB_API extern
#endif

typedef int (*reader)(void *); /* all of its uses wait */
typedef int (*filter)(int);    /* only some do */
typedef int reader_fn(void *);

struct pair {
    int first, second;
};

struct stream {
    reader read;
    filter slow, fast;
    int (*peek)(void *), (*size)(void *), (*skip)(void *);
    void (*choose)(struct stream *, filter);
    void *data;
};

LIB_API int lib_version;
LIB_API int lib_next(struct stream *), lib_size(struct stream *);
LIB_API struct pair(lib_pair)(struct stream *);
LIB_API void lib_open(struct stream *, reader, int (*)(void *), filter slow);
LIB_API filter lib_slow(struct stream *);
LIB_API int lib_sum(struct stream *, int count, ...);
LIB_API int lib_ready(void);

static inline int lib_peek(struct stream *s) {
    return s->peek(s->data);
}

#endif
