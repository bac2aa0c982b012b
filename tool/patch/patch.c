#include "patch/patch.h"

#include "patch/unified.h"
#include "patch/words.h"

struct patch *patch_new(struct arena *arena) {
    return arena_make(arena, struct patch, arena, .files = files_new(arena));
}

struct wish *patch_wish(struct patch *patch, struct wish wish) {
    struct wish *copy = memcpy(arena_alloc(patch->arena, sizeof wish), &wish, sizeof wish);
    copy->name = g_intern_string(wish.name);
    copy->result = g_intern_string(wish.result);
    list_add(patch->arena, patch->wishes, copy);
    return copy;
}

static int compare_files(const void *a, const void *b) {
    return strcmp((*(struct file *const *)a)->path, (*(struct file *const *)b)->path);
}

GString *patch_text(struct patch *patch) {
    g_autoptr(GString) text = g_string_new(NULL);
    list_sort(patch->files.all, compare_files);
    each (file, patch->files.all)
        if (file->edits.count &&
            !unified_append(patch->arena, text, file, words_spell(patch->arena, file)))
            return NULL;
    return g_steal_pointer(&text);
}
