/* Puts the file together: for each rewritten item, what it needs in front, the item itself, and a
 * coroutine's entry points. The text between them is copied. */
#include "emit/emit.h"

#include "base/token.h"
#include "config.h"
#include "emit/emitter.h"

/* The ways in which a function names itself. */
static const struct function_name {
    const char *name;
    bool is_builtin;
} FUNCTION_NAMES[] = {{"__func__", false},
                      {"__FUNCTION__", false},
                      {"__PRETTY_FUNCTION__", false},
                      {"__builtin_FUNCTION", true}};

#define each_function_name(it, function)                                                           \
    for (const struct function_name *it = FUNCTION_NAMES;                                          \
         it < FUNCTION_NAMES + G_N_ELEMENTS(FUNCTION_NAMES); it++)                                 \
        if (!it->is_builtin || (function)->names_itself_by_builtin)

static bool may_name_itself(const struct emitter *emitter) {
    const struct unit *unit = emitter->unit;
    bool found = emitter->function->names_itself;
    each_between (invocation, unit->invocations, emitter->item->begin, emitter->item->end)
        found |= g_str_equal(invocation->name, "assert"); /* NDEBUG may differ later */
    return found;
}

static void define_function_names(struct emitter *emitter) {
    const struct function *function = emitter->function;
    writer_line(emitter->out, function->at);
    PUTF("CAW__BEGIN_TABLES static const char %s_co_name[] CAW__UNUSED = \"%s\"; CAW__END_TABLES\n",
         function->name, function->name);
    each_function_name (way, function)
        PUTF("#pragma push_macro(\"%s\")\n#undef %s\n#define %s%s %s%s_co_name%s\n", way->name,
             way->name, way->name, way->is_builtin ? "()" : "", way->is_builtin ? "(&*" : "",
             function->name, way->is_builtin ? ")" : "");
}

static void restore_function_names(struct emitter *emitter) {
    each_function_name (way, emitter->function)
        PUTF("\n#pragma pop_macro(\"%s\")", way->name);
}

/* A use in another parameter's bound is lost when that array is written as a pointer. */
static bool may_seem_unused(const struct emitter *emitter, const struct symbol *parameter) {
    const struct source *source = emitter->unit->source;
    bool found = parameter->has_attributes || g_str_has_prefix(parameter->name, "caw_unnamed");
    if (emitter->function->variable_arguments) /* va_start may be all that names it */
        return true;
    each_token (token, source, parameter->at + 1, emitter->function->body->begin)
        found |= token_is(source, token, parameter->name);
    return found;
}

static void print_body_signature(struct emitter *emitter) {
    const struct function *function = emitter->function;
    writer_line(emitter->out, function->at);
    recorder_enter_state(emitter->recorder, function->machine->states.at[0]);
    recorder_note_resume(emitter->recorder);
    PUT(attributes_text(emitter->arena, &function->attributes, ROLE_BODY));
    PUT(entry_points_body_linkage(function));
    PUTF(" int %s_co_body(struct %s_co_frame *%s, caw_context *caw_cx", function->name,
         function->name, emitter->plan->co);
    if (returns_value(function->type))
        PUTF(", %s", SPELL(result_type(emitter->arena, function->type), "*caw_result"));
    PUT(", int caw_resumes");
    each (parameter, function->parameters)
        if (entry_points_pass(parameter))
            PUTF(", %s%s",
                 SPELL(type_unqualified(emitter->arena, parameter->type), parameter->name),
                 may_seem_unused(emitter, parameter) ? " CAW__UNUSED" : "");
    PUT(plan_has_entry(emitter->plan, ENTRY_PULL) ? ", caw__asker *caw_ask CAW__UNUSED) {" : ") {");
    recorder_enter_state(emitter->recorder, NULL);
}

static void print_bookkeeping(struct emitter *emitter) {
    each (symbol, emitter->function->bookkeeping) {
        if (symbol->storage->residence)
            continue;
        writer_line(emitter->out, emitter->function->at);
        PUTF("%s CAW__UNUSED%s;", SPELL(symbol->type, symbol->name),
             declaration_zero(symbol->type));
    }
}

