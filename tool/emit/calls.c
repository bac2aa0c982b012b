/* Deferred calls, and pointers to coroutines. Such a pointer holds f_co_make, under the type of f.
 */
#include "emit/emitter.h"

#include "ir/embeddings.h"

void calls_write_prototypes(struct emitter *emitter, GString *text) {
    each (use, emitter->plan->entry_uses) {
        if (!use->prototype)
            continue;
        checks_write_prototype(emitter, text, use->prototype);
        bool is_static = use->entry != entry_of_pointer(use->function->type) ||
                         !entries_are_exported(use->function);
        g_string_append_printf(text, "%s%s %s;\n",
                               entry_points_attributes(emitter, use->function, !is_static),
                               is_static ? entry_points_linkage(use->entry) : "extern",
                               entry_signature(&emitter->spelling, use->prototype, use->entry, ""));
    }
}

static const char *adapter_name(const struct emitter *emitter, const struct node *call) {
    return g_hash_table_lookup(emitter->plan->adapter_names, call);
}

void calls_print_arguments(struct emitter *emitter, const struct node *call, bool follows_another) {
    for (unsigned i = call_callee_index(call) + 1; i < call->kids.count;
         i++, follows_another = true) {
        PUT(follows_another ? ", " : "");
        print_operand(emitter, KID(call, i));
    }
}

const char *calls_maker_cast(struct emitter *emitter, const struct type *signature) {
    GString *text = g_string_new(signature->is_variadic ? "((int (*)(caw_context *"
                                                        : "((caw_coro *(*)(caw__how");
    if (returns_value(signature))
        g_string_append_printf(text, ", %s", SPELL(result_type(emitter->arena, signature), "*"));
    each (parameter, signature->parameters)
        g_string_append_printf(text, ", %s", SPELL(type_passed(emitter->arena, parameter), ""));
    g_string_append_printf(text, "%s))(void (*)(void))(", signature->is_variadic ? ", ..." : "");
    return arena_take(emitter->arena, text);
}

void calls_print_maker(struct emitter *emitter, const struct node *callee,
                       const struct function *function, const struct type *signature) {
    if (function) {
        PUT(entry_name(emitter->arena, function, entry_of_pointer(signature)));
        return;
    }
    PUT(calls_maker_cast(emitter, signature));
    print_node(emitter, callee);
    PUT("))");
}

void calls_print_pointer(struct emitter *emitter, const struct node *name) {
    const struct function *function = name->function;
    PUTF("(*(%s)(void (*)(void))%s)", SPELL(function->type, "*"),
         conversions_name(emitter, function, name->drops_result));
}

void calls_print_barrier(struct emitter *emitter, const struct node *call) {
    PUTF("%s((void (*)(void))(", adapter_name(emitter, call));
    print_node(emitter, call_callee(call));
    PUT(")");
    calls_print_arguments(emitter, call, true);
    PUT(")");
}

static void print_how(struct emitter *emitter, const struct node *deferred,
                      const struct node *call) {
    unsigned owned = call->owned;
    if (deferred->form == DEFERRED_NEW || deferred->form == DEFERRED_INIT ||
        deferred->form == DEFERRED_INLINE || deferred->form == DEFERRED_WAIT) {
        PUTF(owned ? "CAW__OWNS(%u)" : "%u", owned);
        return;
    }
    PUT("(caw__how)(");
    print_node(emitter, KID(deferred, 0));
    PUT(")");
    if (owned)
        PUTF(" | CAW__OWNS(%u)", owned);
}

static void print_plain(struct emitter *emitter, const struct node *deferred,
                        const struct node *call) {
    PUTF("%s_make(", adapter_name(emitter, call));
    print_how(emitter, deferred, call);
    each_kid (kid, call) {
        PUT(", ");
        if (kid == call_callee(call) && !adapter_takes_pointer(call))
            PUT("NULL");
        else
            print_operand(emitter, kid);
    }
    PUT(")");
}

/* What follows `how` among the arguments of an entry point. */
static void print_dest_and_arguments(struct emitter *emitter, const struct node *call) {
    bool converts = plan_converts_result(call);
    if (returns_value(call_signature(call)))
        PUT(converts ? ", caw__untyped(" : call->has_dest ? ", " : ", NULL");
    if (call->has_dest)
        print_node(emitter, KID(call, 0));
    PUT(converts ? ")" : "");
    calls_print_arguments(emitter, call, true);
    PUT(")");
}

static enum linkage inline_linkage(const struct emitter *emitter, const struct node *call) {
    return placement_for_inline(emitter->function, call_function(call)).linkage;
}

