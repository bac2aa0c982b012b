/* A file may use `struct f_co` and the f_co_ entry points, which do not exist until it has been
 * translated. Stand-ins for them are put where the real ones will be, for the parse alone. */
#include "front/reader.h"

#include "base/token.h"
#include "ir/entries.h"

static struct function *owner_of(struct reader *reader, const char *name, bool *is_entry) {
    for (const char *at = name; (at = strstr(at, "_co")); at++) {
        *is_entry = entry_is_public_suffix(at + strlen("_co"));
        if (at[3] && !*is_entry)
            continue;
        struct function *function = g_hash_table_lookup(
            reader->unit->functions_by_name, arena_copy(reader->arena, name, (size_t)(at - name)));
        if (function && function->coro_kind)
            return function;
    }
    return NULL;
}

bool placeholders_stand_for(struct reader *reader, const char *name) {
    bool is_entry = false;
    const struct function *owner = owner_of(reader, name, &is_entry);
    return owner && is_entry && !owner->header_order;
}

static void add_edit(struct reader *reader, edit_list *edits, unsigned at, const char *text) {
    list_add(reader->arena, *edits, edit_new(reader->arena, at, at, text));
}

static const char *stand_ins(struct reader *reader, const struct function *function) {
    const struct spelling how = {.arena = reader->arena};
    GString *text = g_string_new(NULL);
    if (function->item)
        g_string_append_printf(
            text, " CAW__PLACEHOLDER(struct %s_co { caw_coro %shead; };", function->name,
            g_hash_table_contains(reader->unit->object_macros, "head") ? "caw_" : "");
    each_entry (entry)
        if (entry_is_public(entry) && entry_applies(function, entry) &&
            (function->item || entry == ENTRY_NEW))
            g_string_append_printf(text, " %s;", entry_signature(&how, function, entry, ""));
    g_string_append(text, function->item ? ")" : " ");
    return arena_take(reader->arena, text);
}

static unsigned start_of_item_at(const struct unit *unit, unsigned offset) {
    unsigned index = list_search(unit->items, begin, offset + 1);
    return index ? unit->items.at[index - 1]->begin : 0;
}

void placeholders_note_uses(struct reader *reader) {
    GHashTableIter functions;
    g_hash_table_iter_init(&functions, reader->unit->functions_by_name);
    for (void *name, *value; g_hash_table_iter_next(&functions, &name, &value);) {
        bool is_entry = false;
        struct function *owner = owner_of(reader, name, &is_entry);
        if (owner && is_entry && ((struct function *)value)->is_named)
            owner->has_named_entries = true;
    }
}

edit_list placeholders_edits(struct reader *reader) {
    struct unit *unit = reader->unit;
    edit_list edits = {0};
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    each_token (token, unit->source, 0, unit->source->size) {
        const char *text = unit->source->text + token->begin;
        if (token->kind != TOKEN_NAME || !g_strstr_len(text, token->end - token->begin, "_co"))
            continue;
        bool is_entry = false;
        const char *name = token_text(reader->arena, unit->source, token);
        struct function *function = owner_of(reader, name, &is_entry);
        if (!function)
            continue;
        bool is_declared = g_hash_table_contains(unit->global_names, name);
        if (!is_declared && g_hash_table_add(named, function) && !function->item && is_entry &&
            !function->header_order)
            add_edit(reader, &edits, start_of_item_at(unit, token->begin),
                     stand_ins(reader, function));
    }
    /* A macro may paste the names together; caw_frame does. */
    bool some_are_pasted = parse_has_error(&reader->parse, "_co");
    each (function, unit->functions)
        if (function->coro_kind && !function->header_order &&
            (some_are_pasted || g_hash_table_contains(named, function)))
            add_edit(reader, &edits, function->item->end, stand_ins(reader, function));
    return edits;
}
