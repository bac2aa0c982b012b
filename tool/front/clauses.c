/* Which variables a pragma names, and what it wants of each. OpenMP adds some that it does not
 * name: the counter of a loop, and what a task copies. */
#include "front/reader.h"

#include "base/token.h"
#include "ir/pragma.h"

static const struct {
    const char *word;
    unsigned traits;
    bool must_lead; /* elsewhere the word is a clause */
} WORDS[] = {
    {"parallel", MAKES_TEAM, false},
    {"teams", MAKES_TEAM, false},
    {"task", MAKES_TASK, false},
    {"taskloop", MAKES_TASK | TAKES_LOOP, false},
    {"target", USES_DEVICE, false},
    {"for", TAKES_LOOP, false},
    {"simd", TAKES_LOOP | IS_SIMD, false},
    {"loop", TAKES_LOOP | IS_SIMD, false},
    {"distribute", TAKES_LOOP, false},
    {"unroll", TAKES_LOOP, false},
    {"tile", TAKES_LOOP | TAKES_NEST, false},
    {"collapse", TAKES_NEST, false},
    {"ordered", TAKES_NEST, false},
    {"barrier", STANDS_ALONE, true},
    {"taskwait", STANDS_ALONE, true},
    {"taskyield", STANDS_ALONE, true},
    {"flush", STANDS_ALONE, true},
    {"cancel", STANDS_ALONE, true},
    {"cancellation", STANDS_ALONE, true},
    {"scan", STANDS_ALONE, true},
    {"depobj", STANDS_ALONE, true},
    {"interop", STANDS_ALONE, true},
    {"error", STANDS_ALONE, true},
    {"nothing", STANDS_ALONE, true},
    {"declare", STANDS_ALONE, true},
    {"threadprivate", STANDS_ALONE, true},
    {"allocate", STANDS_ALONE, true},
    {"update", STANDS_ALONE, true},
    {"enter", STANDS_ALONE, true},
    {"exit", STANDS_ALONE, true},
    {"wait", STANDS_ALONE, true},
    {"cache", STANDS_ALONE, true},
    {"init", STANDS_ALONE, true},
    {"shutdown", STANDS_ALONE, true},
    {"set", STANDS_ALONE, true},
    {"routine", STANDS_ALONE, true},
    {"depend", STANDS_ALONE, true},
    {"doacross", STANDS_ALONE, true},
};

/* Any other clause gets DEMANDS_NAME. */
static const struct {
    const char *word;
    enum demand demand;
    char keywords_until; /* the names before this sign are no variables */
} CLAUSES[] = {
    {"shared", DEMANDS_SHARING, 0},
    {"unused", DEMANDS_SHARING, 0},
    {"private", DEMANDS_PRIVATE, 0},
    {"firstprivate", DEMANDS_COPY_IN, 0},
    {"lastprivate", DEMANDS_COPY_OUT, ':'},
    {"linear", DEMANDS_COPY_OUT, 0},
    {"reduction", DEMANDS_COPY_OUT, ':'},
    {"task_reduction", DEMANDS_NAME, ':'},
    {"in_reduction", DEMANDS_NAME, ':'},
    {"if", DEMANDS_VALUE, ':'},
    {"depend", DEMANDS_VALUE, ':'},
    {"affinity", DEMANDS_VALUE, ':'},
    {"grainsize", DEMANDS_VALUE, ':'},
    {"num_tasks", DEMANDS_VALUE, ':'},
    {"schedule", DEMANDS_VALUE, ','},
    {"dist_schedule", DEMANDS_VALUE, ','},
    {"num_threads", DEMANDS_VALUE, 0},
    {"num_teams", DEMANDS_VALUE, 0},
    {"thread_limit", DEMANDS_VALUE, 0},
    {"final", DEMANDS_VALUE, 0},
    {"priority", DEMANDS_VALUE, 0},
    {"filter", DEMANDS_VALUE, 0},
    {"aligned", DEMANDS_HINT, 0},
    {"nontemporal", DEMANDS_HINT, 0},
    {"flush", DEMANDS_HINT, 0},
    {"default", DEMANDS_NOTHING, 0},
    {"critical", DEMANDS_NOTHING, 0},
    {"proc_bind", DEMANDS_NOTHING, 0},
    {"order", DEMANDS_NOTHING, 0},
    {"bind", DEMANDS_NOTHING, 0},
    {"defaultmap", DEMANDS_NOTHING, 0},
};

static int clause_row(const struct source *text, const struct token *word) {
    for (int i = 0; i < (int)G_N_ELEMENTS(CLAUSES); i++)
        if (token_is(text, word, CLAUSES[i].word))
            return i;
    return -1;
}

/* `target update` and `ordered depend` stand alone, but `atomic update` and `task depend` do not.
 */
