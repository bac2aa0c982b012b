/* The words, from what <cawait/core/words.h> expands them to. */
#include "front/reader.h"

static bool calls(const struct node *node, const char *marker) {
    return node->kind == N_CALL && call_function(node) && g_str_equal(call_name(node), marker);
}

static void become(struct reader *reader, struct node *node, enum node_kind kind) {
    node->kind = kind;
    node->kids = (node_list){0};
    node->coro_kind = NULL;
    node->is_from_macro = false;
    if (reader->function) {
        reader->function->has_words = true;
        reader->function->has_defers |= kind == N_DEFER || kind == N_FOREACH;
    }
}

static struct node *without_conversions(struct node *node) {
    while (node->kind == N_IMPLICIT)
        node = KID(node, 0);
    return node;
}

/* ((void)(operand), 0) */
static struct node *operand_of(const struct node *argument) {
    const struct node *cast = KID(node_bare(argument), 0);
    return KID(without_conversions(LAST_KID(cast)), 0);
}

/* Bit MOST_OWNED stands for all of those that are too many. */
static unsigned owned_calls(const struct node *call) {
    const struct type *signature = call_signature(call);
    unsigned mask = 0, handles = 0;
    for (unsigned i = 0; signature && i < signature->parameters.count && i + 1 < call->kids.count;
         i++) {
        if (!type_is_coroutine(signature->parameters.at[i]))
            continue;
        if (node_makes_handle(node_bare(KID(call, i + 1))) && !node_is_lent(KID(call, i + 1)))
            mask |= 1u << MIN(handles, MOST_OWNED);
        handles++;
    }
    return mask;
}

/* `f(args)` or `dest = f(args)` as an N_DEFERRED_CALL; anything else stays, for the checks to
 * refuse. */
static struct node *read_deferred_call(struct reader *reader, struct node *written) {
    struct node *outer = node_bare(written);
    struct node *call = outer->kind == N_ASSIGN ? node_bare(KID(outer, 1)) : outer;
    if (call->kind != N_CALL)
        return written;
    struct node *node = node_new(reader->arena, N_DEFERRED_CALL, written->begin, written->end);
    node->type = call->type;
    node->coro_kind = call->coro_kind;
    node->owned = owned_calls(call);
    node->has_dest = outer != call;
    if (node->has_dest) {
        struct node *dest = KID(outer, 0);
        struct node *address = node_new(reader->arena, N_ADDRESS, dest->begin, dest->end);
        address->type = type_pointer(reader->arena, dest->type);
        address->is_synthetic = true;
        list_add(reader->arena, address->kids, dest);
        list_add(reader->arena, node->kids, address);
    }
    each_kid (kid, call)
        list_add(reader->arena, node->kids, kid);
    return node;
}

static void add_calls(struct reader *reader, struct node *node, struct node *calls) {
    if (node->form == DEFERRED_LIST && calls->kind == N_COMMA) {
        add_calls(reader, node, KID(calls, 0));
        calls = KID(calls, 1);
    }
    list_add(reader->arena, node->kids, read_deferred_call(reader, calls));
}

static void recognize_deferred(struct reader *reader, struct node *node) {
    static const char *const markers[] = {
        [DEFERRED_NEW] = "caw__new",         [DEFERRED_WITH] = "caw__new_with",
        [DEFERRED_PLAIN] = "caw__new_plain", [DEFERRED_LIST] = "caw__new_list",
        [DEFERRED_INIT] = "caw__init",       [DEFERRED_INLINE] = "caw__inline",
        [DEFERRED_LENT] = "caw__loan"};
    for (unsigned form = 0; form < G_N_ELEMENTS(markers); form++) {
        if (!calls(node, markers[form]))
            continue;
        node_list arguments = node->kids;
        become(reader, node, N_DEFERRED);
        node->form = form;
        if (arguments.count > 2) {
            struct node *first = arguments.at[1];
            bool is_to_void = form == DEFERRED_INIT && first->kind == N_IMPLICIT &&
                              KID(first, 0)->type->kind == TYPE_POINTER;
            list_add(reader->arena, node->kids, is_to_void ? KID(first, 0) : first);
        }
        add_calls(reader, node, operand_of(list_last(arguments)));
    }
}

