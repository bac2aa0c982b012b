/* Declarations whose variables have moved to the frame, or must differ from what was written. */
#include "emit/emitter.h"

#include "base/token.h"
#include "ir/initializers.h"

void declaration_print(struct emitter *emitter, const struct node *declaration) {
    enum declaration_form form = plan_declaration_form(emitter->plan, declaration);
    if (form == DECLARATION_HOISTED) {
        directives_leave_behind(emitter, declaration->begin, declaration->end);
        writer_line(emitter->out, declaration->begin);
        PUT(";");
    } else if (form == DECLARATION_STATIC) {
        writer_line(emitter->out, declaration->begin);
        PUT("static CAW__UNUSED ");
        print_range(emitter, declaration, (struct range){declaration->begin, declaration->end});
    } else {
        each_kid (kid, declaration)
            if (kid->kind == N_DECLARATOR)
                declarator_print(emitter, kid);
    }
}

static const char *alignment_text(struct emitter *emitter, const struct range *alignment) {
    const struct source *source = emitter->unit->source;
    const struct token *word = token_at(source, alignment->begin);
    const char *operand = print_to_string(emitter, NULL, (struct range){word->end, alignment->end});
    bool is_specifier = token_is(source, word, "_Alignas") || token_is(source, word, "alignas");
    return FORMAT(is_specifier ? "_Alignas%s" : "__attribute__((aligned%s))", operand);
}

/* A bound is copied, not computed, since it may hold the size of a frame. */
const char *declaration_text(struct emitter *emitter, const struct node *declarator,
                             const struct symbol *symbol, const struct type *type,
                             const char *name) {
    unsigned qualifiers = type->qualifiers;
    each (bound, symbol->bounds) {
        if (type->kind != TYPE_ARRAY || type->meaning)
            break;
        name = bound->begin == bound->end && !(declarator && declarator->has_value)
                   ? FORMAT("%s[%lld]", name, type->length)
                   : FORMAT("%s[%s]", name, print_to_string(emitter, declarator, *bound));
        type = type->target;
    }
    struct type element = *type;
    element.qualifiers |= qualifiers;
    const char *text = SPELL(&element, name);
    each (alignment, symbol->alignments)
        text = FORMAT("%s %s", alignment_text(emitter, alignment), text);
    return FORMAT(
        "%s%s",
        attributes_text(emitter->arena, &symbol->attributes, declarator ? ROLE_LOCAL : ROLE_FIELD),
        text);
}

/* Clang warns of a const member that is left without a value. */
const char *declaration_zero(const struct type *type) {
    if (type_is_scalar(type))
        return " = 0";
    return type_is_assignable(type) ? "" : " = {0}";
}

static bool is_all_zero(const struct node *list) {
    return !list->kids.count || (list->kids.count == 1 && node_bare(KID(list, 0))->is_zero &&
                                 !node_bare(KID(list, 0))->may_vary);
}

static void print_copy(struct emitter *emitter, const char *target) {
    PUTF("caw__copy(CAW__ADDRESS(%s), sizeof(%s), &", target, target);
}

static bool is_object(const struct node *value) {
    while (value->kind == N_MEMBER && !value->is_arrow)
        value = node_bare(KID(value, 0));
    return value->kind == N_VARIABLE || value->kind == N_STATIC || value->kind == N_MEMBER ||
           value->kind == N_DEREFERENCE || value->kind == N_SUBSCRIPT;
}

void initialization_print(struct emitter *emitter, const char *target, const struct type *type,
                          const struct node *value) {
    bool is_single = type_is_scalar(type) || type->kind == TYPE_ATOMIC;
    while (is_single && value->kind == N_INITIALIZERS && value->kids.count == 1)
        value = KID(value, 0);
    bool is_list = value->kind == N_INITIALIZERS, assigns = type_is_assignable(type);
    if (is_list && is_all_zero(value)) {
        PUTF("CAW__ZERO(%s);", target);
        return;
    }
    if (!assigns && initializer_is_large(type) && is_object(node_bare(value))) {
        print_copy(emitter, target);
        PUT("(");
        print_node(emitter, value);
        PUT("));");
        return;
    }
    if (assigns)
        PUTF("%s = ", target);
    else
        print_copy(emitter, target);
    if (is_list || !assigns)
        PUTF(is_list || type->kind == TYPE_ARRAY ? "(__typeof__(%s))" : "(__typeof__(%s)[1])",
             target);
    PUT(is_list || assigns ? "" : "{");
    print_operand(emitter, value);
    PUT(is_list || assigns ? "" : "}");
    PUT(assigns ? ";" : ");");
}

const char *initialization_text(struct emitter *emitter, const char *target,
                                const struct type *type, const char *source) {
    if (type_is_assignable(type))
        return FORMAT("%s = %s;", target, source);
    return FORMAT("caw__copy(CAW__ADDRESS(%s), sizeof(%s), &%s);", target, target, source);
}

