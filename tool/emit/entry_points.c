/* The small functions around a coroutine's body: those that the plan gives it. */
#include "emit/emitter.h"

struct entries {
    struct emitter *emitter;
    const struct function *function;
    const char *name;
    GString *text;
    const char *arguments; /* all of them, each after a comma */
    const char **names;
    const struct type *result; /* NULL for void */
};

#define WRITE(...) g_string_append_printf(entries->text, __VA_ARGS__)

/* Recursion inlined into its own body would make every resume save more registers. */
const char *entry_points_linkage(enum entry entry) {
    return entry == ENTRY_CALL || entry == ENTRY_INLINE ? "CAW__OUT_OF_LINE" : "CAW__INLINE";
}

const char *entry_points_attributes(struct emitter *emitter, const struct function *function,
                                    bool is_exported) {
    return attributes_text(emitter->arena, &function->attributes,
                           is_exported ? ROLE_ENTRY | ROLE_SYMBOL : ROLE_ENTRY);
}

bool entry_points_pass(const struct symbol *parameter) {
    return !parameter->storage->residence;
}

static void open_function(const struct entries *entries, enum entry entry, bool is_public,
                          const char *tag) {
    const char *signature =
        entry_signature(&entries->emitter->spelling, entries->function, entry, tag);
    bool is_exported = is_public && entries_are_exported(entries->function);
    const char *attributes =
        entry_points_attributes(entries->emitter, entries->function, is_exported);
    if (is_exported)
        WRITE("%s%s;\n%s%s {\n", attributes, signature, attributes, signature);
    else
        WRITE("%s%s %s {\n", attributes, entry_points_linkage(entry), signature);
}

static const char *if_result(const struct entries *entries, const char *text) {
    return entries->result ? text : "";
}

static void write_store(const struct entries *entries, const struct symbol *parameter) {
    struct emitter *emitter = entries->emitter;
    WRITE("    %s\n", initialization_text(emitter, FORMAT("caw_frame->%s", parameter->field->name),
                                          parameter->field->type, parameter->name));
}

static void write_body_call(const struct entries *entries, const char *prefix, bool is_start) {
    WRITE("    %s %s_co_body(caw_frame, caw_cx, %s%s", prefix, entries->name,
          is_start ? "CAW__DIRECT" : "caw_frame->caw_state", if_result(entries, ", caw_result"));
    each (parameter, entries->function->parameters)
        if (entry_points_pass(parameter))
            WRITE(", %s", is_start ? parameter->name : "0");
    WRITE(");\n");
}

static void write_start_and_step(const struct entries *entries) {
    open_function(entries, ENTRY_START, false, "");
    each (parameter, entries->function->parameters)
        if (!entry_points_pass(parameter))
            write_store(entries, parameter);
    write_body_call(entries, "int caw_status =", true);
    each (parameter, entries->function->parameters)
        if (parameter->storage->is_stored_once)
            WRITE("    if (caw_status)\n        caw_frame->%s = %s;\n", parameter->field->name,
                  parameter->name);
    WRITE("    return caw_status;\n}\n");
    open_function(entries, ENTRY_STEP, false, "");
    write_body_call(entries, "return", false);
    WRITE("}\n");
}

/* Gives a variadic entry point the list that the others take. `last` precedes the arguments. */
static void open_list(const struct entries *entries, const char *last) {
    unsigned count = entries->function->type->parameters.count;
    if (entries->function->variable_arguments)
        WRITE("    __builtin_va_list caw_list, *caw_arguments = &caw_list;\n"
              "    __builtin_va_start(caw_list, %s);\n",
              count ? entries->names[count - 1] : last);
}

static const char *close_list(const struct entries *entries) {
    return entries->function->variable_arguments ? "    __builtin_va_end(caw_list);\n" : "";
}

static void write_begin(const struct entries *entries) {
    open_function(entries, ENTRY_BEGIN, false, "");
    open_list(entries, entries->result ? "caw_result" : "caw_cx");
    WRITE("    int caw_status = %s_co_start(caw_frame, caw_cx%s%s);\n%s    return caw_status;\n}\n",
          entries->name, if_result(entries, ", caw_result"), entries->arguments,
          close_list(entries));
}

