#include "ir/type.h"

/* Only steers the order of a frame's fields, so the host's size will do. */
enum { USUAL_POINTER_SIZE = sizeof(void *) };

const struct coro_kind CORO_KIND_ASYNC = {.is_async = true};

const struct type *type_basic(struct arena *arena, enum type_kind kind, const char *name,
                              int size) {
    return arena_make(arena, struct type, .kind = kind, .name = name,
                      .identity = g_intern_string(name), .size = size,
                      .align = MIN(size, USUAL_POINTER_SIZE));
}

const struct type *type_pointer(struct arena *arena, const struct type *target) {
    return arena_make(arena, struct type, .kind = TYPE_POINTER, .target = target,
                      .size = USUAL_POINTER_SIZE, .align = USUAL_POINTER_SIZE,
                      .coro_kind = target->coro_kind,
                      .is_variably_modified = target->is_variably_modified);
}

const struct type *type_qualified(struct arena *arena, const struct type *type, unsigned more) {
    if (!(more & ~type->qualifiers))
        return type;
    struct type *copy = memcpy(arena_alloc(arena, sizeof *copy), type, sizeof *copy);
    copy->qualifiers |= more;
    return copy;
}

const struct type *type_unqualified(struct arena *arena, const struct type *type) {
    while (type->meaning && type->meaning->qualifiers)
        type = type->meaning;
    if (!type->qualifiers)
        return type;
    struct type *copy = memcpy(arena_alloc(arena, sizeof *copy), type, sizeof *copy);
    copy->qualifiers = 0;
    return copy;
}

const struct type *type_decayed(struct arena *arena, const struct type *type) {
    if (type->kind == TYPE_FUNCTION)
        return type_pointer(arena, type);
    if (type->kind != TYPE_ARRAY)
        return type;
    struct type *pointer =
        (struct type *)type_pointer(arena, type_qualified(arena, type->target, type->qualifiers));
    pointer->is_va_list = type->is_va_list;
    return pointer;
}

bool type_takes_argument_list(const struct type *signature) {
    each (parameter, signature->parameters)
        if (parameter->is_va_list)
            return true;
    return signature->is_variadic;
}

const struct type *type_passed(struct arena *arena, const struct type *parameter) {
    if (!parameter->is_variably_modified)
        return parameter;
    unsigned qualifiers = parameter->target->qualifiers;
    for (const struct type *type = parameter->target; type->kind == TYPE_ARRAY; type = type->target)
        qualifiers |= type->target->qualifiers;
    const struct type *target = type_qualified(arena, type_basic(arena, TYPE_VOID, "void", 0),
                                               qualifiers & ~(unsigned)QUALIFIER_RESTRICT);
    return type_qualified(arena, type_pointer(arena, target), parameter->qualifiers);
}

bool type_is_scalar(const struct type *type) {
    return type->kind == TYPE_INTEGER || type->kind == TYPE_FLOATING || type->kind == TYPE_POINTER;
}

static bool holds_const(const struct type *type) {
    if (type->qualifiers & QUALIFIER_CONST)
        return true;
    if (type->kind == TYPE_ARRAY)
        return holds_const(type->target);
    if (type->kind == TYPE_RECORD)
        each (member, type->tag->members)
            if (holds_const(member->type))
                return true;
    return false;
}

bool type_is_assignable(const struct type *type) {
    return type->kind != TYPE_ARRAY && !holds_const(type);
}

static bool same_qualified(const struct type *a, const struct type *b) {
    return a->qualifiers == b->qualifiers && type_same(a, b);
}

static bool same_parameters(const struct type *a, const struct type *b) {
    if (!a->has_prototype || !b->has_prototype)
        return true;
    if (a->parameters.count != b->parameters.count || a->is_variadic != b->is_variadic)
        return false;
    for (unsigned i = 0; i < a->parameters.count; i++)
        if (!type_same(a->parameters.at[i], b->parameters.at[i]))
            return false;
    return true;
}

bool type_same(const struct type *a, const struct type *b) {
    if (a->kind != b->kind)
        return false;
    switch (a->kind) {
    case TYPE_VOID:
        return true;
    case TYPE_POINTER:
        return same_qualified(a->target, b->target);
    case TYPE_ARRAY:
        return (a->length < 0 || b->length < 0 || a->length == b->length) &&
               type_same(a->target, b->target);
    case TYPE_FUNCTION:
        return type_same(a->target, b->target) && same_parameters(a, b);
    default:
        return a->identity == b->identity;
    }
}

unsigned type_digest(const struct type *type) {
    while (type->meaning)
        type = type->meaning;
    unsigned digest = type->kind;
    if (type->kind != TYPE_POINTER)
        digest = digest * 33 + (unsigned)type->size;
    if (type->kind == TYPE_RECORD)
        for (unsigned i = 0; i < type->tag->members.count; i++)
            digest = digest * 33 + type_digest(type->tag->members.at[i]->type);
    else if (!type->tag && type->name)
        digest = digest * 33 + g_str_hash(type->name);
    return digest % DIGEST_LIMIT + 1;
}

