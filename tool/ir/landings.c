#include "ir/landings.h"

#include "ir/builtins.h"
#include "ir/scopes.h"

#include <limits.h>

bool node_is_landing(const struct node *node) {
    return node->kind == N_CALL && node->is_awaited;
}

/* Where the last suspension ends, or 0. One in a `defer` comes after everything. */
static unsigned last_suspension(const struct node *node, bool counts_foreach) {
    if (node_is_unevaluated(node))
        return 0;
    bool counts = (counts_foreach && node->kind == N_FOREACH) ||
                  (scopes_is_suspension(node) && !node_is_landing(node));
    unsigned last = counts ? node->end : 0;
    each_kid (kid, node) {
        unsigned inner = last_suspension(kid, counts_foreach);
        last = MAX(last, inner);
    }
    return last && node->kind == N_DEFER ? UINT_MAX : last;
}

static bool is_tied_to_stack(const struct symbol *symbol) {
    return (symbol->type && (symbol->type->is_variably_modified || symbol->type->is_va_list)) ||
           symbol->register_name || attributes_find(&symbol->attributes, ROLE_NOT_FIELD);
}

static bool needs_stack(const struct node *node) {
    each_kid (kid, node)
        if (needs_stack(kid))
            return true;
    if (node->kind == N_DECLARATOR)
        return node->symbol && is_tied_to_stack(node->symbol);
    unsigned traits = node->kind == N_CALL ? builtin_traits(node) : 0;
    return traits & (GIVES_STACK | RETURNS_TWICE) && !(traits & FILLS_JUMP_BUFFER);
}

/* Only a catcher can free the generator that a jump abandons. But its variables live in its frame,
 * and a function that has no suspension in their way must not be refused for that. */
static bool catches_for_foreach(const struct function *function) {
    each (parameter, function->parameters)
        if (is_tied_to_stack(parameter))
            return false;
    return !needs_stack(function->body);
}

/* glibc's pthread_cleanup_push calls sigsetjmp, and links the buffer into the thread's own list. */
static bool is_threads_buffer(const struct node *node) {
    each_kid (kid, node)
        if (is_threads_buffer(kid))
            return true;
    return node->kind == N_MEMBER && node->member &&
           g_str_equal(node->member->name, "__cancel_jmp_buf");
}

/* `earliest` is the first offset that can be reached again from the node. */
static unsigned mark_sites(struct node *node, unsigned earliest, unsigned last) {
    if (node_is_unevaluated(node) || (node->kind == N_DEFER && !last_suspension(node, false)))
        return 0;
    if (node_is_loop(node))
        earliest = MIN(earliest, node->begin);
    node->is_awaited |= node->kind == N_CALL && builtin_traits(node) & FILLS_JUMP_BUFFER &&
                        node->kids.count > 1 && !is_threads_buffer(KID(node, 1)) &&
                        last > MIN(earliest, node->begin);
    unsigned count = node_is_landing(node);
    each_kid (kid, node)
        count += mark_sites(kid, earliest, last);
    return count;
}

void landings_find(struct arena *arena, struct function *function) {
    if (!function->coro_kind)
        return;
    unsigned count = mark_sites(function->body, function->labels.count ? 0 : UINT_MAX,
                                last_suspension(function->body, catches_for_foreach(function)));
    function->catcher = count ? arena_make(arena, struct catcher, .site_count = count) : NULL;
}

const struct landing *landing_of(const struct function *function, const struct suspension *state) {
    if (function->catcher)
        each (landing, function->catcher->landings)
            if (landing->state == state)
                return landing;
    return NULL;
}
