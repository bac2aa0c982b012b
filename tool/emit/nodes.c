/* A node from the source is its own text, with holes where something inside has been replaced. A
 * synthetic node is printed by its kind. */
#include "emit/emitter.h"

#include "base/token.h"

/* Whether it is only our own jumps and bookkeeping, which read best on one line. */
static bool is_brief(const struct node *node) {
    each_kid (kid, node)
        if (!kid->is_synthetic || !is_brief(kid))
            return false;
    return !node_is(node, IS_STATEMENT) || node_is(node, IS_JUMP) || node->kind == N_SEQUENCE ||
           node->kind == N_BLOCK || node->kind == N_INITIALIZE || node->kind == N_FORGET;
}

static void print_brief(struct emitter *emitter, const struct node *node) {
    bool stayed = emitter->out->stays_on_line;
    emitter->out->stays_on_line = true;
    each_kid (kid, node)
        print_statement(emitter, kid);
    emitter->out->stays_on_line = stayed;
}

static void print_block(struct emitter *emitter, const struct node *block) {
    PUT("{");
    if (block->kind == N_BLOCK && is_brief(block)) {
        print_brief(emitter, block);
        PUT(" }");
        return;
    }
    emitter->out->indent += INDENT;
    each_kid (kid, block)
        print_statement(emitter, kid);
    emitter->out->indent -= INDENT;
    writer_close_brace(emitter->out);
}

/* New braces around the body of an `if` or a loop open on the line of its head. */
static unsigned opening_of(const struct emitter *emitter, const struct node *hole, unsigned from) {
    const struct source *source = emitter->unit->source;
    const struct token *head = token_before(source, hole->begin);
    bool is_body = hole->kind == N_BLOCK && !is_brief(hole) && head && head->begin >= from &&
                   (head->sign == ')' || token_is(source, head, "else")) &&
                   head->end + strspn(source->text + head->end, " \t\n") == hole->begin;
    return is_body ? head->end : hole->begin;
}

/* The head of a statement may take several lines, of which the first has its indentation. */
static unsigned start_of_head(const struct source *source, unsigned opening) {
    const struct token *token = token_before(source, opening);
    if (!token || token->end != opening || token->sign != ')')
        return opening;
    for (unsigned depth = 1; depth && token > source->tokens;) {
        token--;
        depth += (token->sign == ')') - (token->sign == '(');
    }
    return token->begin;
}

/* An expanded macro is followed by the line breaks that it held, which only #line has a use for. */
static unsigned skip_padding(const struct emitter *emitter, unsigned at, unsigned end) {
    const struct source *source = emitter->unit->source;
    unsigned breaks = MIN((unsigned)strspn(source->text + at, "\n"), end - at), original = at;
    bool is_padding = breaks && !emitter->out->with_lines &&
                      source_original(source, &original)->text[original] != '\n';
    return is_padding ? at + breaks : at;
}

static void fill_hole(struct emitter *emitter, const struct node *hole, unsigned opening) {
    struct writer *out = emitter->out;
    if (!node_is(hole, IS_STATEMENT)) {
        writer_keep_line(out, hole->begin);
        size_t seam = out->text->len;
        print_node(emitter, hole);
        writer_keep_apart(out, seam);
        return;
    }
    unsigned indent = out->indent;
    bool is_insertion = hole->begin == hole->end;
    out->indent = writer_source_indent(out, start_of_head(emitter->unit->source, opening)) +
                  out->shift + (is_insertion ? INDENT : 0);
    if (hole->kind == N_BLOCK) {
        if (opening < hole->begin)
            PUT(" ");
        else
            writer_keep_line(out, hole->begin);
        print_block(emitter, hole);
    } else {
        print_statement(emitter, hole);
    }
    if (is_insertion) {
        out->indent -= INDENT;
        writer_line(out, hole->begin);
    }
    out->indent = indent;
}

void print_range(struct emitter *emitter, const struct node *node, struct range range) {
    g_autoptr(GPtrArray) holes = plan_holes(emitter->plan, node, range);
    for (unsigned i = 0; i < holes->len; i++) {
        const struct node *hole = holes->pdata[i];
        unsigned opening = opening_of(emitter, hole, range.begin);
        names_copy(emitter, range.begin, opening);
        fill_hole(emitter, hole, opening);
        range.begin =
            node_is(hole, IS_STATEMENT) ? hole->end : skip_padding(emitter, hole->end, range.end);
    }
    names_copy(emitter, range.begin, range.end);
}

const char *print_to_string(struct emitter *emitter, const struct node *node, struct range range) {
    struct writer *outer = emitter->out;
    struct writer writer = {.text = g_string_new(NULL), .unit = emitter->unit};
    emitter->out = &writer;
    print_range(emitter, node, range);
    emitter->out = outer;
    return arena_take(emitter->arena, writer.text);
}

static void print_source(struct emitter *emitter, const struct node *node) {
    print_range(emitter, node, (struct range){node->begin, node->end});
}

static void print_template(struct emitter *emitter, const struct node *node) {
    for (const char *at = node->text; *at; at++) {
        bool is_operand =
            at[0] == '$' && g_ascii_isdigit(at[1]) && (unsigned)(at[1] - '0') < node->kids.count;
        if (is_operand) {
            print_node(emitter, KID(node, *++at - '0'));
        } else if (at[0] == '$' && at[1] == '.') { /* the coroutine's frame */
            PUT(emitter->plan->co);
            at++;
        } else {
            PUTF("%c", *at);
        }
    }
}

