#include "ir/spelling.h"

#include "ir/unit.h"

/* gcc has only keywords for the segments of x86, which clang defines as these numbers. */
static const char *address_space(struct arena *arena, unsigned number) {
    enum { SEGMENT_GS = 256, SEGMENT_FS = 257 };
    if (number == SEGMENT_GS || number == SEGMENT_FS)
        return number == SEGMENT_GS ? "__seg_gs " : "__seg_fs ";
    return number ? arena_format(arena, "__attribute__((address_space(%u))) ", number) : "";
}

const char *spell_qualifiers(struct arena *arena, unsigned qualifiers) {
    if (!qualifiers)
        return "";
    return arena_format(arena, "%s%s%s%s", qualifiers & QUALIFIER_CONST ? "const " : "",
                        qualifiers & QUALIFIER_VOLATILE ? "volatile " : "",
                        qualifiers & QUALIFIER_RESTRICT ? "__restrict " : "",
                        address_space(arena, qualifiers >> QUALIFIER_SPACE_SHIFT));
}

static const char *join(const struct spelling *how, unsigned qualifiers, const char *specifier,
                        const char *declarator) {
    const char *gap = *declarator && *declarator != '[' ? " " : "";
    return arena_format(how->arena, "%s%s%s%s", spell_qualifiers(how->arena, qualifiers), specifier,
                        gap, declarator);
}

static const char *yield_types(const struct spelling *how, const struct coro_kind *coro_kind) {
    const char *yields = spell(how, coro_kind->yields, "");
    if (coro_kind->receives->kind == TYPE_VOID)
        return yields;
    return arena_format(how->arena, "%s, %s", yields, spell(how, coro_kind->receives, ""));
}

const char *spell_handle(const struct spelling *how, const struct coro_kind *coro_kind,
                         const char *declarator) {
    if (!coro_kind || !coro_kind->is_generator)
        return arena_format(how->arena, "caw_coro *%s", declarator);
    const char *handle =
        arena_format(how->arena, "%s(%s)", coro_kind->is_async ? "caw_agen" : "caw_gen",
                     yield_types(how, coro_kind));
    return join(how, 0, handle, declarator);
}

const char *spell_source_name(const struct type *type) {
    if (type->meaning)
        return type->name;
    return type->tag->spelling ? type->tag->spelling : type->tag->keyword;
}

const char *spell_words(const struct spelling *how, const struct coro_kind *coro_kind) {
    const char *async = coro_kind && coro_kind->is_async ? "caw_async " : "";
    if (!coro_kind || !coro_kind->is_generator)
        return async;
    return arena_format(how->arena, "%scaw_generator(%s, %s) ", async,
                        spell(how, coro_kind->yields, ""), spell(how, coro_kind->receives, ""));
}

const char *spell_parameter(const struct spelling *how, const struct type *type, const char *name) {
    return arena_format(how->arena, "%s%s",
                        spell_words(how, how->marks_parameters ? type->coro_kind : NULL),
                        spell(how, type, name));
}

static const char *with_parameters(const struct spelling *how, const struct type *function,
                                   const char *declarator) {
    struct spelling inside = *how;
    inside.is_in_prototype = true;
    GString *text = g_string_new(declarator);
    g_string_append_c(text, '(');
    for (unsigned i = 0; i < function->parameters.count; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "",
                               spell_parameter(&inside, function->parameters.at[i], ""));
    if (function->has_prototype && function->is_variadic)
        g_string_append(text, function->parameters.count ? ", ..." : "...");
    else if (function->has_prototype && !function->parameters.count)
        g_string_append(text, "void");
    g_string_append_c(text, ')');
    return arena_take(how->arena, text);
}

static const char *spell_qualified(const struct spelling *how, const struct type *type,
                                   unsigned qualifiers, const char *declarator) {
    struct arena *arena = how->arena;
    qualifiers |= type->qualifiers;
    if (type->meaning || type->tag) {
        const char *name = how->name ? how->name(how->context, type) : spell_source_name(type);
        if (!name)
            return spell_qualified(how, type->meaning, qualifiers, declarator);
        return join(how, qualifiers & ~(type->meaning ? type->meaning->qualifiers : 0), name,
                    declarator);
    }
    struct coro_kind handle;
    if (type_is_handle(type, &handle))
        return join(how, qualifiers, spell_handle(how, &handle, ""), declarator);
    if (*declarator == '*' && (type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION))
        declarator =
            arena_format(arena, "(%s%s)", type->convention ? type->convention : "", declarator);
    switch (type->kind) {
    case TYPE_POINTER:
        return spell(
            how, type->target,
            arena_format(arena, "*%s%s", spell_qualifiers(how->arena, qualifiers), declarator));
    case TYPE_ARRAY:
        if (type->length >= 0)
            declarator = arena_format(arena, "%s[%lld]", declarator, type->length);
        else
            declarator =
                arena_format(arena, "%s[%s]", declarator,
                             type->length == LENGTH_VARIABLE && how->is_in_prototype ? "*" : "");
        return spell_qualified(how, type->target, qualifiers, declarator);
    case TYPE_FUNCTION:
        return spell(how, type->target, with_parameters(how, type, declarator));
    case TYPE_ATOMIC:
        return join(how, qualifiers,
                    arena_format(arena, "_Atomic(%s)", spell(how, type->target, "")), declarator);
    default:
        return join(how, qualifiers, type->is_bool && how->bool_name ? how->bool_name : type->name,
                    declarator);
    }
}

const char *spell(const struct spelling *how, const struct type *type, const char *declarator) {
    return spell_qualified(how, type, 0, declarator);
}

const char *describe_type(struct arena *arena, const struct type *type) {
    return spell(&(struct spelling){.arena = arena}, type, "");
}

const char *describe_coro_kind(struct arena *arena, const struct coro_kind *coro_kind) {
    if (!coro_kind || !coro_kind->is_generator)
        return coro_kind ? "async" : "plain";
    return arena_format(arena, "%sgenerator(%s)", coro_kind->is_async ? "async " : "",
                        yield_types(&(struct spelling){.arena = arena}, coro_kind));
}
