/* --header. A frame is opaque there, with its measured size. The functions that rely on that size
 * carry the frame's fingerprint in their names, so that a stale header fails to link. */
#include "emit/emit.h"

#include "config.h"
#include "emit/emitter.h"

struct header {
    struct arena *arena;
    GString *preamble;
    GHashTable *written;
    const char *unnamed; /* a type that only the main file has, or NULL */
    const char *first;   /* the coroutine that lends its name to the header */
};

static void need(struct header *header, const char *line) {
    if (g_hash_table_add(header->written, (char *)line))
        g_string_append(header->preamble, line);
}

/* The short words must not reach C++. */
static void need_include(struct header *header, const char *operand) {
    if (g_str_equal(operand, "<cawait.h>"))
        operand = "<cawait/runtime.h>";
    else if (g_str_equal(operand, "<cawait/keywords.h>"))
        operand = "<cawait/core.h>";
    need(header, arena_format(header->arena, "#include %s\n", operand));
}

static const char *name_in_header(void *context, const struct type *type);

static struct spelling spelling_for(struct header *header) {
    return (struct spelling){header->arena, name_in_header, header, true, "CAW__BOOL", true, false};
}

/* Only a typedef can carry the words in a result, so the header gets one of its own. */
static const char *copy_typedef(struct header *header, const struct type *type) {
    const struct spelling how = spelling_for(header);
    const char *name = arena_format(header->arena, "%s_co_%s", header->first, type->name);
    need(header, arena_format(header->arena, "typedef %s%s;\n", spell_words(&how, type->coro_kind),
                              spell(&how, type->meaning, name)));
    return name;
}

static const char *name_in_header(void *context, const struct type *type) {
    struct header *header = context;
    const char *name = spell_source_name(type),
               *from = type->meaning ? type->header : type->tag->header;
    if (from)
        need_include(header, from);
    else if (type->meaning)
        return type->coro_kind ? copy_typedef(header, type) : NULL;
    else if (g_str_has_prefix(name, "struct ") || g_str_has_prefix(name, "union "))
        need(header, arena_format(header->arena, "%s;\n", name));
    else
        header->unnamed = name;
    return name;
}

static void write_frame(GString *text, const struct spelling *how,
                        const struct function *function) {
    const struct machine *machine = function->machine;
    const char *name = function->name, *tag = function->item->plan->fingerprint;
    g_string_append_printf(
        text,
        "#ifdef CAW__DEFINES_%s\nstruct %s_co;\n#else\n"
        "struct %s_co {\n#ifdef head\n    caw_coro caw_head;\n#else\n    caw_coro head;\n#endif\n"
        "    unsigned char caw_hidden[%lld - sizeof(caw_coro)];\n} CAW__ALIGNED(%lld);\n"
        "#define %s_co_init %s_co_init%s\n#define %s_co_place %s_co_place%s\n#endif\n%s;\n",
        name, name, name, machine->size, machine->align, name, name, tag, name, name, tag,
        entry_signature(how, function, ENTRY_PLACE, tag));
    if (attributes_find(&function->attributes, ROLE_REPLACEABLE))
        g_string_append_printf(text, "struct %s_co_weak;\n", name);
}

static void write_coroutine(GString *text, struct header *header, const struct function *function,
                            struct unit *unit) {
    const struct spelling how = spelling_for(header);
    g_autoptr(GString) section = g_string_new("\n");
    header->unnamed = NULL;
    g_string_append(section, spell_words(&how, function->coro_kind));
    g_string_append_printf(section, "%s;\n", spell(&how, function->type, function->name));
    if (!function->variable_arguments)
        write_frame(section, &how, function);
    each_entry (entry)
        if (entry_is_public(entry) && plan_has_entry(function->item->plan, entry))
            g_string_append_printf(section, "%s;\n", entry_signature(&how, function, entry, ""));
    if (!header->unnamed) {
        g_string_append(text, section->str);
        return;
    }
    g_string_append_printf(
        text, "\n/* %s is left out: move the types that it uses to a header. */\n", function->name);
    diag_fix(unit_warning(unit, WARNING_HEADER_OMISSION, function->at,
                          "'%s' is left out of the generated header, which cannot name '%s'",
                          function->name, header->unnamed),
             "move that type to a header, or make the coroutine static");
}

GString *emit_header(struct unit *unit) {
    g_autoptr(GString) preamble = g_string_new(NULL);
    g_autoptr(GString) declarations = g_string_new(NULL);
    struct header header = {unit->arena, preamble, arena_names(unit->arena), NULL, "NOTHING"};
    need_include(&header, "<cawait/core.h>");
    each (function, unit->functions)
        if (function->machine && entries_are_published(function)) {
            header.first = declarations->len ? header.first : function->name;
            write_coroutine(declarations, &header, function, unit);
        }
    GString *text = g_string_new(NULL);
    g_string_append_printf(
        text,
        "/* Generated by cawait. Edit the source, and translate it again. */\n"
        "#ifndef CAW__HEADER_%s\n#define CAW__HEADER_%s\n\n%s\n"
        "#if CAW__ABI != " CONFIG_ABI " && (defined(CAW__OUTPUT) || !defined(__CAWAIT__))\n"
        "#error \"this header was generated for another version of cawait: translate it again\"\n"
        "#endif\n\n"
        "#ifdef __cplusplus\nextern \"C\" {\n#endif\n%s\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n",
        header.first, header.first, preamble->str, declarations->str);
    return text;
}
