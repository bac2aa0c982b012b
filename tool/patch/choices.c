#include "patch/choices.h"

static const struct spot NOWHERE;

static void add(struct patch *patch, struct wish *wish, struct choice choice) {
    if (choice.first.file && choice.key.file)
        list_add(patch->arena, wish->choices,
                 arena_make(patch->arena, struct choice, choice.form, choice.first, choice.key,
                            choice.last));
}

static bool is_among(struct patch *patch, struct spot spot, const char *const *words) {
    return g_strv_contains(words, spot_text(patch->arena, spot));
}

/* People write `static async int`. */
static void add_in_front(struct patch *patch, struct wish *wish, struct spot first) {
    static const char *const leaders[] = {"static",   "extern",        "typedef",       "inline",
                                          "__inline", "__inline__",    "register",      "_Noreturn",
                                          "__thread", "_Thread_local", "__extension__", NULL};
    struct spot spot = first;
    while (is_among(patch, spot, leaders) && spot_step(spot, 1).file)
        spot = spot_step(spot, 1);
    add(patch, wish, (struct choice){FORM_IN_FRONT, spot, .key = first});
}

void choices_of_declaration(struct patch *patch, struct wish *wish, const struct origin *first,
                            const struct origin *name) {
    struct spot begin = first->spelled, macro = spot_macro(begin);
    bool is_in_outermost = macro.file && macro.token == first->outermost_macro.token;
    if (first->expanded.token != name->expanded.token) {
        /* A macro such as LUA_API, or one that gives the name, is only a part of it. */
        add_in_front(patch, wish, first->expanded);
    } else if (is_in_outermost || spots_are_together(begin, name->spelled)) {
        add_in_front(patch, wish, begin);
        if (is_in_outermost && macro_body(macro).token == begin.token)
            add_in_front(patch, wish, first->expanded);
    } else if (first->macro.file && first->written.token < name->written.token &&
               spots_are_together(first->written, name->spelled)) {
        add_in_front(patch, wish, first->written);
    }
    struct spot spot = name->spelled;
    bool is_whole = spot.token == name->expanded.token ||
                    (spot_macro(spot).file && spots_are_together(begin, spot));
    if (is_whole && spot.token != begin.token)
        add(patch, wish, (struct choice){FORM_AT_NAME, spot, .key = spot});
}

void choices_of_twin(struct patch *patch, struct wish *wish, const struct origin *use,
                     const struct origin *name) {
    struct spot end = name->expanded;
    while (end.file && !spot_is(end, ";"))
        end = spot_step(end, 1);
    if (end.file && name->spelled.token == name->expanded.token)
        add(patch, wish, (struct choice){FORM_TWIN, use->spelled, use->spelled, end});
}

static struct spot bracket_at(struct spot spot) {
    return spot_is(spot, "([") ? spot : NOWHERE;
}

/* Of the invocation that begins at `name`. */
static struct spot invocation_end(struct spot name, struct spot macro) {
    return macro_has_parameters(macro) ? spot_partner(bracket_at(spot_step(name, 1))) : name;
}

/* The parameter whose argument ends with `last`. */
static struct spot parameter_for(const struct origin *origin, struct spot last) {
    struct spot macro = origin->takers_macro;
    if (!macro_has_parameters(macro) || !spot_is(spot_step(last, 1), ",)"))
        return NOWHERE;
    struct spot parameter = spot_step(macro, 2), spot = spot_step(origin->taker, 2);
    for (; spot.file && spot.token < last.token; spot = spot_step(spot, 1))
        if (spot_is(spot, ","))
            parameter = spot_step(parameter, 2);
        else if (spot_is(spot, "([{") && (spot = spot_partner(spot)).token == last.token)
            return parameter;
    return spot.token == last.token ? parameter : NOWHERE;
}