bool type_is_arithmetic(const struct type *type) {
    return type->kind == TYPE_INTEGER || type->kind == TYPE_FLOATING;
}

bool type_depends_on_target(const struct type *type) {
    bool is_pointer = type->kind == TYPE_POINTER;
    while (type->kind == TYPE_POINTER && !type->meaning)
        type = type->target;
    if (type->is_variably_modified || (is_pointer && (type->meaning || type->tag)))
        return false;
    if (type->kind == TYPE_ARRAY)
        return type->length >= 0;
    /* A pointer to `char` points at the same everywhere, and complex numbers have no order. */
    return type_is_arithmetic(type) && !(is_pointer && type->size == 1) && !type->is_complex &&
           type->identity != g_intern_string("__typeof__(nullptr)");
}

bool type_converts(const struct type *from, const struct type *to) {
    if (from->kind == TYPE_ATOMIC || to->kind == TYPE_ATOMIC)
        return type_converts(from->kind == TYPE_ATOMIC ? from->target : from,
                             to->kind == TYPE_ATOMIC ? to->target : to);
    if (from->kind != TYPE_POINTER)
        return type_is_arithmetic(from) ? type_is_arithmetic(to) : type_same(from, to);
    if (to->kind != TYPE_POINTER)
        return to->is_bool;
    const struct type *a = from->target, *b = to->target;
    bool only_sign_differs =
        a->kind == TYPE_INTEGER && b->kind == TYPE_INTEGER && a->size == b->size;
    return a->kind == TYPE_VOID || b->kind == TYPE_VOID || only_sign_differs || type_same(a, b);
}

const struct type *type_callee(const struct type *type) {
    if (type->kind == TYPE_POINTER)
        type = type->target;
    return type->kind == TYPE_FUNCTION ? type : NULL;
}

bool type_leads_to_function(const struct type *type) {
    while (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY || type->kind == TYPE_ATOMIC)
        type = type->target;
    return type->kind == TYPE_FUNCTION;
}

bool type_points_at(const struct type *type, const char *tag_spelling) {
    return type->kind == TYPE_POINTER && type->target->tag &&
           g_strcmp0(type->target->tag->spelling, tag_spelling) == 0;
}

/* S *(**)(struct caw__sync *, Y *) */
bool type_is_handle(const struct type *type, struct coro_kind *coro_kind) {
    if (type->kind != TYPE_POINTER || type->target->kind != TYPE_POINTER)
        return false;
    const struct type *phantom = type_callee(type->target);
    if (!phantom || phantom->parameters.count != 2 || phantom->target->kind != TYPE_POINTER ||
        phantom->parameters.at[1]->kind != TYPE_POINTER)
        return false;
    bool is_async = type_points_at(phantom->parameters.at[0], "struct caw__async");
    if (!is_async && !type_points_at(phantom->parameters.at[0], "struct caw__sync"))
        return false;
    if (coro_kind)
        *coro_kind = (struct coro_kind){is_async, true, phantom->parameters.at[1]->target,
                                        phantom->target->target};
    return true;
}

bool type_is_coroutine(const struct type *type) {
    return type_points_at(type, "struct caw_coro") || type_is_handle(type, NULL);
}

bool typedefs_agree(const struct type *a, const struct type *b) {
    return !a->meaning || !b->meaning || words_agree(a, NULL, b, NULL);
}

bool words_agree(const struct type *a, const struct coro_kind *a_declared, const struct type *b,
                 const struct coro_kind *b_declared) {
    if (!type_leads_to_function(a) || !type_leads_to_function(b))
        return true;
    if (!coro_kind_same(a->coro_kind ? a->coro_kind : a_declared,
                        b->coro_kind ? b->coro_kind : b_declared))
        return false;
    while (a->kind != TYPE_FUNCTION)
        a = a->target;
    while (b->kind != TYPE_FUNCTION)
        b = b->target;
    for (unsigned i = 0; i < MIN(a->parameters.count, b->parameters.count); i++) {
        const struct type *mine = a->parameters.at[i], *theirs = b->parameters.at[i];
        /* The words of one of them may stand on the parameter, where a type does not show them. */
        if (g_strcmp0(mine->name, theirs->name) != 0 && !typedefs_agree(mine, theirs))
            return false;
    }
    return typedefs_agree(a->target, b->target);
}

bool coro_kind_same(const struct coro_kind *a, const struct coro_kind *b) {
    if (!a || !b)
        return a == b;
    if (a->is_async != b->is_async || a->is_generator != b->is_generator)
        return false;
    return !a->is_generator ||
           (type_same(a->yields, b->yields) && type_same(a->receives, b->receives));
}

const struct type *type_innermost(const struct type *type) {
    while (!type->meaning && (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY))
        type = type->target;
    return type;
}
