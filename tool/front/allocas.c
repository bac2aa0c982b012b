/* The memory of alloca lasts until the function returns. Where a suspension may come first, the
 * pieces are taken from the allocator, and form a list that one cleanup frees. */
#include "front/flatten.h"

#include "base/token.h"
#include "ir/builtins.h"

static bool is_alloca(const struct node *node) {
    return node->kind == N_CALL && (builtin_traits(node) & GIVES_STACK) &&
           g_str_has_suffix(call_name(node), "alloca") && node->kids.count == 2;
}

static void replace(struct flattening *flattening, const struct node *call) {
    const struct token *name = token_at(flattening->source, node_bare(KID(call, 0))->begin);
    const struct token *opening = token_at(flattening->source, KID(call, 0)->end);
    if (flatten_meets_macro(flattening, name->begin) ||
        flatten_meets_macro(flattening, opening->begin))
        return;
    g_hash_table_insert(flattening->replacements, (void *)name, "caw__alloca");
    g_hash_table_insert(flattening->replacements, (void *)opening,
                        "(&caw_pieces, __BIGGEST_ALIGNMENT__, ");
}

static bool waits_in_cleanup(const struct node *node) {
    each_kid (kid, node)
        if (kid->suspends && waits_in_cleanup(kid))
            return true;
    return node->kind == N_DEFER;
}

/* `is_followed` says that a suspension may run after the node has. */
static bool visit(struct flattening *flattening, const struct node *node, bool is_followed) {
    bool found = is_followed && is_alloca(node);
    if (found)
        replace(flattening, node);
    if (node_is_unevaluated(node))
        return false;
    bool runs_in_order = node->kind == N_BLOCK || node->kind == N_IF;
    for (unsigned i = node->kids.count; i--;) {
        found |= visit(flattening, KID(node, i), is_followed || (node->suspends && !runs_in_order));
        is_followed |= KID(node, i)->suspends;
    }
    return found;
}

void allocas_replace(struct flattening *flattening) {
    const struct function *function = flattening->function;
    const struct node *body = function->body;
    if (body->suspends && visit(flattening, body, function->labels.count || waits_in_cleanup(body)))
        g_string_append(flattening->declarations, "void *caw_pieces " RELEASED " = 0; ");
}