static void write_prepare(const struct entries *entries) {
    const struct suspension *start = entries->function->machine->states.at[0];
    open_function(entries, ENTRY_PREPARE, false, "");
    WRITE("    caw_frame->caw_state = 0;\n");
    each (parameter, entries->function->parameters) {
        bool is_kept = !entry_points_pass(parameter);
        each (saved, start->saved)
            is_kept |= saved == parameter;
        if (is_kept)
            write_store(entries, parameter);
        else
            WRITE("    (void)%s;\n", parameter->name);
    }
    WRITE("}\n");
}

static void declare_value(const struct entries *entries) {
    struct emitter *emitter = entries->emitter;
    if (entries->result)
        WRITE("    %s%s;\n", SPELL(entries->result, "caw_value"),
              declaration_zero(entries->result));
}

static void write_next_and_stop(const struct entries *entries) {
    const char *value = if_result(entries, ", &caw_value");
    open_function(entries, ENTRY_NEXT, false, "");
    WRITE("    caw_context caw_cx = {NULL, NULL, NULL, 0, 0};\n");
    declare_value(entries);
    WRITE(
        "    caw_cx.out = caw_out;\n    if (%s_co_step(caw_frame, &caw_cx%s))\n        return 1;\n"
        "    caw_frame->caw_state = 0;\n    return 0;\n}\n",
        entries->name, value);
    if (!entries->function->machine->needs_closing)
        return;
    open_function(entries, ENTRY_STOP, false, "");
    WRITE("    caw_context caw_cx = {NULL, NULL, NULL, CAW__CLOSE, 0};\n");
    declare_value(entries);
    WRITE("    if (caw_frame->caw_state)\n        %s_co_step(caw_frame, &caw_cx%s);\n}\n",
          entries->name, value);
}

static void write_delivery(const struct entries *entries) {
    struct emitter *emitter = entries->emitter;
    WRITE("    if (caw_status != CAW_DONE)\n        return caw_status;\n");
    if (function_is_generator(entries->function))
        WRITE("    if (caw_cx->signal) {\n        CAW__ZERO(caw_self->result);\n        return "
              "CAW_DONE;\n    }\n");
    WRITE("    %s\n",
          initialization_text(emitter, "caw_self->result", entries->result, "caw_value"));
    WRITE("    if (caw_self->dest.to && caw_self->dest.convert)\n"
          "        caw_self->dest.convert(caw_self->dest.to, &caw_self->result);\n"
          "    else if (caw_self->dest.to)\n        %s\n",
          initialization_text(emitter,
                              FORMAT("*(%s)caw_self->dest.to", SPELL(entries->result, "*")),
                              entries->result, "caw_value"));
}

/* In a copy that is never sent anything, gcc would warn of each use of the zero. */
static bool has_own_next(const struct function *function) {
    return !function->flavor->is_async && function->machine->is_flat &&
           function->flavor->receives->kind == TYPE_VOID;
}

/* With no chain to drive, the context need never be in memory. */
static void write_advance(const struct entries *entries) {
    WRITE("%s", entry_points_attributes(entries->emitter, entries->function, false));
    WRITE("CAW__INLINE int %s_co_advance(caw_coro *caw_head, void *caw_out) {\n"
          "    caw_context caw_cx = {NULL, NULL, NULL, 0, 0};\n"
          "    if (CAW__UNLIKELY(!caw_head->link))\n"
          "        return caw__gen_stopped(caw_head->flags);\n"
          "    caw_head->link = NULL;\n    caw_cx.out = caw_out;\n"
          "    if (CAW__UNLIKELY(%s_co_run(caw_head, &caw_cx) == CAW_DONE)) {\n"
          "        caw_head->flags |= CAW__FINISHED;\n        return 0;\n    }\n"
          "    caw_head->link = caw_head;\n    return 1;\n}\n",
          entries->name, entries->name);
}

