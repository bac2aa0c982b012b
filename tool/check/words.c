/* Each word in the right kind of function, on the right kind of operand. */
#include "check/check.h"

#include "base/token.h"
#include "ir/builtins.h"
#include "ir/embeddings.h"
#include "ir/entries.h"
#include "ir/machine.h"

struct walk {
    struct unit *unit;
    const struct function *function;
    const struct node *defer;      /* whose body this is in */
    const struct symbol *no_yield; /* a variable in scope that forbids it */
    bool is_unevaluated;
    const struct node *discarded; /* the expression whose value is not used */
    GHashTable *awaits;
};

static void visit(struct walk *walk, const struct node *node);

static void visit_from(struct walk *walk, const struct node *node, unsigned first) {
    for (unsigned i = first; i < node->kids.count; i++)
        visit(walk, KID(node, i));
}

static const struct coro_kind *own_coro_kind(const struct walk *walk) {
    static const struct coro_kind plain = {0};
    return walk->function && walk->function->coro_kind ? walk->function->coro_kind : &plain;
}

static const char *own_name(const struct walk *walk) {
    return walk->function ? walk->function->name : "a function";
}

/* The name that stood here before macros were expanded, if it is one of the runtime's. */
static const char *written_name(const struct unit *unit, unsigned at, const char *otherwise) {
    const struct source *source = source_original(unit->source, &at);
    const char *text = source->text + at;
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '_')
        length++;
    return g_str_has_prefix(text, "caw_") ? arena_copy(unit->arena, text, length) : otherwise;
}

static const char *public_name(const struct unit *unit, const struct node *call) {
    const char *name = name_for_users(unit->arena, call_name(call));
    return g_str_has_prefix(name, "caw__") ? written_name(unit, call->begin, name) : name;
}

static void refuse_heap(const struct walk *walk, unsigned at, const char *name,
                        enum heap_cause cause) {
    if (!walk->unit->no_heap || walk->is_unevaluated || cause == HEAP_NOT_NEEDED)
        return;
    bool is_ours = cause == HEAP_OTHER_FILE && g_str_has_prefix(name, "caw_");
    diag_fix(unit_error(walk->unit, at,
                        "'%s' needs a frame from the heap, since %s, but --no-heap is given", name,
                        heap_reason(cause)),
             "%s",
             is_ours ? "only the runtime's primitive waits work without a heap"
                     : heap_advice(cause));
}

/* The one place that says where the frame of a call is, for `inspect` and for --no-heap. */
static void note_call(const struct walk *walk, unsigned at, const struct node *call,
                      enum call_kind kind, enum heap_cause cause) {
    struct arena *arena = walk->unit->arena;
    const char *name = public_name(walk->unit, call);
    refuse_heap(walk, at, name, cause);
    if (walk->function && !walk->is_unevaluated)
        list_add(arena, ((struct function *)walk->function)->calls,
                 arena_make(arena, struct call_site, at, kind, name, call_function(call), cause));
}

static void visit_call(struct walk *walk, const struct node *call, bool is_deferred);

static void check_lent(struct walk *walk, const struct node *borrower, const struct node *lent,
                       bool is_deferred) {
    struct unit *unit = walk->unit;
    const struct node *call = LAST_KID(lent);
    if (call->kind != N_DEFERRED_CALL || !call->coro_kind || !call->coro_kind->is_generator) {
        diag_fix(unit_error(unit, call->begin, "a generator's handle is needed here"),
                 "pass a call of a generator, or a handle from 'caw_new(g(args))'");
        return;
    }
    if (call->coro_kind->is_async && !(borrower->coro_kind && borrower->coro_kind->is_async))
        diag_fix(unit_error(unit, call->begin,
                            "'%s' is not async, so it cannot own a call of an async generator",
                            call_name(borrower)),
                 "make the handle with caw_new, and close it with 'await caw_agen_close'");
    note_call(walk, call->begin, call, CALL_ITERATED,
              is_deferred ? HEAP_DEFERRED
                          : placement_for_iteration(walk->function, call_function(call)).cause);
    visit_call(walk, call, is_deferred);
}