/* In `#define CALL(f) f(1)`, the call goes on in the body. */
static struct spot bracket_in_body(struct patch *patch, const struct origin *origin,
                                   struct spot last) {
    const char *parameter[] = {spot_text(patch->arena, parameter_for(origin, last)), NULL};
    struct spot found = NOWHERE;
    for (struct spot spot = macro_body(origin->takers_macro); spot.file;
         spot = spot_step(spot, 1)) {
        if (!is_among(patch, spot, parameter) || !spot_is(spot_step(spot, 1), "(["))
            continue;
        if (found.file)
            return NOWHERE;
        found = spot_step(spot, 1);
    }
    return found;
}

struct spot choices_bracket_after(struct patch *patch, const struct origin *token) {
    struct spot last = spot_is(token->spelled, "(") ? spot_partner(token->spelled) : token->spelled;
    if (bracket_at(spot_step(last, 1)).file)
        return spot_step(last, 1);
    if (token->written.token != token->spelled.token) {
        if (spot_step(last, 1).file)
            return NOWHERE;
        last = invocation_end(token->written, token->macro);
    }
    return bracket_at(spot_step(last, 1)).file ? spot_step(last, 1)
                                               : bracket_in_body(patch, token, last);
}

/* Goes back over postfix operators. A macro or a parameter may stand for the first tokens. */
static struct spot call_begin(struct spot parenthesis, struct spot spelled) {
    for (struct spot spot = spot_step(parenthesis, -1); spot.file; spot = spot_step(spot, -1)) {
        bool is_group = spot_is(spot, ")]");
        if (is_group)
            spot = spot_partner(spot);
        if (!spot.file || spot.token == spelled.token)
            return spot;
        if (is_group)
            continue;
        struct spot before = spot_step(spot, -1);
        if (spot.token->kind != TOKEN_NAME)
            return NOWHERE;
        if (!spot_is(before, ".") && !(before.file && before.token->is_arrow))
            return spot;
        spot = before;
    }
    return NOWHERE;
}

/* Whether the macro's body is that text, perhaps in parentheses. */
static bool is_whole_body(struct spot macro, struct spot first, struct spot last) {
    while (first.token != macro_body(macro).token && spot_is(spot_step(first, -1), "(") &&
           spot_is(spot_step(last, 1), ")")) {
        first = spot_step(first, -1);
        last = spot_step(last, 1);
    }
    return first.token == macro_body(macro).token && !spot_step(last, 1).file;
}

static void add_invocation(struct patch *patch, struct wish *wish, struct spot first,
                           struct spot last) {
    const struct origin *origin = &wish->origin;
    struct spot macro = spot_macro(first);
    if (!macro.file || !last.file || !is_whole_body(macro, first, last))
        return;
    struct spot name = macro.token == origin->macro.token             ? origin->written
                       : macro.token == origin->takers_macro.token    ? origin->taker
                       : macro.token == origin->outermost_macro.token ? origin->expanded
                                                                      : NOWHERE;
    add(patch, wish, (struct choice){FORM_CALL, name, name, invocation_end(name, macro)});
}

void choices_of_argument(struct patch *patch, struct wish *wish) {
    struct spot name = wish->origin.spelled;
    if (name.token != wish->origin.expanded.token && name.token == wish->origin.written.token &&
        spot_is(spot_step(name, -1), "(,") && spot_is(spot_step(name, 1), ",)"))
        add(patch, wish, (struct choice){FORM_CALL, name, .key = name});
}

void choices_of_call(struct patch *patch, struct wish *wish, struct spot parenthesis) {
    struct spot first = call_begin(parenthesis, wish->origin.spelled),
                last = spot_partner(parenthesis);
    add(patch, wish, (struct choice){FORM_CALL, first, parenthesis, last});
    add_invocation(patch, wish, first, last);
}

void choices_of_removal(struct patch *patch, struct wish *wish, const struct origin *await) {
    if (is_among(patch, await->written, (const char *[]){"await", "caw_await", NULL}))
        add(patch, wish, (struct choice){FORM_REMOVAL, await->written, .key = await->written});
}
