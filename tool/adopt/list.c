#include "adopt/list.h"

#include "base/source.h"

#include <stdlib.h>

#define TITLE "# cawait adopt, version "
#define VERSION "1"

static const char *const KINDS[] = {"barrier", "carrier", "file",    "function",
                                    "main",    "plain",   "pointer", NULL};

/* Free of links, as far as it exists. */
static char *real_path(const char *path) {
    char *resolved = realpath(path, NULL);
    return resolved ? resolved : g_canonicalize_filename(path, NULL);
}

struct adoption_list *list_new(struct arena *arena, const char *path) {
    g_autofree char *written = g_path_get_dirname(path), *directory = real_path(written);
    return arena_make(arena, struct adoption_list, arena, path,
                      arena_format(arena, "%s", directory), .index = arena_names(arena));
}

void list_enter(struct adoption_list *list, const char *kind, const char *name,
                const char *reason) {
    struct arena *arena = list->arena;
    if (list_find(list, kind, name))
        return;
    struct list_entry *entry =
        arena_make(arena, struct list_entry, g_intern_string(kind), arena_format(arena, "%s", name),
                   arena_format(arena, "%s", reason));
    list_add(arena, list->entries, entry);
    g_hash_table_insert(list->index, arena_format(arena, "%s\t%s", kind, name), entry);
}

const struct list_entry *list_find(const struct adoption_list *list, const char *kind,
                                   const char *name) {
    g_autofree char *key = g_strconcat(kind, "\t", name, NULL);
    return g_hash_table_lookup(list->index, key);
}

struct adoption_list *list_read(struct arena *arena, const char *path, const char **problem) {
    const struct source *source = source_load(arena, path, problem);
    if (!source)
        return NULL;
    if (!g_str_has_prefix(source->text, TITLE VERSION "\n")) {
        *problem = g_str_has_prefix(source->text, TITLE)
                       ? "it is from another version of cawait; run 'cawait adopt' again"
                       : "it does not start as a list from 'cawait adopt' does";
        return NULL;
    }
    struct adoption_list *list = list_new(arena, path);
    g_auto(GStrv) lines = g_strsplit(source->text, "\n", -1);
    for (unsigned i = 1; lines[i]; i++) {
        g_auto(GStrv) fields = g_strsplit(lines[i], "\t", 3);
        if (g_strv_length(fields) == 3 && g_strv_contains(KINDS, fields[0])) {
            list_enter(list, fields[0], fields[1], fields[2]);
        } else if (*lines[i]) {
            *problem = arena_format(arena, "line %u is no entry; run 'cawait adopt' again", i + 1);
            return NULL;
        }
    }
    return list;
}

static int compare_entries(const void *left, const void *right) {
    const struct list_entry *a = *(struct list_entry *const *)left;
    const struct list_entry *b = *(struct list_entry *const *)right;
    return a->kind != b->kind ? strcmp(a->kind, b->kind) : strcmp(a->name, b->name);
}

GString *list_text(const struct adoption_list *list) {
    GString *text = g_string_new(TITLE VERSION "\n");
    list_sort(list->entries, compare_entries);
    each (entry, list->entries)
        g_string_append_printf(text, "%s\t%s\t%s\n", entry->kind, entry->name, entry->reason);
    return text;
}

bool list_has_file(const struct adoption_list *list, const char *name) {
    return list_find(list, "file", name) || list_find(list, "main", name);
}

const char *list_name_of_file(const struct adoption_list *list, const char *path) {
    g_autofree char *file = real_path(path);
    g_autofree char *directory = g_build_filename(list->directory, "/", NULL);
    size_t common = 0;
    for (size_t i = 0; directory[i] && directory[i] == file[i]; i++)
        common = file[i] == '/' ? i + 1 : common;
    GString *name = g_string_new(NULL);
    for (const char *at = directory + common; *at; at++)
        g_string_append(name, *at == '/' ? "../" : "");
    g_autofree char *escaped = g_strescape(file + common, "\"");
    return arena_take(list->arena, g_string_append(name, escaped));
}

/* Reasons, and barriers, which each file works out for itself, bind no other file. */
static const char *digest_of(const struct adoption_list *list) {
    g_autoptr(GString) text = g_string_new(NULL);
    list_sort(list->entries, compare_entries);
    each (entry, list->entries)
        if (!g_str_equal(entry->kind, "barrier"))
            g_string_append_printf(text, "%s\t%s\n", entry->kind, entry->name);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
    return arena_format(list->arena, "%.8s", digest);
}

struct seal list_seal(const struct adoption_list *list, const char *file) {
    const char *digest = digest_of(list);
    LIST(const char) ring = {0};
    unsigned own = 0;
    bool has_main = false;
    each (entry, list->entries) {
        bool is_main = g_str_equal(entry->kind, "main");
        if (!is_main && !g_str_equal(entry->kind, "file"))
            continue;
        /* A program links just one of the files that define main, so they share a place. */
        if (!(is_main && has_main)) {
            g_autofree char *base =
                g_path_get_basename(is_main ? "the file with main" : entry->name);
            g_strcanon(base, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
            list_add(list->arena, ring,
                     arena_format(list->arena, "caw__build_%s_with_the_current_adopt_list_%s_%u",
                                  base, digest, ring.count));
        }
        has_main |= is_main;
        own = g_str_equal(entry->name, file) ? ring.count - 1 : own;
    }
    return ring.count ? (struct seal){ring.at[own], ring.at[(own + 1) % ring.count]}
                      : (struct seal){0};
}