/* The callee and the arguments of a call. */
static void visit_call(struct walk *walk, const struct node *call, bool is_deferred) {
    const struct type *signature = call_signature(call);
    unsigned given = call->kids.count - call_callee_index(call) - 1;
    if (call->coro_kind && signature && !signature->is_variadic &&
        given != signature->parameters.count)
        diag_fix(unit_error(walk->unit, call->begin, "a coroutine needs a prototype"),
                 "declare every parameter of '%s'", call_name(call));
    if (call->kind == N_DEFERRED_CALL && call->owned >> MOST_OWNED)
        diag_fix(unit_error(walk->unit, call->begin,
                            "a deferred call can own only its first %d handles", MOST_OWNED),
                 "pass the others in an array");
    for (unsigned i = 0; i < call->kids.count; i++)
        if (node_is_lent(KID(call, i)))
            check_lent(walk, call, node_bare(KID(call, i)), is_deferred);
        else if (i != call_callee_index(call) || !call_function(call))
            visit(walk, KID(call, i));
}

static void require_async(const struct walk *walk, const struct node *node, const char *word) {
    if (own_coro_kind(walk)->is_async)
        return;
    const char *written = written_name(walk->unit, node->begin, word);
    struct diagnostic *error =
        unit_error(walk->unit, node->begin, "'%s' in a function that is not async", written);
    if (own_coro_kind(walk)->is_generator)
        diag_fix(error, "declare '%s' as 'async %s'", own_name(walk),
                 describe_coro_kind(walk->unit->arena, own_coro_kind(walk)));
    else
        diag_fix(error, "declare '%s' as 'async'%s", own_name(walk),
                 g_str_has_suffix(written, "await")
                     ? ", or run the call with caw_run or caw_run_inline"
                     : "");
}

/* Clang makes up `int f()` for it. */
static bool is_undeclared(const struct unit *unit, const struct function *callee) {
    return callee && !callee->type->has_prototype &&
           !g_hash_table_contains(unit->global_names, callee->name);
}

static void check_await(struct walk *walk, const struct node *node) {
    struct unit *unit = walk->unit;
    const struct node *call = node_bare(KID(node, 0));
    g_hash_table_add(walk->awaits, GUINT_TO_POINTER(node->begin + 1));
    require_async(walk, node, "await");
    if (call->kind != N_CALL) {
        bool has_postfix = call->kind == N_MEMBER || call->kind == N_SUBSCRIPT;
        diag_fix(unit_error(unit, node->begin, "the operand of 'await' must be a call"),
                 has_postfix
                     ? "put the await in parentheses, as in (await f()).member"
                     : "write 'await f(args)'; a task has caw_join, and a handle caw_coro_await");
        return;
    }
    if (!call->coro_kind && is_undeclared(unit, call_function(call)))
        diag_fix(unit_error(unit, call->begin, "'%s' is not declared", call_name(call)),
                 "check its spelling, include its header, or put a prototype in front");
    else if (!call->coro_kind)
        diag_fix(unit_error(unit, node->begin, "'%s' is not async, so it cannot be awaited",
                            public_name(unit, call)),
                 g_str_has_prefix(call_name(call), "caw_")
                     ? "remove 'await'"
                     : "remove 'await', or declare it as 'async'");
    else if (call->coro_kind->is_generator)
        diag_fix(unit_error(unit, node->begin, "'%s' is a generator, so it cannot be awaited",
                            call_name(call)),
                 "go through it with '%s'",
                 call->coro_kind->is_async ? "await_foreach" : "foreach");
    else if (walk->function)
        note_call(walk, node->begin, call, CALL_AWAITED,
                  placement_for_await(walk->function, call_function(call)).cause);
    visit_call(walk, call, false);
}

static const char *article(const struct coro_kind *coro_kind) {
    return coro_kind->is_async ? "an" : "a";
}

static bool may_yield(const struct walk *walk, const struct node *node, const char *word) {
    struct unit *unit = walk->unit;
    if (!own_coro_kind(walk)->is_generator) {
        diag_fix(unit_error(unit, node->begin, "'%s' in a function that is not a generator", word),
                 "declare '%s' as 'generator(T)', where T is the type that it yields",
                 own_name(walk));
        return false;
    }
    if (walk->is_unevaluated || node->kind == N_CATCH)
        return true;
    if (walk->defer) {
        struct diagnostic *error = unit_error(unit, node->begin, "'%s' inside a 'defer'", word);
        diag_note(error, unit->source, walk->defer->begin, "the 'defer' is here");
        diag_fix(error, "yield before leaving the block: a generator that is being closed cannot");
    } else if (walk->no_yield) {
        struct diagnostic *error =
            unit_error(unit, node->begin, "'%s' inside a timeout, a scope or a shield", word);
        diag_note(error, unit->source, walk->no_yield->at, "it begins here");
        diag_fix(error, "end that block first, or it would apply to the consumer");
    }
    return true;
}

