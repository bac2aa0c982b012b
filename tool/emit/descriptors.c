/* What coroutines and adapters both have: a struct caw__type, and a way onto the heap and back. */
#include "emit/emitter.h"

/* Frees each argument that `mask` marks as a nested CALL. */
static bool write_discards(GString *text, const struct type *signature, const char *indent,
                           const char *mask, const char *const *arguments, const char *below) {
    unsigned handles = 0;
    for (unsigned i = 0; i < signature->parameters.count && handles < MOST_OWNED; i++)
        if (type_is_coroutine(signature->parameters.at[i]))
            g_string_append_printf(
                text, "%sif (%s & %uu)\n%s    caw_coro_free((caw_coro *)(caw__uintptr)%s%s);\n",
                indent, mask, 1u << handles++, indent, below, arguments[i]);
    return handles > 0;
}

void descriptor_write(struct emitter *emitter, GString *text, const struct kind *kind) {
    const char *name = kind->name;
    g_autoptr(GString) discards = g_string_new(NULL);
    bool owns = write_discards(discards, kind->signature, "    ", "caw_head->owned",
                               kind->arguments, "caw_self->");
    if (owns)
        g_string_append_printf(text,
                               "CAW__INLINE void %s_discard(caw_coro *caw_head) {\n"
                               "    struct %s *caw_self = (struct %s *)(void *)caw_head;\n"
                               "%s    caw_head->owned = 0;\n}\n",
                               name, name, name, discards->str);
    if (!emitter->unit->no_heap)
        g_string_append_printf(
            text,
            "CAW__INLINE void %s_release(caw_coro *caw_head) {\n"
            "    caw__free(caw_head, sizeof(struct %s), CAW__ALIGNOF(struct %s));\n}\n",
            name, name, name);
    g_string_append_printf(text,
                           "CAW__BEGIN_TABLES\nstatic const struct caw__type %s_type = {\n"
                           "    %s_run, %s, %s, %s, CAW__TRACE(%s_trace),\n"
                           "    sizeof(struct %s), CAW__ALIGNOF(struct %s), offsetof(struct %s, "
                           "%s), %s};\nCAW__END_TABLES\n",
                           name, name, kind->next,
                           emitter->unit->no_heap ? "NULL" : FORMAT("%s_release", name),
                           owns ? FORMAT("%s_discard", name) : "NULL", name, name, name, name,
                           kind->state, kind->traits);
}

void descriptor_write_allocation(struct emitter *emitter, GString *text, const struct kind *kind,
                                 const char *const *arguments) {
    const char *type = FORMAT("struct %s", kind->name);
    g_string_append_printf(text,
                           "    %s *caw_self = caw__alloc(sizeof(%s), CAW__ALIGNOF(%s), caw_how);\n"
                           "    if (CAW__UNLIKELY(!caw_self)) {\n",
                           type, type, type);
    write_discards(text, kind->signature, "        ", "caw_how >> 16", arguments, "");
    g_string_append(text, "        return NULL;\n    }\n");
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

void descriptor_write_trace(struct emitter *emitter, GString *text, const struct kind *kind,
                            const char *callee, unsigned at) {
    const char *name = kind->name;
    struct position position = source_position(emitter->unit->source, at);
    const char *site = FORMAT("{NULL, NULL, 0, %u, CAW__AT_START}", position.line);
    g_string_append_printf(
        text,
        "CAW__BEGIN_TABLES\nstatic const struct caw__site %s_sites[] = {%s, %s};\n"
        "static const struct caw__trace %s_trace CAW__UNUSED = {\"%s\", ",
        name, site, site, name, callee);
    writer_name_file(emitter->out, text, position.file);
    g_string_append_printf(text, ", %s_sites};\nCAW__END_TABLES\n", name);
}

void descriptor_write_call(struct emitter *emitter, GString *text, const struct kind *kind,
                           const char *members, const char *callee, unsigned at) {
    descriptor_write_struct(emitter, text, kind, members);
    descriptor_write_trace(emitter, text, kind, callee, at);
}

void descriptor_write_begin(struct emitter *emitter, GString *text, const struct kind *kind,
                            const char *how) {
    g_string_append_printf(
        text, "    caw__begin(&caw_self->head, &%s_type, %s);\n    caw_self->state = 0;\n",
        kind->name, how);
    for (unsigned i = 0; i < kind->signature->parameters.count; i++)
        g_string_append_printf(
            text, "    %s\n",
            initialization_text(emitter, FORMAT("caw_self->%s", kind->arguments[i]),
                                kind->signature->parameters.at[i], kind->arguments[i]));
}

void descriptor_write_start(struct emitter *emitter, GString *text, const struct kind *kind) {
    descriptor_write_allocation(emitter, text, kind, kind->arguments);
    descriptor_write_begin(emitter, text, kind, "caw_how | CAW__HOW_HEAP");
}