static void print_coroutine(struct emitter *emitter, const struct node *deferred,
                            const struct node *call) {
    bool converts = plan_converts_result(call);
    PUT(converts ? "caw__converting(" : "");
    if (deferred->form == DEFERRED_INIT || deferred->form == DEFERRED_WAIT) {
        if (deferred->form == DEFERRED_WAIT)
            PUTF("%s_place(",
                 embedding_name(emitter->arena, emitter->function, call_function(call)));
        else
            PUTF("%s(", entry_name(emitter->arena, call_function(call), ENTRY_PLACE));
        print_operand(emitter, KID(deferred, 0));
        PUT(", ");
    } else if (deferred->form == DEFERRED_INLINE && inline_linkage(emitter, call) == LINK_PLACED) {
        PUTF("%s(&(struct %s_co){0}, ",
             entry_name(emitter->arena, call_function(call), ENTRY_PLACE), call_name(call));
    } else {
        calls_print_maker(emitter, call_callee(call), call_function(call), call_signature(call));
        PUT("(");
    }
    print_how(emitter, deferred, call);
    print_dest_and_arguments(emitter, call);
    if (converts)
        PUTF(", %s)", adapter_name(emitter, call));
}

/* A plain function never waits, so it is just called. */
static void print_plain_inline(struct emitter *emitter, const struct node *call) {
    PUT("caw__ran(((void)(");
    if (call->has_dest) {
        PUT("*");
        print_node(emitter, KID(call, 0));
        PUT(" = ");
    }
    print_node(emitter, call_callee(call));
    PUT("(");
    calls_print_arguments(emitter, call, false);
    PUT(")), 0))");
}

static void print_inline(struct emitter *emitter, const struct node *deferred,
                         const struct node *call) {
    if (!call->coro_kind) {
        print_plain_inline(emitter, call);
    } else if (inline_linkage(emitter, call) == LINK_EMBEDDED) {
        PUTF("%s(", entry_name(emitter->arena, call_function(call), ENTRY_INLINE));
        print_how(emitter, deferred, call);
        if (returns_value(call_signature(call)))
            PUTF(", %s", plan_converts_result(call) ? adapter_name(emitter, call) : "NULL");
        print_dest_and_arguments(emitter, call);
    } else {
        PUT("caw__run_inline(");
        print_coroutine(emitter, deferred, call);
        PUTF(", \"%s\")", call_name(call));
    }
}

static void print_call(struct emitter *emitter, const struct node *deferred,
                       const struct node *call) {
    unsigned loans = 0;
    each_kid (kid, call)
        loans += node_bare(kid)->is_owned;
    /* Those who use the frame of a caw_init by its name would not see a NULL. */
    bool must_succeed = loans && deferred->form == DEFERRED_INIT;
    PUT(must_succeed ? "(caw_coro *)caw__need(" : "");
    PUT(loans ? "caw__own_on_heap(" : "");
    (call->coro_kind ? print_coroutine : print_plain)(emitter, deferred, call);
    if (!loans)
        return;
    PUTF(", %u, (caw_coro *[]){", loans);
    each_kid (kid, call)
        if (node_bare(kid)->is_owned) {
            print_node(emitter, node_bare(kid));
            PUT(--loans ? ", " : "})");
        }
    PUT(must_succeed ? ")" : "");
}

void calls_print_deferred(struct emitter *emitter, const struct node *deferred) {
    const struct node *last = LAST_KID(deferred);
    if (deferred->form == DEFERRED_PREPARE) {
        PUTF("%s(", entry_name(emitter->arena, call_function(last), ENTRY_PREPARE));
        print_node(emitter, KID(deferred, 0));
        calls_print_arguments(emitter, last, true);
        PUT(")");
    } else if (deferred->form == DEFERRED_INLINE) {
        print_inline(emitter, deferred, last);
    } else if (deferred->form == DEFERRED_LIST) {
        PUTF("caw__list(%u, (caw_coro *[]){", deferred->kids.count - 1);
        for (unsigned i = 1; i < deferred->kids.count; i++) {
            PUT(i > 1 ? ", " : "");
            print_call(emitter, deferred, KID(deferred, i));
        }
        PUT("})");
    } else if (last->coro_kind && last->coro_kind->is_generator && !deferred->is_untyped) {
        PUTF("((%s)(void *)", spell_handle(&emitter->spelling, last->coro_kind, ""));
        print_call(emitter, deferred, last);
        PUT(")");
    } else {
        print_call(emitter, deferred, last);
    }
}
