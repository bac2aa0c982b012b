/* Sizes and offsets come from clang's layout of the very structs that were generated. */
#include "front/front.h"

#include "front/parse.h"
#include "ir/entries.h"
#include "ir/machine.h"

/* Each number is asked for as an enumerator after the code. libclang's own way to an offset walks
 * every nested struct again each time, which is exponential where frames share callees. */
struct questions {
    GString *text;
    GPtrArray *answers; /* where each goes */
};

static const char QUESTION[] = "caw__measure";

static G_GNUC_PRINTF(3, 4) void ask(struct questions *questions, long long *answer,
                                    const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_append_printf(questions->text, "enum { %s%u = ", QUESTION, questions->answers->len);
    g_string_append_vprintf(questions->text, format, arguments);
    g_string_append(questions->text, " };\n");
    va_end(arguments);
    g_ptr_array_add(questions->answers, answer);
}

static void ask_about(struct questions *questions, const struct function *function) {
    struct machine *machine = function->machine;
    const char *name = function->name;
    ask(questions, &machine->size, "sizeof(struct %s_co)", name);
    ask(questions, &machine->align, "__alignof__(struct %s_co)", name);
    ask(questions, &machine->frame_offset, "__builtin_offsetof(struct %s_co, frame)", name);
    ask(questions, &machine->frame_size, "sizeof(struct %s_co_frame)", name);
    ask(questions, &machine->head_size, "sizeof(caw_coro)");
    ask(questions, &machine->state_size, "sizeof(unsigned)");
    if (returns_value(function->type))
        ask(questions, &machine->dest_size, "sizeof(struct caw__dest)");
    each (field, machine->fields) {
        g_string_append_printf(questions->text, "#undef %s\n", field->name);
        ask(questions, &field->offset, "__builtin_offsetof(struct %s_co, frame.%s)", name,
            field->name);
        ask(questions, &field->size, "sizeof(((struct %s_co_frame *)0)->%s)", name, field->name);
    }
}

static enum CXChildVisitResult read_answer(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    const GPtrArray *answers = data;
    if (cursor.kind != CXCursor_EnumConstantDecl)
        return cursor.kind == CXCursor_EnumDecl ? CXChildVisit_Recurse : CXChildVisit_Continue;
    CXString name = clang_getCursorSpelling(cursor);
    const char *text = clang_getCString(name);
    guint64 index = 0;
    if (g_str_has_prefix(text, QUESTION) &&
        g_ascii_string_to_unsigned(text + strlen(QUESTION), 10, 0, G_MAXUINT, &index, NULL) &&
        index < answers->len)
        *(long long *)answers->pdata[index] = clang_getEnumConstantDeclValue(cursor);
    clang_disposeString(name);
    return CXChildVisit_Continue;
}

bool front_measure(struct unit *unit, const char *output, const char *const *flags) {
    g_autoptr(GString) text = g_string_new(output);
    g_autoptr(GPtrArray) answers = g_ptr_array_new();
    g_string_append(text, "\n\n#undef frame\n");
    each (function, unit->functions)
        if (function->machine)
            ask_about(&(struct questions){text, answers}, function);
    const char *code = text->str;
    struct parse parse;
    struct source generated = {
        .path = unit->source->path, .text = code, .size = (unsigned)strlen(code)};
    bool parsed = parse_source(&parse, &generated, flags, unit->impersonation);
    if (parsed)
        clang_visitChildren(clang_getTranslationUnitCursor(parse.unit), read_answer, answers);
    each (function, unit->functions)
        if (function->machine && function->machine->size <= 0)
            unit_error(unit, function->at, "clang cannot lay out the frame of '%s'",
                       function->name);
    parse_free(&parse);
    return !unit->diagnostics->errors;
}