/* In the body of a variadic coroutine, va_start copies the list that an entry point has started. */
static void redirect_va_start(struct emitter *emitter, bool is_on) {
    static const char *const names[] = {"__builtin_va_start", "__builtin_c23_va_start"};
    for (size_t i = 0; emitter->function->variable_arguments && i < G_N_ELEMENTS(names); i++) {
        writer_end_line(emitter->out);
        PUTF(is_on ? "#define %s(...) CAW__VA_START(__VA_ARGS__, ~)\n" : "#undef %s\n", names[i]);
    }
}

/* In the body of a stage, each value comes from the function that it has been given. */
static void redirect_next(struct emitter *emitter, bool is_on) {
    if (!plan_has_entry(emitter->plan, ENTRY_PULL))
        return;
    writer_end_line(emitter->out);
    PUT(is_on ? "#define caw__gen_next caw_ask\n" : "#undef caw__gen_next\n");
}

static void write_pipelines(const struct function *function, GString *text) {
    each (pipeline, function->pipelines) {
        const char *name = pipeline->name;
        g_string_append_printf(text, "CAW__BEGIN_FRAME\nstruct %s {\n", name);
        for (unsigned i = 0; i < pipeline->stages.count; i++)
            g_string_append_printf(text, "    struct %s_co_frame caw_stage%u;\n",
                                   pipeline->stages.at[i]->name, i);
        g_string_append_printf(text, "};\nCAW__END_FRAME\nCAW__FIRST_STAGE(%s, %s_co)\n", name,
                               pipeline->stages.at[0]->name);
        for (unsigned i = 1; i < pipeline->stages.count; i++)
            g_string_append_printf(text, "CAW__STAGE(%s, %u, %s_co, %u)\n", name, i,
                                   pipeline->stages.at[i]->name, i - 1);
    }
}

static void print_function(struct emitter *emitter) {
    const struct function *function = emitter->function;
    const struct node *body = function->body;
    unsigned inside = token_at(emitter->unit->source, body->begin)->end;
    if (!function->machine && !function->bookkeeping.count) {
        print_range(emitter, body, (struct range){emitter->item->begin, body->end});
        return;
    }
    redirect_va_start(emitter, true);
    redirect_next(emitter, true);
    if (function->machine)
        print_body_signature(emitter);
    else
        names_copy(emitter, emitter->item->begin, inside);
    emitter->out->indent = INDENT;
    print_bookkeeping(emitter);
    if (function->machine)
        dispatch_print(emitter);
    emitter->out->indent = 0;
    print_range(emitter, body,
                (struct range){function->needs_inner_block ? body->begin : inside, body->end});
    PUT(function->needs_inner_block ? "}" : "");
    redirect_va_start(emitter, false);
    redirect_next(emitter, false);
    if (function->machine && may_name_itself(emitter))
        restore_function_names(emitter);
}

static void print_early_frame(struct emitter *emitter) {
    names_write_types(emitter);
    structs_write(emitter);
    writer_generated(emitter->out, emitter->function->at, entry_points_prototypes(emitter));
}

static void write_unwinder(GString *text, const struct function *function,
                           const struct guard *guard) {
    if (guard->outer)
        g_string_append_printf(text, "CAW__INNER_UNWINDER(%s, %s, %s_co_frame, %s, %s, %s)\n",
                               guard->unwinder, guard->function, function->name,
                               guard->variable->field->name, guard->outer->unwinder,
                               guard->outer->variable->field->name);
    else
        g_string_append_printf(text, "CAW__UNWINDER(%s, %s)\n", guard->unwinder, guard->function);
}

