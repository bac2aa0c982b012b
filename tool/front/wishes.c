/* What each declaration, cast and call would need of a patch: see patch/patch.h. Declarations come
 * from clang's tree, since ours has neither the prototypes nor the headers that stay as they are.
 */
#include "adopt/facts.h"
#include "adopt/flows.h"
#include "front/origins.h"
#include "ir/spelling.h"
#include "patch/choices.h"

struct wishing {
    struct reader *reader;
    const struct facts *facts;
    struct patch *patch;
    struct origins origins;
    GHashTable *operands; /* the set of calls that a postfix operator follows */
    GHashTable *untyped;  /* the set of names of functions that lose their type at once */
    CXCursor parent;      /* of the declaration that is being visited */
};

static struct origin first_token(struct wishing *wishing, CXCursor cursor) {
    return origins_find(&wishing->origins, clang_getRangeStart(clang_getCursorExtent(cursor)));
}

static struct origin own_token(struct wishing *wishing, CXCursor cursor) {
    return origins_find(&wishing->origins, clang_getCursorLocation(cursor));
}

static const char *name_of(struct wishing *wishing, CXCursor cursor) {
    return parse_text(wishing->reader->arena, clang_getCursorSpelling(cursor));
}

static struct wish *add_wish(struct wishing *wishing, struct wish wish, CXCursor cursor) {
    CXString file;
    clang_getPresumedLocation(clang_getCursorLocation(cursor), &file, &wish.site.line,
                              &wish.site.column);
    wish.site.file = g_intern_string(parse_text(wishing->reader->arena, file));
    wish.origin = (clang_isDeclaration(cursor.kind) ? own_token : first_token)(wishing, cursor);
    return patch_wish(wishing->patch, wish);
}

#define SUBJECT(...) arena_make(wishing->patch->arena, struct subject, __VA_ARGS__)

static void offer_declaration(struct wishing *wishing, struct wish *wish, CXCursor declaration) {
    /* Clang has a block's later declarators begin at their names. */
    bool is_grouped =
        declaration.kind == CXCursor_VarDecl && wishing->parent.kind == CXCursor_DeclStmt;
    struct origin first = first_token(wishing, is_grouped ? wishing->parent : declaration);
    struct origin name = own_token(wishing, declaration);
    /* In front of an old-style parameter, the word could be taken for the function's. */
    if (declaration.kind == CXCursor_ParmDecl && spot_is(spot_step(first.spelled, -1), ");"))
        first = name;
    if (!*name_of(wishing, declaration))
        name = first;
    choices_of_declaration(wishing->patch, wish, &first, &name);
}

static CXCursor first_reference(CXCursor cursor) {
    g_autoptr(GArray) children = cursor_children(cursor);
    for (unsigned i = 0; i < children->len; i++)
        if (CURSOR_AT(children, i).kind == CXCursor_TypeRef)
            return CURSOR_AT(children, i);
    return clang_getNullCursor();
}

/* The typedef or the function type that pointers and arrays lead to. */
static const struct type *core_of(const struct type *type) {
    while (!type->meaning && type->kind != TYPE_FUNCTION)
        type = type->target;
    return type;
}

/* The typedef, if the text of `cursor` takes this type from one. */
static CXCursor typedef_of(CXCursor cursor, const struct type *type) {
    CXCursor named = clang_getCursorReferenced(first_reference(cursor));
    return core_of(type)->meaning && named.kind == CXCursor_TypedefDecl ? named
                                                                        : clang_getNullCursor();
}

static const struct type *meaning_of(struct wishing *wishing, CXCursor declaration) {
    return types_read(wishing->reader, clang_getTypedefDeclUnderlyingType(declaration));
}

static void offer_typedefs(struct wishing *wishing, struct wish *wish, CXCursor cursor,
                           const struct type *type) {
    CXCursor named = typedef_of(cursor, type);
    if (clang_Cursor_isNull(named))
        return;
    offer_typedefs(wishing, wish, named, meaning_of(wishing, named));
    offer_declaration(wishing, wish, named);
}

