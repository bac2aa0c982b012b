/* What a coroutine cannot be or hold, since its locals must outlive the native stack. */
#include "base/token.h"
#include "check/check.h"

#include "ir/builtins.h"
#include "ir/entries.h"
#include "ir/usage.h"
#include "ir/machine.h"
#include "ir/pragma.h"
#include "ir/scopes.h"

static const struct node *suspension_after(const struct node *node, unsigned offset) {
    if (!node->suspends || node->end <= offset)
        return NULL;
    each_kid (kid, node) {
        const struct node *found = suspension_after(kid, offset);
        if (found)
            return found;
    }
    return node_is_word(node) ? node : NULL;
}

/* Those that front/flatten.c has had to leave. */
static void check_variable_lengths(struct unit *unit, const struct function *function) {
    each (symbol, function->symbols) {
        if (!symbol->type || !symbol->type->is_variably_modified || !symbol->extent->scope ||
            symbol->extent->scope->suspends_until <= symbol_birth(symbol))
            continue;
        struct diagnostic *error = unit_error(
            unit, symbol->at, "%s has a variable-length type, and lives across a suspension",
            symbol->is_literal ? "this compound literal"
                               : arena_format(unit->arena, "'%s'", symbol->name));
        const struct node *suspension = suspension_after(function->body, symbol_birth(symbol));
        if (suspension)
            diag_note(error, unit->source, suspension->begin, "the coroutine suspends here");
        diag_fix(error,
                 unit->no_heap && symbol->type->kind == TYPE_ARRAY
                     ? "under --no-heap, use a fixed size, or end its block before the suspension"
                     : "make it an automatic variable with no cleanup and no list of values, "
                       "and write each length in its own brackets");
    }
}

/* Generated code goes on naming a variable after the user's code has stopped. */
static void check_macro_name(struct unit *unit, const struct function *function, const char *name,
                             unsigned at) {
    each (symbol, function->symbols) {
        const struct extent *extent = symbol->extent;
        bool is_named_later = symbol->is_parameter ||
                              (symbol_meets_suspension(symbol) && symbol->at < at &&
                               at < MIN(extent->visible_until, extent->scope->suspends_until));
        if (is_named_later && g_str_equal(symbol->name, name))
            diag_fix(
                unit_error(unit, at, "this macro hides '%s', a variable of the coroutine", name),
                "rename one of them");
    }
}

static void check_macro_names(struct unit *unit, const struct function *function) {
    const struct source *source = unit->source;
    each_between (directive, source->directives, function->body->begin, function->body->end) {
        const char *keyword =
            source->text + directive->begin + strspn(source->text + directive->begin, "# \t");
        if (!g_str_has_prefix(keyword, "define") || unit_is_skipped(unit, directive->begin))
            continue;
        const char *rest = strstr(keyword + strlen("define"), directive->operand);
        if (rest && rest[strlen(directive->operand)] != '(')
            check_macro_name(unit, function, directive->operand, directive->begin);
    }
    each (pragma, function->pragmas)
        if (pragma->restored)
            check_macro_name(unit, function, pragma->restored, pragma->begin);
}

static const struct node *find_read(const struct node *node, const struct symbol *symbol) {
    if (node_is_unevaluated(node))
        return NULL;
    if (node->kind == N_IMPLICIT && !node_is_decay(node) && place_symbol(KID(node, 0)) == symbol)
        return node;
    each_kid (kid, node) {
        const struct node *found = find_read(kid, symbol);
        if (found)
            return found;
    }
    return NULL;
}

/* An object in the frame gets its whole value at once. Compilers build one on the stack piece by
 * piece, though C does not promise it (C11 6.7.9p23). */
static void check_initializers(struct unit *unit, const struct node *node) {
    bool has_list =
        node->kind == N_DECLARATOR && node->has_value && LAST_KID(node)->kind == N_INITIALIZERS;
    const struct node *read = has_list && symbol_meets_suspension(node->symbol)
                                  ? find_read(LAST_KID(node), node->symbol)
                                  : NULL;
    if (read)
        diag_fix(unit_error(unit, read->begin,
                            "'%s' is read in its own initialiser, and may live across a suspension",
                            node->symbol->name),
                 "assign this part in a statement after the declaration");
    each_kid (kid, node)
        check_initializers(unit, kid);
}

