/* Which local types are hoisted, which file-scope types get an alias, and what the frame is called.
 * A type's needs are found by spelling it, just as emission will. */
#include "plan/planner.h"

#include "base/token.h"
#include "ir/pragma.h"

void names_choose_frame_name(struct planner *planner) {
    const struct source *source = planner->unit->source;
    each (symbol, planner->function->symbols)
        g_hash_table_add(symbol->kind == SYMBOL_TAG ? planner->local_tags : planner->local_names,
                         (char *)symbol->name);
    bool is_taken = g_hash_table_contains(planner->local_names, "co") ||
                    g_hash_table_contains(planner->unit->global_names, "co");
    each_token (token, source, planner->item->begin, planner->item->end)
        is_taken |= token_is(source, token, "co") && token[-1].sign != '.' && !token[-1].is_arrow;
    planner->plan->co = is_taken ? "caw_co" : "co";
}

const char *plan_hoisted_name(const struct plan *plan, const struct symbol *type) {
    return g_hash_table_lookup(plan->hoisted_names, type->owner ? type->owner : type);
}

void names_hoist_type(struct planner *planner, struct symbol *type) {
    struct plan *plan = planner->plan;
    type = type->owner ? type->owner : type;
    if (!planner->function || plan_hoisted_name(plan, type))
        return;
    list_add(planner->arena, plan->hoisted, type);
    g_hash_table_insert(plan->hoisted_names, type,
                        arena_format(planner->arena, "%s_co_local%u%s%s", planner->function->name,
                                     plan->hoisted.count, *type->name ? "_" : "", type->name));
}

/* A tag with no name is spelled with __typeof__, which may hold several names. */
static bool is_hidden(const struct planner *planner, struct alias *alias) {
    const struct source *text = source_from_text(planner->arena, "", alias->meaning);
    bool has_local = false;
    each_token (token, text, 0, text->size) {
        const struct token *before = token == text->tokens ? token : token - 1;
        const char *name = token_text(planner->arena, text, token);
        GHashTable *names =
            token_is_tag_keyword(text, before) ? planner->local_tags : planner->local_names;
        has_local |= before->sign != '.' && g_hash_table_contains(names, name);
        if (g_hash_table_contains(planner->unit->object_macros, name))
            list_add(planner->arena, alias->macros, name);
    }
    return has_local || alias->macros.count;
}

static void alias_if_hidden(struct planner *planner, const char *spelling) {
    struct plan *plan = planner->plan;
    if (g_hash_table_contains(plan->alias_names, spelling))
        return;
    struct alias *alias = arena_make(planner->arena, struct alias, .meaning = spelling);
    if (is_hidden(planner, alias)) {
        list_add(planner->arena, plan->aliases, alias);
        alias->name = arena_format(planner->arena, "%s_co_type%u", planner->function->name,
                                   plan->aliases.count);
    }
    g_hash_table_insert(plan->alias_names, (char *)spelling, (char *)alias->name);
}

static const char *need_name(void *context, const struct type *type) {
    if (!type->local)
        alias_if_hidden(context, spell_source_name(type));
    else if (!type->is_variably_modified)
        names_hoist_type(context, type->local);
    return "";
}

void names_need_type(struct planner *planner, const struct type *type) {
    if (planner->function)
        spell(&(struct spelling){.arena = planner->arena, .name = need_name, .context = planner},
              type, "");
}

void names_need_signature(struct planner *planner, const struct type *type,
                          const struct coro_kind *coro_kind) {
    names_need_type(planner, type);
    names_need_type(planner, result_type(planner->arena, type));
    if (coro_kind && coro_kind->is_generator) {
        names_need_type(planner, coro_kind->yields);
        names_need_type(planner, coro_kind->receives);
    }
}

static void refuse_fixed(const struct planner *planner, const struct mention *mention) {
    const char *name = mention->symbol->name;
    if (mention->is_captured)
        diag_fix(unit_error(planner->unit, mention->begin,
                            "'%s' has to be rewritten here, in an expression that cawait does not "
                            "understand",
                            name),
                 "copy it to a new variable after the last suspension, and use that");
    else if (mention->is_fixed)
        diag_fix(unit_error(planner->unit, mention->begin,
                            "'%s' has to be rewritten here, but a macro hides it", name),
                 "copy it to a new variable, and give that to the macro");
}

/* At file scope a variable stands for a value of its type, or for its constant. */
static void need_mention(struct planner *planner, const struct mention *mention) {
    struct symbol *symbol = mention->symbol;
    if (mention->defines && symbol->is_anonymous_member)
        return;
    refuse_fixed(planner, mention);
    if (symbol_is_type(symbol)) {
        names_hoist_type(planner, symbol);
        return;
    }
    names_need_type(planner, symbol->type);
    if (symbol_is_aligned_at(symbol, mention->begin)) {
        each (alignment, symbol->alignments)
            names_need_at_file_scope(planner, *alignment);
        each (bound, symbol->bounds)
            names_need_at_file_scope(planner, *bound);
    }
    if (symbol->is_constexpr && type_is_scalar(symbol->type))
        names_need_at_file_scope(planner, symbol->definition);
}

void names_need_at_file_scope(struct planner *planner, struct range text) {
    list_add(planner->arena, planner->moved_texts,
             arena_make(planner->arena, struct range, text.begin, text.end));
    each_between (mention, planner->function->mentions, text.begin, text.end)
        need_mention(planner, mention);
    each_between (dummy, planner->function->dummies, text.begin, text.end)
        names_need_type(planner, dummy->type);
}

static void check_layout_pragmas(const struct planner *planner, const struct symbol *type) {
    if (type->kind != SYMBOL_TAG || type->type->kind != TYPE_RECORD)
        return;
    each_between (pragma, planner->function->pragmas, planner->item->begin, type->definition.end)
        if (pragma->kind == PRAGMA_LAYOUT) {
            diag_fix(
                unit_error(planner->unit, type->definition.begin,
                           "this type has to move out of the function, away from its '#pragma %s'",
                           token_text(planner->arena, pragma->text, pragma->text->tokens)),
                "define it at file scope");
            return;
        }
}

void names_finish(struct planner *planner) {
    each (type, planner->plan->hoisted) {
        names_need_at_file_scope(planner, type->definition);
        check_layout_pragmas(planner, type);
    }
}

bool plan_renames(const struct plan *plan, const struct mention *mention) {
    const struct symbol *symbol = mention->symbol;
    if (!symbol_is_type(symbol))
        return symbol->storage->residence;
    return plan_hoisted_name(plan, symbol) && !(mention->defines && symbol->is_anonymous_member);
}

void names_check_text(struct planner *planner, struct range text) {
    if (planner->function)
        each_between (mention, planner->function->mentions, text.begin, text.end) {
            if (mention->begin < text.begin || mention->end > text.end ||
                !plan_renames(planner->plan, mention))
                continue;
            refuse_fixed(planner, mention);
            directives_note_copy(planner, (struct range){text.begin, mention->begin});
            if (mention->defines)
                directives_note_hoisted(planner, (struct range){mention->begin, mention->end});
            text.begin = mention->end;
        }
    directives_note_copy(planner, text);
}
