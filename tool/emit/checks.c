/* Static assertions of what the parser worked out, so that output which is built for another
 * target, C library or set of flags is right or does not compile. */
#include "emit/emit.h"
#include "emit/emitter.h"

#include "base/token.h"
#include "ir/initializers.h"

static void put_check(struct emitter *emitter, unsigned at, const char *check) {
    writer_line(emitter->out, at);
    PUT(check);
}

static void check_type(struct emitter *emitter, unsigned at, const struct type *type,
                       const char *value) {
    if (!type_depends_on_target(type))
        return;
    for (; type->kind == TYPE_POINTER; type = type->target)
        value = FORMAT("*(%s)", value);
    const char *name = SPELL(type_unqualified(emitter->arena, type), "");
    put_check(emitter, at,
              FORMAT(type->kind == TYPE_ARRAY ? "CAW__EXPECT_SIZE(sizeof(%s), %s);"
                                              : "CAW__EXPECT(%s, %s);",
                     name, value));
}

static const char *text_of(struct emitter *emitter, const struct node *value) {
    struct node holder = {.kids = {(struct node **)&value, 1, 1}};
    return print_to_string(emitter, &holder, (struct range){value->begin, value->end});
}

static bool can_repeat(const struct emitter *emitter, const struct node *value) {
    each_between (directive, emitter->unit->source->directives, value->begin, value->end)
        return false;
    return !node_holds(value, N_STATEMENT_EXPRESSION);
}

static bool holds_macro(const struct emitter *emitter, const struct node *value) {
    each_between (invocation, emitter->unit->invocations, value->begin, value->end)
        return true;
    return false;
}

void checks_print_expectation(struct emitter *emitter, const struct node *node) {
    check_type(emitter, node->begin, node->type, text_of(emitter, KID(KID(node, 0), 0)));
}

/* The length of `T name[] = ...` is written as a number. */
static void check_length(struct emitter *emitter, const struct node *declarator, const char *name) {
    const struct node *value = LAST_KID(declarator);
    const char *text = text_of(emitter, value);
    if (value->kind == N_INITIALIZERS)
        text = FORMAT("(__typeof__(%s[0])[])%s", name, text);
    put_check(emitter, declarator->begin,
              FORMAT("{ CAW__EXPECT_SIZE(sizeof(%s), %s); }", name, text));
}

/* Bounds that hold a statement expression cannot go to file scope, and are written as numbers. */
static void check_bounds(struct emitter *emitter, const struct node *declarator) {
    const struct source *source = emitter->unit->source;
    const struct token *name = token_at(source, declarator->symbol->at), *last = name;
    const struct type *type = declarator->symbol->type;
    long long count = 1;
    for (; last[1].sign == '[' && type->kind == TYPE_ARRAY; type = type->target) {
        last = token_closer(last + 1);
        count *= type->length;
    }
    if (last != name && name[2].sign != ']' && token_is(source, name, declarator->symbol->name))
        put_check(
            emitter, declarator->begin,
            FORMAT("CAW__EXPECT_SIZE(%lld, char%s);", count,
                   print_to_string(emitter, declarator, (struct range){name->end, last->end})));
}

/* A large variable is initialised piece by piece, and each index is written as a number. */
static void check_indexes(struct emitter *emitter, const struct node *node) {
    const struct node *index = node->kind == N_DESIGNATOR && node->is_index && node->kids.count
                                   ? node_bare(KID(KID(node, 0), 0))
                                   : NULL;
    if (index && !((index->is_zero || index->is_true) && !index->may_vary))
        put_check(
            emitter, node->begin,
            FORMAT("CAW__EXPECT_VALUE(%lld, %s);", node->index, text_of(emitter, KID(node, 0))));
    if (node->kind == N_INITIALIZERS || node->kind == N_DESIGNATED)
        each_kid (kid, node)
            check_indexes(emitter, kid);
}

/* The check follows the declaration, whose name may hide one in the operand. */
static bool is_hidden_by(const struct node *model, const struct symbol *symbol) {
    each_kid (kid, model)
        if (is_hidden_by(kid, symbol))
            return true;
    return (model->kind == N_VARIABLE || model->kind == N_STATIC) && model->symbol &&
           g_str_equal(model->symbol->name, symbol->name);
}