void check_signature(struct unit *unit, const struct function *function) {
    if (!function->coro_kind || function_is_adopted_alias(function))
        return;
    bool is_old_main = function->is_adopted && function->type->target->kind == TYPE_VOID;
    if (function_is_main(function) && !is_old_main &&
        (function->coro_kind->is_generator || !type_same(function->type->target, unit->int_type)))
        diag_fix(
            unit_error(unit, function->at, "'main' can only be a coroutine as 'async int main'"),
            "declare it so");
    const struct attribute *foreign = attributes_find(&function->attributes, ROLE_NOT_COROUTINE);
    if (foreign)
        diag_fix(unit_error(unit, function->at, "a coroutine cannot have the attribute '%s'",
                            foreign->name),
                 "put it on a plain function, which can start this one");
    each (parameter, function->parameters)
        if (parameter->bound_has_effect)
            diag_fix(unit_error(unit, parameter->at,
                                "the length of the parameter '%s' has a side effect or a call",
                                parameter->name),
                     "declare it as a pointer, and move that into the body");
    check_variable_lengths(unit, function);
    check_macro_names(unit, function);
    check_initializers(unit, function->body);
}

static const struct suspension *suspension_reached(struct point *from) {
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    g_ptr_array_add(stack, from);
    while (stack->len) {
        struct point *point = g_ptr_array_steal_index(stack, stack->len - 1);
        if (point->suspension)
            return point->suspension;
        each (next, point->after)
            if (next->mark != from) {
                next->mark = from;
                g_ptr_array_add(stack, next);
            }
    }
    return NULL;
}

static void refuse_crossing(struct unit *unit, unsigned at, const char *what,
                            const struct suspension *suspension) {
    struct diagnostic *error =
        unit_error(unit, at, "%s is tied to the native stack, and lives across a suspension", what);
    diag_note(error, unit->source, suspension->begin, "the coroutine suspends here");
    diag_fix(error, "move the code that uses it into a plain function");
}

static void check_resident(struct unit *unit, const struct symbol *symbol) {
    const struct attribute *attribute = attributes_find(&symbol->attributes, ROLE_NOT_FIELD);
    if (attribute)
        diag_fix(
            unit_error(unit, symbol->at,
                       "'%s' has to live in the frame, where it cannot have the attribute '%s'",
                       symbol->name, attribute->name),
            "remove the attribute, or end the variable's block before the suspension");
    if (symbol->register_name)
        diag_fix(unit_error(unit, symbol->at,
                            "'%s' has to live in the frame, so it cannot stay in its register",
                            symbol->name),
                 "declare it in a block with no suspension, and copy the value into it");
}

void check_stack(struct unit *unit, const struct function *function) {
    each (symbol, function->symbols)
        if (symbol->storage->residence)
            check_resident(unit, symbol);
    each (point, function->machine->points) {
        const struct suspension *suspension = point->call ? suspension_reached(point) : NULL;
        if (suspension)
            refuse_crossing(
                unit, point->call->begin,
                builtin_traits(point->call) & GIVES_STACK
                    ? "memory from 'alloca'"
                    : arena_format(unit->arena, "what '%s' saves", call_name(point->call)),
                suspension);
    }
}

static int compare_sizes(const void *a, const void *b) {
    return ORDER((*(struct field *const *)b)->size, (*(struct field *const *)a)->size);
}

/* A variable whose address is taken is kept by any suspension in its block, read later or not. */
static const struct suspension *state_that_keeps(const struct machine *machine,
                                                 const struct symbol *symbol) {
    if (symbol->usage->escapes && !symbol->storage->used_at)
        each (state, machine->states)
            if (state->id && state->end > symbol->at &&
                scope_holds(symbol->extent->scope, state->scope))
                return state;
    return symbol->storage->crosses;
}

void check_frame_size(struct unit *unit, const struct function *function, long long limit) {
    enum { FIELDS_NAMED = 3 };
    const struct machine *machine = function->machine;
    if (machine->size <= limit)
        return;
    struct diagnostic *warning = unit_warning(unit, WARNING_FRAME_LARGER_THAN, function->at,
                                              "the frame of '%s' takes %lld bytes, more than %lld",
                                              function->name, machine->size, limit);
    LIST(struct field) fields = {0};
    each (field, machine->fields)
        list_add(unit->arena, fields, field);
    list_sort(fields, compare_sizes);
    for (unsigned i = 0; i < MIN(fields.count, FIELDS_NAMED); i++) {
        const struct field *field = fields.at[i];
        const struct suspension *keeping =
            field->symbol ? state_that_keeps(machine, field->symbol) : field->first_call;
        if (field->symbol)
            diag_note(warning, unit->source, keeping ? keeping->begin : field->symbol->at,
                      "'%s' takes %lld bytes, and is kept across %s suspension", field->name,
                      field->size, keeping ? "this" : "a");
        else
            diag_note(warning, unit->source, keeping->begin,
                      "the frame of '%s' takes %lld bytes, and is embedded for this suspension",
                      name_for_users(unit->arena, keeping->callee_name), field->size);
    }
    diag_fix(warning, "end large variables' blocks before suspending, or put them on the heap");
}
