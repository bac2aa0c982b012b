/* Finds the pragmas of a function, says what kind each is, and gives it a place in the tree. */
#include "front/reader.h"

#include "base/token.h"
#include "ir/pragma.h"

/* By their first words. The first row that fits counts. */
static const struct {
    const char *words[3];
    enum pragma_kind kind;
} KINDS[] = {
    {{"omp"}, PRAGMA_OPENMP},
    {{"acc"}, PRAGMA_OPENACC},
    {{"unused"}, PRAGMA_UNUSED},

    {{"GCC", "ivdep"}, PRAGMA_LOOP_HINT},
    {{"GCC", "unroll"}, PRAGMA_LOOP_HINT},
    {{"GCC", "nounroll"}, PRAGMA_LOOP_HINT},
    {{"GCC", "novector"}, PRAGMA_LOOP_HINT},
    {{"clang", "loop"}, PRAGMA_LOOP_HINT},
    {{"unroll"}, PRAGMA_LOOP_HINT},
    {{"nounroll"}, PRAGMA_LOOP_HINT},
    {{"unroll_and_jam"}, PRAGMA_LOOP_HINT},
    {{"nounroll_and_jam"}, PRAGMA_LOOP_HINT},
    {{"ivdep"}, PRAGMA_LOOP_HINT},
    {{"vector"}, PRAGMA_LOOP_HINT},
    {{"novector"}, PRAGMA_LOOP_HINT},

    {{"STDC"}, PRAGMA_OPENING},
    {{"clang", "fp"}, PRAGMA_OPENING},
    {{"float_control"}, PRAGMA_OPENING},
    {{"fenv_access"}, PRAGMA_OPENING},
    {{"fp_contract"}, PRAGMA_OPENING},

    {{"push_macro"}, PRAGMA_MACRO},
    {{"pop_macro"}, PRAGMA_MACRO},
    {{"pack"}, PRAGMA_LAYOUT},
    {{"ms_struct"}, PRAGMA_LAYOUT},
    {{"options"}, PRAGMA_LAYOUT},
    {{"align"}, PRAGMA_LAYOUT},
    {{"scalar_storage_order"}, PRAGMA_LAYOUT},

    /* The rest of these two families concern diagnostics, files or whole functions. */
    {{"GCC"}, PRAGMA_INERT},
    {{"clang"}, PRAGMA_INERT},
    {{"message"}, PRAGMA_INERT},
    {{"warning"}, PRAGMA_INERT},
    {{"comment"}, PRAGMA_INERT},
    {{"mark"}, PRAGMA_INERT},
    {{"region"}, PRAGMA_INERT},
    {{"endregion"}, PRAGMA_INERT},
    {{"once"}, PRAGMA_INERT},
    {{"weak"}, PRAGMA_INERT},
    {{"redefine_extname"}, PRAGMA_INERT},
};

static enum pragma_kind kind_of(const struct source *text) {
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++) {
        const struct token *token = text->tokens;
        const char *const *word = KINDS[i].words;
        for (; *word && token_is(text, token, *word); word++)
            token++;
        if (!*word)
            return KINDS[i].kind;
    }
    return text->token_count ? PRAGMA_UNKNOWN : PRAGMA_INERT;
}

/* The operand of _Pragma, without its quotes and escapes (C11 6.10.9). */
static const struct source *destringize(struct arena *arena, const char *literal) {
    GString *text = g_string_new(NULL);
    const char *at = strchr(literal, '"');
    for (at = at ? at + 1 : ""; at[0] && at[1]; at++) {
        at += at[0] == '\\' && (at[1] == '"' || at[1] == '\\');
        g_string_append_c(text, *at);
    }
    return source_from_text(arena, "", arena_take(arena, text));
}

/* NULL if the directive is no #pragma. */
static const struct source *directive_text(struct reader *reader,
                                           const struct directive *directive) {
    const char *at = reader->unit->source->text + directive->begin;
    size_t hash = *at == '#' ? strlen("#") : strlen("%:");
    const struct source *line = source_from_text(
        reader->arena, "",
        arena_copy(reader->arena, at + hash, directive->end - directive->begin - hash));
    if (!token_is(line, line->tokens, "pragma"))
        return NULL;
    return source_from_text(reader->arena, "", line->text + line->tokens->end);
}

