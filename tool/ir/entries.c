#include "ir/entries.h"

static const char *const SUFFIXES[] = {"_new",   "_init",   "_resume",  "_send",  "_throw",
                                       "_close", "_result", "_make",    "_place", "_call",
                                       "_start", "_step",   "_prepare", "_next",  "_stop"};

bool returns_value(const struct type *signature) {
    return signature->target->kind != TYPE_VOID;
}

const struct type *result_type(struct arena *arena, const struct type *signature) {
    return type_unqualified(arena, signature->target);
}

bool entry_applies(const struct function *function, enum entry entry) {
    const struct flavor *flavor = function->flavor;
    switch (entry) {
    case ENTRY_RESUME:
        return flavor->is_async != flavor->is_generator;
    case ENTRY_SEND:
        return !flavor->is_async && flavor->receives->kind != TYPE_VOID;
    case ENTRY_THROW:
        return !flavor->is_async;
    case ENTRY_RESULT:
        return returns_value(function->type);
    default:
        return true;
    }
}

bool entry_is_public_suffix(const char *suffix) {
    for (enum entry entry = 0; entry < ENTRY_PUBLIC_COUNT; entry++)
        if (g_str_equal(suffix, SUFFIXES[entry]))
            return true;
    return false;
}

const char *entry_name(struct arena *arena, const struct function *function, enum entry entry) {
    return arena_format(arena, "%s_co%s", function->name, SUFFIXES[entry]);
}

const char *parameter_name(struct arena *arena, const struct function *function, unsigned index) {
    if (index < function->parameters.count)
        return function->parameters.at[index]->name;
    return arena_format(arena, "caw_argument%u", index + 1);
}

/* One letter for each parameter, or for `a`, all of the coroutine's own. */
static const char *shape(const struct function *function, enum entry entry) {
    static const char *const shapes[] = {"da",   "sa",  "so",   "svo", "sto", "s",  "k", "hda",
                                         "shda", "cra", "fcra", "fcr", "fa",  "fo", "f"};
    return entry == ENTRY_RESUME && function->flavor->is_async ? "sw" : shapes[entry];
}

static void add(GString *list, const char *parameter) {
    g_string_append_printf(list, "%s%s", list->len ? ", " : "", parameter);
}

static void add_parameter(GString *list, const struct spelling *how,
                          const struct function *function, char letter) {
    struct arena *arena = how->arena;
    const struct type *signature = function->type;
    switch (letter) {
    case 'a':
        for (unsigned i = 0; i < signature->parameters.count; i++)
            add(list, spell(how, signature->parameters.at[i],
                            how->omits_names ? "" : parameter_name(arena, function, i)));
        break;
    case 'd':
    case 'r':
        if (returns_value(signature))
            add(list, spell(how, result_type(arena, signature),
                            letter == 'd' ? "*caw_dest" : "*caw_result"));
        break;
    case 's':
    case 'k':
        add(list, arena_format(arena, "%sstruct %s_co *caw_self", letter == 'k' ? "const " : "",
                               function->name));
        break;
    case 'f':
        add(list, arena_format(arena, "struct %s_co_frame *caw_frame", function->name));
        break;
    case 'o':
        add(list, spell(how, function->flavor->yields, "*caw_out"));
        break;
    case 'v':
        add(list, spell(how, function->flavor->receives, "caw_sent"));
        break;
    case 't':
        add(list, "int caw_code");
        break;
    case 'w':
        add(list, "caw_waker *caw_wakes");
        break;
    case 'h':
        add(list, "unsigned caw_how");
        break;
    default:
        add(list, "caw_context *caw_cx");
    }
}

const char *entry_signature(const struct spelling *how, const struct function *function,
                            enum entry entry, const char *tag) {
    struct arena *arena = how->arena;
    GString *list = g_string_new(NULL);
    for (const char *letter = shape(function, entry); *letter; letter++)
        add_parameter(list, how, function, *letter);
    const char *parameters = list->len ? list->str : "void";
    const char *declarator =
        arena_format(arena, "%s%s(%s)", entry_name(arena, function, entry), tag, parameters);
    g_string_free(list, TRUE);
    switch (entry) {
    case ENTRY_NEW:
        return spell_handle(how, function->flavor, declarator);
    case ENTRY_MAKE:
    case ENTRY_PLACE:
        return spell_handle(how, NULL, declarator);
    case ENTRY_RESULT:
        return spell(how, result_type(arena, function->type), declarator);
    case ENTRY_INIT:
    case ENTRY_CLOSE:
    case ENTRY_PREPARE:
    case ENTRY_STOP:
        return arena_format(arena, "void %s", declarator);
    default:
        return arena_format(arena, "int %s", declarator);
    }
}
