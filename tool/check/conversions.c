/* `async` is no part of a type, and clang sees caw_new as void *, so every place where a value is
 * converted as by assignment is checked here: pointers to coroutines, and handles. */
#include "check/check.h"

#include "ir/destinations.h"
#include "ir/spelling.h"

struct walk {
    struct unit *unit;
    const struct function *function;
};

static const char *describe_pointer(struct arena *arena, const struct coro_kind *coro_kind) {
    return arena_format(arena, "%s %s function", coro_kind && coro_kind->is_async ? "an" : "a",
                        describe_coro_kind(arena, coro_kind));
}

static void refuse_mix(struct unit *unit, const struct node *value, const struct coro_kind *given,
                       const struct coro_kind *wanted) {
    if (unit_is_adopted(unit) && !(given && given->is_generator) &&
        !(wanted && wanted->is_generator))
        return;
    diag_fix(
        unit_error(unit, value->begin, "%s is used where a pointer to %s is wanted",
                   describe_pointer(unit->arena, given), describe_pointer(unit->arena, wanted)),
        "declare both with the same words; a cast or a returned pointer needs a typedef that "
        "has them%s",
        given && !given->is_generator && !wanted ? "; for a library's callback, see 'cawait adopt'"
                                                 : "");
}

static bool is_function_value(const struct node *value) {
    return value->type && type_leads_to_function(value->type) &&
           !type_is_handle(value->type, NULL) && !node_is_null(value);
}

static void check_handle(struct unit *unit, const struct type *type, const struct node *value) {
    struct coro_kind wanted = {0}, given = {0};
    type_is_handle(type, &wanted);
    if (node_makes_handle(value) && LAST_KID(value)->kind == N_DEFERRED_CALL) {
        bool is_typed =
            value->form == DEFERRED_NEW || value->form == DEFERRED_INIT || node_is_lent(value);
        if (is_typed && LAST_KID(value)->coro_kind && LAST_KID(value)->coro_kind->is_generator)
            given = *LAST_KID(value)->coro_kind;
    } else if (value->type && type_is_coroutine(value->type) && type_is_coroutine(type)) {
        type_is_handle(value->type, &given);
    } else {
        return;
    }
    if (type->kind != TYPE_POINTER || type->target->kind == TYPE_VOID ||
        (type_is_coroutine(type) && coro_kind_same(&wanted, &given)))
        return;
    const char *handle = spell_handle(&(struct spelling){.arena = unit->arena}, &given, "");
    if (node_is_lent(value) && !given.is_generator)
        return; /* check_words has said so */
    diag_fix(unit_error(unit, value->begin, "wrong handle type: this is '%s', not '%s'", handle,
                        describe_type(unit->arena, type)),
             "declare it as '%s'", handle);
}

static bool names_generator(const struct type *type, const struct coro_kind *declared) {
    each (parameter, type->parameters)
        if (names_generator(parameter, NULL))
            return true;
    return (declared && declared->is_generator) ||
           (type->coro_kind && type->coro_kind->is_generator) ||
           (type->target && names_generator(type->target, NULL));
}

void check_words_agree(struct unit *unit, unsigned at, const struct type *given,
                       const struct type *wanted, const struct coro_kind *declared) {
    if (!words_agree(given, NULL, wanted, declared) &&
        !(unit_is_adopted(unit) && !names_generator(given, NULL) &&
          !names_generator(wanted, declared)))
        diag_fix(unit_error(unit, at, "'%s' and '%s' disagree about 'async' or 'generator'",
                            describe_type(unit->arena, given), describe_type(unit->arena, wanted)),
                 "declare both with the same words, also on their parameters and results");
}

/* A cast to a union, or an argument for a transparent one, fills a member of the value's type. */
static void check_member(struct unit *unit, const struct type *type, const struct node *value) {
    const struct member *found = NULL;
    each (member, type->tag->members)
        if (!found && type_same(member->type, type_decayed(unit->arena, value->type)))
            found = member;
    const struct coro_kind *wanted = !found             ? NULL
                                     : found->coro_kind ? found->coro_kind
                                                        : found->type->coro_kind;
    if (found && !coro_kind_same(wanted, node_coro_kind(value)))
        refuse_mix(unit, value, node_coro_kind(value), wanted);
}

/* gcc only warns of this. But a coroutine is told where to put its result, by an argument that one
 * with no result does not have. */
static void check_result(struct unit *unit, const struct node *value, const struct type *given,
                         const struct type *wanted) {
    bool is_void = given->kind == TYPE_VOID;
    if (is_void != (wanted->kind == TYPE_VOID) || (!is_void && given->size != wanted->size))
        diag_fix(unit_error(unit, value->begin,
                            "wrong result type: this function returns '%s', and one that returns "
                            "'%s' is wanted",
                            describe_type(unit->arena, given), describe_type(unit->arena, wanted)),
                 "change its result type, or pass a function that calls it");
}