static bool leads(const struct source *text, const struct token *word) {
    const struct token *second = text->tokens + 1;
    if (word != second + 1)
        return word == second;
    return token_is(text, second, "target") ? word[1].sign != '('
                                            : token_is(text, second, "ordered");
}

void clauses_read(struct reader *reader, struct pragma *pragma) {
    const struct source *text = pragma->text;
    if (!pragma_is_parallel(pragma) && pragma->kind != PRAGMA_UNUSED)
        return;
    pragma->traits = pragma->kind == PRAGMA_OPENACC ? USES_DEVICE : 0;
    for (const struct token *word = text->tokens; word->kind != TOKEN_END; word++) {
        const struct token *last = word[1].sign == '(' ? token_closer(word + 1) : word;
        if (last->kind == TOKEN_END)
            break;
        if (word->kind != TOKEN_NAME)
            continue;
        for (size_t i = 0; i < G_N_ELEMENTS(WORDS); i++)
            if (token_is(text, word, WORDS[i].word) && (!WORDS[i].must_lead || leads(text, word)))
                pragma->traits |= WORDS[i].traits;
        int row = clause_row(text, word);
        list_add(reader->arena, pragma->clauses,
                 arena_make(reader->arena, struct clause, word, last,
                            row < 0 ? DEMANDS_NAME : CLAUSES[row].demand));
        word = last;
    }
}

struct search {
    struct reader *reader;
    const struct function *function;
    struct pragma *pragma;
};

static void refer(const struct search *search, struct symbol *symbol, enum demand demand,
                  const struct token *token) {
    for (const struct pragma *around = search->pragma; around; around = around->outer)
        if (around->traits & USES_DEVICE)
            demand = DEMANDS_ORIGINAL;
    if (symbol && symbol->kind == SYMBOL_VARIABLE && symbol->at < search->pragma->begin)
        list_add(search->reader->arena, search->pragma->references,
                 arena_make(search->reader->arena, struct reference, symbol, demand, token));
}

static struct symbol *visible(const struct search *search, const char *name) {
    struct symbol *found = NULL;
    unsigned at = search->pragma->begin;
    each (symbol, search->function->symbols)
        if (symbol->kind != SYMBOL_TAG && symbol->at < at && at < symbol->extent->visible_until &&
            g_str_equal(symbol->name, name) && (!found || symbol->at > found->at))
            found = symbol;
    return found;
}

/* Compilers expand macros in a pragma, so one may stand for variables. */
static void refer_to_name(const struct search *search, const struct token *token,
                          enum demand demand) {
    struct reader *reader = search->reader;
    const struct source *text = search->pragma->text;
    if (token->kind != TOKEN_NAME || token[-1].sign == '.' || token[-1].is_arrow)
        return;
    const char *name = token_text(reader->arena, text, token);
    struct symbol *named = visible(search, name);
    if (named && symbol_is_type(named))
        list_add(reader->arena, search->pragma->types, named);
    refer(search, named, demand, token);
    struct macro *macro = g_hash_table_lookup(reader->macros, name);
    if (!macro)
        return;
    each (symbol, search->function->symbols)
        if (macro_reaches(reader, macro, symbol->name) && visible(search, symbol->name) == symbol)
            refer(search, symbol, demand == DEMANDS_ORIGINAL ? demand : DEMANDS_NAME, NULL);
}

static const struct token *after_keywords(const struct search *search,
                                          const struct clause *clause) {
    int row = clause_row(search->pragma->text, clause->first);
    const struct token *start = clause->first + 2;
    if (row < 0 || !CLAUSES[row].keywords_until)
        return start;
    for (const struct token *at = start; at < clause->last && at->sign != '?';
         at = token_closer(at) + 1)
        if (at->sign == CLAUSES[row].keywords_until)
            return at + 1;
    return CLAUSES[row].keywords_until == ',' ? clause->last : start;
}

/* In `reduction(+ : a[0:n])` and `linear(a : n)` the clause is about a, and only reads n. */
static void resolve_clause(const struct search *search, const struct clause *clause) {
    if (clause->first == clause->last) {
        if (g_hash_table_contains(
                search->reader->macros,
                token_text(search->reader->arena, search->pragma->text, clause->first)))
            refer_to_name(search, clause->first, DEMANDS_NAME);
        return;
    }
    if (clause->demand == DEMANDS_NOTHING)
        return;
    const struct token *list = after_keywords(search, clause);
    int brackets = 0, parentheses = 0;
    bool is_past_list = false;
    for (const struct token *token = clause->first + 2; token < clause->last; token++) {
        brackets += (token->sign == '[') - (token->sign == ']');
        parentheses += (token->sign == '(') - (token->sign == ')');
        is_past_list |= token >= list && token->sign == ':' && !brackets;
        bool is_read = token < list || brackets || is_past_list;
        if (token >= list || parentheses)
            refer_to_name(search, token, is_read ? DEMANDS_VALUE : clause->demand);
    }
}

