/* struct f_co_frame, the frame proper, and struct f_co around it. */
#include "emit/emitter.h"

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
        write_line(text, depth, FORMAT("%s;", declaration));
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

const char *structs_text(struct emitter *emitter) {
    const struct function *function = emitter->function;
    const char *name = function->name;
    GString *text = g_string_new(NULL);
    g_string_append_printf(
        text, "CAW__BEGIN_FRAME\nstruct %s_co_frame {\n    unsigned caw_state;\n", name);
    write_group(emitter, text, function->machine->layout, 1);
    g_string_append_printf(text, "};\nstruct %s_co {\n    caw_coro head;\n", name);
    if (returns_value(function->type))
        g_string_append_printf(text,
                               "    struct caw__dest dest;\n    CAW__EXTENSION union {\n"
                               "        struct %s_co_frame frame;\n        %s;\n    };\n};\n",
                               name, SPELL(result_type(emitter->arena, function->type), "result"));
    else
        g_string_append_printf(text, "    struct %s_co_frame frame;\n};\n", name);
    g_string_append(text, "CAW__END_FRAME\n");
    return arena_take(emitter->arena, text);
}
