/* Sizes and offsets come from clang's layout of the very structs that were generated. */
#include "front/front.h"

#include "front/parse.h"
#include "ir/machine.h"

struct walk {
    GHashTable *fields; /* by name */
    long long offset;
};

static enum CXVisitorResult measure_field(CXCursor cursor, CXClientData data) {
    const struct walk *outer = data;
    struct walk walk = {outer->fields, outer->offset + clang_Cursor_getOffsetOfField(cursor) / 8};
    CXType type = clang_getCursorType(cursor);
    CXString name = clang_getCursorSpelling(cursor);
    struct field *field = g_hash_table_lookup(walk.fields, clang_getCString(name));
    clang_disposeString(name);
    if (field) {
        field->offset = walk.offset;
        field->size = clang_Type_getSizeOf(type);
    } else if (clang_Cursor_isAnonymousRecordDecl(clang_getTypeDeclaration(type))) {
        clang_Type_visitFields(type, measure_field, &walk);
    }
    return CXVisit_Continue;
}

static void measure_machine(struct machine *machine, CXType whole, CXType frame) {
    machine->size = clang_Type_getSizeOf(whole);
    machine->align = clang_Type_getAlignOf(whole);
    machine->frame_offset = clang_Type_getOffsetOf(whole, "frame") / 8;
    machine->frame_size = clang_Type_getSizeOf(frame);
    g_autoptr(GHashTable) fields = g_hash_table_new(g_str_hash, g_str_equal);
    struct field head = {0}, dest = {0}, state = {0};
    g_hash_table_insert(fields, "head", &head);
    g_hash_table_insert(fields, "dest", &dest);
    clang_Type_visitFields(whole, measure_field, &(struct walk){fields, 0});
    g_hash_table_remove_all(fields);
    g_hash_table_insert(fields, "caw_state", &state);
    each (field, machine->fields)
        g_hash_table_insert(fields, (char *)field->name, field);
    clang_Type_visitFields(frame, measure_field, &(struct walk){fields, machine->frame_offset});
    machine->head_size = head.size;
    machine->dest_size = dest.size;
    machine->state_size = state.size;
}

bool front_measure(struct unit *unit, const char *code, const char *const *flags) {
    struct parse parse;
    struct source generated = {
        .path = unit->source->path, .text = code, .size = (unsigned)strlen(code)};
    bool parsed = parse_source(&parse, &generated, flags, unit->pose);
    g_autoptr(GArray) top_level = cursor_children(
        parsed ? clang_getTranslationUnitCursor(parse.unit) : clang_getNullCursor());
    g_autoptr(GHashTable) structs = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < top_level->len; i++) {
        CXCursor *cursor = &CURSOR_AT(top_level, i);
        if (cursor->kind == CXCursor_StructDecl && clang_isCursorDefinition(*cursor))
            g_hash_table_insert(structs, parse_text(unit->arena, clang_getCursorSpelling(*cursor)),
                                cursor);
    }
    each (function, unit->functions) {
        if (!function->machine)
            continue;
        const CXCursor *whole =
            g_hash_table_lookup(structs, arena_format(unit->arena, "%s_co", function->name));
        const CXCursor *frame =
            g_hash_table_lookup(structs, arena_format(unit->arena, "%s_co_frame", function->name));
        if (whole && frame)
            measure_machine(function->machine, clang_getCursorType(*whole),
                            clang_getCursorType(*frame));
        if (function->machine->size <= 0)
            unit_error(unit, function->at, "clang cannot lay out the frame of '%s'",
                       function->name);
    }
    parse_free(&parse);
    return !unit->diagnostics->errors;
}
