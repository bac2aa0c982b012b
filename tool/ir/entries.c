#include "ir/entries.h"

enum parameter {
    END,
    ARGUMENTS, /* all of the coroutine's own */
    ELLIPSIS,  /* the same, with "..." and not a list for the variable ones */
    DEST,
    RESULT,
    SELF,
    CONST_SELF,
    FRAME,
    OUT,
    OUT_OR_WAKER,
    SENT,
    CODE,
    RESUMES,
    HOW,
    CONVERT,
    CONTEXT
};

enum gives { GIVES_NOTHING, GIVES_INT, GIVES_HANDLE, GIVES_CORO, GIVES_RESULT };

static const struct {
    const char *suffix;
    bool is_public;
    enum gives gives;
    enum parameter parameters[6];
} ENTRIES[] = {
    [ENTRY_NEW] = {"_new", true, GIVES_HANDLE, {DEST, ARGUMENTS}},
    [ENTRY_INIT] = {"_init", true, GIVES_NOTHING, {SELF, ARGUMENTS}},
    [ENTRY_RESUME] = {"_resume", true, GIVES_INT, {SELF, OUT_OR_WAKER}},
    [ENTRY_SEND] = {"_send", true, GIVES_INT, {SELF, SENT, OUT}},
    [ENTRY_THROW] = {"_throw", true, GIVES_INT, {SELF, CODE, OUT}},
    [ENTRY_CLOSE] = {"_close", true, GIVES_NOTHING, {SELF}},
    [ENTRY_RESULT] = {"_result", true, GIVES_RESULT, {CONST_SELF}},
    [ENTRY_MAKE] = {"_make", false, GIVES_CORO, {HOW, DEST, ARGUMENTS}},
    [ENTRY_PLACE] = {"_place", false, GIVES_CORO, {SELF, HOW, DEST, ARGUMENTS}},
    [ENTRY_CALL] = {"_call", false, GIVES_INT, {CONTEXT, RESULT, ELLIPSIS}},
    [ENTRY_START] = {"_start", false, GIVES_INT, {FRAME, CONTEXT, RESULT, ARGUMENTS}},
    [ENTRY_ENTER] = {"_enter", false, GIVES_INT, {FRAME, CONTEXT, RESULT, RESUMES, ARGUMENTS}},
    [ENTRY_BEGIN] = {"_begin", false, GIVES_INT, {FRAME, CONTEXT, RESULT, ELLIPSIS}},
    [ENTRY_STEP] = {"_step", false, GIVES_INT, {FRAME, CONTEXT, RESULT}},
    [ENTRY_PREPARE] = {"_prepare", false, GIVES_NOTHING, {FRAME, ARGUMENTS}},
    [ENTRY_NEXT] = {"_next", false, GIVES_INT, {FRAME, OUT}},
    [ENTRY_PULL] = {"_pull", false, GIVES_INT, {END}}, /* never declared ahead of its macro */
    [ENTRY_STOP] = {"_stop", false, GIVES_NOTHING, {FRAME}},
    [ENTRY_INLINE] = {"_inline", false, GIVES_INT, {HOW, CONVERT, DEST, ELLIPSIS}},
};

bool entry_is_public(enum entry entry) {
    return ENTRIES[entry].is_public;
}

bool entries_are_exported(const struct function *function) {
    return !function->is_static && !function_is_main(function);
}

bool entries_are_published(const struct function *function) {
    return entries_are_exported(function) && !function->is_adopted;
}

bool entries_start_when_made(const struct function *function) {
    return function->uses[USE_POINTED_AT] ||
           (function->is_adopted && entries_are_exported(function));
}

bool returns_value(const struct type *signature) {
    return signature->target->kind != TYPE_VOID;
}

const struct type *result_type(struct arena *arena, const struct type *signature) {
    return type_unqualified(arena, signature->target);
}

enum entry entry_of_pointer(const struct type *signature) {
    return signature->is_variadic ? ENTRY_CALL : ENTRY_MAKE;
}

