/* Where a function's text names its own symbols, so that those places can be rewritten. */
#include "front/reader.h"

#include "base/token.h"

#include <limits.h>

void mentions_exclude(struct reader *reader, unsigned offset) {
    g_hash_table_add(reader->other_names, OFFSET_KEY(offset));
}

static struct mention *add(struct reader *reader, struct function *function, struct symbol *symbol,
                           unsigned begin) {
    const struct source *source = reader->unit->source;
    const struct token *token = token_at(source, begin);
    const struct invocation *invocation = unit_invocation_at(reader->unit, begin);
    bool is_written = token->begin == begin && token_is(source, token, symbol->name);
    bool is_fixed = !is_written ||
                    (invocation && (!invocation->passes_arguments || invocation->begin == begin));
    struct mention *mention = arena_make(reader->arena, struct mention, .begin = begin,
                                         .end = token->end, .symbol = symbol, .is_fixed = is_fixed);
    list_add(reader->arena, function->mentions, mention);
    return mention;
}

void mentions_add(struct reader *reader, struct symbol *symbol, CXSourceLocation location) {
    unsigned begin = place_offset(reader, location);
    if (reader->function && begin != UINT_MAX && *symbol->name)
        add(reader, reader->function, symbol, begin);
}

void mentions_capture_last(struct reader *reader) {
    if (reader->function && reader->function->mentions.count) {
        struct mention *last = list_last(reader->function->mentions);
        last->is_captured = last->is_fixed = true;
    }
}

void mentions_add_definition(struct reader *reader, struct symbol *tag) {
    struct mention *mention = add(reader, reader->function, tag, tag->definition.begin);
    mention->end = tag->definition.end;
    mention->defines = true;
    mention->is_fixed = unit_invocation_at(reader->unit, mention->begin) ||
                        unit_invocation_at(reader->unit, mention->end - 1);
}

static struct symbol *resolve(const symbol_list *candidates, unsigned offset, bool wants_tag) {
    for (unsigned i = list_search(*candidates, at, offset + 1); i-- > 0;) {
        struct symbol *symbol = candidates->at[i];
        if (offset < symbol->extent->visible_until && (symbol->kind == SYMBOL_TAG) == wants_tag)
            return symbol;
    }
    return NULL;
}

static int compare_symbols(const void *a, const void *b) {
    return ORDER((*(struct symbol *const *)a)->at, (*(struct symbol *const *)b)->at);
}

static GHashTable *index_by_name(struct reader *reader, struct function *function) {
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    list_sort(function->symbols, compare_symbols);
    each (symbol, function->symbols) {
        symbol_list *same = g_hash_table_lookup(index, symbol->name);
        if (!same) {
            same = arena_alloc(reader->arena, sizeof *same);
            g_hash_table_insert(index, (char *)symbol->name, same);
        }
        list_add(reader->arena, *same, symbol);
    }
    return index;
}

/* In `__attribute__((a, b(x)))` and `[[a, gnu::b(x)]]`, only x can be a mention. */
static void exclude_attribute_names(struct reader *reader, const struct token *token) {
    const struct source *source = reader->unit->source;
    if (token_is_attribute(source, token))
        token++;
    else if (token->sign != '[')
        return;
    if (token->kind == TOKEN_END || token[1].sign != token->sign)
        return;
    const struct token *end = token_closer(token + 1);
    for (token += 2; token < end; token = token_closer(token) + 1)
        mentions_exclude(reader, token->begin);
}

/* libclang does not visit the names in _Alignas, attributes or the types of a _Generic, and a macro
 * may drop its argument under these flags only. */
static void add_hidden(struct reader *reader, struct function *function) {
    const struct source *source = reader->unit->source;
    g_autoptr(GHashTable) by_name = index_by_name(reader, function);
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    each (mention, function->mentions)
        g_hash_table_add(known, OFFSET_KEY(mention->begin));
    each_token (token, source, function->body->begin + 1, function->body->end) {
        exclude_attribute_names(reader, token);
        if (token->kind != TOKEN_NAME || token[-1].sign == '.' || token[-1].is_arrow ||
            g_hash_table_contains(known, OFFSET_KEY(token->begin)) ||
            g_hash_table_contains(reader->other_names, OFFSET_KEY(token->begin)) ||
            g_hash_table_contains(reader->invocation_ends, OFFSET_KEY(token->begin)))
            continue;
        const symbol_list *candidates =
            g_hash_table_lookup(by_name, token_text(reader->arena, source, token));
        struct symbol *symbol =
            candidates ? resolve(candidates, token->begin, token_is_tag_keyword(source, token - 1))
                       : NULL;
        if (!symbol)
            continue;
        add(reader, function, symbol, token->begin)->is_hidden = true;
    }
}

static int compare_mentions(const void *left, const void *right) {
    const struct mention *a = *(struct mention *const *)left, *b = *(struct mention *const *)right;
    return a->begin != b->begin ? ORDER(a->begin, b->begin) : ORDER(b->defines, a->defines);
}

void mentions_complete(struct reader *reader, struct function *function) {
    add_hidden(reader, function);
    list_sort(function->mentions, compare_mentions);
    for (unsigned first = 0, end; first < function->mentions.count; first = end) {
        struct mention **at = function->mentions.at;
        /* A macro may use one argument in several roles. */
        bool is_ambiguous =
            !at[first]->defines && unit_invocation_at(reader->unit, at[first]->begin) &&
            g_hash_table_contains(reader->other_names, OFFSET_KEY(at[first]->begin));
        for (end = first; end < function->mentions.count && at[end]->begin == at[first]->begin;
             end++)
            is_ambiguous |= at[end]->symbol != at[first]->symbol;
        for (unsigned i = first; i < end; i++)
            at[i]->is_fixed |= is_ambiguous;
    }
}