static void check_conversion(struct unit *unit, const struct type *type,
                             const struct coro_kind *coro_kind, const struct node *value) {
    value = node_bare(value);
    if (value->kind == N_CONDITIONAL) {
        check_conversion(unit, type, coro_kind, KID(value, 1));
        check_conversion(unit, type, coro_kind, KID(value, 2));
        return;
    }
    check_handle(unit, type, value);
    if (type->coro_kind)
        coro_kind = type->coro_kind;
    if (type->kind == TYPE_RECORD && is_function_value(value))
        check_member(unit, type, value);
    if (!type_leads_to_function(type) || type_is_handle(type, NULL) || !is_function_value(value))
        return;
    const struct type *given = type_callee(value->type), *wanted = type_callee(type);
    if (!coro_kind_same(coro_kind, node_coro_kind(value)))
        refuse_mix(unit, value, node_coro_kind(value), coro_kind);
    else if (given && wanted && !words_agree(given, coro_kind, wanted, coro_kind))
        check_words_agree(unit, value->begin, given, wanted, NULL);
    else if (given && wanted && coro_kind && !unit_is_adopted(unit))
        check_result(unit, value, given->target, wanted->target);
}

void check_value(struct unit *unit, const struct type *type, const struct node *value,
                 const char *role) {
    const struct type *given = type_decayed(unit->arena, node_bare(value)->type);
    bool drops_const = given->kind == TYPE_POINTER && type->kind == TYPE_POINTER &&
                       (given->target->qualifiers & ~type->target->qualifiers & QUALIFIER_CONST);
    if ((type_converts(given, type) && !drops_const) ||
        (type->kind == TYPE_POINTER && node_is_null(value)))
        check_conversion(unit, type, NULL, value);
    else
        diag_fix(unit_error(unit, value->begin, "wrong %s type: '%s' does not convert to '%s'",
                            role, describe_type(unit->arena, given),
                            describe_type(unit->arena, type)),
                 "give a value of that type, or change the types in 'generator(...)'");
}

static void check_destination(void *unit, const struct destination *to, const struct node *value) {
    check_conversion(unit, to->type, to->coro_kind, value);
}

static void refuse_kind(struct unit *unit, const struct node *call,
                        const struct coro_kind *handle) {
    diag_fix(unit_error(unit, call->begin, "wrong handle type: this generator is%s async",
                        handle->is_async ? "" : " not"),
             "use the %s calls", handle->is_async ? "await caw_agen_" : "caw_gen_");
}

/* The handle macros make a call that is never evaluated: (**g)((struct kind *)0, out). */
static bool check_phantom_call(struct unit *unit, const struct node *call) {
    struct coro_kind handle;
    const struct type *signature = call_signature(call);
    if (!type_is_handle(type_pointer(unit->arena, type_pointer(unit->arena, signature)), &handle))
        return false;
    const struct node *kind = node_bare(KID(call, 1)), *out = node_bare(KID(call, 2));
    const struct type *given = type_decayed(unit->arena, out->type);
    if (kind->kind == N_CAST && !type_same(kind->type, signature->parameters.at[0]))
        refuse_kind(unit, call, &handle);
    else if (!node_is_null(out) &&
             (given->kind != TYPE_POINTER || (given->target->qualifiers & QUALIFIER_CONST) ||
              (given->target->kind != TYPE_VOID && !type_same(given->target, handle.yields))))
        diag_fix(unit_error(unit, out->begin,
                            "wrong yielded type: 'out' is '%s', but the generator yields '%s'",
                            describe_type(unit->arena, given),
                            describe_type(unit->arena, handle.yields)),
                 "pass the address of a variable of exactly that type, or NULL");
    return true;
}

/* So do a channel's: (**channel)((struct caw__channel *)0, sent, received). */
static void check_items(struct unit *unit, const struct node *call) {
    const struct type *signature = call_signature(call);
    if (call_function(call) || signature->parameters.count != 3 ||
        !type_points_at(signature->parameters.at[0], "struct caw__channel"))
        return;
    const struct type *wanted = signature->target->target;
    for (unsigned i = 2; i < call->kids.count; i++) {
        const struct node *item = node_bare(KID(call, i));
        const struct type *given = type_decayed(unit->arena, item->type);
        if (node_is_null(item) ||
            (given->kind == TYPE_POINTER &&
             (given->target->kind == TYPE_VOID ||
              (given->target->kind == wanted->kind && given->target->size == wanted->size &&
               (wanted->kind != TYPE_RECORD || type_same(given->target, wanted))))))
            continue;
        diag_fix(unit_error(unit, item->begin,
                            "wrong item type: this is '%s', but the channel holds '%s'",
                            describe_type(unit->arena, given), describe_type(unit->arena, wanted)),
                 "pass the address of a variable of that type");
    }
}

/* The runtime's functions behind the handle macros, whose arguments have lost their types. */
static const struct handle_call {
    const char *name;
    bool is_async, closes, sends;
} HANDLE_CALLS[] = {
    {"caw__gen_close", .closes = true},
    {"caw__agen_close", .is_async = true, .closes = true},
    {"caw__gen_send", .sends = true},
    {"caw__agen_run", .is_async = true, .sends = true},
};