static void check_yield(struct walk *walk, const struct node *node) {
    struct unit *unit = walk->unit;
    const struct coro_kind *own = own_coro_kind(walk);
    visit_from(walk, node, 0);
    if (!may_yield(walk, node, node->is_receiving ? "yield_recv" : "yield"))
        return;
    const char *declared = describe_coro_kind(unit->arena, own);
    unsigned wanted = own->yields->kind == TYPE_VOID ? 0 : 1;
    if (node->kids.count != wanted)
        diag_fix(unit_error(unit, node->begin, "%s %s yields %s", article(own), declared,
                            wanted ? "exactly one value" : "no value"),
                 wanted ? "give one value of that type"
                        : "leave the value out, or declare its type");
    else if (wanted)
        check_value(unit, own->yields, KID(node, 0), "yielded");
    if (node->is_receiving &&
        (own->receives->kind == TYPE_VOID || !type_same(node->type, own->receives)))
        diag_fix(unit_error(unit, node->begin, "wrong sent type: %s %s is not sent '%s'",
                            article(own), declared, describe_type(unit->arena, node->type)),
                 "name the same type in 'yield_recv' and after the comma in 'generator(Y, S)'");
}

static void check_yield_from(struct walk *walk, const struct node *node) {
    struct unit *unit = walk->unit;
    const struct node *call = node_bare(KID(node, 0));
    struct coro_kind handle = {0};
    bool is_relay = node_is_relay(node) && type_is_handle(call->type, &handle);
    const struct coro_kind *own = own_coro_kind(walk),
                           *other = is_relay ? &handle : call->coro_kind;
    if (!is_relay && (call->kind != N_CALL || !other || !other->is_generator)) {
        diag_fix(unit_error(unit, node->begin,
                            "the operand of 'yield_from' must be a call of a generator, or a typed "
                            "handle"),
                 "write 'yield_from(g(args))', or keep the handle in a caw_gen(T) first");
        return;
    }
    if (is_relay && node != walk->discarded)
        diag_fix(unit_error(unit, node->begin, "'yield_from' of a handle has no value"),
                 "make it a statement; 'caw_new(dest = g(args))' keeps a generator's result");
    if (is_relay)
        visit(walk, call);
    else
        visit_call(walk, call, false);
    if (!may_yield(walk, node, "yield_from"))
        return;
    bool sends_fit = other->receives->kind == TYPE_VOID || own->receives->kind == TYPE_VOID ||
                     type_same(own->receives, other->receives);
    bool needs_async = other->is_async && !own->is_async;
    if (!type_same(own->yields, other->yields) || !sends_fit || needs_async)
        diag_fix(unit_error(unit, node->begin, "%s %s cannot delegate to %s %s", article(own),
                            describe_coro_kind(unit->arena, own), article(other),
                            describe_coro_kind(unit->arena, other)),
                 needs_async ? "declare this generator as 'async' too"
                             : "give them the same types, or convert each value in a 'foreach'");
    if (!typedefs_agree(other->yields, own->yields))
        check_words_agree(unit, node->begin, other->yields, own->yields, NULL);
    if (!typedefs_agree(own->receives, other->receives))
        check_words_agree(unit, node->begin, own->receives, other->receives, NULL);
    if (!is_relay)
        note_call(walk, node->begin, call, CALL_AWAITED,
                  placement_for_await(walk->function, call_function(call)).cause);
}

static void check_dest(const struct walk *walk, const struct node *call) {
    const struct node *dest = node_bare(KID(KID(call, 0), 0));
    if (dest->kind == N_MEMBER && dest->member && dest->member->is_bit_field)
        diag_fix(unit_error(walk->unit, dest->begin,
                            "a bit-field cannot be the dest of a deferred call"),
                 "it has no address: store the result in a variable, and copy it afterwards");
    else if (!type_converts(call->type, dest->type))
        diag_fix(unit_error(walk->unit, dest->begin, "wrong dest type: '%s' cannot hold '%s'",
                            describe_type(walk->unit->arena, dest->type),
                            describe_type(walk->unit->arena, call->type)),
                 "declare the dest with the type that '%s' returns", call_name(call));
    else
        check_words_agree(walk->unit, dest->begin, call->type, dest->type, node_coro_kind(dest));
}

