#include "inspect/causes.h"

#include "adopt/verdict.h"
#include "inspect/builder.h"

static bool calls(const struct model_coroutine *coroutine, const struct list_entry *callee) {
    each (call, coroutine->calls)
        if (callee && g_str_has_suffix(callee->name, call->callee))
            return true;
    return false;
}

static const char *readable_name(struct arena *arena, const struct list_entry *entry) {
    g_autofree char *name = g_strcompress(entry->name);
    return listing_text(arena, name, strlen(name));
}

void causes_add(struct arena *arena, struct model_coroutine *coroutine,
                const struct adoption_list *list, const char *name, GHashTable *listed) {
    /* Only a list that was edited by hand can lead in a circle. */
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const struct list_entry *entry = list_find(list, "function", name);
    /* The list has one reason for all the functions of a name. */
    if (entry && !g_hash_table_lookup(listed, name) &&
        !calls(coroutine, verdict_listed_origin(list, entry, &(size_t){0})))
        list_add(arena, coroutine->causes,
                 arena_make(arena, struct model_cause, coroutine->id, entry->kind,
                            "shares its name with another", coroutine));
    while (entry && g_hash_table_add(seen, (void *)entry)) {
        size_t length = 0;
        const struct list_entry *origin = verdict_listed_origin(list, entry, &length);
        const struct model_coroutine *known = g_hash_table_lookup(listed, entry->name);
        list_add(arena, coroutine->causes,
                 arena_make(arena, struct model_cause,
                            known ? known->id : readable_name(arena, entry), entry->kind,
                            listing_text(arena, entry->reason, length), known));
        entry = origin;
    }
}
