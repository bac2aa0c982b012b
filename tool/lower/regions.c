/* OpenMP regions. The compiler makes a function of each, which reaches the frame through `co`.
 *
 * A clause that reads a variable of the frame is written again with `co->name`. One that makes it
 * private needs a real variable, so the region gets a copy under the same name:
 *
 *     { T sum = co->sum; #pragma omp parallel reduction(+ : sum) ...; co->sum = sum; }
 *
 * Without -fopenmp, a pragma that would need such a copy, or that cannot work, gives way to a macro
 * that stops a compiler which has the flag after all. */
#include "base/token.h"
#include "lower/lower.h"
#include "lower/lowering.h"

#include "ir/pragma.h"

void regions_lower(struct lowering *lowering, struct node *node) {
    struct region_exits outer = lowering->region;
    if (node->pragma->is_construct)
        lowering->region = (struct region_exits){.is_inside = !node->pragma->obstacle};
    statements_lower_body(lowering, LAST_KID(node));
    lowering->region = outer;
}

struct region {
    struct lowering *lowering;
    const struct pragma *pragma;
    bool is_disabled;
    bool has_new_names; /* which `default(none)` would not allow */
};

static enum passage passage_of(const struct region *region, const struct symbol *symbol) {
    return pragma_passage(region->lowering->function, region->pragma, symbol);
}

/* The variable that this token of the pragma names, if it stays in the frame. */
static const struct reference *in_frame(const struct region *region, const struct pragma *pragma,
                                        const struct token *token) {
    each (reference, pragma->references)
        if (reference->token == token && passage_of(region, reference->symbol) == PASSES_IN_FRAME)
            return reference;
    return NULL;
}

struct rewording {
    const struct region *region;
    const struct pragma *pragma;
    const struct node *at;
    struct node *text;
    bool differs;
};

static void append(struct rewording *rewording, struct node *more) {
    rewording->text =
        build_text(rewording->region->lowering, rewording->at, "$0$1", rewording->text, more, NULL);
}

static void append_text(struct rewording *rewording, const char *text) {
    append(rewording, build_text(rewording->region->lowering, rewording->at, text, NULL));
}

static void append_token(struct rewording *rewording, const struct token *token) {
    struct lowering *lowering = rewording->region->lowering;
    const struct reference *reference = in_frame(rewording->region, rewording->pragma, token);
    if (token != rewording->pragma->text->tokens && token[-1].end != token->begin)
        append_text(rewording, " ");
    if (reference) {
        rewording->differs = true;
        append(rewording, build_variable(lowering, rewording->at, reference->symbol));
        return;
    }
    GString *text = g_string_new(token_text(lowering->arena, rewording->pragma->text, token));
    g_string_replace(text, "\\", "\\\\", 0);
    g_string_replace(text, "\"", "\\\"", 0);
    append_text(rewording, arena_take(lowering->arena, text));
}

/* shared(a, b), without what is in the frame; nothing if that is all. */
static void append_shared(struct rewording *rewording, const struct clause *clause) {
    bool is_open = false;
    for (const struct token *token = clause->first + 2; token < clause->last; token++) {
        if (in_frame(rewording->region, rewording->pragma, token)) {
            rewording->differs = true;
        } else if (token->sign != ',') {
            if (!is_open)
                append_token(rewording, clause->first);
            append_text(rewording, is_open ? "," : "(");
            append_token(rewording, token);
            is_open = true;
        }
    }
    append_text(rewording, is_open ? ")" : "");
}

static bool must_drop(const struct rewording *rewording, const struct clause *clause) {
    const struct source *text = rewording->pragma->text;
    if (token_is(text, clause->first, "default"))
        return rewording->region->has_new_names && token_is(text, clause->last - 1, "none");
    for (const struct token *token = clause->first; token < clause->last; token++)
        if (clause->demand == DEMANDS_HINT && in_frame(rewording->region, rewording->pragma, token))
            return true;
    return false;
}

static void append_clause(struct rewording *rewording, const struct clause *clause) {
    const struct token *last = clause->last;
    if (clause->demand == DEMANDS_SHARING) {
        append_shared(rewording, clause);
    } else if (must_drop(rewording, clause)) {
        rewording->differs = true;
        if (token_is(rewording->pragma->text, clause->first, "flush"))
            append_token(rewording, clause->first); /* which then flushes everything */
    } else {
        for (const struct token *token = clause->first; token <= last; token++)
            append_token(rewording, token);
    }
    append_text(rewording, " ");
}

