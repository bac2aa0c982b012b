/* A node on each line, indented below its parent. One that lowering made has a + in front. */
#include "dump/dump.h"

enum { DEEPEST_INDENT = 200 };

static void dump_subject(GString *out, const struct node *node) {
    static const char *const evaluations[] = {
        [UNEVALUATED] = "unevaluated", [INSPECTED] = "inspected", [EVALUATED] = "evaluated"};
    switch (node->kind) {
    case N_VARIABLE:
    case N_STATIC:
    case N_DECLARATOR:
    case N_LITERAL:
    case N_FORGET:
        DUMP_FLAG(node->symbol, node->symbol->name);
        break;
    case N_FUNCTION:
        DUMP(" %s", node->function->name);
        break;
    case N_MEMBER:
        DUMP_FLAG(node->member, node->member->name);
        break;
    case N_LABEL:
    case N_GOTO:
    case N_LABEL_ADDRESS:
        DUMP(" %s", node->label->name);
        break;
    case N_TEXT:
        DUMP(" '%s'", node->text);
        break;
    case N_TYPE_PART:
        DUMP(" %s", evaluations[node->evaluation]);
        break;
    case N_SUSPEND:
        DUMP(" %u", node->suspension->id);
        break;
    default:
        break;
    }
}

static void dump_node(GString *out, const struct unit *unit, const struct node *node,
                      unsigned indent) {
    struct position at = source_position(unit->source, node->begin);
    DUMP("%*s%s%s", (int)MIN(indent, DEEPEST_INDENT), "", node->is_synthetic ? "+" : "",
         node_kind_name(node->kind));
    dump_subject(out, node);
    DUMP_FLAG(node->is_rewritten && !node->is_synthetic, "rewritten");
    DUMP(" @%u:%u\n", at.line, at.column);
    each_kid (kid, node)
        dump_node(out, unit, kid, indent + 2);
}

static void dump_variable(GString *out, const struct unit *unit, const struct symbol *variable) {
    DUMP("  %s: %s", variable->name, describe_type(unit->arena, variable->type));
    DUMP_FLAG(variable->usage->escapes, "escapes");
    DUMP_FLAG(variable->usage->is_modified, "modified");
    DUMP_FLAG(variable->extent->is_shadowed, "shadowed");
    DUMP("\n");
}

void dump_tree(GString *out, const struct unit *unit, const struct item *item) {
    if (item->function)
        each (symbol, item->function->symbols)
            if (symbol->kind == SYMBOL_VARIABLE)
                dump_variable(out, unit, symbol);
    dump_node(out, unit, item->node, 2);
}