static bool shares_storage(const struct symbol *symbol) {
    return symbol->usage->escapes && !symbol->is_temporary && symbol->field->group->parent;
}

void literal_print(struct emitter *emitter, const struct node *literal) {
    if (!literal->symbol->storage->residence) {
        /* A temporary lasts to the end of its block, once it is in a compound literal. */
        PUTF("(*(%s){(", SPELL(literal->type, "[1]"));
        print_range(emitter, literal, (struct range){literal->begin, literal->end});
        PUT(")})");
        return;
    }
    const char *slot = names_of_variable(emitter, literal->symbol);
    PUTF("(*(%s(__typeof__(&%s))", checks_literal_size(emitter, literal, slot), slot);
    print_copy(emitter, slot);
    if (literal->symbol->is_temporary)
        PUTF("(__typeof__(%s)[1]){(", slot);
    print_range(emitter, literal, (struct range){literal->begin, literal->end});
    PUT(literal->symbol->is_temporary ? ")})))" : ")))");
}

static void print_store(struct emitter *emitter, const char *object, const struct store *store) {
    const char *target = FORMAT("%s%s", object, store->path);
    if (!store->value) {
        PUTF("CAW__ZERO(%s);", target);
    } else if (store->type->kind == TYPE_ARRAY && initializer_is_large(store->type)) {
        PUTF("CAW__COPY_STRING(%s, ", target);
        print_node(emitter, store->value);
        PUT(");");
    } else {
        initialization_print(emitter, target, store->type, store->value);
    }
    if (store->copies)
        PUTF(" caw__repeat(CAW__ADDRESS(%s), sizeof(%s), %lld);", target, target, store->copies);
}

static void print_resident(struct emitter *emitter, const struct node *declarator) {
    const struct symbol *symbol = declarator->symbol;
    const char *name = names_of_variable(emitter, symbol);
    if (!shares_storage(symbol) && !declarator->has_value)
        return;
    writer_line(emitter->out, declarator->begin);
    if (shares_storage(symbol))
        PUTF("CAW__REUSE(%s);%s", name, declarator->has_value ? " " : "");
    store_list stores = initializer_stores(emitter->unit, declarator);
    each (store, stores) {
        PUT(store == stores.at[0] ? "" : " ");
        print_store(emitter, name, store);
    }
    if (declarator->has_value && !stores.count)
        initialization_print(emitter, name, symbol->field->type, LAST_KID(declarator));
}

/* A variable or a typedef that is named only in a type that we write another way would seem unused.
 */
static void print_uses(struct emitter *emitter, const struct node *declarator) {
    if (declarator->symbol->is_temporary)
        return;
    unsigned end = declarator->has_value ? LAST_KID(declarator)->begin : declarator->end;
    each_between (mention, emitter->function->mentions, declarator->begin, end) {
        const struct symbol *named = mention->symbol;
        bool stays = named->kind == SYMBOL_TYPEDEF
                         ? !plan_hoisted_name(emitter->plan, named)
                         : !symbol_is_type(named) && !named->storage->residence;
        if (!stays || named->at >= declarator->begin || named->type->is_variably_modified)
            continue;
        writer_line(emitter->out, declarator->begin);
        PUTF("(void)sizeof(__typeof__(%s) *);", named->name);
    }
}

void declarator_print(struct emitter *emitter, const struct node *declarator) {
    const struct symbol *symbol = declarator->symbol;
    if (symbol->kind == SYMBOL_TAG)
        return;
    print_uses(emitter, declarator);
    if (symbol->storage->residence) {
        print_resident(emitter, declarator);
        checks_print_declarator(emitter, declarator);
        return;
    }
    const struct type *type =
        plan_redeclares(symbol) ? type_unqualified(emitter->arena, symbol->type) : symbol->type;
    writer_line(emitter->out, declarator->begin);
    PUT(symbol->register_name ? "register " : "");
    PUT(symbol->is_constexpr && symbol_meets_suspension(symbol) ? "static CAW__UNUSED " : "");
    PUT(declaration_text(emitter, declarator, symbol, type, symbol->name));
    if (symbol->register_name)
        PUTF(" __asm__(%s)", symbol->register_name);
    PUT(symbol->has_attributes ? " CAW__UNUSED" : "");
    if (symbol->cleanup_function)
        PUTF(" __attribute__((__cleanup__(%s)))", symbol->cleanup_function);
    if (declarator->has_value) {
        PUT(" = ");
        print_operand(emitter, LAST_KID(declarator));
    } else if (symbol->storage->needs_zero || declarator->starts_as_zero ||
               (symbol->is_temporary && type->kind == TYPE_RECORD)) {
        PUT(declaration_zero(type));
    }
    PUT(";");
    checks_print_declarator(emitter, declarator);
}