/* The marker is variadic, so its arguments' promotions are dropped. */
static void become_yield(struct reader *reader, struct node *node, const struct node *marker) {
    node_list arguments = marker->kids;
    become(reader, node, N_YIELD);
    for (unsigned i = 1; i < arguments.count; i++) {
        struct node *value = arguments.at[i];
        while (value->kind == N_IMPLICIT && KID(value, 0)->kind == N_IMPLICIT)
            value = KID(value, 0);
        list_add(reader->arena, node->kids, value);
    }
}

static void recognize_call(struct reader *reader, struct node *node) {
    if (!call_function(node) || !g_str_has_prefix(call_name(node), "caw__"))
        return;
    if (calls(node, "caw__yield")) {
        become_yield(reader, node, node);
    } else if (calls(node, "caw__catch")) {
        struct node *operand = operand_of(KID(node, 1));
        become(reader, node, N_CATCH);
        list_add(reader->arena, node->kids, operand);
    } else {
        recognize_deferred(reader, node);
    }
}

/* (caw__yield_from(), (call)) and ((void)0, *(S *)caw__yield_recv(v)) */
static void recognize_parenthesized(struct reader *reader, struct node *node) {
    const struct node *comma = KID(node, 0);
    if (comma->kind != N_COMMA)
        return;
    const struct node *right = without_conversions(KID(comma, 1));
    if (calls(KID(comma, 0), "caw__yield_from")) {
        become(reader, node, N_YIELD_FROM);
        list_add(reader->arena, node->kids, KID(right, 0));
    } else if (right->kind == N_DEREFERENCE && KID(right, 0)->kind == N_CAST &&
               calls(LAST_KID(KID(right, 0)), "caw__yield_recv")) {
        become_yield(reader, node, LAST_KID(KID(right, 0)));
        node->is_receiving = true;
    }
}

/* `if (1) caw__defer(); else body`, or C2y's `_Defer body` */
static void recognize_defer(struct reader *reader, struct node *node) {
    if (node->kind == N_IF && (node->kids.count != 3 || KID(node, 1)->kind != N_EXPRESSION ||
                               !calls(KID(KID(node, 1), 0), "caw__defer")))
        return;
    struct node *body = LAST_KID(node);
    become(reader, node, N_DEFER);
    list_add(reader->arena, node->kids, body);
}

/* for (caw__foreach(source); caw__more();) for (T x = {0}; caw__more();) body */
static void recognize_foreach(struct reader *reader, struct node *node) {
    const struct node *marker = KID(node, 0), *inner = LAST_KID(node);
    node->is_awaited = calls(marker, "caw__await_foreach");
    if (!node->is_awaited && !calls(marker, "caw__foreach"))
        return;
    struct node *source = operand_of(KID(marker, 1)), *variable = KID(inner, 0);
    struct node *call = read_deferred_call(reader, source);
    become(reader, node, N_FOREACH);
    node->loop = inner->loop;
    bool returns_handle =
        call->kind == N_DEFERRED_CALL && !call->coro_kind && type_is_handle(call->type, NULL);
    list_add(reader->arena, node->kids, returns_handle ? source : call);
    if (variable->kind == N_DECLARATION && variable->kids.count && LAST_KID(variable)->has_value) {
        variable = LAST_KID(variable);
        variable->kids.count--;
        variable->has_value = false;
        variable->end = variable->begin;
    }
    list_add(reader->arena, node->kids, variable);
    list_add(reader->arena, node->kids, LAST_KID(inner));
}

void markers_recognize(struct reader *reader, struct node *node) {
    if (node->kind == N_CALL)
        recognize_call(reader, node);
    else if (node->kind == N_PAREN)
        recognize_parenthesized(reader, node);
    else if (node->kind == N_IF || node->kind == N_DEFER)
        recognize_defer(reader, node);
    else if (node->kind == N_VAGUE_FOR)
        recognize_foreach(reader, node);
    else if (node->kind == N_AWAIT && reader->function)
        reader->function->has_words = true;
}

static enum CXChildVisitResult find_marker(CXCursor cursor, CXCursor parent, CXClientData reader) {
    (void)parent;
    bool names_coroutine = cursor.kind == CXCursor_DeclRefExpr &&
                           symbols_coro_kind(reader, clang_getCursorReferenced(cursor));
    return names_coroutine || place_is_in_words(reader, clang_getCursorLocation(cursor))
               ? CXChildVisit_Break
               : CXChildVisit_Recurse;
}

bool markers_are_in_function(struct reader *reader) {
    const struct function *function = reader->function;
    return function && (function->coro_kind || function->has_words ||
                        clang_visitChildren(CURSOR_AT(reader->top_level, reader->item->order - 1),
                                            find_marker, reader));
}