static void write_run(const struct entries *entries) {
    const char *name = entries->name;
    WRITE("%s", entry_points_attributes(entries->emitter, entries->function, false));
    WRITE("CAW__INLINE int %s_co_run(caw_coro *caw_head, caw_context *caw_cx) {\n"
          "    struct %s_co *caw_self = (struct %s_co *)(void *)caw_head;\n",
          name, name, name);
    declare_value(entries);
    WRITE("    int caw_status = %s_co_step(&caw_self->frame, caw_cx%s);\n", name,
          if_result(entries, ", &caw_value"));
    if (entries->result)
        write_delivery(entries);
    if (plan_has_entry(entries->emitter->plan, ENTRY_CALL))
        WRITE(
            "    if (caw_status == CAW_DONE && (caw_head->flags & CAW__CALLEE)) {\n"
            "        caw_cx->leaf = caw_head->link;\n"
            "        caw__block_free(caw_self, sizeof(struct %s_co), CAW__ALIGNOF(struct %s_co));\n"
            "        return CAW__CALLED;\n    }\n",
            name, name);
    WRITE("    return caw_status;\n}\n");
}

static struct kind kind_of(const struct entries *entries) {
    struct emitter *emitter = entries->emitter;
    const struct function *function = entries->function;
    const struct flavor *flavor = function->flavor;
    bool is_sink = flavor->is_generator && flavor->yields->kind == TYPE_VOID;
    const char *traits =
        FORMAT("%s%s%s%s", flavor->is_async ? " | CAW__IS_ASYNC" : "",
               flavor->is_generator ? " | CAW__IS_GENERATOR" : "", is_sink ? " | CAW__IS_SINK" : "",
               if_result(entries, " | CAW__HAS_DEST"));
    if (flavor->is_generator && flavor->receives->kind != TYPE_VOID)
        traits = FORMAT("%s | CAW__IS_SENT(%u)", traits, type_digest(flavor->receives));
    const char *next = has_own_next(function) ? FORMAT("%s_co_advance", function->name)
                       : flavor->is_async     ? "NULL"
                                              : "caw__chain_next";
    struct kind kind = {FORMAT("%s_co", function->name),
                        "frame",
                        traits + strlen(" | "),
                        next,
                        function->type,
                        arena_alloc(emitter->arena, function->parameters.count * sizeof(char *)),
                        false};
    for (unsigned i = 0; i < function->parameters.count; i++)
        if (function->parameters.at[i]->field)
            kind.arguments[i] = FORMAT("frame.%s", function->parameters.at[i]->field->name);
    return kind;
}

static void write_dest(const struct entries *entries, const char *indent, const char *to) {
    if (entries->result)
        WRITE("%scaw_self->dest.to = %s;\n%scaw_self->dest.convert = NULL;\n", indent, to, indent);
}

static void write_place(const struct entries *entries) {
    open_function(entries, ENTRY_PLACE, false, "");
    WRITE("    caw__begin(&caw_self->head, &%s_co_type, caw_how);\n", entries->name);
    write_dest(entries, "    ", "caw_dest");
    WRITE("    %s_co_prepare(&caw_self->frame%s);\n    return &caw_self->head;\n}\n", entries->name,
          entries->arguments);
}

static void write_make(const struct entries *entries, const struct kind *kind) {
    open_function(entries, ENTRY_MAKE, true, "");
    descriptor_write_allocation(entries->emitter, entries->text, kind, entries->names);
    WRITE("    return %s_co_place(caw_self, caw_how | CAW__HOW_HEAP%s%s);\n}\n", entries->name,
          if_result(entries, ", caw_dest"), entries->arguments);
}

/* Past a certain depth the driver starts the callee, so that recursion cannot overflow the stack.
 */