bool entry_applies(const struct function *function, enum entry entry) {
    const struct coro_kind *coro_kind = function->coro_kind;
    if (function->type->is_variadic)
        return !entry_is_public(entry);
    switch (entry) {
    case ENTRY_RESUME:
        return coro_kind->is_async != coro_kind->is_generator;
    case ENTRY_SEND:
        return !coro_kind->is_async && coro_kind->receives->kind != TYPE_VOID;
    case ENTRY_THROW:
        return !coro_kind->is_async;
    case ENTRY_RESULT:
        return returns_value(function->type);
    default:
        return true;
    }
}

bool entry_is_public_suffix(const char *suffix) {
    each_entry (entry)
        if (entry_is_public(entry) && g_str_equal(suffix, ENTRIES[entry].suffix))
            return true;
    return false;
}

const char *entry_name(struct arena *arena, const struct function *function, enum entry entry) {
    return arena_format(arena, "%s_co%s", function->name, ENTRIES[entry].suffix);
}

const char *parameter_name(struct arena *arena, const struct function *function, unsigned index) {
    if (index < function->parameters.count)
        return function->parameters.at[index]->name;
    return arena_format(arena, "caw_argument%u", index + 1);
}

static void add(GString *list, const char *parameter) {
    g_string_append_printf(list, "%s%s", list->len ? ", " : "", parameter);
}

static void add_parameter(GString *list, const struct spelling *how,
                          const struct function *function, enum parameter parameter) {
    struct arena *arena = how->arena;
    const struct type *signature = function->type;
    switch (parameter) {
    case ARGUMENTS:
    case ELLIPSIS:
        for (unsigned i = 0; i < signature->parameters.count; i++)
            add(list, spell_parameter(how, type_passed(arena, signature->parameters.at[i]),
                                      how->omits_names ? "" : parameter_name(arena, function, i)));
        if (signature->is_variadic)
            add(list, parameter == ELLIPSIS ? "..." : "__builtin_va_list *caw_arguments");
        break;
    case DEST:
    case RESULT:
        if (returns_value(signature))
            add(list, spell(how, result_type(arena, signature),
                            parameter == DEST ? "*caw_dest" : "*caw_result"));
        break;
    case SELF:
    case CONST_SELF:
        add(list, arena_format(arena, "%sstruct %s_co *caw_self",
                               parameter == CONST_SELF ? "const " : "", function->name));
        break;
    case FRAME:
        add(list, arena_format(arena, "struct %s_co_frame *caw_frame", function->name));
        break;
    case OUT:
    case OUT_OR_WAKER:
        add(list, parameter == OUT_OR_WAKER && function->coro_kind->is_async
                      ? "caw_waker *caw_wakes"
                      : spell(how, function->coro_kind->yields, "*caw_out"));
        break;
    case SENT:
        add(list, spell(how, function->coro_kind->receives, "caw_sent"));
        break;
    case RESUMES:
        add(list, "int caw_resumes");
        break;
    case CODE:
        add(list, "int caw_code");
        break;
    case CONVERT:
        if (returns_value(signature))
            add(list, "void (*caw_convert)(void *, const void *)");
        break;
    case HOW:
        add(list, "caw__how caw_how");
        break;
    default:
        add(list, "caw_context *caw_cx");
    }
}

const char *entry_own_parameters(const struct spelling *how, const struct function *function) {
    g_autoptr(GString) list = g_string_new(NULL);
    add_parameter(list, how, function, ARGUMENTS);
    return list->len ? arena_format(how->arena, ", %s", list->str) : "";
}

const char *entry_signature(const struct spelling *how, const struct function *function,
                            enum entry entry, const char *tag) {
    struct arena *arena = how->arena;
    GString *list = g_string_new(NULL);
    for (const enum parameter *parameter = ENTRIES[entry].parameters; *parameter; parameter++)
        add_parameter(list, how, function, *parameter);
    const char *parameters = list->len ? list->str : "void";
    const char *declarator =
        arena_format(arena, "%s%s(%s)", entry_name(arena, function, entry), tag, parameters);
    g_string_free(list, TRUE);
    switch (ENTRIES[entry].gives) {
    case GIVES_HANDLE:
        return spell_handle(how, function->coro_kind, declarator);
    case GIVES_CORO:
        return spell_handle(how, NULL, declarator);
    case GIVES_RESULT:
        return spell(how, result_type(arena, function->type), declarator);
    case GIVES_NOTHING:
        return arena_format(arena, "void %s", declarator);
    default:
        return arena_format(arena, "int %s", declarator);
    }
}
