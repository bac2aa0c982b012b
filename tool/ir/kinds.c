/* The name and the traits of each kind of node. */
#include "ir/tree.h"

enum {
    BETWEEN_KIDS = STARTS_WITH_KID | ENDS_WITH_KID,
    SIMPLE = IS_STATEMENT | HAS_TEMPORARIES | ENDS_WITH_SEMICOLON,
    CONTROLS = IS_STATEMENT | IS_BLOCK | ENDS_WITH_KID,
    JUMP = IS_STATEMENT | IS_JUMP | ENDS_WITH_SEMICOLON
};

static const struct {
    const char *name;
    unsigned traits;
} KINDS[] = {
    [N_CONSTANT] = {"constant", 0},
    [N_VARIABLE] = {"variable", 0},
    [N_STATIC] = {"static", 0},
    [N_FUNCTION] = {"function", 0},
    [N_LABEL_ADDRESS] = {"label-address", IS_VALUE},
    [N_TYPE_PART] = {"type-part", BETWEEN_KIDS},
    [N_SIZEOF] = {"sizeof", IS_VALUE | ENDS_WITH_KID},
    [N_IMPLICIT] = {"implicit", IS_VALUE | BETWEEN_KIDS},
    [N_PAREN] = {"paren", 0},
    [N_CAST] = {"cast", IS_VALUE | ENDS_WITH_KID},
    [N_OPERATOR] = {"operator", IS_VALUE | BETWEEN_KIDS},
    [N_COMPONENT] = {"component", ENDS_WITH_KID},
    [N_ADDRESS] = {"address", IS_VALUE | ENDS_WITH_KID},
    [N_DEREFERENCE] = {"dereference", ENDS_WITH_KID},
    [N_MEMBER] = {"member", STARTS_WITH_KID},
    [N_SUBSCRIPT] = {"subscript", STARTS_WITH_KID},
    [N_ASSIGN] = {"assign", IS_VALUE | BETWEEN_KIDS},
    [N_UPDATE] = {"update", IS_VALUE | BETWEEN_KIDS},
    [N_AND] = {"and", IS_VALUE | BETWEEN_KIDS},
    [N_OR] = {"or", IS_VALUE | BETWEEN_KIDS},
    [N_COMMA] = {"comma", IS_VALUE | BETWEEN_KIDS},
    [N_CONDITIONAL] = {"conditional", IS_VALUE | BETWEEN_KIDS},
    [N_ELVIS] = {"elvis", IS_VALUE | BETWEEN_KIDS},
    [N_SELECTION] = {"selection", 0},
    [N_CALL] = {"call", IS_VALUE | STARTS_WITH_KID},
    [N_LITERAL] = {"literal", ENDS_WITH_KID},
    [N_INITIALIZERS] = {"initializers", 0},
    [N_DESIGNATED] = {"designated", ENDS_WITH_KID},
    [N_DESIGNATOR] = {"designator", 0},
    [N_STATEMENT_EXPRESSION] = {"statement-expression", IS_VALUE},
    [N_BUILTIN] = {"builtin", 0},
    [N_OPAQUE] = {"opaque", 0},
    [N_AWAIT] = {"await", IS_WORD | IS_VALUE | ENDS_WITH_KID},
    [N_YIELD] = {"yield", IS_WORD | IS_VALUE},
    [N_YIELD_FROM] = {"yield-from", IS_WORD | IS_VALUE},
    [N_CATCH] = {"catch", IS_WORD | IS_VALUE},
    [N_DEFERRED] = {"deferred", IS_WORD | IS_VALUE},
    [N_DEFERRED_CALL] = {"deferred call", IS_WORD | IS_VALUE | STARTS_WITH_KID},
    [N_DEFER] = {"defer", IS_WORD | IS_STATEMENT | ENDS_WITH_KID},
    [N_FOREACH] = {"foreach", IS_WORD | CONTROLS},
    [N_NOTHING] = {"nothing", IS_STATEMENT},
    [N_EXPRESSION] = {"expression", SIMPLE | STARTS_WITH_KID},
    [N_BLOCK] = {"block", IS_STATEMENT | IS_BLOCK},
    [N_DECLARATION] = {"declaration", IS_STATEMENT},
    [N_DECLARATOR] = {"declarator", IS_STATEMENT | HAS_TEMPORARIES},
    [N_IF] = {"if", CONTROLS},
    [N_SWITCH] = {"switch", CONTROLS},
    [N_WHILE] = {"while", CONTROLS | IS_LOOP},
    [N_DO] = {"do", IS_STATEMENT | IS_BLOCK | IS_LOOP | ENDS_WITH_SEMICOLON},
    [N_FOR] = {"for", CONTROLS | IS_LOOP},
    [N_VAGUE_FOR] = {"vague-for", CONTROLS | IS_LOOP},
    [N_CASE] = {"case", IS_STATEMENT | ENDS_WITH_KID},
    [N_LABEL] = {"label", IS_STATEMENT | ENDS_WITH_KID},
    [N_ATTRIBUTED] = {"attributed", IS_STATEMENT | ENDS_WITH_KID},
    [N_GOTO] = {"goto", JUMP},
    [N_COMPUTED_GOTO] = {"computed-goto", JUMP | HAS_TEMPORARIES},
    [N_BREAK] = {"break", JUMP},
    [N_CONTINUE] = {"continue", JUMP},
    [N_RETURN] = {"return", JUMP | HAS_TEMPORARIES},
    [N_ASM] = {"asm", SIMPLE},
    [N_UNKNOWN] = {"unknown", IS_STATEMENT | ENDS_WITH_SEMICOLON},
    [N_TEXT] = {"text", IS_VALUE},
    [N_DUMMY] = {"dummy", IS_VALUE},
    [N_INITIALIZE] = {"initialize", IS_STATEMENT},
    [N_SEQUENCE] = {"sequence", IS_STATEMENT},
    [N_SUSPEND] = {"suspend", IS_STATEMENT},
    [N_EXPECT] = {"expect", IS_STATEMENT},
    [N_FORGET] = {"forget", IS_STATEMENT},
};

bool node_is(const struct node *node, unsigned traits) {
    return KINDS[node->kind].traits & traits;
}

const char *node_kind_name(enum node_kind kind) {
    return KINDS[kind].name;
}
