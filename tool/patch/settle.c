/* Gives each wish the first of its choices that all agree on, or says what to write by hand. */
#include "patch/patch.h"

#define FORMAT(...) arena_format(settling->arena, __VA_ARGS__)
#define TWIN_SUFFIX "_async"

enum need { NEED_ANY, NEED_NOTHING, NEED_WORD, NEED_INLINE };

/* What the wishes that share a text need of it. */
struct tally {
    enum need need;
    const char *result;
    bool is_mixed, has_postfix, is_done;
};

struct warning {
    struct position position;
    const char *text;
};

struct settling {
    struct arena *arena;
    const struct graph *graph;
    GHashTable *tallies[FORM_COUNT]; /* by token */
    GHashTable *twins;               /* the set of those that have been declared */
    LIST(struct warning) warnings;
};

static const struct slot *slot_of(const struct graph *graph, const struct subject *subject) {
    if (!subject->whole)
        return subject->name ? g_hash_table_lookup(graph->by_name, subject->name) : subject->slot;
    const struct slot *whole = slot_of(graph, subject->whole);
    return whole && whole->parts && subject->index < whole->parts->len
               ? whole->parts->pdata[subject->index]
               : NULL;
}

static bool is_unused(const struct graph *graph, const struct subject *subject) {
    return subject->whole ? is_unused(graph, subject->whole)
                          : subject->is_private && !slot_of(graph, subject);
}

/* A carrier never waits, so a coroutine may as well await it. */
static bool runs_inline(const struct wish *call, const struct slot *callee) {
    return call->is_barrier ||
           (!slot_has(callee, MARK_WAITS) && !slot_has(call->function, MARK_ASYNC));
}

static enum need need_of(const struct graph *graph, const struct wish *wish) {
    const struct slot *slot = wish->subject ? slot_of(graph, wish->subject) : NULL;
    bool is_async = slot && slot_has(slot, MARK_ASYNC);
    switch (wish->kind) {
    case WISH_ASYNC:
        if (!is_async && (wish->is_indifferent || is_unused(graph, wish->subject)))
            return NEED_ANY;
        return is_async ? NEED_WORD : NEED_NOTHING;
    case WISH_CALL:
        if (is_async && runs_inline(wish, slot))
            return NEED_INLINE;
        return is_async && !wish->has_await ? NEED_WORD : NEED_NOTHING;
    case WISH_REMOVAL:
        return !is_async || runs_inline(wish, slot) ? NEED_WORD : NEED_NOTHING;
    case WISH_STAND_IN:
        return is_async && !slot_has(wish->function, MARK_ASYNC) ? NEED_WORD : NEED_NOTHING;
    default:
        return NEED_NOTHING;
    }
}

static struct tally *tally_of(struct settling *settling, const struct choice *choice) {
    GHashTable *tallies = settling->tallies[choice->form];
    struct tally *tally = g_hash_table_lookup(tallies, choice->key.token);
    if (!tally) {
        tally = arena_alloc(settling->arena, sizeof *tally);
        g_hash_table_insert(tallies, (void *)choice->key.token, tally);
    }
    return tally;
}

static void vote(struct tally *tally, const struct wish *wish, enum need need) {
    const char *result = need == NEED_INLINE ? wish->result : NULL;
    tally->is_mixed |= tally->need != NEED_ANY && (tally->need != need || tally->result != result);
    tally->has_postfix |= wish->has_postfix;
    tally->need = need;
    tally->result = result;
}

/* Until the edits are sorted, `new_begin` ranks those at one place. */
static void replace(struct settling *settling, struct file *file, unsigned begin, unsigned end,
                    const char *text, unsigned rank) {
    list_add(settling->arena, file->edits, edit_new(settling->arena, begin, end, text));
    list_last(file->edits)->new_begin = rank;
}

/* What closes comes before what opens, and the longer of two calls is the outer. */
static void wrap(struct settling *settling, const struct choice *choice, const char *before,
                 const char *after) {
    struct file *file = choice->first.file;
    unsigned begin = choice->first.token->begin, reach = choice->key.token->begin;
    replace(settling, file, begin, begin, before, UINT_MAX - 1 - reach);
    if (*after) {
        unsigned end = (choice->last.file ? choice->last : choice->first).token->end;
        replace(settling, file, end, end, after, SOURCE_MAX_BYTES - begin);
    }
}