static void offer_twin(struct wishing *wishing, struct wish *wish, CXCursor cursor,
                       CXCursor named) {
    if (clang_Cursor_isNull(named))
        return;
    struct origin use = own_token(wishing, first_reference(cursor)),
                  name = own_token(wishing, named);
    choices_of_twin(wishing->patch, wish, &use, &name);
}

/* `how` has the subject, and says whether only a typedef can have the word. */
static void wish_word(struct wishing *wishing, CXCursor cursor, const struct type *type,
                      struct wish how) {
    if (type->coro_kind || (!how.needs_typedef && symbols_coro_kind(wishing->reader, cursor)))
        return;
    how.kind = WISH_ASYNC;
    how.name =
        clang_isDeclaration(cursor.kind) && !how.needs_typedef ? name_of(wishing, cursor) : "";
    struct wish *wish = add_wish(wishing, how, cursor);
    offer_typedefs(wishing, wish, cursor, type);
    if (how.subject->whole || how.needs_typedef)
        offer_twin(wishing, wish, cursor, typedef_of(cursor, type));
    if (!how.needs_typedef)
        offer_declaration(wishing, wish, cursor);
}

static void wish_pointer(struct wishing *wishing, CXCursor cursor, const struct type *type,
                         struct wish how);

/* Those of a result that is a pointer to a function come before those of the function. */
static GArray *parameters_in(CXCursor cursor) {
    GArray *children = cursor_children(cursor);
    for (unsigned i = children->len; i-- > 0;)
        if (CURSOR_AT(children, i).kind != CXCursor_ParmDecl)
            g_array_remove_index(children, i);
    return children;
}

/* For the pointers that it takes and returns. A word on a parameter counts only in a declaration of
 * the function itself. */
static void wish_parts(struct wishing *wishing, CXCursor cursor, const struct type *type,
                       const struct subject *whole) {
    g_autoptr(GArray) parameters = parameters_in(cursor);
    bool is_own = cursor.kind == CXCursor_FunctionDecl;
    unsigned left = parameters->len;
    for (type = core_of(type); !type->meaning; type = core_of(type), is_own = false) {
        unsigned count =
            is_own ? (unsigned)clang_Cursor_getNumArguments(cursor) : type->parameters.count;
        count = MIN(count, left);
        left -= count;
        for (unsigned i = 0; i < count; i++) {
            CXCursor parameter = CURSOR_AT(parameters, left + i);
            const struct type *written = types_of(wishing->reader, parameter);
            if (type_leads_to_function(written))
                wish_pointer(wishing, parameter, written,
                             (struct wish){.subject = SUBJECT(.whole = whole, .index = i + 1),
                                           .needs_typedef = !is_own});
        }
        type = type->target;
        if (!type_leads_to_function(type))
            return;
        whole = SUBJECT(.whole = whole);
        wish_word(wishing, cursor, type, (struct wish){.subject = whole, .needs_typedef = true});
    }
    CXCursor named = typedef_of(cursor, type);
    if (!clang_Cursor_isNull(named))
        wish_parts(wishing, named, meaning_of(wishing, named), whole);
}

static void wish_pointer(struct wishing *wishing, CXCursor cursor, const struct type *type,
                         struct wish how) {
    wish_word(wishing, cursor, type, how);
    wish_parts(wishing, cursor, type, how.subject);
}

static const struct subject *subject_of(struct wishing *wishing, CXCursor declaration) {
    struct reader *reader = wishing->reader;
    struct arena *arena = wishing->patch->arena;
    enum CXLinkageKind linkage = clang_getCursorLinkage(declaration);
    if (declaration.kind == CXCursor_FieldDecl) {
        const struct member *member = types_member(reader, declaration);
        return SUBJECT(.name = member ? flows_member_name(arena, member) : NULL);
    }
    if (linkage != CXLinkage_External && linkage != CXLinkage_Internal)
        return SUBJECT(.slot = g_hash_table_lookup(wishing->facts->slots,
                                                   symbols_get(reader, declaration)));
    bool is_static = linkage == CXLinkage_Internal;
    return SUBJECT(.name = g_intern_string(flows_name(reader->arena, reader->adoption->file,
                                                      name_of(wishing, declaration), is_static)),
                   .is_private = is_static);
}

