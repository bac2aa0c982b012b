/* Helpers made for one deferred call: a coroutine around a plain function, and the conversion of a
 * result to the type of dest. */
#include "emit/emitter.h"

static void write_attributes(struct emitter *emitter, GString *text) {
    if (emitter->function)
        g_string_append(
            text, attributes_text(emitter->arena, &emitter->function->attributes, ROLE_ADAPTER));
}

/* The call's dest, as an lvalue at `address`. */
static const char *dest_at(struct emitter *emitter, const struct node *call, const char *address) {
    const struct type *dest = KID(call, 0)->type->target;
    if (plan_dest_is_packed(call))
        return FORMAT("((struct __attribute__((packed, may_alias)) { %s; } *)%s)->v",
                      SPELL(dest, "v"), address);
    return FORMAT("*(%s)%s", SPELL(dest, "*"), address);
}

static void write_conversion(struct emitter *emitter, GString *text, const char *name,
                             const struct node *call) {
    g_string_append_printf(text,
                           "CAW__INLINE void %s(void *caw_to, const void *caw_from) {\n"
                           "    %s = *(%s)(caw__uintptr)caw_from;\n}\n",
                           name, dest_at(emitter, call, "caw_to"),
                           SPELL(result_type(emitter->arena, call_signature(call)), "*"));
}

/* A builtin has no address, so it is called by its name. Fortified libc macros lead to them. */
bool adapter_takes_pointer(const struct node *call) {
    return !call_function(call) || !g_str_has_prefix(call_name(call), "__builtin_");
}

static void write_run(struct emitter *emitter, GString *text, const struct kind *kind,
                      const char *dest, const char *callee) {
    write_attributes(emitter, text);
    g_string_append_printf(text,
                           "CAW__INLINE int %s_run(caw_coro *caw_head, caw_context *caw_cx) {\n"
                           "    struct %s *caw_self = (struct %s *)(void *)caw_head;\n    %s%s",
                           kind->name, kind->name, kind->name,
                           dest ? SPELL(result_type(emitter->arena, kind->signature), "caw_value")
                                : "",
                           dest ? " = " : "");
    g_string_append_printf(text, "%s(", callee);
    for (unsigned i = 0; i < kind->signature->parameters.count; i++)
        g_string_append_printf(text, "%scaw_self->%s", i ? ", " : "", kind->arguments[i]);
    g_string_append(text, ");\n");
    if (dest)
        g_string_append_printf(text, "    if (caw_self->dest.to)\n        %s = caw_value;\n", dest);
    g_string_append(text, "    (void)caw_cx;\n    return CAW_DONE;\n}\n");
}

static void write_make(struct emitter *emitter, GString *text, const struct kind *kind,
                       bool has_dest, const struct type *function) {
    const struct type *signature = kind->signature;
    write_attributes(emitter, text);
    g_string_append_printf(text, "CAW__INLINE caw_coro *%s_make(caw__how caw_how, %s%s%s",
                           kind->name, has_dest ? "const volatile void *caw_dest" : "",
                           has_dest ? ", " : "", SPELL(function, "*caw_function"));
    for (unsigned i = 0; i < signature->parameters.count; i++)
        g_string_append_printf(
            text, ", %s",
            SPELL(type_passed(emitter->arena, signature->parameters.at[i]), kind->arguments[i]));
    g_string_append(text, ") {\n");
    descriptor_write_make(emitter, text, kind, "caw__make");
    g_string_append(text,
                    "    caw_self->function = caw_function;\n    return &caw_self->head;\n}\n");
}

static void write_plain_call(struct emitter *emitter, GString *text, const char *name,
                             const struct node *call) {
    if (call_function(call))
        checks_write_prototype(emitter, text, call_function(call));
    const struct type signature = call_actual_signature(emitter->arena, call);
    const struct type *dest = call->has_dest ? KID(call, 0)->type->target : NULL;
    struct kind kind = descriptor_of_call(emitter, name, &signature, dest != NULL);
    kind.trace = traces_of_call(emitter->traces, call_name(call), call->begin);
    descriptor_write_struct(emitter, text, &kind,
                            FORMAT("    %s;\n", SPELL(call_signature(call), "*function")));
    write_run(emitter, text, &kind, dest ? dest_at(emitter, call, "caw_self->dest.to") : NULL,
              adapter_takes_pointer(call) ? "caw_self->function" : call_name(call));
    descriptor_write(emitter, text, &kind);
    write_make(emitter, text, &kind, call->has_dest, call_signature(call));
}

void adapters_write(struct emitter *emitter, GString *text) {
    each (call, emitter->plan->adapted)
        (call->is_barrier  ? barrier_write
         : call->coro_kind ? write_conversion
                           : write_plain_call)(
            emitter, text, g_hash_table_lookup(emitter->plan->adapter_names, call), call);
}