static const char *macro_in(struct reader *reader, const struct source *text) {
    if (!text || kind_of(text) != PRAGMA_MACRO || text->token_count < 3)
        return NULL;
    const struct source *name =
        destringize(reader->arena, token_text(reader->arena, text, text->tokens + 2));
    return token_text(reader->arena, name, name->tokens);
}

const char *pragmas_macro_name(struct reader *reader, const struct directive *directive) {
    return g_str_has_suffix(directive->operand, "_macro")
               ? macro_in(reader, directive_text(reader, directive))
               : NULL;
}

static bool is_operator(const struct source *source, const struct token *token) {
    return token_is(source, token, "_Pragma") && token[1].sign == '(' &&
           token[2].kind == TOKEN_LITERAL && token[3].sign == ')';
}

/* A pragma that a macro makes has to be seen, unless it is inert. That is better
 * left in the macro, which may give each compiler its own. */
static bool hides_pragma(struct reader *reader, const struct invocation *invocation) {
    const struct source *source = reader->unit->source;
    bool hides = false, computes = false, says_diagnostic = false;
    each_token (token, source, invocation->begin, invocation->end) {
        says_diagnostic |= token_is(source, token, "diagnostic");
        if (is_operator(source, token))
            hides |=
                kind_of(destringize(reader->arena, token_text(reader->arena, source, token + 2))) !=
                PRAGMA_INERT;
    }
    macro_list reached = macros_reached(reader, invocation);
    each (macro, reached) {
        if (macro->is_ours || macro->is_compilers)
            continue;
        each (name, macro->names)
            says_diagnostic |= g_str_equal(name, "diagnostic");
        each (operand, macro->pragmas) {
            if (strchr(operand, '"'))
                hides |= kind_of(destringize(reader->arena, operand)) != PRAGMA_INERT;
            else
                computes = true;
        }
    }
    return hides || (computes && !says_diagnostic);
}

static void add(struct reader *reader, struct function *function, struct range range,
                const struct source *text) {
    list_add(reader->arena, function->pragmas,
             arena_make(reader->arena, struct pragma, .begin = range.begin, .end = range.end,
                        .until = range.end, .kind = kind_of(text), .text = text));
    if (token_is(text, text->tokens, "pop_macro"))
        list_last(function->pragmas)->restored = macro_in(reader, text);
    clauses_read(reader, list_last(function->pragmas));
}

static int compare_pragmas(const void *a, const void *b) {
    return ORDER((*(struct pragma *const *)a)->begin, (*(struct pragma *const *)b)->begin);
}

static void find(struct reader *reader, struct function *function) {
    const struct unit *unit = reader->unit;
    const struct source *source = unit->source;
    unsigned begin = function->body->begin, end = function->body->end;
    each_between (directive, source->directives, begin, end) {
        const struct source *text =
            directive->kind == DIRECTIVE_OTHER && !unit_is_skipped(unit, directive->begin)
                ? directive_text(reader, directive)
                : NULL;
        if (text)
            add(reader, function, (struct range){directive->begin, directive->end}, text);
    }
    each_token (token, source, begin, end) {
        const struct invocation *around = unit_invocation_at(unit, token->begin);
        if (is_operator(source, token) && (!around || around->begin == token->begin))
            add(reader, function, (struct range){token->begin, token[3].end},
                destringize(reader->arena, token_text(reader->arena, source, token + 2)));
    }
    each_between (invocation, unit->invocations, begin, end)
        if (invocation->uses_pragma && !invocation->is_compilers)
            invocation->must_expand |= hides_pragma(reader, invocation);
    list_sort(function->pragmas, compare_pragmas);
}

/* Where a pragma stands: in `parent`, before its kid `index` or after all of them. */
struct site {
    struct node *parent;
    unsigned index;
    bool gives_value; /* the parent is the block of a statement expression */
};

static struct site site_of(struct node *node, const struct pragma *pragma) {
    struct site site = {node, 0, false};
    while (site.index < site.parent->kids.count) {
        struct node *kid = KID(site.parent, site.index);
        if (kid->begin >= pragma->end)
            break;
        if (kid->begin <= pragma->begin && pragma->begin < kid->end && kid->kids.count)
            site = (struct site){kid, 0, site.parent->kind == N_STATEMENT_EXPRESSION};
        else
            site.index++;
    }
    return site;
}