static void check_frame(const struct walk *walk, const struct node *frame,
                        const struct node *call) {
    struct unit *unit = walk->unit;
    const struct function *callee = call_function(call);
    if (!call->coro_kind || !callee) {
        diag_fix(
            unit_error(unit, call->begin, "caw_init needs a coroutine that is called by its name"),
            "use caw_new for a pointer or a plain function");
        return;
    }
    const char *wanted = arena_format(unit->arena, "struct %s_co", callee->name);
    const struct type *given =
        frame->type->kind == TYPE_POINTER ? frame->type->target : frame->type;
    if (given->kind != TYPE_VOID && (!given->tag || g_strcmp0(given->tag->spelling, wanted) != 0))
        diag_fix(unit_error(unit, frame->begin, "this is not the frame of '%s'", callee->name),
                 "pass the address of a caw_frame(%s)", callee->name);
}

static const char *other_way_to_select(const struct node *call) {
    static const char *const transfers[] = {"caw_read", "caw_write", "caw_accept", NULL};
    const struct function *callee = call_function(call);
    if (g_strv_contains(transfers, call_name(call)))
        return "; or select on caw_readable or caw_writable";
    return callee && callee->wait_order && !g_str_has_prefix(callee->name, "caw_")
               ? "; or declare your wait CAW_SELECTABLE above this function"
               : "";
}

static void check_arm(const struct walk *walk, const struct node *arm, bool is_embedded) {
    struct unit *unit = walk->unit;
    if (!call_is_selectable(unit, walk->function, arm))
        diag_fix(unit_error(unit, arm->begin,
                            "'%s' cannot take part in caw_select, which takes only primitive "
                            "waits that can be withdrawn without effect",
                            call_name(arm)),
                 "use caw_race, which runs any calls and cancels the losers%s",
                 other_way_to_select(arm));
    /* An arm on the heap is the wait's async definition, which may do more than await it. */
    else if (!is_embedded && !g_str_has_prefix(call_name(arm), "caw_"))
        diag_fix(unit_error(unit, arm->begin,
                            "a caw_select with a wait of your own, '%s', cannot run as a task",
                            call_name(arm)),
                 "await it in an async function, and run that");
}

static void check_selection(const struct walk *walk, const struct node *deferred,
                            const struct node *call) {
    if (deferred->is_selection)
        check_arm(walk, call, true);
    if (!g_str_equal(call_name(call), "caw__select") || node_is_embedding(deferred))
        return;
    each_kid (arm, node_bare(LAST_KID(call)))
        if (arm->kind == N_DEFERRED_CALL)
            check_arm(walk, arm, false);
}

static enum heap_cause cause_for_deferred(const struct walk *walk, const struct node *deferred,
                                          const struct node *call) {
    if (deferred->form == DEFERRED_INIT)
        return HEAP_NOT_NEEDED;
    if (deferred->form == DEFERRED_INLINE)
        return (call_has_loans(call) ? placement_for_iteration
                                     : placement_for_inline)(walk->function, call_function(call))
            .cause;
    return node_is_embedding(deferred)
               ? placement_for_embedding(walk->unit, walk->function, deferred, call).cause
               : HEAP_DEFERRED;
}

static void check_deferred_call(struct walk *walk, const struct node *deferred,
                                const struct node *call) {
    struct unit *unit = walk->unit;
    if (call->kind != N_DEFERRED_CALL) {
        const char *fix = "leave out any 'await' or cast, and move other work into a function";
        if (node_bare(call)->kind == N_FUNCTION)
            fix = "add the parentheses and any arguments: the call still runs later";
        else if (type_is_coroutine(node_bare(call)->type))
            fix = "to run a handle, write 'caw_coro_await(handle)'";
        diag_fix(
            unit_error(unit, call->begin, "a deferred call must be 'f(args)' or 'dest = f(args)'"),
            "%s", fix);
        return;
    }
    if (builtin_traits(call) || g_str_has_prefix(call_name(call), "__sync_")) {
        diag_fix(
            unit_error(unit, call->begin, "a call of '%s' cannot be deferred", call_name(call)),
            "put it in a function, and defer a call of that");
        return;
    }
    if (call->has_dest)
        check_dest(walk, call);
    check_selection(walk, deferred, call);
    bool takes_generators = deferred->form == DEFERRED_NEW || deferred->form == DEFERRED_INIT;
    if (deferred->form == DEFERRED_PLAIN && call->coro_kind)
        diag_fix(unit_error(unit, call->begin,
                            "'%s' is a coroutine, and a plain function is needed here",
                            call_name(call)),
                 "await it or spawn it instead");
    else if (!takes_generators && call->coro_kind && call->coro_kind->is_generator)
        diag_fix(unit_error(unit, call->begin, "'%s' is a generator, so it cannot run as a task",
                            call_name(call)),
                 "go through it in an async function, and run that");
    if (deferred->form == DEFERRED_INIT)
        check_frame(walk, KID(deferred, 0), call);
    if (call->coro_kind || deferred->form != DEFERRED_INLINE)
        note_call(walk, node_is_embedding(deferred) ? call->begin : deferred->begin, call,
                  CALL_DEFERRED, cause_for_deferred(walk, deferred, call));
    visit_call(walk, call, deferred->form != DEFERRED_INLINE);
}