static void write_call(const struct entries *entries) {
    const char *name = entries->name, *result = if_result(entries, ", caw_result");
    open_function(entries, ENTRY_CALL, entries->function->variable_arguments, "");
    WRITE("    struct %s_co *caw_self =\n"
          "        caw__need(caw__alloc(sizeof(struct %s_co), CAW__ALIGNOF(struct %s_co), 0));\n"
          "    int caw_status;\n",
          name, name, name);
    open_list(entries, entries->result ? "caw_result" : "caw_cx");
    if (!type_takes_argument_list(entries->function->type))
        WRITE("    if (CAW__UNLIKELY(caw_cx->depth >= CAW__MAX_DEPTH)) {\n"
              "        caw__push(caw_cx, %s_co_place(caw_self, CAW__HOW_CALLEE%s%s));\n"
              "        return CAW__CALLED;\n    }\n",
              name, result, entries->arguments);
    WRITE("    caw__begin(&caw_self->head, &%s_co_type, CAW__HOW_CALLEE);\n"
          "    caw__push(caw_cx, &caw_self->head);\n    caw_cx->depth++;\n"
          "    caw_status = %s_co_start(&caw_self->frame, caw_cx%s%s);\n    caw_cx->depth--;\n%s"
          "    if (caw_status == CAW_DONE) {\n        caw_cx->leaf = caw_self->head.link;\n"
          "        caw__block_free(caw_self, sizeof(struct %s_co), CAW__ALIGNOF(struct %s_co));\n"
          "        return CAW_DONE;\n    }\n",
          name, name, result, entries->arguments, close_list(entries), name, name);
    write_dest(entries, "    ", "caw_result");
    WRITE("    return caw_status;\n}\n");
}

static void write_inline(const struct entries *entries) {
    open_function(entries, ENTRY_INLINE, false, "");
    open_list(entries, entries->result ? "caw_dest" : "caw_how");
    WRITE(
        "    struct %s_co caw_self;\n"
        "    caw_coro *caw_head = %s_co_place(&caw_self, caw_how%s%s);\n"
        "%s    int caw_status = caw__run_inline(caw_head, \"%s\");\n%s    return caw_status;\n}\n",
        entries->name, entries->name, if_result(entries, ", caw_dest"), entries->arguments,
        if_result(entries, "    caw__converting(caw_head, caw_convert);\n"), entries->name,
        close_list(entries));
}

static const char *public_body(const struct entries *entries, enum entry entry) {
    struct emitter *emitter = entries->emitter;
    const struct flavor *flavor = entries->function->flavor;
    switch (entry) {
    case ENTRY_NEW:
        return FORMAT("return (%s)(void *)%s_co_make(0%s%s)",
                      spell_handle(&emitter->spelling, flavor, ""), entries->name,
                      if_result(entries, ", caw_dest"), entries->arguments);
    case ENTRY_INIT:
        return FORMAT("%s_co_place(caw_self, 0%s%s)", entries->name, if_result(entries, ", NULL"),
                      entries->arguments);
    case ENTRY_PLACE:
        return FORMAT("return %s_co_place(caw_self, caw_how%s%s)", entries->name,
                      if_result(entries, ", caw_dest"), entries->arguments);
    case ENTRY_RESUME:
        return flavor->is_async ? "return caw_coro_poll(&caw_self->head, caw_wakes)"
                                : "return caw__gen_next(&caw_self->head, caw_out)";
    case ENTRY_SEND:
        return "return caw__gen_send(&caw_self->head, &caw_sent, caw_out)";
    case ENTRY_THROW:
        return "return caw__gen_throw(&caw_self->head, caw_code, caw_out)";
    case ENTRY_CLOSE:
        return flavor->is_async ? "caw_coro_free(&caw_self->head)"
                                : "caw__gen_close(&caw_self->head)";
    default:
        return "return caw_self->result";
    }
}

static void write_public(const struct entries *entries, enum entry entry, const char *tag) {
    open_function(entries, entry, true, tag);
    WRITE("    %s;\n}\n", public_body(entries, entry));
}

static void write_main(const struct entries *entries) {
    struct emitter *emitter = entries->emitter;
    WRITE("int main(");
    each (parameter, entries->function->parameters)
        WRITE("%s%s", parameter == entries->function->parameters.at[0] ? "" : ", ",
              SPELL(parameter->type, parameter->name));
    WRITE("%s) {\n    static struct main_co caw_self;\n"
          "    caw__run_main(main_co_place(&caw_self, 0%s%s));\n    return %s;\n}\n",
          *entries->arguments ? "" : "void", if_result(entries, ", NULL"), entries->arguments,
          entries->result ? "caw_self.result" : "0");
}

static void write_alias(const struct entries *entries, const struct function *alias) {
    struct emitter *emitter = entries->emitter;
    enum entry entry = entry_of_pointer(entries->function->type);
    const char *own = entry_name(emitter->arena, entries->function, entry);
    WRITE("%s%s __typeof__(%s) %s __attribute__((alias(\"%s\")));\n",
          attributes_text(emitter->arena, &alias->attributes, ROLE_SYMBOL),
          alias->is_static ? "static" : "extern", own, entry_name(emitter->arena, alias, entry),
          own);
}