/* The statement that comes right after the pragma, if a node can be put around that. */
static struct node *statement_after(const struct source *source, struct site site,
                                    const struct pragma *pragma) {
    if (site.index == site.parent->kids.count)
        return NULL;
    struct node *next = KID(site.parent, site.index);
    const struct token *token = token_at(source, pragma->end);
    while (is_operator(source, token))
        token += 4;
    bool declares = next->kind == N_DECLARATION || next->kind == N_DECLARATOR ||
                    next->kind == N_DEFER || next->kind == N_TYPE_PART;
    return token->begin >= next->begin && !next->type && !declares ? next : NULL;
}

static struct node *wrap(struct reader *reader, struct pragma *pragma, struct node *statement) {
    struct node *node = node_new(reader->arena, N_ATTRIBUTED, pragma->begin, statement->end);
    node->pragma = pragma->kind == PRAGMA_LOOP_HINT ? NULL : pragma;
    node->scope = statement->scope;
    node->pending = statement->pending;
    node->suspends = statement->suspends;
    node->hoists = statement->hoists;
    list_add(reader->arena, node->kids, statement);
    return node;
}

/* What may only stand at the start of a block, where the dispatch would come before it. */
static bool opens_body(const struct source *source, const struct function *function) {
    const struct token *first = token_at(source, function->body->begin) + 1;
    while (is_operator(source, first))
        first += 4;
    each_between (pragma, function->pragmas, function->body->begin, first->begin)
        if (pragma->kind == PRAGMA_OPENING)
            return true;
    const struct node *body = function->body;
    return body->kids.count && KID(body, 0)->kind == N_DECLARATION && KID(body, 0)->local_labels;
}

void pragmas_read(struct reader *reader, struct function *function) {
    const struct source *source = reader->unit->source;
    find(reader, function);
    function->needs_inner_block = opens_body(source, function);
    for (unsigned i = function->pragmas.count; i-- > 0;) {
        struct pragma *pragma = function->pragmas.at[i];
        bool is_construct = pragma_is_parallel(pragma) && !(pragma->traits & STANDS_ALONE);
        if (!is_construct && pragma->kind != PRAGMA_LOOP_HINT)
            continue;
        struct site site = site_of(function->body, pragma);
        struct node *statement = statement_after(source, site, pragma);
        if (!statement)
            continue;
        KID(site.parent, site.index) = wrap(reader, pragma, statement);
        pragma->is_construct = is_construct;
        pragma->until = is_construct ? statement->end : pragma->end;
    }
}

/* Gives a pragma that stands alone a node, or NULL where none can be. */
static struct node *insert(struct reader *reader, struct site site, struct pragma *pragma) {
    struct node *parent = site.parent;
    if (parent->kind != N_BLOCK) {
        struct node *statement = statement_after(reader->unit->source, site, pragma);
        return statement ? KID(parent, site.index) = wrap(reader, pragma, statement) : NULL;
    }
    if (site.gives_value && site.index == parent->kids.count)
        return NULL;
    struct node *nothing = node_new(reader->arena, N_NOTHING, pragma->end, pragma->end);
    nothing->scope = parent->scope;
    struct node *node = wrap(reader, pragma, nothing);
    list_add(reader->arena, parent->kids, node);
    for (unsigned i = parent->kids.count - 1; i > site.index; i--)
        KID(parent, i) = KID(parent, i - 1);
    return KID(parent, site.index) = node;
}

void pragmas_resolve(struct reader *reader, struct function *function) {
    struct pragma *open = NULL;
    each (pragma, function->pragmas) {
        while (open && open->until <= pragma->begin)
            open = open->outer;
        pragma->outer = open;
        struct site site = site_of(function->body, pragma);
        if (pragma->is_construct) {
            open = pragma;
            clauses_resolve(reader, function, pragma, LAST_KID(site.parent));
            clauses_add_uses(reader, pragma, site.parent);
            continue;
        }
        clauses_resolve(reader, function, pragma, NULL);
        struct node *node = pragma->references.count ? insert(reader, site, pragma) : NULL;
        if (node)
            clauses_add_uses(reader, pragma, node);
        else if (pragma->references.count)
            pragma->is_misplaced = function->coro_kind != NULL;
        else if (pragma->kind == PRAGMA_MACRO || pragma->kind == PRAGMA_LAYOUT)
            pragma->is_misplaced = site.parent->type && site.parent->hoists;
    }
}
