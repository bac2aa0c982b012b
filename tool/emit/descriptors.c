/* What coroutines and adapters both have: a struct caw__type, and a way onto the heap and back. */
#include "emit/emitter.h"

const char *descriptor_discards(struct emitter *emitter, const struct type *signature,
                                const char *holder, const char *const *arguments) {
    GString *text = g_string_new(NULL);
    unsigned handles = 0;
    for (unsigned i = 0; i < signature->parameters.count && handles < MOST_OWNED; i++)
        if (type_is_coroutine(signature->parameters.at[i]))
            g_string_append_printf(text, "%sCAW__FREE_OWNED(%uu, %s%s)", text->len ? " " : "",
                                   1u << handles++, holder, arguments[i]);
    return arena_take(emitter->arena, text);
}

void descriptor_write(struct emitter *emitter, GString *text, const struct kind *kind) {
    const char *name = kind->name;
    const char *discards =
        descriptor_discards(emitter, kind->signature, "caw_self->", kind->arguments);
    if (*discards)
        g_string_append_printf(text, "CAW__DISCARD(%s, (%s))\n", name, discards);
    g_string_append_printf(text, "CAW__TYPE(%s, %s, %s, %s, CAW__%sHEAP, %s, %s, %u)\n", name,
                           kind->state, kind->traits, kind->next,
                           emitter->unit->no_heap ? "NO_" : "",
                           *discards ? FORMAT("%s_discard", name) : "NULL",
                           traces_table(emitter->traces), kind->trace);
}

struct kind descriptor_of_call(struct emitter *emitter, const char *name,
                               const struct type *signature, bool has_dest) {
    struct kind kind = {
        .name = name,
        .state = "state",
        .next = "NULL",
        .signature = signature,
        .traits = has_dest ? "CAW__IS_ASYNC | CAW__HAS_DEST" : "CAW__IS_ASYNC",
        .arguments = arena_alloc(emitter->arena, signature->parameters.count * sizeof(char *)),
        .has_dest = has_dest};
    for (unsigned i = 0; i < signature->parameters.count; i++)
        kind.arguments[i] = FORMAT("caw_argument%u", i + 1);
    return kind;
}

void descriptor_write_struct(struct emitter *emitter, GString *text, const struct kind *kind,
                             const char *members) {
    const char *name = kind->name;
    g_string_append_printf(
        text, "CAW__BEGIN_FRAME\nstruct %s {\n    caw_coro head;\n%s    unsigned state;\n%s", name,
        kind->has_dest ? "    struct caw__dest dest;\n" : "", members);
    for (unsigned i = 0; i < kind->signature->parameters.count; i++)
        g_string_append_printf(text, "    %s;\n",
                               SPELL(type_passed(emitter->arena, kind->signature->parameters.at[i]),
                                     kind->arguments[i]));
    g_string_append(text, "};\nCAW__END_FRAME\n");
}

static void write_arguments(struct emitter *emitter, GString *text, const struct kind *kind) {
    g_string_append(text, "    caw_self->state = 0;\n");
    for (unsigned i = 0; i < kind->signature->parameters.count; i++)
        g_string_append_printf(
            text, "    %s\n",
            initialization_text(emitter, FORMAT("caw_self->%s", kind->arguments[i]),
                                kind->signature->parameters.at[i], kind->arguments[i]));
}

void descriptor_write_make(struct emitter *emitter, GString *text, const struct kind *kind,
                           const char *maker) {
    const char *name = kind->name;
    const char *discards = descriptor_discards(emitter, kind->signature, "", kind->arguments);
    g_string_append_printf(
        text,
        "    struct %s *caw_self = (struct %s *)(void *)%s(caw_how, %s, &%s_type);\n"
        "    if (CAW__UNLIKELY(!caw_self)) {\n",
        name, name, maker, kind->has_dest ? "caw__untyped(caw_dest)" : "NULL", name);
    if (*discards)
        g_string_append_printf(
            text, "        caw__how caw_owned = caw__owned(caw_how);\n        %s\n", discards);
    g_string_append(text, "        return NULL;\n    }\n");
    write_arguments(emitter, text, kind);
}

void descriptor_write_place(struct emitter *emitter, GString *text, const struct kind *kind) {
    g_string_append_printf(text, "    caw__begin(&caw_self->head, &%s_type, caw_how);\n%s",
                           kind->name,
                           kind->has_dest ? "    caw__aim(&caw_self->head, caw_dest);\n" : "");
    write_arguments(emitter, text, kind);
}