void checks_print_declarator(struct emitter *emitter, const struct node *declarator) {
    const struct symbol *symbol = declarator->symbol;
    const struct node *model = declarator_model(declarator);
    if (model && can_repeat(emitter, model) && !is_hidden_by(model, symbol))
        check_type(emitter, declarator->begin, symbol->type, text_of(emitter, model));
    if (!symbol->bounds.count && !symbol->is_temporary && !symbol->is_literal &&
        !symbol->type->is_variably_modified)
        check_bounds(emitter, declarator);
    if (!symbol->storage->residence || !declarator->has_value ||
        !can_repeat(emitter, LAST_KID(declarator)))
        return;
    bool is_unsized =
        symbol->bounds.count && symbol->bounds.at[0]->begin == symbol->bounds.at[0]->end;
    if (is_unsized && (holds_macro(emitter, LAST_KID(declarator)) ||
                       node_holds(LAST_KID(declarator), N_DESIGNATOR)))
        check_length(emitter, declarator, names_of_variable(emitter, symbol));
    if (initializer_stores(emitter->unit, declarator).count)
        check_indexes(emitter, initializer_of_large(declarator));
}

const char *checks_literal_size(struct emitter *emitter, const struct node *literal,
                                const char *slot) {
    if (literal->type->kind == TYPE_RECORD || !holds_macro(emitter, literal) ||
        !can_repeat(emitter, literal))
        return "";
    return FORMAT("CAW__SIZED_LIKE(%s, %s), ", slot,
                  print_to_string(emitter, literal, (struct range){literal->begin, literal->end}));
}

/* Its entry points are declared from the prototype, with its types as the parser saw them. */
void checks_write_prototype(struct emitter *emitter, GString *text,
                            const struct function *function) {
    if (!function->item && !function_is_adopted_alias(function) && function->first_order &&
        function->first_order < emitter->item->order && !g_str_has_prefix(function->name, "caw_") &&
        !g_str_has_prefix(function->name, "__"))
        g_string_append_printf(text, "CAW__EXPECT_PROTOTYPE(%s, %s);\n", function->name,
                               SPELL(function->type, ""));
}

static void write_condition(struct writer *out, const struct assumed_condition *condition) {
    writer_end_line(out);
    writer_format(out,
                  "#%s %s\n_Static_assert(0, \"cawait: %s, with%s %s: translate the file again "
                  "for this build\");\n#endif\n",
                  condition->is_defined ? "ifndef" : "ifdef", condition->name, condition->subject,
                  condition->is_defined ? "" : "out", condition->name);
}

void checks_write_flags(struct writer *out) {
    each (flag, out->unit->assumptions->flags)
        write_condition(out, flag);
}

static void write_definition(struct writer *out, const struct assumed_definition *macro,
                             unsigned at) {
    writer_end_line(out);
    writer_format(out, "#ifdef %s\n", macro->name);
    each (inner, macro->inner)
        writer_format(out, "#pragma push_macro(\"%s\")\n#undef %s\n", inner, inner);
    writer_format(out, "#define CAW__AS_SEEN%s %s\n", macro->parameters, macro->body);
    writer_line(out, at);
    writer_format(out,
                  "CAW__EXPECT_MACRO(\"%s\", (%s%s), (CAW__AS_SEEN%s));\n#undef CAW__AS_SEEN\n",
                  macro->name, macro->name, macro->arguments, macro->arguments);
    each (inner, macro->inner)
        writer_format(out, "#pragma pop_macro(\"%s\")\n", inner);
    writer_put(out, "#endif\n");
    out->file = NULL; /* the #line may have been skipped */
}

bool checks_precede(const struct unit *unit, unsigned item) {
    each (platform, unit->assumptions->platforms)
        if (platform->item == item)
            return true;
    each (macro, unit->assumptions->definitions)
        if (macro->item == item)
            return true;
    return false;
}

void checks_write_macros(struct writer *out, unsigned item) {
    each (platform, out->unit->assumptions->platforms)
        if (platform->item == item)
            write_condition(out, platform);
    each (macro, out->unit->assumptions->definitions)
        if (macro->item == item)
            write_definition(out, macro, out->unit->items.at[item]->begin);
}

void emit_frame_checks(const struct unit *unit, GString *code) {
    each (function, unit->functions)
        if (function->machine && entries_are_published(function))
            g_string_append_printf(code, "CAW__EXPECT_FRAME(%s, %lld, %lld);\n", function->name,
                                   function->machine->size, function->machine->align);
}
