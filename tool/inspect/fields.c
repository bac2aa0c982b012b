/* The bytes of a frame: what holds them, why, and in which states. */
#include "inspect/builder.h"

#include "ir/entries.h"
#include "ir/scopes.h"
#include "ir/spelling.h"

static const char *type_text(const struct builder *builder, const struct type *type) {
    const char *text = describe_type(builder->arena, type);
    return listing_text(builder->arena, text, strlen(text));
}

static void add_to_header(const struct builder *builder, struct model_field field) {
    field.kind = "header";
    field.member = field.member ? field.member : field.name;
    field.index = builder->coroutine->header.count;
    struct model_field *added = arena_alloc(builder->arena, sizeof field);
    *added = field;
    list_add(builder->arena, builder->coroutine->header, added);
}

static void add_header(const struct builder *builder) {
    const struct machine *machine = builder->function->machine;
    const struct type *signature = builder->function->type;
    add_to_header(builder, (struct model_field){
                               .name = "head",
                               .type = "caw_coro",
                               .purpose = "links it to its callers; left out when it is embedded",
                               .size = machine->head_size});
    if (returns_value(signature))
        add_to_header(builder, (struct model_field){
                                   .name = "dest",
                                   .type = "struct caw__dest",
                                   .purpose = "where the result goes; left out when it is embedded",
                                   .offset = machine->head_size,
                                   .size = machine->dest_size});
    add_to_header(builder, (struct model_field){.name = "caw_state",
                                                .type = "unsigned",
                                                .member = "frame.caw_state",
                                                .purpose = "the number of the state",
                                                .offset = machine->frame_offset,
                                                .size = machine->state_size});
    if (returns_value(signature))
        add_to_header(builder, (struct model_field){
                                   .name = "result",
                                   .type = type_text(builder, signature->target),
                                   .purpose = "takes the place of the rest once it has finished",
                                   .offset = machine->frame_offset,
                                   .size = signature->target->size});
}

/* Lowering names each of its variables after what it is for. */
static const char *purpose_of_temporary(const struct symbol *symbol) {
    static const char *const purposes[][2] = {
        {"caw_result", "receives the result of a call"},
        {"caw_sent", "receives the value that is sent in"},
        {"caw_generator", "the frame of a generator that a loop drives or a call is given"},
        {"caw_arm", "the frame of a call that a combinator runs"},
        {"caw_task", "the task in which a combinator runs one of its calls"},
        {"caw_pipeline", "the frames of the generators that a loop drives together"},
        {"caw_lent", "points at a generator that a call is given"},
        {"caw_owner", "closes the generators that a call is given"},
        {"caw_handle", "points at the generator that a loop drives"},
        {"caw_item", "receives the next value of a loop"},
        {"caw_shield", "holds off cancellation while a deferred statement waits"},
        {"caw_exit", "says where to go on after a deferred statement"},
        {"caw_returned", "keeps the result while deferred statements run"},
        {"caw_unwinding", "says that the generator is being closed"},
        {"caw_code", "receives a thrown code"}};
    for (size_t i = 0; i < G_N_ELEMENTS(purposes); i++)
        if (g_str_has_prefix(symbol->name, purposes[i][0]))
            return purposes[i][1];
    return "keeps part of an expression while the rest suspends";
}

static const char *purpose_of(const struct symbol *symbol) {
    if (symbol->is_literal)
        return "a compound literal, which lasts to the end of its block";
    if (symbol->is_temporary)
        return purpose_of_temporary(symbol);
    if (symbol->storage->residence == RESIDES_ESCAPING)
        return "its address is taken, so it stays for the whole of its block";
    if (!symbol->storage->crosses || !symbol->storage->crosses->id)
        return "an argument, kept from the call until the start";
    switch (symbol->storage->residence) {
    case RESIDES_AGGREGATE:
        return "needed after a suspension, and not a plain scalar, so it lives here";
    case RESIDES_HIDDEN:
        return "needed after a suspension at which its name is out of sight, so it lives here";
    case RESIDES_JUMPED_TO:
        return "needed after a suspension or a longjmp, which saves nothing, so it lives here";
    case RESIDES_OFTEN:
        return "needed after too many suspensions to copy at each, so it lives here";
    default:
        return "needed after a suspension, so it is saved there and restored";
    }
}