static struct handle_call handle_call_of(const struct node *call) {
    for (size_t i = 0; i < G_N_ELEMENTS(HANDLE_CALLS); i++)
        if (g_str_equal(call_name(call), HANDLE_CALLS[i].name))
            return HANDLE_CALLS[i];
    return (struct handle_call){0};
}

/* caw__gen_close((caw_coro *)(void *)(1 ? (g) : 0)) */
static void check_close(struct unit *unit, const struct node *call, bool closes_async) {
    const struct node *handle = node_bare(LAST_KID(call));
    while (handle->kind == N_CAST)
        handle = node_bare(LAST_KID(handle));
    struct coro_kind coro_kind;
    if (type_is_handle(handle->type, &coro_kind) && coro_kind.is_async != closes_async)
        refuse_kind(unit, call, &coro_kind);
}

static void check_call(struct unit *unit, const struct node *call) {
    const struct type *signature = call_signature(call);
    if (!signature || check_phantom_call(unit, call))
        return;
    check_items(unit, call);
    struct handle_call role = handle_call_of(call);
    if (role.closes)
        check_close(unit, call, role.is_async);
    destinations_visit(NULL, call, check_destination, unit);
    if (!role.sends)
        return;
    const struct node *sent = node_bare(KID(call, call_callee_index(call) + 2));
    if (sent->kind == N_LITERAL && sent->type->kind == TYPE_ARRAY &&
        LAST_KID(sent)->kids.count == 1)
        check_value(unit, sent->type->target, KID(LAST_KID(sent), 0), "sent");
}

static bool is_any_function(const struct type *type) {
    const struct type *function = type_callee(type);
    return function && function->target->kind == TYPE_VOID && !function->parameters.count;
}

/* void (*)(void) is C's pointer to any function, so a cast may pass through it. */
static void check_cast(struct unit *unit, const struct node *cast) {
    const struct node *value = node_bare(LAST_KID(cast));
    const struct coro_kind *given = node_coro_kind(value), *wanted = cast->type->coro_kind;
    if (cast->type->kind == TYPE_RECORD && is_function_value(value))
        check_member(unit, cast->type, value);
    if (!is_function_value(cast) || !is_function_value(value) || coro_kind_same(given, wanted))
        return;
    bool hides = !wanted && is_any_function(cast->type);
    bool reveals = !given && is_any_function(value->type) && value->kind != N_FUNCTION;
    if (!hides && !reveals)
        refuse_mix(unit, value, given, wanted);
}

static void check_arms(struct unit *unit, const struct node *node, unsigned first) {
    const struct coro_kind *coro_kind = node_coro_kind(node);
    for (unsigned i = first; coro_kind && i < node->kids.count; i++)
        if (is_function_value(KID(node, i)) &&
            !coro_kind_same(node_coro_kind(KID(node, i)), coro_kind))
            refuse_mix(unit, KID(node, i), node_coro_kind(KID(node, i)), coro_kind);
}

/* Whether the C library has the same function for a va_list, with a `v` in front of its name. */
static bool has_twin(const struct unit *unit, const struct function *function) {
    static const char *const names[] = {"printf",   "fprintf", "dprintf", "sprintf", "snprintf",
                                        "asprintf", "scanf",   "fscanf",  "sscanf",  "syslog",
                                        "warn",     "warnx",   "err",     "errx",    NULL};
    return unit_is_adopted(unit) && !function->item && g_strv_contains(names, function->name) &&
           g_hash_table_contains(unit->global_names,
                                 arena_format(unit->arena, "v%s", function->name));
}

/* Its pointer leads to a function of ours that calls it. */
static void check_converted(struct unit *unit, const struct node *name) {
    const struct function *function = name->function;
    const char *obstacle = NULL;
    if ((function->type->is_variadic && !has_twin(unit, function)) ||
        !function->type->has_prototype)
        obstacle = "has no fixed list of parameters";
    else if (!function->item && attributes_find(&function->attributes, ROLE_REPLACEABLE))
        obstacle = "is weak, and may be absent";
    else if (function->returns_twice)
        obstacle = "returns twice";
    if (obstacle)
        diag_fix(unit_error(unit, name->begin, "'%s' %s, so it cannot become an async pointer",
                            function->name, obstacle),
                 "write an async function that calls it");
}

static void visit(const struct walk *walk, const struct node *node) {
    struct unit *unit = walk->unit;
    if (node->kind == N_CALL || node->kind == N_DEFERRED_CALL)
        check_call(unit, node);
    else if (node_is_converted(node))
        check_converted(unit, node);
    else if (node->kind == N_CAST)
        check_cast(unit, node);
    else if (node->kind == N_CONDITIONAL || node->kind == N_SELECTION || node->kind == N_ELVIS)
        check_arms(unit, node, node->kind != N_ELVIS);
    else
        destinations_visit(walk->function, node, check_destination, unit);
    each_kid (kid, node)
        visit(walk, kid);
}

void check_conversions(struct unit *unit, const struct item *item) {
    visit(&(struct walk){unit, item->function}, item->node);
}