static bool has_demand(const struct pragma *pragma, const struct symbol *symbol) {
    each (reference, pragma->references)
        if (reference->symbol == symbol && reference->demand != DEMANDS_HINT &&
            (reference->demand != DEMANDS_VALUE || !reference->token))
            return true;
    return false;
}

static const struct node *inside_blocks(const struct node *node) {
    while ((node->kind == N_BLOCK && node->kids.count == 1) || node->kind == N_ATTRIBUTED)
        node = LAST_KID(node);
    return node;
}

/* Only a `simd` loop leaves its counter with a value. How many loops a nest takes may be a macro,
 * so the inner counters are just given their names. */
static void resolve_counters(const struct search *search, const struct node *loop) {
    unsigned traits = search->pragma->traits;
    enum demand demand = traits & IS_SIMD ? DEMANDS_COPY_OUT : DEMANDS_PRIVATE;
    for (loop = inside_blocks(loop); loop->kind == N_FOR || loop->kind == N_VAGUE_FOR;
         loop = inside_blocks(LAST_KID(loop))) {
        const struct node *first = KID(loop, 0);
        if (first->kind == N_ASSIGN && node_bare(KID(first, 0))->kind == N_VARIABLE)
            refer(search, node_bare(KID(first, 0))->symbol, demand, NULL);
        if (!(traits & TAKES_NEST))
            break;
        demand = DEMANDS_NAME;
    }
}

static bool is_lone_task(const struct pragma *pragma) {
    for (const struct pragma *around = pragma; around; around = around->outer)
        if (around->traits & MAKES_TEAM)
            return false;
    return pragma->traits & MAKES_TASK;
}

/* For a variable in no clause. A task copies what no team around it shares. */
static enum demand default_demand(const struct pragma *pragma) {
    each (clause, pragma->clauses) {
        if (clause->first == clause->last || !token_is(pragma->text, clause->first, "default"))
            continue;
        if (token_is(pragma->text, clause->first + 2, "private"))
            return DEMANDS_PRIVATE;
        return token_is(pragma->text, clause->first + 2, "firstprivate") ? DEMANDS_COPY_IN
                                                                         : DEMANDS_SHARING;
    }
    return is_lone_task(pragma) ? DEMANDS_COPY_IN : DEMANDS_VALUE;
}

static void resolve_statement(const struct search *search, const struct node *node,
                              enum demand demand) {
    struct pragma *pragma = search->pragma;
    each_kid (kid, node)
        resolve_statement(search, kid, demand);
    if (node->kind == N_VARIABLE && !has_demand(pragma, node->symbol))
        refer(search, node->symbol, demand, NULL);
    bool suspends = node->suspends && node_is_word(node);
    if (!pragma->obstacle && (suspends || node->kind == N_DEFER))
        pragma->obstacle = node_clone(search->reader->arena, node);
}

void clauses_resolve(struct reader *reader, const struct function *function, struct pragma *pragma,
                     const struct node *statement) {
    const struct search search = {reader, function, pragma};
    if (pragma->kind == PRAGMA_UNKNOWN)
        for (const struct token *token = pragma->text->tokens + 1; token->kind != TOKEN_END;
             token++)
            refer_to_name(&search, token, DEMANDS_ORIGINAL);
    each (clause, pragma->clauses)
        if (clause->first != pragma->text->tokens || pragma->kind == PRAGMA_UNUSED)
            resolve_clause(&search, clause);
    if (statement && (pragma->traits & TAKES_LOOP))
        resolve_counters(&search, statement);
    if (statement)
        resolve_statement(&search, statement, default_demand(pragma));
}

static struct node *around(struct reader *reader, enum node_kind kind, struct node *operand,
                           const struct type *type) {
    struct node *node = node_new(reader->arena, kind, operand->begin, operand->end);
    node->type = type;
    node->scope = operand->scope;
    list_add(reader->arena, node->kids, operand);
    return node;
}

/* Every variable counts as read before the construct, whose own writes may go to a private copy. A
 * lone task can outlast its statement, as if it held the address of what it shares. */
void clauses_add_uses(struct reader *reader, const struct pragma *pragma, struct node *node) {
    struct node *statement = node->kids.at[--node->kids.count];
    each (reference, pragma->references) {
        struct node *use = node_new(reader->arena, N_VARIABLE, pragma->begin, pragma->begin);
        use->symbol = reference->symbol;
        use->type = use->symbol->type;
        use->scope = node->scope;
        if (reference->demand == DEMANDS_SHARING && is_lone_task(pragma))
            use = around(reader, N_ADDRESS, use, type_pointer(reader->arena, use->type));
        else if (reference->demand == DEMANDS_COPY_OUT || reference->demand == DEMANDS_NAME ||
                 reference->demand == DEMANDS_ORIGINAL)
            use = around(reader, N_UPDATE, use, use->type);
        list_add(reader->arena, node->kids, use);
    }
    list_add(reader->arena, node->kids, statement);
}
