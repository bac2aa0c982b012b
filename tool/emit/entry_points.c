/* The small functions around a coroutine's body: those that the plan gives it. Most are one line
 * each, which invokes a macro of <cawait/core/steps.h> or <cawait/core/entries.h>. */
#include "emit/emitter.h"

struct entries {
    struct emitter *emitter;
    const struct function *function;
    GString *text;
    const char *stem;    /* f_co */
    const char *subject; /* the stem and the kind of result, as most macros take them */
    const char *parameters, *arguments; /* each after a comma */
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

bool entry_points_reload(const struct plan *plan, const struct symbol *variable) {
    return variable->storage->is_stored_once && !plan_has_entry(plan, ENTRY_ENTER);
}

static bool has(const struct entries *entries, enum entry entry) {
    return plan_has_entry(entries->emitter->plan, entry);
}

static const char *attributes(const struct entries *entries) {
    return entry_points_attributes(entries->emitter, entries->function, false);
}

static const char *own_linkage(const struct entries *entries, const char *linkage) {
    struct emitter *emitter = entries->emitter;
    return FORMAT("%s%s", attributes(entries), linkage);
}

/* Of one that other files can call, if they can call the coroutine. */
static const char *open_linkage(const struct entries *entries, enum entry entry) {
    struct emitter *emitter = entries->emitter;
    const struct function *function = entries->function;
    if (!entries_are_exported(function))
        return own_linkage(entries, entry_points_linkage(entry));
    bool is_rare = entry != entry_of_pointer(function->type) && entry != ENTRY_RESUME &&
                   entry != ENTRY_SEND && !function->has_named_entries;
    return FORMAT("%s%s", entry_points_attributes(emitter, function, true),
                  is_rare ? "CAW__COLD" : "extern");
}

static const char *signature(const struct entries *entries, enum entry entry) {
    return entry_signature(&entries->emitter->spelling, entries->function, entry, "");
}

static const char *if_result(const struct entries *entries, const char *text) {
    return entries->result ? text : "";
}

static bool is_prepared(const struct entries *entries, const struct symbol *parameter) {
    each (saved, entries->function->machine->states.at[0]->saved)
        if (saved == parameter)
            return true;
    return !entry_points_pass(parameter);
}

static const char *frame_slot(struct emitter *emitter, const struct symbol *parameter) {
    return FORMAT("caw_frame->%s%s", parameter->field->name, NOTE_FIELD(parameter->field));
}

/* Into the frame: all that an unstarted one keeps, or else only the parameters that live there. */
static const char *stores(const struct entries *entries, bool prepares) {
    struct emitter *emitter = entries->emitter;
    GString *text = g_string_new(NULL);
    each (parameter, entries->function->parameters) {
        const char *space = text->len ? " " : "";
        if (prepares ? is_prepared(entries, parameter) : !entry_points_pass(parameter))
            g_string_append_printf(text, "%s%s", space,
                                   initialization_text(emitter, frame_slot(emitter, parameter),
                                                       parameter->field->type, parameter->name));
        else if (prepares)
            g_string_append_printf(text, "%s(void)%s;", space, parameter->name);
    }
    return arena_take(emitter->arena, text);
}

/* The parameters that the body takes, each after a comma. */
static const char *passed(const struct entries *entries, bool with_types) {
    struct emitter *emitter = entries->emitter;
    GString *text = g_string_new(NULL);
    each (parameter, entries->function->parameters)
        if (entry_points_pass(parameter))
            g_string_append_printf(
                text, ", %s",
                with_types
                    ? SPELL(type_unqualified(emitter->arena, parameter->type), parameter->name)
                    : parameter->name);
    g_string_append(text, has(entries, ENTRY_PULL) ? ", caw__gen_next" : "");
    return arena_take(emitter->arena, text);
}

/* What a step passes to the body. Once that has started, it loads most parameters itself. */
static const char *resumed(const struct entries *entries, bool is_stage) {
    struct emitter *emitter = entries->emitter;
    bool may_be_unstarted = has(entries, ENTRY_PREPARE);
    GString *text = g_string_new(may_be_unstarted ? "caw_frame->caw_state != 0" : "1");
    each (parameter, entries->function->parameters) {
        if (!entry_points_pass(parameter))
            continue;
        if (is_stage && parameter == entries->function->machine->source)
            g_string_append(text, ", (void *)caw_source");
        else if (!may_be_unstarted || !is_prepared(entries, parameter))
            g_string_append(text, ", 0");
        else
            g_string_append_printf(
                text, ", %s%s",
                entry_points_reload(emitter->plan, parameter) ? "" : "caw_frame->caw_state ? 0 : ",
                frame_slot(emitter, parameter));
    }
    if (has(entries, ENTRY_PULL))
        g_string_append(text, is_stage ? ", caw_ask" : ", caw__gen_next");
    return arena_take(emitter->arena, text);
}

static bool returns_scalar(const struct function *function) {
    return type_is_scalar(function->type->target) && function->type->target->size <= 8;
}

static const char *holder_linkage(const struct function *function) {
    const struct plan *plan = function->item->plan;
    if (function->is_inline || !plan_has_entry(plan, ENTRY_ENTER))
        return "CAW__INLINE";
    return plan->holder.stays_out_of_line ? "CAW__OUT_OF_LINE" : "CAW__OWN";
}

const char *entry_points_body_linkage(const struct function *function) {
    each (attribute, function->attributes) /* gcc warns of these beside `inline` */
        if (g_str_equal(attribute->name, "noinline") || g_str_equal(attribute->name, "noipa"))
            return function->has_label_addresses
                       ? "static CAW__UNUSED CAW__GCC_ATTRIBUTE((noclone))"
                       : "static CAW__UNUSED";
    if (function->has_label_addresses)
        return "CAW__ONE_COPY";
    if (attributes_find(&function->attributes, ROLE_BODY))
        return "CAW__OWN";
    return function->item->plan->holder.is_code ? "CAW__ALWAYS_INLINE" : holder_linkage(function);
}

static void write_enter_start_and_step(const struct entries *entries) {
    const struct function *function = entries->function;
    const char *linkage = own_linkage(entries, "CAW__INLINE"), *subject = entries->subject;
    const struct holder holder = entries->emitter->plan->holder;
    if (holder.is_code)
        WRITE("CAW__ENTER_CODE(%s, %s, (%s), (%s), CAW__%s)\n", holder_linkage(function), subject,
              passed(entries, true), passed(entries, false),
              holder.may_vanish ? "FLAG_APART" : "FLAG_ADDED");
    else if (function->uses[USE_REPEATED])
        WRITE("CAW__ENTER(%s, %s, (%s), (%s))\n", linkage, subject, passed(entries, true),
              passed(entries, false));
    if (has(entries, ENTRY_START))
        WRITE("CAW__START(%s, %s, _%s, (%s), (%s), (0%s))\n", linkage, subject,
              holder.is_code ? "enter" : "body", entries->parameters, stores(entries, false),
              passed(entries, false));
    if (has(entries, ENTRY_START) || has(entries, ENTRY_PREPARE))
        WRITE("CAW__STEP(%s, %s, _%s, (%s))\n", linkage, subject,
              holder.is_code && !holder.step_has_copy ? "enter" : "body", resumed(entries, false));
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
    WRITE("%s %s {\n", own_linkage(entries, "CAW__INLINE"), signature(entries, ENTRY_BEGIN));
    open_list(entries, entries->result ? "caw_result" : "caw_cx");
    WRITE("    int caw_status = %s_start(caw_frame, caw_cx%s%s);\n%s    return caw_status;\n}\n",
          entries->stem, if_result(entries, ", caw_result"), entries->arguments,
          close_list(entries));
}

static const char *out_parameter(const struct entries *entries) {
    struct emitter *emitter = entries->emitter;
    return SPELL(entries->function->coro_kind->yields, "*caw_out");
}

static void write_next_and_stop(const struct entries *entries) {
    const char *linkage = own_linkage(entries, "CAW__INLINE");
    WRITE("CAW__NEXT(%s, %s, %s)\n", linkage, entries->subject, out_parameter(entries));
    if (has(entries, ENTRY_PULL))
        WRITE("CAW__PULL(%s, %s, (%s))\n", linkage, entries->subject, resumed(entries, true));
    if (entries->function->machine->needs_closing)
        WRITE("CAW__STOP(%s, %s)\n", linkage, entries->subject);
}

/* In a copy that is never sent anything, gcc would warn of each use of the zero. */
static bool has_own_next(const struct function *function) {
    return !function->coro_kind->is_async && function->machine->is_flat &&
           function->coro_kind->receives->kind == TYPE_VOID;
}

static struct kind kind_of(const struct entries *entries) {
    struct emitter *emitter = entries->emitter;
    const struct function *function = entries->function;
    const struct coro_kind *coro_kind = function->coro_kind;
    bool is_sink = coro_kind->is_generator && coro_kind->yields->kind == TYPE_VOID;
    const char *traits =
        FORMAT("%s%s%s%s", coro_kind->is_async ? " | CAW__IS_ASYNC" : "",
               coro_kind->is_generator ? " | CAW__IS_GENERATOR" : "",
               is_sink ? " | CAW__IS_SINK" : "", if_result(entries, " | CAW__HAS_DEST"));
    if (coro_kind->is_generator && coro_kind->receives->kind != TYPE_VOID)
        traits = FORMAT("%s | CAW__IS_SENT(%u)", traits, type_digest(coro_kind->receives));
    const char *next = has_own_next(function) ? FORMAT("%s_co_advance", function->name)
                       : coro_kind->is_async  ? "NULL"
                                              : "caw__chain_next";
    struct kind kind = {entries->stem,
                        "frame",
                        traits + strlen(" | "),
                        next,
                        function->type,
                        arena_alloc(emitter->arena, function->parameters.count * sizeof(char *)),
                        false,
                        traces_of_coroutine(emitter->traces, function)};
    for (unsigned i = 0; i < function->parameters.count; i++)
        if (function->parameters.at[i]->field)
            kind.arguments[i] = FORMAT("frame.%s", function->parameters.at[i]->field->name);
    return kind;
}

static void write_type_and_place(const struct entries *entries) {
    const char *linkage = own_linkage(entries, "CAW__INLINE");
    const struct kind kind = kind_of(entries);
    WRITE("CAW__RUN(%s, %s, %d, %d)\n", linkage, entries->subject,
          function_is_generator(entries->function), has(entries, ENTRY_CALL));
    if (has_own_next(entries->function))
        WRITE("CAW__ADVANCE(%s, %s)\n", linkage, entries->stem);
    descriptor_write(entries->emitter, entries->text, &kind);
    WRITE("CAW__PLACE(%s, %s, (%s), (%s))\n", linkage, entries->subject, entries->parameters,
          entries->arguments);
}

static void write_make(const struct entries *entries) {
    WRITE("CAW__MAKE(%s, %s, (%s), (%s), caw__make%s, CAW__%s, (%s))\n",
          open_linkage(entries, ENTRY_MAKE), entries->subject, entries->parameters,
          entries->arguments, entries->function->uses[USE_MADE] ? "" : "_shared",
          entries_start_when_made(entries->function) ? "STARTED_IF_AWAITED" : "UNSTARTED",
          descriptor_discards(entries->emitter, entries->function->type, "", entries->names));
}

/* One that takes a list of arguments has to start at once, however deep the chain is. */
static void write_call(const struct entries *entries) {
    const char *linkage = entries->function->variable_arguments
                              ? open_linkage(entries, ENTRY_CALL)
                              : own_linkage(entries, entry_points_linkage(ENTRY_CALL));
    if (!type_takes_argument_list(entries->function->type)) {
        WRITE("CAW__CALL(%s, %s, (%s), (%s))\n", linkage, entries->subject, entries->parameters,
              entries->arguments);
        return;
    }
    const char *stem = entries->stem;
    WRITE("%s %s {\n    caw_coro *caw_head = caw__begin_call(caw_cx, %s, &%s_type);\n", linkage,
          signature(entries, ENTRY_CALL), entries->result ? "caw_result" : "NULL", stem);
    open_list(entries, entries->result ? "caw_result" : "caw_cx");
    WRITE("    caw_cx->depth++;\n"
          "    int caw_status = %s_start(&((struct %s *)(void *)caw_head)->frame, caw_cx%s%s);\n"
          "%s    return caw__end_call(caw_cx, caw_head, &%s_type, caw_status);\n}\n",
          stem, stem, if_result(entries, ", caw_result"), entries->arguments, close_list(entries),
          stem);
}

static void write_inline(const struct entries *entries) {
    WRITE("%s %s {\n", own_linkage(entries, entry_points_linkage(ENTRY_INLINE)),
          signature(entries, ENTRY_INLINE));
    open_list(entries, entries->result ? "caw_dest" : "caw_how");
    WRITE(
        "    struct %s caw_self;\n"
        "    caw_coro *caw_head = %s_place(&caw_self, caw_how%s%s);\n"
        "%s    int caw_status = caw__run_inline(caw_head, \"%s\");\n%s    return caw_status;\n}\n",
        entries->stem, entries->stem, if_result(entries, ", caw_dest"), entries->arguments,
        if_result(entries, "    caw__converting(caw_head, caw_convert);\n"),
        entries->function->name, close_list(entries));
}

static void write_public(const struct entries *entries) {
    struct emitter *emitter = entries->emitter;
    const struct coro_kind *coro_kind = entries->function->coro_kind;
    const char *rare = open_linkage(entries, ENTRY_INIT), *stem = entries->stem;
    const char *frequent = open_linkage(entries, ENTRY_RESUME);
    if (has(entries, ENTRY_NEW))
        WRITE("CAW__NEW(%s %s, %s, %s, (%s))\n", rare, signature(entries, ENTRY_NEW),
              entries->subject, spell_handle(&emitter->spelling, coro_kind, ""),
              entries->arguments);
    if (entries_are_published(entries->function))
        WRITE("CAW__PUBLISHED_INIT(%s, %s, (%s), (%s), %s)\n", rare, entries->subject,
              entries->parameters, entries->arguments, emitter->plan->fingerprint);
    else
        WRITE("CAW__INIT(%s, %s, (%s), (%s))\n", rare, entries->subject, entries->parameters,
              entries->arguments);
    if (entries->result)
        WRITE("CAW__RESULT(%s, %s) ", rare, stem);
    if (coro_kind->is_async && has(entries, ENTRY_RESUME))
        WRITE("CAW__ASYNC_RESUME(%s, %s) ", frequent, stem);
    if (has(entries, ENTRY_SEND))
        WRITE("CAW__SEND(%s, %s, %s, %s)\n", frequent, stem, SPELL(coro_kind->receives, "caw_sent"),
              out_parameter(entries));
    if (coro_kind->is_async)
        WRITE("CAW__ASYNC_CLOSE(%s, %s)\n", rare, stem);
    else
        WRITE("CAW__RESUME(%s, %s, %s) CAW__THROW_AND_CLOSE(%s, %s, %s)\n", frequent, stem,
              out_parameter(entries), rare, stem, out_parameter(entries));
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
    /* Clang warns of a `#pragma weak` whose name is never declared. */
    if (attributes_find(&function->attributes, ROLE_REPLACEABLE) && entries_are_exported(function))
        WRITE("extern %s;\n", SPELL(function->type, function->name));
    write_enter_start_and_step(entries);
    if (function->variable_arguments && has(entries, ENTRY_START))
        write_begin(entries);
    if (has(entries, ENTRY_PREPARE))
        WRITE("CAW__PREPARE(%s, %s, (%s), (%s))\n", own_linkage(entries, "CAW__INLINE"),
              entries->stem, entries->parameters, stores(entries, true));
    if (has(entries, ENTRY_NEXT))
        write_next_and_stop(entries);
    if (has(entries, ENTRY_PLACE))
        write_type_and_place(entries);
    if (has(entries, ENTRY_MAKE))
        write_make(entries);
    if (has(entries, ENTRY_CALL))
        write_call(entries);
    if (has(entries, ENTRY_INLINE))
        write_inline(entries);
    if (has(entries, ENTRY_INIT))
        write_public(entries);
    each (alias, function->aliases)
        write_alias(entries, alias);
    if (function_is_main(function))
        write_main(entries);
}

const char *entry_points_text(struct emitter *emitter) {
    const struct function *function = emitter->function;
    const struct type *result =
        returns_value(function->type) ? result_type(emitter->arena, function->type) : NULL;
    struct entries entries = {
        .emitter = emitter,
        .function = function,
        .text = g_string_new(NULL),
        .stem = FORMAT("%s_co", function->name),
        .subject = FORMAT("%s_co, CAW__%s", function->name,
                          !result                    ? "NOTHING"
                          : returns_scalar(function) ? "SCALAR"
                                                     : "OBJECT"),
        .parameters = entry_own_parameters(&emitter->spelling, function),
        .names = arena_alloc(emitter->arena, function->parameters.count * sizeof(char *)),
        .result = result};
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
    bool starts = plan_has_entry(plan, ENTRY_START), iterates = plan_has_entry(plan, ENTRY_NEXT);
    const bool is_wanted[ENTRY_COUNT] = {[ENTRY_START] = starts,
                                         [ENTRY_ENTER] = function->uses[USE_REPEATED],
                                         [ENTRY_BEGIN] = starts && function->variable_arguments,
                                         [ENTRY_STEP] = starts,
                                         [ENTRY_PLACE] = plan_has_entry(plan, ENTRY_PLACE),
                                         [ENTRY_PREPARE] = plan_has_entry(plan, ENTRY_PREPARE),
                                         [ENTRY_NEXT] = iterates,
                                         [ENTRY_STOP] =
                                             iterates && function->machine->needs_closing};
    GString *text = g_string_new(NULL);
    each_entry (entry)
        if (is_wanted[entry])
            g_string_append_printf(text, "%s%s %s;\n",
                                   entry_points_attributes(emitter, function, false),
                                   entry_points_linkage(entry),
                                   entry_signature(&emitter->spelling, function, entry, ""));
    return arena_take(emitter->arena, text);
}
