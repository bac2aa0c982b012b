/* Deferred calls, and pointers to coroutines. Such a pointer holds f_co_make, under the type of f.
 */
#include "emit/emitter.h"

enum { MOST_OWNED = 8 };

const char *calls_entry(struct emitter *emitter, struct function *function, enum entry entry) {
    function->uses |= entry == ENTRY_CALL ? USES_CALL : entry == ENTRY_MAKE ? USES_MAKE : 0;
    function->uses |= entry == ENTRY_PLACE ? USES_HEADER : 0;
    const char *name = entry_name(emitter->arena, function, entry);
    bool is_visible =
        function->item ? function->item->order < emitter->item->order : entry == ENTRY_PLACE;
    if (!is_visible && g_hash_table_add(emitter->declared, (char *)name)) {
        bool is_static = entry != ENTRY_MAKE || !entry_points_are_exported(function);
        if (!is_static)
            each (attribute, function->symbol_attributes)
                g_string_append_printf(emitter->helpers, "%s ", attribute);
        g_string_append_printf(emitter->helpers, "%s %s;\n",
                               is_static ? entry_points_linkage(entry) : "extern",
                               entry_signature(&emitter->spelling, function, entry, ""));
    }
    return name;
}

void calls_print_arguments(struct emitter *emitter, const struct node *call, bool follows_another) {
    for (unsigned i = call_callee_index(call) + 1; i < call->kids.count;
         i++, follows_another = true) {
        PUT(follows_another ? ", " : "");
        print_operand(emitter, KID(call, i));
    }
}

void calls_print_maker(struct emitter *emitter, const struct node *callee,
                       struct function *function, const struct type *signature) {
    if (function) {
        PUT(calls_entry(emitter, function, ENTRY_MAKE));
        return;
    }
    PUT("((caw_coro *(*)(unsigned");
    if (returns_value(signature))
        PUTF(", %s", SPELL(result_type(emitter->arena, signature), "*"));
    each (parameter, signature->parameters)
        PUTF(", %s", SPELL(parameter, ""));
    PUT("))(void (*)(void))(");
    print_node(emitter, callee);
    PUT("))");
}

void calls_print_pointer(struct emitter *emitter, const struct node *function) {
    PUTF("(*(%s)(void (*)(void))%s)", SPELL(function->function->type, "*"),
         calls_entry(emitter, function->function, ENTRY_MAKE));
}

/* Bit i is set if the i-th parameter that is a handle is given a deferred call. */
static unsigned owned_calls(struct emitter *emitter, const struct node *call) {
    const struct type *signature = call_signature(call);
    unsigned mask = 0, handles = 0, first = call_callee_index(call) + 1;
    for (unsigned i = 0; i < signature->parameters.count && first + i < call->kids.count; i++) {
        if (!type_is_coroutine(signature->parameters.at[i]))
            continue;
        const struct node *argument = node_bare(KID(call, first + i));
        bool is_deferred = argument->kind == N_DEFERRED ||
                           (argument->kind == N_VARIABLE && argument->symbol->holds_deferred);
        if (is_deferred && handles >= MOST_OWNED)
            diag_fix(unit_error(emitter->unit, argument->begin,
                                "a deferred call can own only its first %d handles", MOST_OWNED),
                     "pass the others in an array");
        else if (is_deferred)
            mask |= 1u << handles;
        handles++;
    }
    return mask;
}

static void print_how(struct emitter *emitter, const struct node *deferred,
                      const struct node *call) {
    unsigned owned = owned_calls(emitter, call);
    if (deferred->form == DEFERRED_NEW || deferred->form == DEFERRED_INIT) {
        PUTF(owned ? "CAW__OWNS(%u)" : "%u", owned);
        return;
    }
    PUT("(unsigned)(");
    print_node(emitter, KID(deferred, 0));
    PUT(")");
    if (owned)
        PUTF(" | CAW__OWNS(%u)", owned);
}

static void print_plain(struct emitter *emitter, const struct node *deferred,
                        const struct node *call) {
    PUTF("%s(", adapter_for_plain_call(emitter, call));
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

static void print_coroutine(struct emitter *emitter, const struct node *deferred,
                            const struct node *call) {
    const struct type *signature = call_signature(call);
    const struct type *result = result_type(emitter->arena, signature);
    const struct type *dest = call->has_dest ? KID(call, 0)->type->target : NULL;
    bool converts = dest && (dest->qualifiers || !type_same(dest, result));
    PUT(converts ? "caw__converting(" : "");
    if (deferred->form == DEFERRED_INIT) {
        PUTF("%s(", calls_entry(emitter, call_function(call), ENTRY_PLACE));
        print_operand(emitter, KID(deferred, 0));
        PUT(", ");
    } else {
        calls_print_maker(emitter, call_callee(call), call_function(call), signature);
        PUT("(");
    }
    print_how(emitter, deferred, call);
    if (returns_value(signature))
        PUT(converts ? ", (void *)(uintptr_t)" : dest ? ", " : ", NULL");
    if (dest)
        print_node(emitter, KID(call, 0));
    calls_print_arguments(emitter, call, true);
    PUT(")");
    if (converts)
        PUTF(", %s)", adapter_for_conversion(emitter, result, dest));
}

static void print_call(struct emitter *emitter, const struct node *deferred,
                       const struct node *call) {
    (call->flavor ? print_coroutine : print_plain)(emitter, deferred, call);
}

void calls_print_deferred(struct emitter *emitter, const struct node *deferred) {
    const struct node *last = LAST_KID(deferred);
    if (deferred->form == DEFERRED_PREPARE) {
        PUTF("%s(", entry_name(emitter->arena, call_function(last), ENTRY_PREPARE));
        print_node(emitter, KID(deferred, 0));
        calls_print_arguments(emitter, last, true);
        PUT(")");
    } else if (deferred->form == DEFERRED_LIST) {
        PUTF("caw__list(%u, (caw_coro *[]){", deferred->kids.count - 1);
        for (unsigned i = 1; i < deferred->kids.count; i++) {
            PUT(i > 1 ? ", " : "");
            print_call(emitter, deferred, KID(deferred, i));
        }
        PUT("})");
    } else if (last->flavor && last->flavor->is_generator && !deferred->is_untyped) {
        PUTF("((%s)(void *)", spell_handle(&emitter->spelling, last->flavor, ""));
        print_call(emitter, deferred, last);
        PUT(")");
    } else {
        print_call(emitter, deferred, last);
    }
}