static void check_deferred(struct walk *walk, const struct node *node) {
    unsigned first = node->form == DEFERRED_NEW || node->form == DEFERRED_INLINE ? 0 : 1;
    if (first)
        visit(walk, KID(node, 0));
    for (unsigned i = first; i < node->kids.count; i++)
        check_deferred_call(walk, node, KID(node, i));
}

static void check_foreach(struct walk *walk, const struct node *node) {
    struct unit *unit = walk->unit;
    const struct node *source = KID(node, 0), *variable = KID(node, 1);
    const char *word = node->is_awaited ? "await_foreach" : "foreach";
    struct coro_kind coro_kind = {0};
    if (source->kind == N_DEFERRED_CALL && source->coro_kind)
        coro_kind = *source->coro_kind;
    else if (source->kind != N_DEFERRED_CALL)
        type_is_handle(source->type, &coro_kind);
    if (node->is_awaited)
        require_async(walk, node, word);
    if (!coro_kind.is_generator) {
        diag_fix(unit_error(unit, source->begin,
                            "'%s' needs a call of a generator, or a typed handle", word),
                 "write '%s (T x, g(args))', or keep the handle in a caw_gen(T) first", word);
        return;
    }
    if (coro_kind.is_async != node->is_awaited)
        diag_fix(unit_error(unit, node->begin, "'%s' over a generator that is%s async", word,
                            coro_kind.is_async ? "" : " not"),
                 "use '%s'", coro_kind.is_async ? "await_foreach" : "foreach");
    if (variable->kind != N_DECLARATOR || variable->symbol->kind != SYMBOL_VARIABLE)
        diag_fix(unit_error(unit, node->begin, "'%s' must declare its variable", word),
                 "write '%s (T x, ...)'", word);
    else if (coro_kind.yields->kind == TYPE_VOID ||
             !type_converts(coro_kind.yields, variable->symbol->type))
        diag_fix(unit_error(unit, variable->symbol->at, "wrong yielded type: '%s' cannot hold '%s'",
                            describe_type(unit->arena, variable->symbol->type),
                            describe_type(unit->arena, coro_kind.yields)),
                 "declare the variable with the type that the generator yields");
    else if (coro_kind.yields->meaning)
        check_words_agree(unit, variable->symbol->at, coro_kind.yields, variable->symbol->type,
                          variable->symbol->coro_kind);
    if (source->kind == N_DEFERRED_CALL) {
        note_call(walk, source->begin, source, CALL_ITERATED,
                  placement_for_iteration(walk->function, call_function(source)).cause);
        if (source->has_dest)
            check_dest(walk, source);
        visit_call(walk, source, false);
    } else {
        visit(walk, source);
    }
    visit(walk, KID(node, 2));
}

static void check_plain_call(struct walk *walk, const struct node *call) {
    const char *name = public_name(walk->unit, call);
    if (!walk->is_unevaluated && call->coro_kind->is_generator)
        diag_fix(unit_error(walk->unit, call->begin,
                            "generator '%s' is called like a plain function", name),
                 "use it in 'foreach', 'yield_from' or 'caw_new', or pass it for a handle");
    else if (!walk->is_unevaluated)
        diag_fix(unit_error(walk->unit, call->begin,
                            "async function '%s' is called without 'await'", name),
                 own_coro_kind(walk)->is_async
                     ? "write 'await %s(...)', or start a task with caw_spawn"
                     : "from a plain function, write 'caw_run(%s(...))', or use caw_run_inline if "
                       "it need not wait",
                 name);
    visit_call(walk, call, false);
}