static void add_reason(const struct builder *builder, struct model_field *field, const char *kind,
                       unsigned at, const char *text) {
    list_add(builder->arena, field->reasons,
             arena_make(builder->arena, struct model_reason, kind, text,
                        listing_place(builder->unit, at)));
}

static void explain_variable(const struct builder *builder, struct model_field *field,
                             const struct symbol *symbol, const struct suspension *crossed) {
    bool is_named = field->variable;
    add_reason(builder, field, "declared", symbol->at, is_named ? "declared" : "made");
    if (is_named && symbol->usage->escapes)
        add_reason(builder, field, "address", symbol->usage->escapes_at, "address taken");
    if (crossed && crossed->id)
        add_reason(builder, field, "crosses", crossed->begin,
                   arena_format(builder->arena, "crosses state %u", crossed->id));
    if (is_named && symbol->storage->used_at)
        add_reason(builder, field, "used", symbol->storage->used_at, "used");
}

static struct model_field *make_field(const struct builder *builder, const struct field *from) {
    const struct symbol *symbol = from->symbol;
    bool is_named = symbol && !symbol->is_temporary && !symbol->is_literal;
    struct model_field *field = arena_make(
        builder->arena, struct model_field, .index = builder->coroutine->fields.count,
        .kind = !symbol                ? "callee"
                : symbol->is_parameter ? "parameter"
                : is_named             ? "variable"
                                       : "temporary",
        .name = from->name, .type = type_text(builder, from->type),
        .member = arena_format(builder->arena, "frame.%s", from->name),
        .variable = is_named ? symbol->name : NULL, .offset = from->offset, .size = from->size);
    if (symbol) {
        field->purpose = purpose_of(symbol);
        return field;
    }
    field->callee = name_for_users(builder->arena, from->first_call->callee->name);
    field->purpose = from->first_call->placement.linkage == LINK_WAIT
                         ? "the record of a wait, embedded so that it needs no allocation"
                         : "the callee's frame, embedded so that it needs no allocation";
    add_reason(builder, field, "awaited", from->first_call->begin,
               arena_format(builder->arena, "awaited in state %u", from->first_call->id));
    return field;
}

/* Marks the states that lie on a path from the symbol's declaration, or else those on a path to one
 * of its reads that does not write it. */
static bool *states_on_paths(const struct machine *machine, const struct symbol *symbol,
                             bool is_forward) {
    bool *found = g_new0(bool, machine->states.count);
    g_autofree bool *seen = g_new0(bool, machine->points.count);
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    if (is_forward)
        g_ptr_array_add(stack, symbol->accesses->declared);
    else
        each (use, symbol->accesses->uses)
            g_ptr_array_add(stack, use);
    while (stack->len) {
        const struct point *point = g_ptr_array_steal_index(stack, stack->len - 1);
        struct point **others = is_forward ? point->after.at : point->before.at;
        for (unsigned i = is_forward ? point->after.count : point->before.count; i--;) {
            struct point *other = others[i];
            if (other->suspension)
                found[other->suspension->id] = true;
            if (!seen[other->index] && (is_forward || other->written != symbol))
                g_ptr_array_add(stack, other);
            seen[other->index] = true;
        }
    }
    return found;
}

static bool has_written_label(const struct function *function) {
    each (label, function->labels)
        if (!g_str_has_prefix(label->name, "caw_"))
            return true;
    return false;
}

/* Whatever a pointer may lead to is live from its declaration to the end of its block. Only a goto
 * or a defer leads from there to a state that is written earlier in the block. */
