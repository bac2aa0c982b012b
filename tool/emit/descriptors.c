/* What coroutines and adapters both have: a struct caw__type, and a way onto the heap and back. */
#include "emit/emitter.h"

/* Frees each argument that `mask` marks as a nested CALL. */
static bool write_discards(GString *text, const struct type *signature, const char *indent,
                           const char *mask, const char *const *arguments, const char *below) {
    unsigned handles = 0;
    for (unsigned i = 0; i < signature->parameters.count && handles < MOST_OWNED; i++)
        if (type_is_coroutine(signature->parameters.at[i]))
            g_string_append_printf(
                text, "%sif (%s & %uu)\n%s    caw_coro_free((caw_coro *)(uintptr_t)%s%s);\n",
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
    g_string_append_printf(
        text,
        "static const struct caw__type %s_type = {\n"
        "    %s_run, %s, %s, %s, CAW__TRACE(%s_trace),\n"
        "    sizeof(struct %s), CAW__ALIGNOF(struct %s), offsetof(struct %s, %s), %s};\n",
        name, name, kind->next, emitter->unit->no_heap ? "NULL" : FORMAT("%s_release", name),
        owns ? FORMAT("%s_discard", name) : "NULL", name, name, name, name, kind->state,
        kind->traits);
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