static enum CXChildVisitResult wish_declaration(CXCursor cursor, CXCursor parent, void *data) {
    struct wishing *wishing = data;
    wishing->parent = parent;
    bool is_typedef = cursor.kind == CXCursor_TypedefDecl;
    if (!is_typedef && cursor.kind != CXCursor_FunctionDecl && cursor.kind != CXCursor_VarDecl &&
        cursor.kind != CXCursor_FieldDecl)
        return CXChildVisit_Recurse;
    const struct type *type = types_of(wishing->reader, cursor);
    if (!type_leads_to_function(type))
        offer_declaration(wishing, add_wish(wishing, (struct wish){.name = ""}, cursor), cursor);
    else if (!is_typedef)
        wish_pointer(wishing, cursor, type, (struct wish){.subject = subject_of(wishing, cursor)});
    return CXChildVisit_Recurse;
}

void wishes_note(struct reader *reader, const struct node *node, CXCursor cursor) {
    if (reader->adoption && reader->adoption->patch)
        g_hash_table_insert(
            reader->cursors, (void *)node,
            memcpy(arena_alloc(reader->arena, sizeof cursor), &cursor, sizeof cursor));
}

static CXCursor cursor_of(const struct wishing *wishing, const struct node *node) {
    const CXCursor *cursor = g_hash_table_lookup(wishing->reader->cursors, node);
    return cursor ? *cursor : clang_getNullCursor();
}

static const struct node *without_conversions(const struct node *node) {
    while (node->kind == N_IMPLICIT)
        node = KID(node, 0);
    return node;
}

/* The bracket of the call or subscript that applies to this operand. */
static struct spot bracket_after(struct wishing *wishing, const struct node *operand) {
    operand = without_conversions(operand);
    if (operand->kind == N_CALL || operand->kind == N_SUBSCRIPT) {
        struct spot last = spot_partner(bracket_after(wishing, KID(operand, 0)));
        return spot_is(spot_step(last, 1), "([") ? spot_step(last, 1) : (struct spot){0};
    }
    struct origin token = own_token(wishing, cursor_of(wishing, operand));
    return choices_bracket_after(wishing->patch, &token);
}

static void wish_call(struct wishing *wishing, const struct use *use) {
    struct reader *reader = wishing->reader;
    const struct node *call = use->node;
    const struct function *callee = call_function(call);
    const struct type *result = type_unqualified(reader->arena, call->type);
    bool is_users = use_is_users_await(use);
    struct wish how = {
        .kind = is_users ? WISH_NOTHING : WISH_CALL,
        .subject = SUBJECT(.slot = use->slot),
        .name = call_name(call),
        .function = g_hash_table_lookup(wishing->facts->slots, use->function),
        .result = result->kind == TYPE_VOID
                      ? NULL
                      : spell(&(struct spelling){.arena = reader->arena}, result, RESULT_NAME),
        .is_barrier = use->barrier,
        .has_await = use->written_await,
        .has_postfix = g_hash_table_contains(wishing->operands, call),
        .is_variadic_elsewhere = call_signature(call)->is_variadic && !(callee && callee->body)};
    struct wish *wish = add_wish(wishing, how, cursor_of(wishing, call));
    choices_of_call(wishing->patch, wish, bracket_after(wishing, call_callee(call)));
    if (without_conversions(call_callee(call))->kind == N_FUNCTION && !use->barrier)
        choices_of_argument(wishing->patch, wish);
    if (!use->written_await || is_users)
        return;
    how.kind = WISH_REMOVAL;
    struct wish *removal = add_wish(wishing, how, cursor_of(wishing, use->written_await));
    choices_of_removal(wishing->patch, removal, &removal->origin);
}

