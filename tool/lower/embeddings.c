/* Gives the calls of an awaited combinator their frames, as temporaries of the statement:
 *
 *     struct f_co arm; struct caw__member task;
 *     await caw__all(caw__list(1, (caw_coro *[]){caw__member_of(&task, f_co_place(&arm))}));
 */
#include "lower/lowering.h"

#include "ir/embeddings.h"

/* Roughly, for the layout. */
enum { HEADER_SIZE = 8 * sizeof(void *), MEMBER_SIZE = 12 * sizeof(void *) };

static struct symbol *add_room(struct lowering *lowering, const struct node *at,
                               const char *purpose, const char *tag, long long size,
                               node_list *out) {
    const struct type *type =
        type_basic(lowering->arena, TYPE_OTHER, arena_format(lowering->arena, "struct %s", tag),
                   (int)MIN(size, G_MAXINT));
    return build_temporary(lowering, at, purpose, type, NULL, out);
}

static void add_primitive(struct lowering *lowering, struct function *wait) {
    each (known, lowering->machine->primitives)
        if (known == wait)
            return;
    ADD(lowering->machine->primitives, wait);
}

static struct node *make(struct lowering *lowering, const struct node *at, struct node *call,
                         enum linkage linkage, node_list *out) {
    struct function *callee = call_function(call);
    if (linkage == LINK_MADE)
        return build_deferred(lowering, DEFERRED_NEW, NULL, call);
    if (linkage == LINK_WAIT)
        add_primitive(lowering, callee);
    const char *tag = linkage == LINK_WAIT
                          ? embedding_name(lowering->arena, lowering->function, callee)
                          : arena_format(lowering->arena, "%s_co", callee->name);
    long long size = callee->machine ? callee->machine->rough_size : callee->outer_size;
    return build_deferred(lowering, linkage == LINK_WAIT ? DEFERRED_WAIT : DEFERRED_INIT,
                          add_room(lowering, at, "arm", tag, HEADER_SIZE + size, out), call);
}

static struct node *chain_arms(struct lowering *lowering, const struct node *at,
                               const struct node *calls, unsigned index, node_list *out) {
    struct node *arm = make(lowering, at, KID(calls, index), LINK_WAIT, out);
    unsigned following = calls->kids.count - index - 1;
    if (!following)
        return arm;
    return build_text(lowering, calls,
                      arena_format(lowering->arena, "caw__arm_before($0, $1, %u)", following), arm,
                      chain_arms(lowering, at, calls, index + 1, out), NULL);
}

void embeddings_lower(struct lowering *lowering, const struct node *at, const struct node *call,
                      node_list *out) {
    struct node *calls = node_bare(LAST_KID(call)), *all = NULL;
    if (!node_is_embedding(calls))
        return;
    if (calls->is_selection) {
        build_replace(calls, chain_arms(lowering, at, calls, 1, out));
        return;
    }
    each_kid (deferred_call, calls) {
        if (deferred_call->kind != N_DEFERRED_CALL)
            continue;
        embeddings_lower(lowering, at, deferred_call, out);
        enum linkage linkage =
            placement_for_embedding(lowering->unit, lowering->function, calls, deferred_call)
                .linkage;
        struct node *made = make(lowering, at, deferred_call, linkage, out);
        if (calls->form == DEFERRED_LIST) {
            struct symbol *task = add_room(lowering, at, "task", "caw__member", MEMBER_SIZE, out);
            made = build_text(lowering, deferred_call, "caw__member_of($0, $1)",
                              build_address(lowering, deferred_call, task), made, NULL);
        }
        all = all ? build_text(lowering, calls, "$0, $1", all, made, NULL) : made;
    }
    const char *text = calls->form == DEFERRED_NEW
                           ? "$0"
                           : arena_format(lowering->arena, "caw__list(%u, (caw_coro *[]){$0})",
                                          calls->kids.count - 1);
    build_replace(calls, build_text(lowering, calls, text, all, NULL));
}