static void write_call(struct settling *settling, const struct wish *wish,
                       const struct choice *choice, const struct tally *tally) {
    const char *panic = FORMAT("caw_panic(\"'%s' cannot wait here\")", wish->name);
    if (tally->need == NEED_WORD)
        wrap(settling, choice, tally->has_postfix ? "($await " : "$await ",
             tally->has_postfix ? ")" : "");
    else if (!wish->result)
        wrap(settling, choice, "(caw_run_inline(", FORMAT(") ? %s : (void)0)", panic));
    else
        wrap(settling, choice,
             FORMAT("__extension__({ %s; if (caw_run_inline(" RESULT_NAME " = ", wish->result),
             FORMAT(")) %s; " RESULT_NAME "; })", panic));
}

static void write_twin(struct settling *settling, const struct choice *choice) {
    const char *name = spot_text(settling->arena, choice->first);
    unsigned at = choice->first.token->end;
    replace(settling, choice->first.file, at, at, TWIN_SUFFIX, 0);
    if (!g_hash_table_add(settling->twins, FORMAT("%p %s", (void *)choice->last.token, name)))
        return;
    at = choice->last.token->end;
    const char *rest = choice->last.file->text->text + at;
    size_t length = strcspn(rest, "\n");
    if (rest[strspn(rest, " \t")] == '/' && g_strstr_len(rest, (gssize)length, "*/"))
        at += rest[length - 1] == '/' ? length : 0; /* the comment belongs to the typedef */
    replace(settling, choice->last.file, at, at,
            FORMAT("\ntypedef $async %s %s" TWIN_SUFFIX ";", name, name), 0);
}

static void write_choice(struct settling *settling, const struct wish *wish,
                         const struct choice *choice, const struct tally *tally) {
    struct spot spot = choice->first;
    if (choice->form == FORM_CALL) {
        write_call(settling, wish, choice, tally);
    } else if (choice->form == FORM_TWIN) {
        write_twin(settling, choice);
    } else if (choice->form == FORM_REMOVAL) {
        size_t blanks = strspn(spot.file->text->text + spot.token->end, " \t");
        replace(settling, spot.file, spot.token->begin, spot.token->end + blanks, "", UINT_MAX);
    } else if (choice->form == FORM_IN_FRONT || spot_is(spot_step(spot, -1), "*,(")) {
        wrap(settling, choice, "$async ", "");
    } else { /* it would be one of the specifiers */
        wrap(settling, choice, "($async ", ")");
    }
}

static bool is_writable(const struct choice *choice, const struct tally *tally) {
    bool needs_end = choice->form == FORM_TWIN || tally->need == NEED_INLINE || tally->has_postfix;
    return choice->first.file->name && !tally->is_mixed &&
           (!needs_end || (choice->last.file && choice->last.file->name));
}

/* A parameter can have the word itself. But the type of its function does not show that, and has to
 * agree with the type of any pointer that gets the function. */
static bool may_have_twin(const struct graph *graph, const struct wish *wish) {
    if (wish->needs_typedef)
        return true;
    each (edge, slot_of(graph, wish->subject->whole)->edges)
        if (edge->kind == EDGE_ONE_WAY)
            return true;
    return false;
}

static bool grant(struct settling *settling, const struct wish *wish, enum need need) {
    each (choice, wish->choices) {
        struct tally *tally = tally_of(settling, choice);
        if (tally->need != need || !is_writable(choice, tally) ||
            (choice->form == FORM_TWIN && !may_have_twin(settling->graph, wish)))
            continue;
        if (!tally->is_done)
            write_choice(settling, wish, choice, tally);
        tally->is_done = true;
        return true;
    }
    return false;
}

static const char *describe(struct settling *settling, const struct wish *wish) {
    if (wish->kind == WISH_CALL || wish->kind == WISH_REMOVAL)
        return FORMAT("the call of '%s'", wish->name);
    return *wish->name ? FORMAT("'%s'", wish->name) : "this type";
}

static const char *advice(const struct wish *wish, enum need need) {
    if (wish->kind == WISH_STAND_IN)
        return "cast it to a typedef that has 'async' first; without that, a call of the pointer "
               "will crash";
    if (wish->kind == WISH_REMOVAL)
        return "remove its 'await'";
    if (wish->kind == WISH_ASYNC)
        return wish->needs_typedef ? "write the pointer's type as a typedef that has 'async'"
                                   : "write 'async' on this declaration";
    if (need == NEED_WORD)
        return "put 'await' in front of the call";
    return wish->is_variadic_elsewhere
               ? "await it in a new coroutine with fixed parameters, and call that with "
                 "'caw_run_inline(result = call)'"
               : "run the call with 'caw_run_inline(result = call)'";
}

