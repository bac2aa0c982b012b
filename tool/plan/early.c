/* A caller that embeds a coroutine which is defined below it needs that frame's struct first. The
 * struct moves up with its aliases, its hoisted types and the prototypes of its entry points, so it
 * can go no higher than the last place that gives one of their names its meaning. */
#include "plan/planner.h"

#include "base/token.h"

struct search {
    const struct unit *unit;
    const struct item *item;
    unsigned earliest;
    GHashTable *seen; /* the names of the text that is being read */
    /* Together these let a text reach a structure that it does not name, as in sizeof *p. */
    bool measures, has_operand, dereferences;
};

/* What comes after the coroutine cannot matter to it. */
static void wait_for(struct search *search, unsigned offset) {
    if (offset <= search->item->end)
        search->earliest = MAX(search->earliest, offset);
}

static void wait_for_last(struct search *search, const milestone_list *milestones) {
    unsigned after = list_search(*milestones, end, search->item->begin + 1);
    if (after)
        wait_for(search, milestones->at[after - 1]->end);
}

static void stay(struct search *search) {
    wait_for(search, search->item->end);
}

/* For any name that is printed, since a macro could replace it. */
static const struct landmark *need_word(struct search *search, const char *name) {
    static const struct landmark unknown;
    const struct landmark *landmark = g_hash_table_lookup(search->unit->landmarks.by_name, name);
    landmark = landmark ? landmark : &unknown;
    unsigned after = list_search(landmark->changes, begin, search->item->begin);
    if (after)
        wait_for(search, landmark->changes.at[after - 1]->end);
    if (landmark->is_macro || g_hash_table_contains(search->unit->object_macros, name))
        wait_for_last(search, &search->unit->landmarks.pragmas);
    return landmark;
}

static bool depends_on_place(const char *name) {
    static const char *const names[] = {
        "__LINE__",           "__COUNTER__",         "__FILE__", "__FILE_NAME__",  "__func__",
        "__FUNCTION__",       "__PRETTY_FUNCTION__", "_Pragma",  "__builtin_LINE", "__builtin_FILE",
        "__builtin_FUNCTION", "__INCLUDE_LEVEL__",   NULL};
    return g_strv_contains(names, name);
}

