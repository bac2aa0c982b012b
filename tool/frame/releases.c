#include "frame/releases.h"

const struct node *releases_uncast(const struct node *node) {
    while (node->kind == N_PAREN || node->kind == N_IMPLICIT || node->kind == N_CAST)
        node = LAST_KID(node);
    return node;
}

bool releases_same_place(const struct node *a, const struct node *b) {
    a = releases_uncast(a);
    b = releases_uncast(b);
    if (a->kind != b->kind || a->kids.count != b->kids.count)
        return false;
    for (unsigned i = 0; i < a->kids.count; i++)
        if (!releases_same_place(KID(a, i), KID(b, i)))
            return false;
    switch (a->kind) {
    case N_VARIABLE:
        return a->symbol == b->symbol;
    case N_STATIC:
        return g_str_equal(a->symbol->name, b->symbol->name);
    case N_MEMBER:
        return a->member == b->member;
    case N_CONSTANT:
        return a->index == b->index;
    default:
        return a->kind == N_DEREFERENCE || a->kind == N_SUBSCRIPT || a->kind == N_ADDRESS;
    }
}

static enum fate fate_by_name(const char *name) {
    static const char *const freers[] = {"free", "realloc", "reallocarray", "munmap", NULL};
    static const char *const verbs[] = {"free", "destroy", "delete", "release", "dispose", "unref"};
    static const char *const harmless[] = {"memset", "memcpy",  "memmove",
                                           "printf", "fprintf", NULL};
    if (g_strv_contains(freers, name))
        return FATE_FREED;
    g_autofree char *lower = g_ascii_strdown(name, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++)
        if (strstr(lower, verbs[i]))
            return FATE_RELEASED;
    bool is_harmless = g_strv_contains(harmless, name) || g_str_has_prefix(name, "caw_") ||
                       g_str_has_prefix(name, "__builtin_") || strstr(name, "jmp");
    return is_harmless ? FATE_KEPT : FATE_UNKNOWN;
}

static bool is_call(const struct node *node) {
    return node->kind == N_CALL ||
           (node->kind == N_SUSPEND && node->suspension->placement.linkage != LINK_NONE);
}

bool releases_by_name(const struct node *call) {
    return is_call(call) && fate_by_name(call_name(call)) >= FATE_RELEASED;
}

static enum fate fate_at(GHashTable *seen, const struct node *call, const struct node *place);

/* `T *self = data;` gives the object a second name. */
static bool body_releases(GHashTable *seen, const struct node *body, const struct node *node,
                          const struct node *place) {
    if (is_call(node) && fate_at(seen, node, place) >= FATE_RELEASED)
        return true;
    if (node->kind == N_DECLARATOR && node->has_value &&
        releases_same_place(LAST_KID(node), place) && g_hash_table_add(seen, node->symbol) &&
        body_releases(seen, body, body, &(struct node){.kind = N_VARIABLE, .symbol = node->symbol}))
        return true;
    each_kid (kid, node)
        if (body_releases(seen, body, kid, place))
            return true;
    return false;
}

static enum fate fate_of_argument(GHashTable *seen, const struct node *call, unsigned index) {
    const struct function *callee = call_function(call);
    if (callee && callee->body && index < callee->parameters.count) {
        const struct node parameter = {.kind = N_VARIABLE, .symbol = callee->parameters.at[index]};
        bool releases = g_hash_table_add(seen, parameter.symbol) &&
                        body_releases(seen, callee->body, callee->body, &parameter);
        return releases ? FATE_RELEASED : FATE_KEPT;
    }
    enum fate fate = fate_by_name(call_name(call));
    const struct type *signature = call_signature(call);
    const struct type *type =
        index < signature->parameters.count ? signature->parameters.at[index] : NULL;
    bool only_reads =
        type && type->kind == TYPE_POINTER && type->target->qualifiers & QUALIFIER_CONST;
    return fate == FATE_UNKNOWN && only_reads ? FATE_KEPT : fate;
}

static enum fate fate_at(GHashTable *seen, const struct node *call, const struct node *place) {
    enum fate worst = FATE_KEPT;
    for (unsigned i = 1; i < call->kids.count; i++) {
        enum fate fate = releases_same_place(KID(call, i), place)
                             ? fate_of_argument(seen, call, i - 1)
                             : FATE_KEPT;
        worst = MAX(worst, fate);
    }
    return worst;
}

enum fate releases_fate(const struct node *call, const struct node *place) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    return is_call(call) ? fate_at(seen, call, place) : FATE_KEPT;
}