/* The macro whose text would have had to change, or "". */
static const char *macro_in_the_way(struct settling *settling, const struct wish *wish) {
    const struct origin *origin = &wish->origin;
    each (choice, wish->choices)
        if (spot_macro(choice->first).file)
            return spot_text(settling->arena, spot_macro(choice->first));
    return spot_text(settling->arena, origin->macro.file ? origin->macro : origin->outermost_macro);
}

static const char *obstacle(struct settling *settling, const struct wish *wish, enum need need) {
    const char *what = describe(settling, wish), *macro = macro_in_the_way(settling, wish);
    const struct file *file = wish->origin.written.file;
    if (wish->kind == WISH_STAND_IN)
        return FORMAT("the plain function %s loses its type here, and becomes an async pointer",
                      what);
    if (need == NEED_INLINE && wish->is_variadic_elsewhere)
        return FORMAT("%s must not wait, and caw_run_inline cannot pass variable arguments", what);
    if (file && !file->name)
        return FORMAT("%s is outside the current directory, so the patch cannot edit it", what);
    if (wish->needs_typedef && !wish->choices.count)
        return "an async pointer needs a typedef here, and has none that the patch can edit";
    if (*macro)
        return FORMAT("the macro '%s' keeps %s from being edited", macro, what);
    if (wish->choices.count)
        return FORMAT("%s shares its text with a plain use, so it cannot be edited", what);
    return FORMAT("the text of %s cannot be found", what);
}

static void warn(struct settling *settling, const struct wish *wish, enum need need) {
    struct spot spot = wish->origin.written;
    struct position at = spot.file ? spot_position(spot) : wish->site;
    bool is_in_macro = wish->kind == WISH_CALL && *macro_in_the_way(settling, wish);
    const char *text =
        FORMAT("%s:%u:%u: warning: %s\n      = fix: %s%s\n", at.file, at.line, at.column,
               obstacle(settling, wish, need), is_in_macro ? "write the macro out here, and " : "",
               advice(wish, need));
    list_add(settling->arena, settling->warnings,
             arena_make(settling->arena, struct warning, at, text));
}

static int compare_warnings(const void *left, const void *right) {
    const struct warning *a = *(struct warning *const *)left, *b = *(struct warning *const *)right;
    int order = strcmp(a->position.file, b->position.file);
    order = order ? order : ORDER(a->position.line, b->position.line);
    order = order ? order : ORDER(a->position.column, b->position.column);
    return order ? order : strcmp(a->text, b->text);
}

static void write_warnings(struct settling *settling, GString *report) {
    list_sort(settling->warnings, compare_warnings);
    const char *previous = "";
    unsigned count = 0;
    each (warning, settling->warnings) {
        if (g_str_equal(warning->text, previous))
            continue;
        g_string_append(report, previous = warning->text);
        count++;
    }
    if (count)
        g_string_append_printf(report, "cawait: the patch leaves %u place%s to edit by hand\n",
                               count, count == 1 ? "" : "s");
}

/* A barrier in a macro that has no other way out votes last, and gives way to the expansions that
 * await. Then it alone is left to edit by hand. */
static void count_votes(struct settling *settling, const struct patch *patch, bool is_last_round) {
    each (wish, patch->wishes) {
        enum need need = need_of(settling->graph, wish);
        bool gives_way = need == NEED_INLINE && wish->choices.count == 1;
        if (need == NEED_ANY || gives_way != is_last_round)
            continue;
        each (choice, wish->choices)
            if (!gives_way || tally_of(settling, choice)->need != NEED_WORD)
                vote(tally_of(settling, choice), wish, need);
    }
}

void patch_settle(struct patch *patch, const struct graph *graph, GString *report) {
    struct settling settling = {patch->arena, graph, .twins = arena_names(patch->arena)};
    for (unsigned form = 0; form < FORM_COUNT; form++)
        settling.tallies[form] = arena_addresses(patch->arena);
    count_votes(&settling, patch, false);
    count_votes(&settling, patch, true);
    each (wish, patch->wishes) {
        enum need need = need_of(graph, wish);
        if (need == NEED_ANY || need == NEED_NOTHING)
            continue;
        if ((need == NEED_INLINE && wish->is_variadic_elsewhere) || !grant(&settling, wish, need))
            warn(&settling, wish, need);
    }
    write_warnings(&settling, report);
}