static bool is_measure(const char *name) {
    static const char *const parts[] = {"sizeof", "typeof", "lignof", "offsetof", "_Generic"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (strstr(name, parts[i]))
            return true;
    return false;
}

static void need_name(struct search *search, const char *name) {
    if (!g_hash_table_add(search->seen, (char *)name))
        return;
    const struct landmark *landmark = need_word(search, name);
    wait_for(search, landmark->declared);
    wait_for(search, landmark->tag_declared);
    wait_for(search, landmark->completed);
    if (landmark->record)
        wait_for(search, landmark->record->completed);
    if (landmark->pastes || depends_on_place(name))
        stay(search);
    search->measures |= is_measure(name);
    search->has_operand |= landmark->has_type;
    search->dereferences |= landmark->is_macro;
    each (inner, landmark->expansion)
        need_name(search, inner);
}

static void need_tokens(struct search *search, const struct source *source, struct range text,
                        bool has_locals) {
    g_hash_table_remove_all(search->seen);
    search->measures = search->dereferences = false;
    search->has_operand = has_locals;
    each_token (token, source, text.begin, text.end) {
        if (token->kind == TOKEN_NAME)
            need_name(search, token_text(search->unit->arena, source, token));
        search->dereferences |= token->sign == '*' || token->sign == '[' || token->is_arrow;
    }
    if (search->measures && search->has_operand && search->dereferences)
        wait_for_last(search, &search->unit->landmarks.records);
}

static void need_string(struct search *search, const char *text) {
    if (!*text)
        return;
    const struct source *source = source_from_text(search->unit->arena, "", text);
    need_tokens(search, source, (struct range){0, source->size}, false);
}

enum need { NEEDS_NAME, NEEDS_DECLARATION, NEEDS_SIZE };

/* A member may be the first to name a tag that it points at. A parameter may not. */
static void need_tag(struct search *search, const struct type *type, enum need need) {
    const char *spelling = spell_source_name(type), *space = strchr(spelling, ' ');
    if (need == NEEDS_SIZE || type->kind != TYPE_RECORD || !space || strchr(spelling, '(')) {
        need_string(search, spelling);
        return;
    }
    const struct landmark *landmark = need_word(search, space + 1);
    if (need == NEEDS_DECLARATION)
        wait_for(search, landmark->tag_declared);
}

static void need_type(struct search *search, const struct type *type, enum need need) {
    if (type->local)
        return; /* its definition is among the texts */
    if (type->meaning && need == NEEDS_SIZE) {
        need_string(search, type->name);
    } else if (type->meaning) {
        wait_for(search, need_word(search, type->name)->declared);
    } else if (type->tag) {
        need_tag(search, type, need);
    } else if (type->kind == TYPE_POINTER || type->kind == TYPE_FUNCTION) {
        need_type(search, type->target, need == NEEDS_DECLARATION ? need : NEEDS_NAME);
        each (parameter, type->parameters)
            need_type(search, parameter, NEEDS_DECLARATION);
    } else if (type->target) {
        need_type(search, type->target, NEEDS_SIZE);
    } else if (type->kind == TYPE_OTHER) {
        need_string(search, type->name);
    }
}

static void need_text(struct search *search, struct range text) {
    const struct source *source = search->unit->source;
    bool has_locals = false;
    each_between (directive, source->directives, text.begin, text.end)
        stay(search);
    each_between (mention, search->item->function->mentions, text.begin, text.end) {
        has_locals |= !mention->defines && mention->symbol->kind != SYMBOL_ENUMERATOR;
        if (!symbol_is_type(mention->symbol))
            need_type(search, mention->symbol->type, NEEDS_SIZE);
    }
    each_between (dummy, search->item->function->dummies, text.begin, text.end)
        need_type(search, dummy->type, NEEDS_SIZE);
    need_tokens(search, source, text, has_locals);
}

static void need_signature(struct search *search, const struct function *function) {
    struct arena *arena = search->unit->arena;
    need_type(search, function->type, NEEDS_DECLARATION);
    need_type(search, function->type->target, NEEDS_SIZE);
    each (parameter, function->parameters)
        need_word(search, parameter->name);
    if (function->coro_kind->is_generator)
        need_type(search, function->coro_kind->yields, NEEDS_DECLARATION);
    need_string(search, attributes_text(arena, &function->attributes, ROLE_ENTRY));
}

static void need_fields(struct search *search, const struct machine *machine) {
    each (wait, machine->primitives) {
        need_string(search, arena_format(search->unit->arena, "%s_co_wait", wait->name));
        each (parameter, wait->type->parameters)
            need_type(search, parameter, NEEDS_SIZE);
    }
    each (field, machine->fields) {
        need_word(search, field->name);
        need_type(search, field->type, NEEDS_SIZE);
        if (field->symbol)
            need_string(search, attributes_text(search->unit->arena, &field->symbol->attributes,
                                                ROLE_FIELD));
    }
}

unsigned early_limit(const struct planner *planner) {
    const struct plan *plan = planner->plan;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    struct search search = {.unit = planner->unit, .item = planner->item, .seen = seen};
    need_signature(&search, planner->function);
    need_fields(&search, planner->function->machine);
    each (alias, plan->aliases)
        need_string(&search, alias->meaning);
    each (text, planner->moved_texts)
        need_text(&search, *text);
    if (plan->hoisted.count)
        wait_for_last(&search, &planner->unit->landmarks.pragmas);
    each (callee, plan->held)
        wait_for(&search, callee->machine->earliest);
    return search.earliest;
}

/* The #if of the outermost conditional that holds `offset` and ends before `end`; or else `offset`.
 * A build that skips the caller there may still need the frame. */
static unsigned out_of_conditionals(const struct unit *unit, unsigned offset, unsigned end) {
    unsigned after = list_search(unit->landmarks.conditionals, begin, offset);
    const struct conditional *around = after ? unit->landmarks.conditionals.at[after - 1] : NULL;
    unsigned place = offset;
    for (; around && around->end <= end; around = around->outer)
        if (around->end > offset && around->is_at_file_scope)
            place = around->begin;
    return place;
}

static int compare_frames(const void *left, const void *right) {
    const struct item *a = *(struct item *const *)left, *b = *(struct item *const *)right;
    return a->plan->frame_at != b->plan->frame_at ? ORDER(a->plan->frame_at, b->plan->frame_at)
                                                  : ORDER(a->turn, b->turn);
}

/* Callers come first here, so each frame has its place before it moves those that it holds. */
void early_place_frames(struct unit *unit, item_list schedule) {
    for (unsigned i = schedule.count; i--;) {
        struct item *item = schedule.at[i];
        if (!item->plan)
            continue;
        if (plan_frame_is_early(item->plan))
            list_add(unit->arena, unit->early_frames, item);
        each (callee, item->plan->held) {
            struct plan *plan = (struct plan *)callee->item->plan;
            unsigned at = item->plan->frame_at;
            if (at >= plan->frame_at)
                continue;
            unsigned outside = out_of_conditionals(unit, at, callee->item->begin);
            plan->frame_at = outside >= callee->machine->earliest ? outside : at;
        }
    }
    list_sort(unit->early_frames, compare_frames);
}

bool plan_frame_is_early(const struct plan *plan) {
    return plan->function && plan->frame_at < plan->function->item->begin;
}