static bool *states_within_life(const struct function *function, const struct symbol *symbol) {
    const struct machine *machine = function->machine;
    bool goes_back =
        symbol->accesses->declared && (function->has_defers || has_written_label(function));
    bool *found =
        goes_back ? states_on_paths(machine, symbol, true) : g_new0(bool, machine->states.count);
    each (state, machine->states)
        found[state->id] |= symbol->accesses->declared
                                ? state->point->index > symbol->accesses->declared->index
                                : state->id > 0;
    return found;
}

/* Lists a variable that lives in the frame in each state that needs it, and gives the first. */
static const struct suspension *add_resident(const struct builder *builder,
                                             struct model_field *field,
                                             const struct symbol *symbol) {
    const struct machine *machine = builder->function->machine;
    const struct suspension *first = NULL;
    g_autofree bool *is_live = symbol->usage->escapes
                                   ? states_within_life(builder->function, symbol)
                                   : states_on_paths(machine, symbol, false);
    is_live[0] = symbol->is_parameter;
    each (state, machine->states) {
        if (!is_live[state->id] || (state->id && !scope_holds(symbol->extent->scope, state->scope)))
            continue;
        list_add(builder->arena, builder->coroutine->states.at[state->id]->live, field);
        if (!first && state->id)
            first = state;
    }
    return first;
}

static int compare_fields(const void *left, const void *right) {
    const struct model_field *a = *(struct model_field *const *)left;
    const struct model_field *b = *(struct model_field *const *)right;
    return a->offset != b->offset ? ORDER(a->offset, b->offset) : ORDER(a->index, b->index);
}

static void find_sharing_and_padding(const struct builder *builder) {
    struct model_coroutine *coroutine = builder->coroutine;
    struct model_field *furthest = NULL;
    each (field, coroutine->fields) {
        if (furthest && model_fields_overlap(field, furthest))
            field->is_shared = furthest->is_shared = true;
        if (!furthest || field->offset + field->size > furthest->offset + furthest->size)
            furthest = field;
    }
    LIST(struct model_field) all = {0};
    each (field, coroutine->header)
        list_add(builder->arena, all, field);
    each (field, coroutine->fields)
        list_add(builder->arena, all, field);
    list_add(builder->arena, all,
             arena_make(builder->arena, struct model_field, .offset = coroutine->size));
    long long covered = 0;
    each (field, all) {
        if (field->offset > covered)
            list_add(
                builder->arena, coroutine->padding,
                arena_make(builder->arena, struct model_gap, covered, field->offset - covered));
        covered = MAX(covered, field->offset + field->size);
    }
}

void fields_add(const struct builder *builder) {
    struct model_coroutine *coroutine = builder->coroutine;
    const struct machine *machine = builder->function->machine;
    GHashTable *made = builder->fields;
    add_header(builder);
    each (from, machine->fields) {
        struct model_field *field = make_field(builder, from);
        const struct symbol *symbol = from->symbol;
        list_add(builder->arena, coroutine->fields, field);
        g_hash_table_insert(made, from, field);
        if (!symbol)
            continue;
        const struct suspension *first =
            symbol->storage->residence ? add_resident(builder, field, symbol) : NULL;
        explain_variable(builder, field, symbol,
                         symbol->storage->used_at || !first ? symbol->storage->crosses : first);
    }
    list_sort(coroutine->fields, compare_fields);
    for (unsigned i = 0; i < coroutine->fields.count; i++)
        coroutine->fields.at[i]->index = i;
    each (from, machine->states) {
        struct model_state *state = coroutine->states.at[from->id];
        each (symbol, from->saved)
            list_add(builder->arena, state->live, g_hash_table_lookup(made, symbol->field));
        if (from->callee_frame)
            list_add(builder->arena, state->live, g_hash_table_lookup(made, from->callee_frame));
        list_sort(state->live, compare_fields);
    }
    find_sharing_and_padding(builder);
}