/* What replaces the text of the pragma, or NULL. */
static struct node *reword(const struct region *region, const struct node *node) {
    const struct pragma *pragma = node->pragma;
    const struct node at = {.begin = pragma->begin, .end = pragma->end, .scope = node->scope};
    if (region->is_disabled && pragma_is_parallel(pragma))
        return build_text(region->lowering, &at,
                          pragma->kind == PRAGMA_OPENACC ? "CAW__NO_OPENACC " : "CAW__NO_OPENMP ",
                          NULL);
    struct rewording rewording = {region, pragma, &at,
                                  build_text(region->lowering, &at, "_Pragma(\"", NULL), false};
    each (clause, pragma->clauses)
        append_clause(&rewording, clause);
    append_text(&rewording, "\") ");
    return rewording.differs ? rewording.text : NULL;
}

static void reword_all(const struct region *region, struct node *node) {
    each_kid (kid, node)
        reword_all(region, kid);
    struct node *text = node->kind == N_ATTRIBUTED && node->pragma ? reword(region, node) : NULL;
    if (!text)
        return;
    struct node *statement = LAST_KID(node);
    LAST_KID(node) = text;
    list_add(region->lowering->arena, node->kids, statement);
}

static void rebind(struct node *node, const struct symbol *original, struct symbol *copy) {
    if (node->kind == N_VARIABLE && node->symbol == original)
        node->symbol = copy;
    each_kid (kid, node)
        rebind(kid, original, copy);
}

static void pass_copy(const struct region *region, struct node *node, struct symbol *original,
                      node_list *before, node_list *after) {
    struct lowering *lowering = region->lowering;
    struct symbol *copy = symbol_make(lowering->arena, .name = original->name,
                                      .type = original->type, .at = node->begin);
    rebind(node, original, copy);
    each_between (mention, lowering->function->mentions, node->begin, node->end)
        if (mention->symbol == original)
            mention->symbol = copy;
    struct node *slot = build_variable(lowering, node, original);
    struct node *name = build_text(lowering, node, original->name, NULL);
    const char *declares = original->type->qualifiers & QUALIFIER_CONST
                               ? "CAW__LIKE($0, $1) = $0"
                               : "CAW__LIKE($0, $1); CAW__ASSIGN($1, $0)";
    ADD(*before, build_statement(lowering, build_text(lowering, node, declares, slot, name, NULL)));
    if (passage_of(region, original) == PASSES_COPY_BACK)
        ADD(*after, build_statement(lowering, build_text(lowering, node, "CAW__ASSIGN($0, $1)",
                                                         slot, name, NULL)));
}

static void settle(struct lowering *lowering, struct node *node) {
    const struct function *function = lowering->function;
    struct region region = {lowering, node->pragma, node->pragma->obstacle != NULL,
                            node->is_rewritten || (function->machine && function->names_itself)};
    bool is_obeyed = pragma_is_obeyed(lowering->unit, function, node->pragma);
    g_autoptr(GPtrArray) copied = g_ptr_array_new();
    each_pragma_in (inner, function, region.pragma)
        each (reference, inner->references) {
            enum passage passage = passage_of(&region, reference->symbol);
            if (passage == PASSES_IN_FRAME)
                region.has_new_names = true;
            else if (passage != PASSES_AS_WRITTEN && (!is_obeyed || passage == PASSES_NOT))
                region.is_disabled = true;
            else if (passage != PASSES_AS_WRITTEN &&
                     !g_ptr_array_find(copied, reference->symbol, NULL))
                g_ptr_array_add(copied, reference->symbol);
        }
    reword_all(&region, node);
    if (region.is_disabled || !copied->len)
        return;
    node_list steps = {0}, after = {0};
    for (unsigned i = 0; i < copied->len; i++)
        pass_copy(&region, node, copied->pdata[i], &steps, &after);
    ADD(steps, node_clone(lowering->arena, node));
    each (step, after)
        ADD(steps, step);
    build_replace(node, build_list(lowering, N_BLOCK, node, steps));
}

static void visit(struct lowering *lowering, struct node *node) {
    const struct pragma *pragma = node->kind == N_ATTRIBUTED ? node->pragma : NULL;
    if (!pragma || !pragma->is_construct)
        each_kid (kid, node)
            visit(lowering, kid);
    if (pragma)
        settle(lowering, node);
}

void lower_regions(struct unit *unit, struct function *function) {
    if (function->pragmas.count)
        visit(&(struct lowering){.unit = unit, .arena = unit->arena, .function = function},
              function->body);
}
