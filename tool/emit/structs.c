/* struct f_co_frame, the bare frame, and struct f_co around it; and the types that a coroutine
 * defines in its result. */
#include "emit/emitter.h"

#include "base/token.h"

enum { DEEPEST_INDENT = 80 };

static void write_line(GString *text, unsigned depth, const char *line) {
    g_string_append_printf(text, "%*s%s\n", (int)MIN(depth * INDENT, DEEPEST_INDENT), "", line);
}

static void write_group(struct emitter *emitter, GString *text, const struct group *group,
                        unsigned depth) {
    each (field, group->fields) {
        const char *declaration =
            field->symbol ? declaration_text(emitter, NULL, field->symbol, field->type, field->name)
                          : SPELL(field->type, field->name);
        write_line(text, depth, FORMAT("%s;%s", declaration, NOTE_FIELD(field)));
    }
    if (!group->alternatives.count)
        return;
    write_line(text, depth, "CAW__EXTENSION union {");
    each (alternative, group->alternatives) {
        bool is_one_field = alternative->fields.count == 1 && !alternative->alternatives.count;
        if (!is_one_field)
            write_line(text, depth + 1, "CAW__EXTENSION struct {");
        write_group(emitter, text, alternative, depth + (is_one_field ? 1 : 2));
        if (!is_one_field)
            write_line(text, depth + 1, "};");
    }
    write_line(text, depth, "};");
}

void structs_write(struct emitter *emitter) {
    const struct function *function = emitter->function;
    const char *name = function->name;
    primitives_write_structs(emitter);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_append_printf(text,
                           "CAW__BEGIN_FRAME\nstruct %s_co_frame {\n    unsigned caw_state;%s\n",
                           name, NOTE_HEADER("caw_state"));
    write_group(emitter, text, function->machine->layout, 1);
    g_string_append(text, "};\n");
    writer_generated(emitter->out, function->at, text->str); /* its bounds may need any macro */
    if (returns_value(function->type))
        g_string_printf(text, "CAW__WITH_HEADER_AND_RESULT(%s_co, %s)%s%s%s\n", name,
                        SPELL(result_type(emitter->arena, function->type), "result"),
                        NOTE_HEADER("head"), NOTE_HEADER("dest"), NOTE_HEADER("result"));
    else
        g_string_printf(text, "CAW__WITH_HEADER(%s_co)%s\n", name, NOTE_HEADER("head"));
    g_string_append(text, "CAW__END_FRAME\n");
    members_write(emitter, function->at, text->str);
}

static const char *name_in_result(void *context, const struct type *type) {
    struct emitter *emitter = context;
    return type == type_innermost(emitter->function->type->target) && !type->meaning
               ? FORMAT("%s_co_returned1", emitter->function->name)
               : spell_source_name(type);
}

/* An attribute that follows the brace belongs to the type. */
static unsigned end_of_definition(const struct source *source, const struct item *type) {
    unsigned end = type->end;
    for (const struct token *next; token_is_attribute(source, next = token_at(source, end));)
        end = token_closer(next + 1)->end;
    return end;
}

void structs_write_returned(struct emitter *emitter) {
    const struct unit *unit = emitter->unit;
    const struct function *function = emitter->function;
    unsigned end = list_search(unit->items, order, emitter->item->order), first = end, count = 0;
    while (first && unit->items.at[first - 1]->begin >= emitter->item->begin)
        first--;
    for (unsigned i = first; i < end; i++) {
        const struct item *type = unit->items.at[i];
        writer_line(emitter->out, type->begin);
        PUT("typedef ");
        writer_copy(emitter->out, type->begin, end_of_definition(unit->source, type));
        PUTF(" %s_co_returned%u;", function->name, ++count);
    }
    const struct type *result = type_innermost(function->type->target);
    /* A type with no tag is spelled as what a call gives, so there has to be a function to call. */
    if (count && result->tag && !result->meaning &&
        g_str_has_prefix(spell_source_name(result), "__typeof__"))
        PUTF(" extern %s;", spell(&(struct spelling){.arena = emitter->arena,
                                                     .name = name_in_result,
                                                     .context = emitter},
                                  function->type, FORMAT("(%s)", function->name)));
}