static void check_cleanup(struct unit *unit, const struct symbol *variable) {
    const struct function *cleanup =
        variable->cleanup_function
            ? g_hash_table_lookup(unit->functions_by_name, variable->cleanup_function)
            : NULL;
    if (cleanup && cleanup->coro_kind)
        diag_fix(unit_error(unit, variable->at,
                            "'%s' is a coroutine, and a plain function is needed here",
                            cleanup->name),
                 "in place of the attribute, write 'defer await %s(&%s);'", cleanup->name,
                 variable->name);
}

/* Whether nothing uses the value of this operand of `node`. */
static bool discards(const struct walk *walk, const struct node *node, unsigned index) {
    if (node->kind == N_EXPRESSION || node->kind == N_CATCH ||
        (node->kind == N_CAST && node->type->kind == TYPE_VOID))
        return true;
    if (node->kind == N_COMMA || node->kind == N_FOR)
        return index != 1 || node == walk->discarded;
    return node == walk->discarded && (node->kind == N_PAREN || node->kind == N_IMPLICIT);
}

static void visit(struct walk *walk, const struct node *node) {
    struct walk inner = *walk;
    switch (node->kind) {
    case N_AWAIT:
        check_await(walk, node);
        return;
    case N_YIELD:
        check_yield(walk, node);
        return;
    case N_YIELD_FROM:
        check_yield_from(walk, node);
        return;
    case N_DEFERRED:
        check_deferred(walk, node);
        return;
    case N_FOREACH:
        check_foreach(walk, node);
        return;
    case N_CATCH:
        may_yield(walk, node, "caw_catch");
        break;
    case N_CALL:
        if (node->is_barrier)
            note_call(walk, node->begin, node, CALL_BARRIER, HEAP_BARRIER);
        if (node->coro_kind)
            check_plain_call(walk, node);
        else if (call_has_loans(node))
            visit_call(walk, node, false);
        else
            break;
        return;
    case N_FUNCTION:
        if (node->coro_kind)
            refuse_heap(walk, node->begin, node->function->name, HEAP_POINTER_USE);
        return;
    case N_DECLARATOR:
        check_cleanup(walk->unit, node->symbol);
        break;
    case N_DEFER:
        inner.defer = node;
        break;
    case N_PAREN:
        if (node->is_awaited)
            g_hash_table_add(walk->awaits, GUINT_TO_POINTER(node->begin + 1));
        break;
    default:
        inner.is_unevaluated |= node_is_unevaluated(node);
    }
    for (unsigned i = 0; i < node->kids.count; i++) {
        inner.discarded = discards(walk, node, i) ? KID(node, i) : NULL;
        visit(&inner, KID(node, i));
    }
    if (node->kind == N_DECLARATOR && node->symbol->forbids_yield)
        walk->no_yield = node->symbol;
    else if (node->kind == N_DECLARATION || node->kind == N_LABEL || node->kind == N_CASE)
        walk->no_yield = inner.no_yield;
}

/* `await int x;` parses, and leaves nothing in the tree. */
static void find_stray_awaits(const struct walk *walk, const struct item *item) {
    struct unit *unit = walk->unit;
    each_between (word, unit->words, item->begin, item->end) {
        if (g_str_has_suffix(word->name, "await") && !unit_invocation_at(unit, word->begin) &&
            !g_hash_table_contains(walk->awaits, GUINT_TO_POINTER(word->begin + 1)))
            diag_fix(unit_error(unit, word->begin, "the operand of 'await' must be a call"),
                     "write 'await f(args)'");
    }
}

static int compare_calls(const void *a, const void *b) {
    return ORDER((*(struct call_site *const *)a)->at, (*(struct call_site *const *)b)->at);
}

void check_words(struct unit *unit, const struct item *item) {
    g_autoptr(GHashTable) awaits = g_hash_table_new(NULL, NULL);
    struct walk walk = {.unit = unit, .function = item->function, .awaits = awaits};
    unsigned errors = unit->diagnostics->errors;
    visit(&walk, item->node);
    if (item->function)
        list_sort(item->function->calls, compare_calls);
    if (item->function && unit->diagnostics->errors == errors)
        find_stray_awaits(&walk, item);
}