static void print_address(struct emitter *emitter, const struct node *place) {
    bool is_postfix = place->kind == N_VARIABLE || place->kind == N_STATIC ||
                      place->kind == N_PAREN || place->kind == N_MEMBER ||
                      place->kind == N_SUBSCRIPT;
    PUT(is_postfix ? "&" : "&(");
    print_node(emitter, place);
    PUT(is_postfix ? "" : ")");
}

/* It must not be a constant, or __builtin_constant_p would let a macro evaluate the word twice. */
static void print_dummy(struct emitter *emitter, const struct type *type) {
    if (type->kind == TYPE_VOID)
        PUT("((void)caw__untranslated())");
    else
        PUTF("(*(%s)caw__untranslated())", SPELL(type_pointer(emitter->arena, type), ""));
}

void print_node(struct emitter *emitter, const struct node *node) {
    if (!plan_replaces(node)) {
        print_source(emitter, node);
        return;
    }
    switch (node->kind) {
    case N_VARIABLE:
        PUT(names_of_variable(emitter, node->symbol));
        break;
    case N_ADDRESS:
        print_address(emitter, KID(node, 0));
        break;
    case N_FUNCTION:
        calls_print_pointer(emitter, node);
        break;
    case N_DEFERRED:
        calls_print_deferred(emitter, node);
        break;
    case N_CALL:
        calls_print_barrier(emitter, node);
        break;
    case N_PAREN:
        print_node(emitter, KID(node, 0));
        break;
    case N_LITERAL:
        literal_print(emitter, node);
        break;
    case N_DUMMY:
        print_dummy(emitter, node->type);
        break;
    default:
        print_template(emitter, node);
    }
}

void print_operand(struct emitter *emitter, const struct node *node) {
    const struct node *inner = node;
    while (inner->kind == N_IMPLICIT)
        inner = KID(inner, 0);
    PUT(inner->kind == N_COMMA ? "(" : "");
    print_node(emitter, node);
    PUT(inner->kind == N_COMMA ? ")" : "");
}

static void print_jump(struct emitter *emitter, const struct node *node) {
    if (node->kind == N_GOTO) {
        PUTF("goto %s;", node->label->name);
    } else if (node->kind != N_RETURN) {
        PUT(node->kind == N_BREAK ? "break;" : "continue;");
    } else {
        PUT(node->kids.count ? "return " : "return");
        each_kid (kid, node)
            print_node(emitter, kid);
        PUT(";");
    }
}

static void print_if(struct emitter *emitter, const struct node *node) {
    PUT("if (");
    print_node(emitter, KID(node, 0));
    PUT(") ");
    for (unsigned i = 1; i < node->kids.count; i++) {
        const struct node *branch = KID(node, i);
        PUT(i == 2 ? " else " : "");
        if (node_is(branch, IS_JUMP))
            print_jump(emitter, branch);
        else if (branch->kind == N_BLOCK)
            print_block(emitter, branch);
        else
            print_block(emitter, &(struct node){.kids = {(struct node **)&branch, 1, 1}});
    }
}

static void print_source_statement(struct emitter *emitter, const struct node *node) {
    struct writer *out = emitter->out;
    unsigned shift = out->shift, written = writer_source_indent(out, node->begin);
    out->shift = out->indent > written ? out->indent - written : 0;
    print_source(emitter, node);
    out->shift = shift;
}

static void print_on_line(struct emitter *emitter, const struct node *node) {
    switch (node->kind) {
    case N_NOTHING:
        PUT(";");
        break;
    case N_BLOCK:
        print_block(emitter, node);
        break;
    case N_EXPRESSION:
        print_node(emitter, KID(node, 0));
        PUT(";");
        break;
    case N_INITIALIZE:
        initialization_print(emitter,
                             KID(node, 0)->kind == N_VARIABLE
                                 ? names_of_variable(emitter, KID(node, 0)->symbol)
                                 : KID(node, 0)->text,
                             type_unqualified(emitter->arena, KID(node, 0)->type), KID(node, 1));
        break;
    case N_IF:
        print_if(emitter, node);
        break;
    case N_FOR:
        PUT("for (;;) ");
        print_block(emitter, LAST_KID(node));
        break;
    case N_LABEL:
        PUTF("%s:;", node->label->name);
        break;
    default:
        print_jump(emitter, node);
    }
}

void print_statement(struct emitter *emitter, const struct node *node) {
    if (!plan_replaces(node)) {
        writer_line(emitter->out, node->begin);
        print_source_statement(emitter, node);
    } else if (node->kind == N_SEQUENCE && node->kids.count > 1 && is_brief(node) &&
               !emitter->out->stays_on_line) {
        writer_line(emitter->out, node->begin);
        size_t start = emitter->out->text->len;
        print_brief(emitter, node);
        g_string_erase(emitter->out->text, (gssize)start, emitter->out->text->len > start);
    } else if (node->kind == N_SEQUENCE) {
        each_kid (kid, node)
            print_statement(emitter, kid);
    } else if (node->kind == N_DECLARATION) {
        declaration_print(emitter, node);
    } else if (node->kind == N_DECLARATOR) {
        declarator_print(emitter, node);
    } else if (node->kind == N_EXPECT) {
        checks_print_expectation(emitter, node);
    } else if (node->kind == N_SUSPEND) {
        states_print_suspension(emitter, node);
    } else if (node->kind != N_FORGET && !(node->kind == N_LABEL && node->label->is_unused)) {
        writer_line(emitter->out, node->begin);
        print_on_line(emitter, node);
    }
}
