#include "front/landmarks.h"

#include "base/token.h"

struct survey {
    struct reader *reader;
    struct landmarks *landmarks;
    unsigned at; /* where what is being read takes effect */
};

static struct landmark *landmark_named(const struct survey *survey, const char *name) {
    struct landmark *landmark = g_hash_table_lookup(survey->landmarks->by_name, name);
    if (!landmark) {
        landmark = arena_alloc(survey->reader->arena, sizeof *landmark);
        g_hash_table_insert(survey->landmarks->by_name, (char *)name, landmark);
    }
    return landmark;
}

static struct landmark *landmark_of(const struct survey *survey, CXCursor cursor) {
    return landmark_named(survey,
                          parse_text(survey->reader->arena, clang_getCursorSpelling(cursor)));
}

static void add_milestone(const struct survey *survey, milestone_list *list, unsigned end) {
    struct arena *arena = survey->reader->arena;
    list_add(arena, *list, arena_make(arena, struct milestone, end));
}

static void note_ordinary(const struct survey *survey, CXCursor cursor) {
    struct landmark *landmark = landmark_of(survey, cursor);
    CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    if (!landmark->declared)
        landmark->declared = survey->at;
    if (cursor.kind == CXCursor_EnumConstantDecl)
        return;
    landmark->has_type = true;
    /* A later declaration may add a length or an alignment. */
    if (cursor.kind == CXCursor_VarDecl || clang_Cursor_hasAttrs(cursor))
        landmark->completed = survey->at;
    if (type.kind == CXType_Record || type.kind == CXType_Enum)
        landmark->record = landmark_of(survey, clang_getTypeDeclaration(type));
}

static enum CXChildVisitResult note_declaration(CXCursor cursor, CXCursor parent,
                                                CXClientData data) {
    (void)parent;
    struct survey *survey = data;
    if (cursor.kind == CXCursor_TypedefDecl || cursor.kind == CXCursor_VarDecl ||
        cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_EnumConstantDecl)
        note_ordinary(survey, cursor);
    if (cursor.kind != CXCursor_StructDecl && cursor.kind != CXCursor_UnionDecl &&
        cursor.kind != CXCursor_EnumDecl)
        return CXChildVisit_Continue;
    struct landmark *landmark = landmark_of(survey, cursor);
    if (!landmark->tag_declared)
        landmark->tag_declared = survey->at;
    if (!clang_isCursorDefinition(cursor))
        return CXChildVisit_Continue;
    landmark->completed = survey->at;
    landmark->has_type = true;
    if (cursor.kind != CXCursor_EnumDecl)
        add_milestone(survey, &survey->landmarks->records, survey->at);
    return CXChildVisit_Recurse;
}

static void note_declarations(struct survey *survey) {
    const struct reader *reader = survey->reader;
    const struct unit *unit = reader->unit;
    for (unsigned i = 0, next = 0; i < reader->top_level->len && next < unit->items.count; i++) {
        CXCursor cursor = CURSOR_AT(reader->top_level, i);
        const struct item *item = unit->items.at[next];
        survey->at = item->order == i + 1 ? item->end : item->begin;
        next += item->order == i + 1;
        if (note_declaration(cursor, cursor, survey) == CXChildVisit_Recurse)
            clang_visitChildren(cursor, note_declaration, survey);
    }
}

static void note_macro(const struct survey *survey, const char *name) {
    const struct macro *macro = macros_find(survey->reader, name);
    struct landmark *landmark = macro ? landmark_named(survey, macro->name) : NULL;
    if (!landmark || landmark->is_macro)
        return;
    landmark->is_macro = true;
    landmark->pastes = macro->quotes_or_pastes;
    each (inner, macro->names) {
        list_add(survey->reader->arena, landmark->expansion, inner);
        note_macro(survey, inner);
    }
}

static void note_macros_in(const struct survey *survey, struct range text) {
    const struct source *source = survey->reader->unit->source;
    each_token (token, source, text.begin, text.end)
        if (token->kind == TOKEN_NAME)
            note_macro(survey, token_text(survey->reader->arena, source, token));
}

static void note_macros(const struct survey *survey, const struct function *function) {
    each (symbol, function->symbols) {
        note_macros_in(survey, symbol->definition);
        each (bound, symbol->bounds)
            note_macros_in(survey, *bound);
        each (alignment, symbol->alignments)
            note_macros_in(survey, *alignment);
    }
}

static bool is_harmless_pragma(const struct source *source, const struct directive *directive) {
    return g_str_equal(directive->operand, "once") || g_str_equal(directive->operand, "omp") ||
           g_strstr_len(source->text + directive->begin, directive->end - directive->begin,
                        " diagnostic ");
}

static int compare_milestones(const void *a, const void *b) {
    return ORDER((*(struct milestone *const *)a)->end, (*(struct milestone *const *)b)->end);
}

static void note_directives(const struct survey *survey) {
    const struct unit *unit = survey->reader->unit;
    milestone_list *pragmas = &survey->landmarks->pragmas;
    each (directive, unit->source->directives) {
        if (unit_is_skipped(unit, directive->begin))
            continue;
        if (directive->kind == DIRECTIVE_DEFINE) {
            struct landmark *landmark = landmark_named(survey, directive->operand);
            list_add(unit->arena, landmark->changes, directive);
        } else if (directive->kind == DIRECTIVE_INCLUDE ||
                   (directive->kind == DIRECTIVE_OTHER &&
                    !is_harmless_pragma(unit->source, directive))) {
            add_milestone(survey, pragmas, directive->end);
        }
    }
    each (invocation, unit->invocations)
        if (invocation->uses_pragma)
            add_milestone(survey, pragmas, invocation->end);
    each_token (token, unit->source, 0, unit->source->size)
        if (token_is(unit->source, token, "_Pragma"))
            add_milestone(survey, pragmas, token->end);
    list_sort(*pragmas, compare_milestones);
    list_sort(survey->landmarks->records, compare_milestones);
}

static bool is_between_items(const struct unit *unit, unsigned offset) {
    unsigned after = list_search(unit->items, begin, offset);
    const struct item *item = after ? unit->items.at[after - 1] : NULL;
    const struct token *before = token_before(unit->source, offset);
    if (!item || !before)
        return !before;
    return item->end <= offset && (before->sign == ';' || (item->function && before->sign == '}'));
}

static void note_conditionals(struct unit *unit) {
    struct conditional *open = NULL;
    each (directive, unit->source->directives)
        if (directive->kind == DIRECTIVE_IF) {
            open = arena_make(unit->arena, struct conditional, directive->begin, G_MAXUINT, open,
                              is_between_items(unit, directive->begin));
            list_add(unit->arena, unit->landmarks.conditionals, open);
        } else if (directive->kind == DIRECTIVE_ENDIF && open) {
            open->end = directive->end;
            open = open->outer;
        }
}

void landmarks_read(struct reader *reader) {
    struct unit *unit = reader->unit;
    struct survey survey = {reader, &unit->landmarks, 0};
    unit->landmarks.by_name = arena_names(unit->arena);
    note_declarations(&survey);
    note_directives(&survey);
    note_conditionals(unit);
    each (function, unit->functions)
        if (function->coro_kind)
            note_macros(&survey, function);
}