/* A coroutine keeps the names from here to the end of its body, which is in another function. */
static void print_preamble(struct emitter *emitter) {
    const struct function *function = emitter->function;
    bool is_coroutine = function && function->machine;
    bool names_itself = is_coroutine ? may_name_itself(emitter)
                                     : emitter->plan->hoisted.count && function->names_itself;
    if (names_itself)
        define_function_names(emitter);
    directives_write_lifted(emitter);
    if (is_coroutine)
        structs_write_returned(emitter);
    bool is_early = plan_frame_is_early(emitter->plan);
    if (!is_early)
        names_write_types(emitter);
    if (names_itself && !is_coroutine)
        restore_function_names(emitter);
    if (is_coroutine && !is_early)
        structs_write(emitter);
    g_autoptr(GString) text = g_string_new(NULL);
    calls_write_prototypes(emitter, text);
    conversions_write(emitter, text);
    adapters_write(emitter, text);
    if (is_coroutine)
        primitives_write(emitter, text);
    if (function)
        write_pipelines(function, text);
    if (function)
        each (guard, function->guards)
            write_unwinder(text, function, guard);
    members_write(emitter, function ? function->at : emitter->item->begin, text->str);
}

static void print_item(struct emitter *emitter) {
    const struct item *item = emitter->item;
    const struct function *function = item->function;
    writer_end_line(emitter->out);
    if (function && function->machine)
        PUT("CAW__BEGIN_MACHINE\n");
    if (function)
        print_function(emitter);
    else
        print_range(emitter, item->node, (struct range){item->begin, item->end});
    if (function && function->machine) {
        members_write(emitter, function->at, entry_points_text(emitter));
        /* A replacement may need a larger frame than this file declares. */
        if (attributes_find(&function->attributes, ROLE_REPLACEABLE) &&
            entries_are_published(function))
            PUTF("#define %s_co_init %s_co_init%s\n", function->name, function->name,
                 item->plan->fingerprint);
        writer_end_line(emitter->out);
        traces_note_definition(emitter);
        PUT("CAW__END_MACHINE");
    }
}

static void emit_part(struct writer *out, const struct item *item,
                      void (*print)(struct emitter *)) {
    struct emitter emitter = {
        .unit = out->unit,
        .arena = out->unit->arena,
        .out = out,
        .traces = out->traces,
        .recorder = out->recorder,
        .spelling = {.arena = out->unit->arena, .name = names_of_type, .context = &emitter},
        .item = item,
        .plan = item->plan,
        .function = item->function,
        .is_at_file_scope = print != print_item};
    recorder_enter(out->recorder,
                   item->function && item->function->machine ? item->function : NULL);
    recorder_follow(out->recorder, 0);
    print(&emitter);
    recorder_enter(out->recorder, NULL);
}

/* Copies source text up to `end`, but for the stand-ins that the front end put in. */
static void copy_up_to(struct writer *out, unsigned *done, unsigned end) {
    const struct unit *unit = out->unit;
    each_between (word, unit->words, *done, end)
        if (g_str_equal(word->name, "CAW__PLACEHOLDER")) {
            writer_copy(out, *done, word->begin);
            *done = word->end;
        }
    writer_copy(out, *done, end);
    *done = MAX(*done, end);
}

/* The frames that go in front of the item. `next` counts those that have been printed. */
static void append_early_frames(struct writer *out, unsigned *next, const struct item *item,
                                unsigned *done) {
    const struct unit *unit = out->unit;
    for (; *next < unit->early_frames.count; ++*next) {
        const struct item *early = unit->early_frames.at[*next];
        if (early->plan->frame_at > item->begin)
            return;
        copy_up_to(out, done, early->plan->frame_at);
        emit_part(out, early, print_early_frame);
    }
}

static bool is_one_declaration(const struct unit *unit, const struct item *a,
                               const struct item *b) {
    if (a->function && a->function->item == a)
        return false;
    if (a->end > b->begin)
        return !unit_invocation_at(unit, b->begin) || b->is_rewritten;
    if (unit_invocation_at(unit, a->end - 1))
        return token_at(unit->source, a->end)->sign == ',';
    each_token (token, unit->source, a->end, b->begin)
        if (token->sign == ';')
            return false;
    return true;
}

