/* Warnings about a loop that cannot be cancelled, a `defer` that defers nothing, and a missing
 * result. */
#include "check/check.h"

#include "base/token.h"

/* What a stretch of code does that bears on whether a loop around it can end. */
struct conduct {
    bool may_leave, drops_result, uses_result;
};

static bool ends_program(const struct node *call) {
    static const char *const names[] = {"exit",       "_exit",        "_Exit",
                                        "quick_exit", "abort",        "longjmp",
                                        "siglongjmp", "pthread_exit", NULL};
    return g_strv_contains(names, call_name(call));
}

static struct conduct visit(struct unit *unit, const struct node *node, bool is_dropped) {
    struct conduct conduct = {0};
    if (node_is_unevaluated(node))
        return conduct;
    each_kid (kid, node) {
        struct conduct inner = visit(unit, kid, node->kind == N_EXPRESSION);
        conduct.may_leave |= inner.may_leave;
        conduct.drops_result |= inner.drops_result;
        conduct.uses_result |= inner.uses_result;
    }
    if (node->kind == N_AWAIT && node->type->kind != TYPE_VOID)
        *(is_dropped ? &conduct.drops_result : &conduct.uses_result) = true;
    conduct.may_leave |= node->kind == N_RETURN || node->kind == N_GOTO ||
                         node->kind == N_COMPUTED_GOTO || node->kind == N_YIELD ||
                         node->kind == N_YIELD_FROM || (node->kind == N_CALL && ends_program(node));
    if (node_is_loop(node) && node_is_endless(node) && !node->loop->has_break &&
        conduct.drops_result && !conduct.may_leave && !conduct.uses_result)
        diag_fix(
            unit_warning(unit, WARNING_UNCANCELLABLE_LOOP, node->begin,
                         "this loop drops the result of every wait, so it can never be cancelled"),
            "leave it when a wait fails, as in 'while (await caw_sleep(t) == 0)'");
    return conduct;
}

/* The token that the user wrote there, which is the macro's name if one has been expanded. */
static const char *written_at(const struct unit *unit, unsigned at) {
    const struct source *source = source_original(unit->source, &at);
    return token_text(unit->arena, source, token_at(source, at));
}

/* A caw_with_ statement expands to a declaration, a call and a `defer`. */
static bool is_with_part(const struct unit *unit, const struct node *statement) {
    return g_str_has_prefix(written_at(unit, statement->begin), "caw_with_");
}

/* The first statement of `body`, if it has only statements that last until it ends; or NULL. */
static const struct node *lone_defer(const struct unit *unit, const struct node *body) {
    if (body->kind != N_BLOCK)
        return body->kind == N_DEFER ? body : NULL;
    if (!body->kids.count || LAST_KID(body)->kind != N_DEFER)
        return NULL;
    each_kid (kid, body)
        if (kid->kind != N_DEFER && !is_with_part(unit, kid))
            return NULL;
    return KID(body, 0);
}

static void check_arm(struct unit *unit, const struct node *body) {
    const struct node *lone = lone_defer(unit, body);
    if (!lone)
        return;
    if (is_with_part(unit, lone))
        diag_fix(
            unit_warning(unit, WARNING_LONE_DEFER, lone->begin,
                         "'%s' covers nothing, because it is alone under an 'if'",
                         written_at(unit, lone->begin)),
            "it lasts until the end of its block: move it out, or move in what it should cover");
    else
        diag_fix(unit_warning(unit, WARNING_LONE_DEFER, lone->begin,
                              "this 'defer' runs at once, because it is alone under an 'if'"),
                 "move the 'if' inside the 'defer'");
}

static void find_lone_defers(struct unit *unit, const struct node *node) {
    for (unsigned i = 1; node->kind == N_IF && i < node->kids.count; i++)
        check_arm(unit, KID(node, i));
    each_kid (kid, node)
        find_lone_defers(unit, kid);
}

/* False when in doubt: a last call may be one that never returns. */
static bool surely_completes(const struct node *statement, bool is_last) {
    switch (statement->kind) {
    case N_BLOCK:
        each_kid (kid, statement)
            if (!surely_completes(kid, is_last && kid == LAST_KID(statement)))
                return false;
        return true;
    case N_IF:
        return node_bare(KID(statement, 0))->kind != N_CONSTANT &&
               (statement->kids.count == 2 || surely_completes(KID(statement, 1), true) ||
                surely_completes(KID(statement, 2), true));
    case N_WHILE:
    case N_FOR:
        return !node_is_endless(statement) && statement->suspends &&
               node_bare(KID(statement, statement->kind == N_FOR))->kind != N_CONSTANT;
    case N_EXPRESSION: {
        const struct node *value = node_bare(KID(statement, 0));
        return value->kind == N_CALL
                   ? !is_last && !ends_program(value)
                   : value->kind == N_ASSIGN || value->kind == N_UPDATE || node_is_word(value);
    }
    default:
        return statement->kind == N_DECLARATION || statement->kind == N_DEFER ||
               statement->kind == N_FOREACH;
    }
}

static void find_bare_returns(struct unit *unit, const struct function *function,
                              const struct node *node) {
    if (node->kind == N_RETURN && !node->kids.count)
        diag_fix(unit_warning(unit, WARNING_RETURN_TYPE, node->begin,
                              "'%s' returns here without a value", function->name),
                 "give a value, or make its return type 'void'");
    each_kid (kid, node)
        find_bare_returns(unit, function, kid);
}

/* `generator(int) f(void)`, whose result clang takes for an int. */
static bool lacks_return_type(const struct unit *unit, const struct function *function) {
    const struct source *source = unit->source;
    const struct token *token = token_at(source, function->item->begin);
    while (token_is(source, token, "async") || token_is(source, token, "static") ||
           token_is(source, token, "generator"))
        token = (token[1].sign == '(' ? token_closer(token + 1) : token) + 1;
    return token->begin == function->at && token_is(source, token, function->name);
}

void check_hazards(struct unit *unit, const struct function *function) {
    find_lone_defers(unit, function->body);
    check_longjmps(unit, function);
    if (function->coro_kind && function->coro_kind->is_async)
        visit(unit, function->body, false);
    /* The final compiler cannot say these, since the body that it sees always returns a status.
     * Nobody would mend them in a library. */
    if (!function->coro_kind || function->is_adopted || function->type->target->kind == TYPE_VOID)
        return;
    if (lacks_return_type(unit, function)) {
        diag_fix(unit_warning(unit, WARNING_IMPLICIT_INT, function->at, "'%s' has no return type",
                              function->name),
                 "put 'void', or the type of its result, before its name");
        return;
    }
    find_bare_returns(unit, function, function->body);
    if (!function_is_main(function) && surely_completes(function->body, true))
        diag_fix(unit_warning(unit, WARNING_RETURN_TYPE, function->body->end - 1,
                              "'%s' can reach its end without returning a value", function->name),
                 "add a 'return', or make its return type 'void'");
}
