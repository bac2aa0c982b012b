/* What an async pointer to a plain function f holds: f_co_pointer, which has the signature of an
 * f_co_make. An `await` has it call f at once, and a deferred call gets a coroutine around f.
 * A cast that drops the result of f, plain or not, gives f_co_silent, which takes no dest. */
#include "emit/emitter.h"

#include "ir/entries.h"

#define WRITE(...) g_string_append_printf(text, __VA_ARGS__)

static const char *call_text(struct emitter *emitter, const struct function *function,
                             const struct kind *kind, const char *holder) {
    GString *text = g_string_new(NULL);
    WRITE("(%s)(", function->name);
    for (unsigned i = 0; i < kind->signature->parameters.count; i++)
        WRITE("%s%s%s", i ? ", " : "", holder, kind->arguments[i]);
    WRITE(")");
    return arena_take(emitter->arena, text);
}

static void write_run(struct emitter *emitter, GString *text, const struct function *function,
                      const struct kind *kind, const struct type *result) {
    const char *call = call_text(emitter, function, kind, "caw_self->");
    WRITE("CAW__INLINE int %s_run(caw_coro *caw_head, caw_context *caw_cx) {\n"
          "    struct %s *caw_self = (struct %s *)(void *)caw_head;\n",
          kind->name, kind->name, kind->name);
    if (result)
        WRITE("    %s = %s;\n    caw__deliver(&caw_self->dest, &caw_value, sizeof caw_value);\n",
              SPELL(result, "caw_value"), call);
    else
        WRITE("    %s;\n", call);
    WRITE("    (void)caw_self; (void)caw_cx;\n    return CAW_DONE;\n}\n");
}

const char *conversions_name(struct emitter *emitter, const struct function *function,
                             bool drops_result) {
    if (function->coro_kind && !drops_result)
        return entry_name(emitter->arena, function, entry_of_pointer(function->type));
    return FORMAT("%s_co_%s", function->name, drops_result ? "silent" : "pointer");
}

static const char *argument(struct emitter *emitter, unsigned index) {
    return FORMAT("caw_argument%u", index + 1);
}

/* Each after a comma. */
static const char *arguments(struct emitter *emitter, const struct type *signature) {
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < signature->parameters.count; i++)
        WRITE(", %s", argument(emitter, i));
    return arena_take(emitter->arena, text);
}

/* Of one function, so that they compare equal in all files. */
static void write_head(struct emitter *emitter, GString *text, const struct function *function,
                       bool drops_result) {
    const struct type *signature = function->type;
    g_autoptr(GString) head = g_string_new(NULL);
    g_string_append_printf(head,
                           signature->is_variadic ? "int %s(caw_context *caw_cx"
                                                  : "caw_coro *%s(caw__how caw_how",
                           conversions_name(emitter, function, drops_result));
    if (returns_value(signature) && !drops_result)
        g_string_append_printf(head, ", %s",
                               SPELL(result_type(emitter->arena, signature), "*caw_dest"));
    for (unsigned i = 0; i < signature->parameters.count; i++)
        g_string_append_printf(
            head, ", %s",
            SPELL(type_passed(emitter->arena, signature->parameters.at[i]), argument(emitter, i)));
    g_string_append(head, signature->is_variadic ? ", ..." : "");
    const char *visibility = "";
    each (attribute, function->attributes)
        if (g_str_equal(attribute->name, "visibility"))
            visibility = attribute->text;
    if (function->is_static)
        WRITE("CAW__INLINE %s) {\n", head->str);
    else
        WRITE("CAW__MERGED %s %s);\n%s) {\n", visibility, head->str, head->str);
}

static void write_pointer(struct emitter *emitter, GString *text, const struct function *function,
                          const struct kind *kind, const struct type *result) {
    const char *call = call_text(emitter, function, kind, "");
    write_head(emitter, text, function, false);
    WRITE("    if (caw_how & CAW__AT_ONCE) {\n");
    if (result)
        WRITE("        %s = %s;\n        if (caw_dest)\n            %s\n",
              SPELL(result, "caw_value"), call,
              initialization_text(emitter, "*caw_dest", result, "caw_value"));
    else
        WRITE("        %s;\n", call);
    WRITE("        return CAW__RAN;\n    }\n");
    descriptor_write_make(emitter, text, kind, "caw__make_shared");
    WRITE("    return &caw_self->head;\n}\n");
}

/* The item may be the function itself, or declare it in a block. */
static void write_declaration(struct emitter *emitter, GString *text,
                              const struct function *function) {
    bool is_declared = function->first_order
                           ? function->first_order < emitter->item->order
                           : g_hash_table_contains(emitter->unit->global_names, function->name);
    if (is_declared)
        checks_write_prototype(emitter, text, function);
    else
        WRITE("%s %s;\n", function->is_static ? "static" : "extern",
              SPELL(function->type, FORMAT("(%s)", function->name)));
}

/* C cannot pass variable arguments on, so it calls vprintf for printf, and so on. */
static void write_variadic(struct emitter *emitter, GString *text,
                           const struct function *function) {
    const struct type *signature = function->type;
    WRITE("CAW__BEGIN_MACHINE\nCAW__FORWARDS_FORMAT\n");
    write_head(emitter, text, function, false);
    WRITE("    __builtin_va_list caw_list;\n    __builtin_va_start(caw_list, %s);\n"
          "    %s(v%s)(%s, caw_list);\n    __builtin_va_end(caw_list);\n"
          "    (void)caw_cx;\n    return CAW_DONE;\n}\nCAW__END_MACHINE\n",
          argument(emitter, signature->parameters.count - 1),
          returns_value(signature) ? "*caw_dest = " : "", function->name,
          arguments(emitter, signature) + strlen(", "));
}

static void write_silent(struct emitter *emitter, GString *text, const struct function *function) {
    write_head(emitter, text, function, true);
    WRITE("    return %s(caw_how, NULL%s);\n}\n", conversions_name(emitter, function, false),
          arguments(emitter, function->type));
}

static void write_plain(struct emitter *emitter, GString *text, const struct function *function) {
    const struct type *result =
        returns_value(function->type) ? result_type(emitter->arena, function->type) : NULL;
    struct kind kind = descriptor_of_call(emitter, FORMAT("%s_co_plain", function->name),
                                          function->type, result != NULL);
    WRITE("CAW__BEGIN_MACHINE\n");
    write_declaration(emitter, text, function);
    kind.trace = traces_of_call(emitter->traces, function->name, emitter->item->begin);
    descriptor_write_struct(emitter, text, &kind, "");
    write_run(emitter, text, function, &kind, result);
    descriptor_write(emitter, text, &kind);
    write_pointer(emitter, text, function, &kind, result);
    WRITE("CAW__END_MACHINE\n");
}

void conversions_write(struct emitter *emitter, GString *text) {
    each (function, emitter->plan->converted)
        (function->type->is_variadic ? write_variadic : write_plain)(emitter, text, function);
    each (function, emitter->plan->silenced)
        write_silent(emitter, text, function);
}