static void write_all(const struct entries *entries) {
    struct emitter *emitter = entries->emitter;
    const struct function *function = entries->function;
    const struct plan *plan = emitter->plan;
    const struct kind kind = kind_of(entries);
    /* Clang warns of a `#pragma weak` whose name is never declared. */
    if (attributes_find(&function->attributes, ROLE_REPLACEABLE) && entries_are_exported(function))
        WRITE("extern %s;\n", SPELL(function->type, function->name));
    write_start_and_step(entries);
    if (function->variable_arguments)
        write_begin(entries);
    WRITE("CAW__BEGIN_TABLES\n%sCAW__END_TABLES\n", states_trace(emitter));
    if (plan_has_entry(plan, ENTRY_PREPARE))
        write_prepare(entries);
    if (plan_has_entry(plan, ENTRY_NEXT))
        write_next_and_stop(entries);
    if (plan_has_entry(plan, ENTRY_PLACE)) {
        write_run(entries);
        if (has_own_next(function))
            write_advance(entries);
        descriptor_write(emitter, entries->text, &kind);
        write_place(entries);
    }
    if (plan_has_entry(plan, ENTRY_MAKE))
        write_make(entries, &kind);
    if (plan_has_entry(plan, ENTRY_CALL))
        write_call(entries);
    if (plan_has_entry(plan, ENTRY_INLINE))
        write_inline(entries);
    each_entry (entry)
        if (entry_is_public(entry) && plan_has_entry(plan, entry))
            write_public(entries, entry, "");
    if (entries_are_published(function) && !function->variable_arguments) {
        write_public(entries, ENTRY_INIT, plan->fingerprint);
        write_public(entries, ENTRY_PLACE, plan->fingerprint);
    }
    each (alias, function->aliases)
        write_alias(entries, alias);
    if (function_is_main(function))
        write_main(entries);
}

const char *entry_points_text(struct emitter *emitter) {
    const struct function *function = emitter->function;
    struct entries entries = {
        .emitter = emitter,
        .function = function,
        .name = function->name,
        .text = g_string_new(NULL),
        .names = arena_alloc(emitter->arena, function->parameters.count * sizeof(char *)),
        .result =
            returns_value(function->type) ? result_type(emitter->arena, function->type) : NULL};
    GString *arguments = g_string_new(NULL);
    for (unsigned i = 0; i < function->parameters.count; i++) {
        entries.names[i] = function->parameters.at[i]->name;
        g_string_append_printf(arguments, ", %s", entries.names[i]);
    }
    entries.arguments = arena_take(emitter->arena, arguments);
    write_all(&entries);
    return arena_take(emitter->arena, entries.text);
}

const char *entry_points_prototypes(struct emitter *emitter) {
    const struct function *function = emitter->function;
    const struct plan *plan = emitter->plan;
    const bool is_wanted[ENTRY_COUNT] = {[ENTRY_START] = true,
                                         [ENTRY_BEGIN] = function->variable_arguments,
                                         [ENTRY_STEP] = true,
                                         [ENTRY_PLACE] = plan_has_entry(plan, ENTRY_PLACE),
                                         [ENTRY_PREPARE] = plan_has_entry(plan, ENTRY_PREPARE),
                                         [ENTRY_NEXT] = plan_has_entry(plan, ENTRY_NEXT),
                                         [ENTRY_STOP] = plan_has_entry(plan, ENTRY_NEXT) &&
                                                        function->machine->needs_closing};
    GString *text = g_string_new(NULL);
    each_entry (entry)
        if (is_wanted[entry])
            g_string_append_printf(text, "%s%s %s;\n",
                                   entry_points_attributes(emitter, function, false),
                                   entry_points_linkage(entry),
                                   entry_signature(&emitter->spelling, function, entry, ""));
    g_string_append_printf(text, "CAW__DECLARE_TRACE(%s_co_trace)\n", function->name);
    return arena_take(emitter->arena, text);
}
