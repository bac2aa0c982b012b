/* In `await use(make().text)` the array is part of a value that lasts until the end of the full
 * expression (C11 6.2.4), and in the head of a `foreach` until the end of the loop. A call
 * that is lent a generator is taken apart, and its arguments have to outlast that. So that later
 * passes can keep it that long, such a value becomes an object, as a compound literal is. */
#include "front/reader.h"

#include "ir/usage.h"

static void make_object(struct arena *arena, struct node *value, bool is_extended) {
    struct node *inner = node_clone(arena, value);
    *value = (struct node){.kind = N_LITERAL,
                           .begin = inner->begin,
                           .end = inner->end,
                           .type = inner->type,
                           .is_from_macro = inner->is_from_macro,
                           .is_extended = is_extended};
    list_add(arena, value->kids, inner);
    value->symbol = symbol_make(arena, .name = "caw_temporary", .type = value->type,
                                .at = value->begin, .is_literal = true, .is_temporary = true);
}

static void give_lifetime(struct arena *arena, const struct node *place, bool is_extended) {
    struct node *value = place_outermost(place);
    if (value->kind == N_SELECTION) {
        each_kid (arm, value)
            if (!node_is_unevaluated(arm))
                give_lifetime(arena, arm, is_extended);
        return;
    }
    /* The value of a word is in a variable already. */
    if (value->type->kind == TYPE_RECORD && !node_is_place(value) && !node_is_word(value))
        make_object(arena, value, is_extended);
}

static void visit(struct arena *arena, struct node *node, bool in_coroutine, bool in_head) {
    if (node_is_unevaluated(node))
        return;
    each_kid (kid, node)
        visit(arena, kid, in_coroutine,
              node_is(node, IS_STATEMENT) ? node->kind == N_FOREACH && kid == KID(node, 0)
                                          : in_head || call_has_loans(node));
    if (node_is_decay(node) && (in_coroutine || in_head))
        give_lifetime(arena, KID(node, 0), in_head);
}

void temporaries_find(struct arena *arena, const struct function *function) {
    if (function->coro_kind || function->has_words)
        visit(arena, function->body, function->coro_kind, false);
}
