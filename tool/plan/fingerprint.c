/* A digest of all that decides a frame's layout. It is part of the names of the entry points that
 * rely on the frame's size. */
#include "plan/planner.h"

#include "config.h"

enum { FINGERPRINT_DIGITS = 8 };

static void add_text(GString *facts, const struct unit *unit, const struct range *text) {
    g_string_append_len(facts, unit->source->text + text->begin, text->end - text->begin);
}

static void add_field(GString *facts, const struct unit *unit, const struct field *field) {
    g_string_append_printf(facts, " %s %lld %lld ", describe_type(unit->arena, field->type),
                           field->type->size, field->type->align);
    if (!field->symbol)
        return;
    each (bound, field->symbol->bounds)
        add_text(facts, unit, bound);
    each (alignment, field->symbol->alignments)
        add_text(facts, unit, alignment);
}

static void add_callee(GString *facts, const struct function *callee) {
    const struct plan *plan = callee->item ? callee->item->plan : NULL;
    g_string_append_printf(facts, " %lld %lld %s", callee->outer_size, callee->outer_align,
                           plan && plan->fingerprint ? plan->fingerprint : "");
}

static void add_group(GString *facts, const struct unit *unit, const struct group *group) {
    g_string_append_c(facts, '{');
    each (field, group->fields)
        add_field(facts, unit, field);
    each (alternative, group->alternatives)
        add_group(facts, unit, alternative);
    g_string_append_c(facts, '}');
}

static const char *digest_of(const struct unit *unit, const char *facts) {
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, facts, -1);
    return arena_format(unit->arena, "_abi" CONFIG_ABI "_%.*s", FINGERPRINT_DIGITS, digest);
}

const char *fingerprint_of(const struct unit *unit, const struct function *function) {
    g_autoptr(GString) facts = g_string_new(describe_type(unit->arena, function->type));
    g_string_append_printf(facts, "%s %lld", describe_coro_kind(unit->arena, function->coro_kind),
                           function->type->target->size);
    add_group(facts, unit, function->machine->layout);
    each (state, function->machine->states)
        if (state->callee_frame)
            add_callee(facts, state->callee);
    each (loop, function->machine->iterations)
        if (linkage_struct_suffix(loop->placement.linkage))
            add_callee(facts, loop->callee);
    return digest_of(unit, facts->str);
}

/* The parser sees only stand-ins for this file's frames, so a type that holds one has no true size.
 */
void fingerprints_finish(const struct unit *unit) {
    g_autoptr(GString) facts = g_string_new(NULL);
    each (word, unit->words) {
        unsigned after = list_search(unit->functions, item->begin, word->begin);
        if (after && g_str_equal(word->name, "CAW__PLACEHOLDER"))
            add_callee(facts, unit->functions.at[after - 1]);
    }
    if (!facts->len)
        return;
    const char *frames = digest_of(unit, facts->str);
    each (function, unit->functions)
        if (function->machine) {
            struct plan *plan = (struct plan *)function->item->plan;
            plan->fingerprint =
                digest_of(unit, arena_format(unit->arena, "%s%s", plan->fingerprint, frames));
        }
}
