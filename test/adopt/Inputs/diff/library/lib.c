#include "lib.h"

#include <assert.h>
#include <stdarg.h>

int lib_version = 1;

static reader_fn size_of;
static int twice(int x) {
    return 2 * x;
}

static void choose(struct stream *s, filter slow) {
    s->slow = slow;
}

void lib_open(struct stream *s, reader read, int (*peek)(void *), filter slow) {
    *s = (struct stream){read, twice, twice, peek, size_of, peek, choose, NULL};
    s->choose(s, slow);
}

static int size_of(void *data) {
    return !data;
}

int lib_size(struct stream *s) {
    return s->size(s->data);
}

filter lib_slow(struct stream *s) {
    return s->slow;
}

int lib_next(struct stream *s) {
    reader table[] = {s->read};
    filter last = s->slow, next = s->fast;
    s->slow = last;
    s->fast = next;
    assert((*s->skip)(s->data) > 0);
    return s->fast(lib_slow(s)(table[0](s->data)));
}

struct pair(lib_pair)(struct stream *s) {
    int first = lib_next(s);
    return (struct pair){first, ((filter)s->slow)(lib_peek(s))};
}

static void touch(struct stream *s) {
    s->slow(0);
}

int lib_sum(struct stream *s, int count, ...) {
    va_list list;
    va_start(list, count);
    int sum = 0;
    while (count--) {
        touch(s);
        sum += lib_pair(s).first * va_arg(list, int);
    }
    va_end(list);
    return sum;
}

int lib_ready(void) {
    return 1;
}
