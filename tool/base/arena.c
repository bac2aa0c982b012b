#include "base/arena.h"

enum { CHUNK = 256 * 1024, ALIGNMENT = 8 };

struct arena {
    GPtrArray *chunks, *tables;
    char *next;
    size_t left;
};

static void free_table(void *table) {
    g_hash_table_unref(table);
}

struct arena *arena_new(void) {
    struct arena *arena = g_new0(struct arena, 1);
    arena->chunks = g_ptr_array_new_with_free_func(g_free);
    arena->tables = g_ptr_array_new_with_free_func(free_table);
    return arena;
}

void arena_free(struct arena *arena) {
    g_ptr_array_unref(arena->tables);
    g_ptr_array_unref(arena->chunks);
    g_free(arena);
}

static void *add_chunk(struct arena *arena, size_t size) {
    void *chunk = g_malloc0(size);
    g_ptr_array_add(arena->chunks, chunk);
    return chunk;
}

void *arena_alloc(struct arena *arena, size_t size) {
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (size > CHUNK / 8)
        return add_chunk(arena, size);
    if (size >= arena->left) {
        arena->next = add_chunk(arena, CHUNK);
        arena->left = CHUNK;
    }
    void *block = arena->next;
    arena->next += size;
    arena->left -= size;
    return block;
}

char *arena_copy(struct arena *arena, const char *text, size_t length) {
    return memcpy(arena_alloc(arena, length + 1), text, length);
}

char *arena_take(struct arena *arena, GString *string) {
    char *text = arena_copy(arena, string->str, string->len);
    g_string_free(string, TRUE);
    return text;
}

char *arena_format(struct arena *arena, const char *format, ...) {
    GString *string = g_string_new(NULL);
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(string, format, arguments);
    va_end(arguments);
    return arena_take(arena, string);
}

static GHashTable *add_table(struct arena *arena, GHashTable *table) {
    g_ptr_array_add(arena->tables, table);
    return table;
}

GHashTable *arena_names(struct arena *arena) {
    return add_table(arena, g_hash_table_new(g_str_hash, g_str_equal));
}

GHashTable *arena_addresses(struct arena *arena) {
    return add_table(arena, g_hash_table_new(NULL, NULL));
}

void *arena_grow_list(struct arena *arena, void *items, unsigned count, unsigned *room) {
    if (count < *room)
        return items;
    *room = count ? 2 * count : 2;
    void *grown = arena_alloc(arena, *room * sizeof(void *));
    return count ? memcpy(grown, items, count * sizeof(void *)) : grown;
}