/* A static function that is declared and never defined draws a warning, so its prototype goes. */
static unsigned end_of_dropped(const struct unit *unit, unsigned first, unsigned end) {
    for (unsigned i = first; i < end; i++)
        if (!unit->items.at[i]->is_rewritten || unit->items.at[i]->node)
            return 0;
    const struct token *token = token_at(unit->source, unit->items.at[end - 1]->end);
    while (token->kind != TOKEN_END && token->sign != ';')
        token++;
    return token->end;
}

static void append_declaration(struct writer *out, unsigned first, unsigned end, unsigned *done) {
    const struct unit *unit = out->unit;
    unsigned dropped = end_of_dropped(unit, first, end), begin = unit->items.at[first]->begin;
    for (unsigned i = first; i < end; i++)
        begin = MIN(begin, unit->items.at[i]->begin);
    for (unsigned i = first; i < end; i++) {
        const struct item *item = unit->items.at[i];
        if (item->plan || dropped || checks_precede(unit, i))
            copy_up_to(out, done, begin);
        checks_write_macros(out, i);
        if (item->plan)
            emit_part(out, item, print_preamble);
    }
    for (unsigned i = first; i < end; i++) {
        const struct item *item = unit->items.at[i];
        if (!item->plan)
            continue;
        copy_up_to(out, done, item->begin);
        emit_part(out, item, print_item);
        *done = item->end;
    }
    if (!dropped)
        return;
    const struct source *source = unit->source;
    each_between (directive, source->directives, *done, dropped) {
        writer_end_line(out);
        writer_copy(out, directive->begin, directive->end);
    }
    *done = dropped;
}

/* CAW__OUTPUT is the version of the frame ABI, which the headers check. */
static void write_prologue(struct writer *out, const struct unit *unit) {
    if (out->with_lines)
        writer_line(out, 0);
    writer_put(out, "/* Generated by cawait. Edit the source, and translate it again. */\n"
                    "#ifndef __CAWAIT__\n#define __CAWAIT__ 1\n#endif\n"
                    "#define CAW__OUTPUT " CONFIG_ABI "\n");
    /* Such a pragma may stand in a header, where it cannot be edited away. */
    if (unit->diagnostics->pragma_names_ours)
        writer_put(out, "#if defined(__clang__)\n"
                        "#pragma clang diagnostic ignored \"-Wunknown-warning-option\"\n"
                        "#elif defined(__GNUC__)\n"
                        "#pragma GCC diagnostic ignored \"-Wpragmas\"\n#endif\n");
    each (function, unit->functions)
        if (function->machine && function->header_order)
            writer_format(out, "#define CAW__DEFINES_%s 1\n", function->name);
    checks_write_flags(out);
    out->file = NULL;
    writer_line(out, 0);
}

static GString *write_unit(const struct unit *unit, bool with_lines, struct recorder *recorder) {
    struct writer out = {.text = g_string_new(NULL),
                         .unit = unit,
                         .with_lines = with_lines,
                         .recorder = recorder,
                         .traces = traces_new(unit)};
    unsigned count = unit->items.count, done = 0, early = 0;
    write_prologue(&out, unit);
    for (unsigned first = 0, end = 1; first < count; first = end++) {
        while (end < count &&
               is_one_declaration(unit, unit->items.at[end - 1], unit->items.at[end]))
            end++;
        append_early_frames(&out, &early, unit->items.at[end - 1], &done);
        append_declaration(&out, first, end, &done);
    }
    copy_up_to(&out, &done, unit->source->size);
    traces_write(out.traces, &out);
    if (unit_is_adopted(unit)) {
        writer_end_line(&out);
        writer_format(&out, "CAW__SEAL(%s, %s)\n", unit->seal.defined, unit->seal.needed);
    }
    return out.text;
}

GString *emit_unit(const struct unit *unit, bool with_lines) {
    return write_unit(unit, with_lines, NULL);
}

GHashTable *emit_listings(const struct unit *unit) {
    struct recorder *recorder = recorder_new(unit->arena);
    g_autoptr(GString) text = write_unit(unit, false, recorder);
    return recorder_finish(recorder, text->str);
}
