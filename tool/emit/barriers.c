/* The helper for a barrier: a plain function that takes an async pointer and the arguments, runs
 * the call to its end, and returns the result. */
#include "emit/emitter.h"

#define WRITE(...) g_string_append_printf(text, __VA_ARGS__)

struct barrier {
    const char *name;
    const struct type *declared;
    struct type actual;
    const struct type *result; /* NULL for void */
    const char *place;         /* a string that names it in a panic */
};

static const char *parameter(struct emitter *emitter, const struct barrier *barrier, unsigned i) {
    return SPELL(type_passed(emitter->arena, barrier->actual.parameters.at[i]),
                 FORMAT("caw_argument%u", i + 1));
}

/* `holder` stands in front of each name. */
static const char *call_text(struct emitter *emitter, const struct barrier *barrier,
                             const char *first, const char *holder) {
    GString *text = g_string_new(calls_maker_cast(emitter, barrier->declared));
    WRITE("%scaw_function))(%s", holder, first);
    if (barrier->result)
        WRITE(", &%scaw_value", holder);
    for (unsigned i = 0; i < barrier->actual.parameters.count; i++)
        WRITE(", %scaw_argument%u", holder, i + 1);
    WRITE(")");
    return arena_take(emitter->arena, text);
}

/* A variadic coroutine can only be started inside a chain, so the runtime makes one and calls back.
 */
static void write_start(struct emitter *emitter, GString *text, const struct barrier *barrier) {
    WRITE("struct %s {\n    struct caw__variadic caw_root;\n    void (*caw_function)(void);\n",
          barrier->name);
    for (unsigned i = 0; i < barrier->actual.parameters.count; i++)
        WRITE("    %s;\n", parameter(emitter, barrier, i));
    if (barrier->result)
        WRITE("    %s;\n", SPELL(barrier->result, "caw_value"));
    WRITE("};\nCAW__INLINE int %s_start(caw_context *caw_cx, void *caw_data) {\n"
          "    struct %s *caw_self = (struct %s *)caw_data;\n    return %s;\n}\n",
          barrier->name, barrier->name, barrier->name,
          call_text(emitter, barrier, "caw_cx", "caw_self->"));
}

static void write_variadic_body(struct emitter *emitter, GString *text,
                                const struct barrier *barrier) {
    WRITE("    struct %s caw_self;\n    caw_self.caw_function = caw_function;\n", barrier->name);
    for (unsigned i = 0; i < barrier->actual.parameters.count; i++)
        WRITE("    %s\n",
              initialization_text(emitter, FORMAT("caw_self.caw_argument%u", i + 1),
                                  type_passed(emitter->arena, barrier->actual.parameters.at[i]),
                                  FORMAT("caw_argument%u", i + 1)));
    WRITE("    caw__run_variadic(&caw_self.caw_root, %s_start, %s);\n%s", barrier->name,
          barrier->place, barrier->result ? "    return caw_self.caw_value;\n" : "");
}

static void write_body(struct emitter *emitter, GString *text, const struct barrier *barrier) {
    if (barrier->result)
        WRITE("    %s%s;\n", SPELL(barrier->result, "caw_value"),
              declaration_zero(barrier->result));
    WRITE("    caw_coro *caw_call = %s;\n"
          "    if (caw_call != CAW__RAN)\n        caw__run_barrier(caw_call, %s);\n%s",
          call_text(emitter, barrier, "CAW__AT_ONCE", ""), barrier->place,
          barrier->result ? "    return caw_value;\n" : "");
}

void barrier_write(struct emitter *emitter, GString *text, const char *name,
                   const struct node *call) {
    const struct type *declared = call_signature(call);
    const struct barrier barrier = {
        name, declared, call_actual_signature(emitter->arena, call),
        returns_value(declared) ? result_type(emitter->arena, declared) : NULL,
        FORMAT("\"%s -> %s\"", emitter->function->name, call_name(call))};
    if (declared->is_variadic)
        write_start(emitter, text, &barrier);
    g_autoptr(GString) head = g_string_new(NULL);
    g_string_printf(head, "%s(void (*caw_function)(void)", name);
    for (unsigned i = 0; i < barrier.actual.parameters.count; i++)
        g_string_append_printf(head, ", %s", parameter(emitter, &barrier, i));
    g_string_append_c(head, ')');
    WRITE("CAW__INLINE %s%s {\n", declared->is_noreturn ? "CAW__NORETURN " : "",
          SPELL(barrier.result ? barrier.result : emitter->unit->void_type, head->str));
    (declared->is_variadic ? write_variadic_body : write_body)(emitter, text, &barrier);
    WRITE("%s}\n", declared->is_noreturn ? "    __builtin_unreachable();\n" : "");
}
