/* Memory that goes in one sweep, and lists that grow inside it. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>

struct arena;

struct arena *arena_new(void);
void arena_free(struct arena *arena);

/* Zeroed. Aborts when memory runs out, as GLib does. */
void *arena_alloc(struct arena *arena, size_t size);
char *arena_copy(struct arena *arena, const char *text, size_t length);
char *arena_format(struct arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Frees `string` and returns its text. */
char *arena_take(struct arena *arena, GString *string);
/* A table that goes with the arena, keyed by strings or by addresses. */
GHashTable *arena_names(struct arena *arena);
GHashTable *arena_addresses(struct arena *arena);

#define arena_make(arena, type, ...)                                                               \
    ((type *)memcpy(arena_alloc(arena, sizeof(type)), &(type){__VA_ARGS__}, sizeof(type)))

/* A list of pointers to `type`; empty when zeroed. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type **at;                                                                                 \
        unsigned count, room;                                                                      \
    }

void *arena_grow_list(struct arena *arena, void *items, unsigned count, unsigned *room);

#define list_add(arena, list, item)                                                                \
    do {                                                                                           \
        __typeof__(*(list).at) added_ = (item);                                                    \
        (list).at = arena_grow_list(arena, (list).at, (list).count, &(list).room);                 \
        (list).at[(list).count++] = added_;                                                        \
    } while (0)

#define list_last(list) ((list).at[(list).count - 1])

#define list_sort(list, compare)                                                                   \
    ((list).count ? qsort((list).at, (list).count, sizeof(void *), compare) : (void)0)

/* Items are never NULL, and may be added during the loop. */
#define each(item, list)                                                                           \
    for (__typeof__(*(list).at) item, item##_index = NULL;                                         \
         (item = (size_t)item##_index < (list).count ? (list).at[(size_t)item##_index] : NULL);    \
         item##_index = (void *)((size_t)item##_index + 1))

/* The index of the first item whose `key` is not below `value`, in a list sorted by that key. */
#define list_search(list, key, value)                                                              \
    ({                                                                                             \
        unsigned low_ = 0, high_ = (list).count;                                                   \
        while (low_ < high_) {                                                                     \
            unsigned middle_ = (low_ + high_) / 2;                                                 \
            if ((list).at[middle_]->key < (value))                                                 \
                low_ = middle_ + 1;                                                                \
            else                                                                                   \
                high_ = middle_;                                                                   \
        }                                                                                          \
        low_;                                                                                      \
    })

/* The items that begin at or after `from` and before `to`, in a list sorted by `begin`. */
#define each_between(item, list, from, to)                                                         \
    for (__typeof__(*(list).at) item,                                                              \
         item##_index = (void *)(size_t)list_search(list, begin, from);                            \
         (size_t)item##_index < (list).count &&                                                    \
         (item = (list).at[(size_t)item##_index])->begin < (to);                                   \
         item##_index = (void *)((size_t)item##_index + 1))

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif
