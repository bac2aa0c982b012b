#include "inspect/causes.h"

#include "adopt/verdict.h"
#include "inspect/builder.h"

void causes_add(struct arena *arena, struct model_coroutine *coroutine,
                const struct adoption_list *list, const char *name, GHashTable *listed) {
    /* Only a list that was edited by hand can lead in a circle. */
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const struct list_entry *entry = list_find(list, "function", name);
    while (entry && g_hash_table_add(seen, (void *)entry)) {
        size_t length = 0;
        const struct list_entry *origin = verdict_listed_origin(list, entry, &length);
        const struct model_coroutine *known = g_hash_table_lookup(listed, entry->name);
        list_add(
            arena, coroutine->causes,
            arena_make(arena, struct model_cause,
                       known ? known->id : listing_text(arena, entry->name, strlen(entry->name)),
                       entry->kind, listing_text(arena, entry->reason, length), known));
        entry = origin;
    }
}