static void wish_use(struct wishing *wishing, const struct use *use) {
    const struct node *node = use->node;
    if (node->coro_kind && node->coro_kind->is_generator)
        return;
    if (node->kind == N_CALL && use->is_evaluated)
        wish_call(wishing, use);
    if (node->kind != N_FUNCTION)
        return;
    CXCursor cursor = cursor_of(wishing, node);
    choices_of_argument(wishing->patch, add_wish(wishing, (struct wish){.name = ""}, cursor));
    if (g_hash_table_contains(wishing->untyped, node))
        add_wish(
            wishing,
            (struct wish){WISH_STAND_IN, SUBJECT(.slot = use->slot), node->function->name,
                          .function = g_hash_table_lookup(wishing->facts->slots, node->function)},
            cursor);
}

static void note_untyped(struct wishing *wishing, const struct node *value) {
    value = node_bare(value);
    if (value->kind == N_FUNCTION)
        g_hash_table_add(wishing->untyped, (void *)value);
    if (value->kind == N_ADDRESS || value->kind == N_CONDITIONAL)
        for (unsigned i = value->kind == N_CONDITIONAL; i < value->kids.count; i++)
            note_untyped(wishing, KID(value, i));
}

/* A cast, a compound literal or a va_arg. A constant suits a pointer of either form. */
static void wish_type_name(struct wishing *wishing, const struct node *node) {
    CXCursor cursor = cursor_of(wishing, node);
    bool is_named =
        node->kind == N_CAST || node->kind == N_LITERAL ||
        (node->kind == N_BUILTIN &&
         place_spells(wishing->reader, clang_getCursorLocation(cursor), "__builtin_va_arg"));
    if (!is_named || !type_leads_to_function(node->type) || clang_Cursor_isNull(cursor))
        return;
    const struct slot *slot = g_hash_table_lookup(wishing->facts->values, node);
    bool is_constant = node->kind == N_CAST && !flows_follow(LAST_KID(node)->type);
    if (node->kind != N_CAST || !node_is_null(LAST_KID(node)))
        wish_pointer(wishing, cursor, node->type,
                     (struct wish){.subject = SUBJECT(.slot = slot),
                                   .needs_typedef = true,
                                   .is_indifferent = is_constant});
}

static void visit(struct wishing *wishing, const struct node *node) {
    bool is_call = node->kind == N_CALL || node->kind == N_DEFERRED_CALL;
    if (node->kind == N_CALL || node->kind == N_MEMBER || node->kind == N_SUBSCRIPT)
        g_hash_table_add(wishing->operands, (void *)without_conversions(KID(node, 0)));
    if ((node->kind == N_CAST || node->kind == N_IMPLICIT) && !type_leads_to_function(node->type))
        note_untyped(wishing, LAST_KID(node));
    if (is_call && call_signature(node))
        for (unsigned i = call_callee_index(node) + 1 + call_signature(node)->parameters.count;
             i < node->kids.count; i++)
            note_untyped(wishing, KID(node, i));
    wish_type_name(wishing, node);
    each_kid (kid, node)
        if (!node_is_unevaluated(kid))
            visit(wishing, kid);
}

void wishes_read(struct reader *reader, const struct facts *facts) {
    struct patch *patch = reader->adoption->patch;
    struct arena *arena = reader->arena;
    struct wishing wishing = {reader,
                              facts,
                              patch,
                              {reader, patch, arena_addresses(arena)},
                              .operands = arena_addresses(arena),
                              .untyped = arena_addresses(arena)};
    origins_note_files(&wishing.origins);
    clang_visitChildren(clang_getTranslationUnitCursor(reader->parse.unit), wish_declaration,
                        &wishing);
    each (item, reader->unit->items)
        if (item->node)
            visit(&wishing, item->node);
    each (use, facts->uses)
        wish_use(&wishing, use);
}
