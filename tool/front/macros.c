/* What the preprocessor recorded: definitions, invocations, includes and skipped text. */
#include "front/reader.h"

#include "base/seams.h"
#include "base/token.h"

#include <limits.h>

static const char WORDS_HEADER[] = "core/words.h";

static const char *file_of(struct reader *reader, CXCursor cursor, CXFile *file) {
    clang_getFileLocation(clang_getCursorLocation(cursor), file, NULL, NULL, NULL);
    return parse_text(reader->arena, clang_getFileName(*file));
}

static void add_definition(struct reader *reader, CXCursor cursor, unsigned order) {
    const char *name = parse_text(reader->arena, clang_getCursorSpelling(cursor));
    struct macro *macro = g_hash_table_lookup(reader->macros, name);
    CXFile file = NULL;
    if (macro && g_str_has_suffix(file_of(reader, cursor, &file), "cawait/core/hide_macros.h"))
        return; /* it lasts only as long as our headers */
    if (!macro) {
        macro = arena_make(reader->arena, struct macro, .name = name);
        g_hash_table_insert(reader->macros, (char *)name, macro);
        g_hash_table_add(reader->unit->global_names, (char *)name);
    }
    if (!clang_Cursor_isMacroFunctionLike(cursor))
        g_hash_table_add(reader->unit->object_macros, (char *)macro->name);
    list_add(reader->arena, macro->definitions,
             arena_make(reader->arena, struct macro_definition, cursor, order));
    if (g_str_equal(name, "CAWAIT_CORE_WORDS_H")) {
        const char *path = file_of(reader, cursor, &reader->words_file);
        size_t length = strlen(path) - MIN(strlen(path), strlen(WORDS_HEADER));
        reader->our_directory = arena_copy(reader->arena, path, length);
    }
}

static void read_tokens(struct reader *reader, struct macro *macro, CXCursor definition) {
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang_tokenize(reader->parse.unit, clang_getCursorExtent(definition), &tokens, &count);
    for (unsigned i = 1, operand = 0; i < count; i++) {
        CXTokenKind kind = clang_getTokenKind(tokens[i]);
        const char *text =
            parse_text(reader->arena, clang_getTokenSpelling(reader->parse.unit, tokens[i]));
        if (i == operand)
            list_add(reader->arena, macro->pragmas, text);
        if (g_str_equal(text, "_Pragma"))
            operand = i + 2;
        if (kind == CXToken_Identifier || kind == CXToken_Keyword)
            list_add(reader->arena, macro->names, text);
        else if (kind == CXToken_Punctuation && (*text == '#' || g_str_has_prefix(text, "%:")))
            macro->quotes_or_pastes = true;
    }
    macro->is_itself = count == 2 && macro->definitions.count == 1 && macro->names.count &&
                       g_str_equal(macro->names.at[0], macro->name);
    clang_disposeTokens(reader->parse.unit, tokens, count);
}

static void classify(struct reader *reader, struct macro *macro, CXCursor definition) {
    CXFile file = NULL;
    const char *path = file_of(reader, definition, &file);
    macro->is_ours = reader->our_directory && g_str_has_prefix(path, reader->our_directory);
    macro->is_word = macro->is_ours && (clang_File_isEqual(file, reader->words_file) ||
                                        g_str_has_suffix(path, "/keywords.h"));
    macro->is_system = file && clang_Location_isInSystemHeader(clang_getCursorLocation(definition));
    macro->is_compilers = file ? g_str_has_prefix(path, reader->resource_directory)
                               : g_str_has_prefix(macro->name, "__");
}

struct macro *macros_find(struct reader *reader, const char *name) {
    struct macro *macro = g_hash_table_lookup(reader->macros, name);
    if (macro && !macro->is_read) {
        macro->is_read = true;
        classify(reader, macro, list_last(macro->definitions)->cursor);
        each (definition, macro->definitions) {
            macro->is_function_like |= clang_Cursor_isMacroFunctionLike(definition->cursor) != 0;
            read_tokens(reader, macro, definition->cursor);
        }
    }
    return macro;
}

const struct source *macros_file_source(struct reader *reader, CXFile file) {
    if (clang_File_isEqual(file, reader->parse.main_file))
        return reader->unit->source;
    struct source *source = g_hash_table_lookup(reader->header_sources, file);
    if (source)
        return source;
    source = (struct source *)parse_file_source(&reader->parse, reader->arena, NULL, file);
    CXSourceRangeList *skipped = clang_getSkippedRanges(reader->parse.unit, file);
    for (unsigned i = 0; source && i < skipped->count; i++) {
        unsigned begin = 0, end = 0;
        clang_getFileLocation(clang_getRangeStart(skipped->ranges[i]), NULL, NULL, NULL, &begin);
        clang_getFileLocation(clang_getRangeEnd(skipped->ranges[i]), NULL, NULL, NULL, &end);
        size_t from = (size_t)(token_at(source, begin) - source->tokens),
               to = (size_t)(token_at(source, end) - source->tokens);
        memmove(&source->tokens[from], &source->tokens[to],
                (source->token_count + 1 - to) * sizeof(struct token));
        source->token_count -= (unsigned)(to - from);
    }
    clang_disposeSourceRangeList(skipped);
    g_hash_table_insert(reader->header_sources, file, source);
    return source;
}

static void reach(struct reader *reader, macro_list *reached, GHashTable *seen, const char *name) {
    struct macro *macro = macros_find(reader, name);
    if (!macro || !g_hash_table_add(seen, macro))
        return;
    list_add(reader->arena, *reached, macro);
    if (!macro->is_word)
        each (inner, macro->names)
            reach(reader, reached, seen, inner);
}

macro_list macros_reached(struct reader *reader, const struct invocation *invocation) {
    const struct source *source = reader->unit->source;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    macro_list reached = {0};
    each_token (token, source, invocation->begin, invocation->end)
        if (token->kind == TOKEN_NAME)
            reach(reader, &reached, seen, token_text(reader->arena, source, token));
    return reached;
}

static macro_list reached_from(struct reader *reader, const struct macro *macro) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    macro_list reached = {0};
    reach(reader, &reached, seen, macro->name);
    return reached;
}

bool macro_reaches(struct reader *reader, struct macro *macro, const char *name) {
    macro_list reached = reached_from(reader, macro);
    each (inner, reached)
        each (written, inner->names)
            if (g_str_equal(written, name))
                return true;
    return false;
}

bool macro_is_constant(struct reader *reader, const struct macro *macro) {
    macro_list reached = reached_from(reader, macro);
    each (inner, reached) {
        if (inner != macro && (inner->is_ours || inner->is_compilers || inner->is_system) &&
            !inner->is_word)
            continue;
        if (inner->is_function_like || inner->quotes_or_pastes || inner->is_word)
            return false;
        each (name, inner->names)
            if (!g_hash_table_contains(reader->macros, name))
                return false;
    }
    return true;
}

bool macro_holds_word(struct reader *reader, struct macro *macro) {
    macro_list reached = reached_from(reader, macro);
    each (inner, reached)
        if (inner->is_word)
            return true;
    return false;
}

static bool reaches_name(const struct reader *reader, const struct invocation *invocation,
                         const macro_list *reached, const char *name) {
    const struct source *source = reader->unit->source;
    each_token (token, source, invocation->begin, invocation->end) {
        if (token_is(source, token, name))
            return true;
    }
    each (macro, *reached)
        each (written, macro->names)
            if (!macro->is_word && g_str_equal(written, name))
                return true;
    return false;
}

bool macros_use_line(struct reader *reader, struct range text) {
    const struct invocation whole = {.begin = text.begin, .end = text.end};
    macro_list reached = macros_reached(reader, &whole);
    return reaches_name(reader, &whole, &reached, "__LINE__") ||
           reaches_name(reader, &whole, &reached, "__builtin_LINE");
}

/* An expansion that ends in a macro's name takes the parentheses after it as well. */
static void study(struct reader *reader, struct invocation *invocation) {
    macro_list reached = macros_reached(reader, invocation);
    bool may_take_more = false;
    each (macro, reached)
        may_take_more |= macro->is_function_like;
    const struct token *next = token_at(reader->unit->source, invocation->end);
    if (may_take_more && next->sign == '(' && !invocation->is_compilers) {
        invocation->end = token_closer(next)->end;
        reached = macros_reached(reader, invocation);
    }
    invocation->uses_counter = reaches_name(reader, invocation, &reached, "__COUNTER__");
    invocation->uses_pragma = reaches_name(reader, invocation, &reached, "_Pragma");
    invocation->passes_arguments = true;
    each (macro, reached)
        if (macro->quotes_or_pastes && !macro->is_compilers && !macro->is_word)
            invocation->passes_arguments = false;
}

static int compare_invocations(const void *a, const void *b) {
    return ORDER((*(struct invocation *const *)a)->begin, (*(struct invocation *const *)b)->begin);
}

static void add_named_invocation(struct reader *reader, const char *name, unsigned begin,
                                 unsigned end, unsigned order) {
    struct unit *unit = reader->unit;
    struct invocation *invocation = arena_make(reader->arena, struct invocation, .begin = begin,
                                               .end = end, .name = name, .order = order);
    const struct macro *macro = macros_find(reader, invocation->name);
    g_hash_table_insert(reader->invocation_ends, OFFSET_KEY(begin), GUINT_TO_POINTER(end));
    if (macro && macro->is_itself)
        return;
    invocation->is_compilers = !macro || macro->is_compilers;
    if (macro && macro->is_word)
        list_add(reader->arena, unit->words, invocation);
    else
        list_add(reader->arena, unit->invocations, invocation);
}

static void add_invocation(struct reader *reader, CXCursor cursor, unsigned order) {
    struct unit *unit = reader->unit;
    CXSourceRange extent = clang_getCursorExtent(cursor);
    unsigned begin = place_offset(reader, clang_getRangeStart(extent));
    unsigned end = place_offset(reader, clang_getRangeEnd(extent));
    if (begin == UINT_MAX || end == UINT_MAX || token_at(unit->source, begin)->begin != begin)
        return;
    add_named_invocation(reader, parse_text(reader->arena, clang_getCursorSpelling(cursor)), begin,
                         end, order);
}

/* Bit 0 of `stack` says whether the macro is defined, and the others what push_macro has saved. */
static guint64 after_directive(struct reader *reader, const struct directive *directive,
                               const char *name, guint64 stack) {
    if (unit_is_skipped(reader->unit, directive->begin))
        return stack;
    if (directive->kind == DIRECTIVE_DEFINE && g_str_equal(directive->operand, name)) {
        const char *text = reader->unit->source->text + directive->begin;
        return (stack & ~(guint64)1) | !g_str_has_prefix(text + strspn(text, "#%: \t"), "undef");
    }
    if (g_strcmp0(pragmas_macro_name(reader, directive), name) != 0)
        return stack;
    return g_str_equal(directive->operand, "pop_macro") ? stack >> 1 : stack << 1 | (stack & 1);
}

/* libclang forgets a macro at its #undef, and records no use of it once it has been restored. */
static void add_restored_invocations(struct reader *reader, const struct macro *macro) {
    const struct source *source = reader->unit->source;
    guint64 stack = 0;
    each (definition, macro->definitions)
        stack |= !cursor_is_in(definition->cursor, reader->parse.main_file);
    unsigned next = 0;
    bool is_restored = false;
    each_token (token, source, 0, source->size) {
        for (; next < source->directives.count && source->directives.at[next]->begin < token->begin;
             next++) {
            stack = after_directive(reader, source->directives.at[next], macro->name, stack);
            is_restored |= g_str_equal(source->directives.at[next]->operand, "pop_macro");
        }
        if (is_restored && (stack & 1) && token_is(source, token, macro->name) &&
            (!macro->is_function_like || token[1].sign == '(') &&
            !g_hash_table_contains(reader->invocation_ends, OFFSET_KEY(token->begin)))
            add_named_invocation(reader, macro->name, token->begin,
                                 (macro->is_function_like ? token_closer(token + 1) : token)->end,
                                 0);
    }
}

static void add_all_restored(struct reader *reader) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    each (directive, reader->unit->source->directives) {
        const char *name = pragmas_macro_name(reader, directive);
        struct macro *macro = name ? macros_find(reader, name) : NULL;
        if (macro && g_hash_table_add(seen, macro))
            add_restored_invocations(reader, macro);
    }
}

static void keep_outermost(struct reader *reader) {
    struct unit *unit = reader->unit;
    list_sort(unit->invocations, compare_invocations);
    list_sort(unit->words, compare_invocations);
    unsigned kept = 0, covered = 0;
    each (invocation, unit->invocations) {
        /* Words in the arguments of clang's macros are rewritten in place, but a macro there may
         * hold one too, so the whole is then expanded, with clang's macro kept. */
        if (invocation->begin < covered) {
            struct macro *inner = macros_find(reader, invocation->name);
            if (inner && macro_holds_word(reader, inner))
                unit->invocations.at[kept - 1]->must_expand |=
                    unit->invocations.at[kept - 1]->is_compilers;
            continue;
        }
        study(reader, invocation);
        covered = invocation->end;
        unit->invocations.at[kept++] = invocation;
    }
    unit->invocations.count = kept;
}

static void read_skipped(struct reader *reader) {
    struct unit *unit = reader->unit;
    CXSourceRangeList *list = clang_getSkippedRanges(reader->parse.unit, reader->parse.main_file);
    for (unsigned i = 0; i < list->count; i++)
        list_add(reader->arena, unit->skipped,
                 arena_make(reader->arena, struct range,
                            place_offset(reader, clang_getRangeStart(list->ranges[i])),
                            place_offset(reader, clang_getRangeEnd(list->ranges[i]))));
    clang_disposeSourceRangeList(list);
    struct source *source = unit->source;
    unsigned kept = 0;
    for (unsigned i = 0; i < source->token_count; i++)
        if (!unit_is_skipped(unit, source->tokens[i].begin))
            source->tokens[kept++] = source->tokens[i];
    source->tokens[kept] = source->tokens[source->token_count];
    source->token_count = kept;
}

static void read_line_marks(struct reader *reader) {
    struct source *source = reader->unit->source;
    each (directive, source->directives) {
        if (directive->kind != DIRECTIVE_LINE || unit_is_skipped(reader->unit, directive->begin))
            continue;
        struct line_mark *mark = arena_make(reader->arena, struct line_mark, directive->end, 0, "");
        CXString file;
        clang_getPresumedLocation(
            clang_getLocationForOffset(reader->parse.unit, reader->parse.main_file, directive->end),
            &file, &mark->line, NULL);
        mark->file = parse_text(reader->arena, file);
        list_add(reader->arena, source->marks, mark);
    }
}

static void add_inclusion(struct reader *reader, CXCursor cursor) {
    unsigned at = place_offset(reader, clang_getCursorLocation(cursor));
    CXFile file = clang_getIncludedFile(cursor);
    if (at == UINT_MAX || !file)
        return;
    const char *path = parse_text(reader->arena, clang_getFileName(file));
    const char *name = parse_text(reader->arena, clang_getCursorSpelling(cursor));
    struct range range = place_range(reader, cursor);
    bool is_quoted = reader->unit->source->text[range.end - 1] == '"';
    const char *operand = arena_format(reader->arena, is_quoted ? "\"%s\"" : "<%s>", name);
    list_add(reader->arena, reader->inclusions,
             arena_make(reader->arena, struct inclusion, at, path, operand));
}

static void add_header(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data) {
    struct reader *reader = data;
    unsigned at = depth ? place_offset(reader, stack[depth - 1]) : UINT_MAX;
    unsigned after = at == UINT_MAX ? 0 : list_search(reader->inclusions, at, at + 1);
    if (after && !g_hash_table_contains(reader->headers, file))
        g_hash_table_insert(reader->headers, file,
                            (char *)reader->inclusions.at[after - 1]->operand);
}

const char *macros_header_of(const struct reader *reader, CXCursor declaration) {
    CXFile file = NULL;
    unsigned at = 0;
    clang_getExpansionLocation(clang_getCursorLocation(declaration), &file, NULL, NULL, &at);
    if (!clang_File_isEqual(file, reader->parse.main_file))
        return g_hash_table_lookup(reader->headers, file);
    const char *operand = seams_before(reader->unit->source, at)->operand;
    return operand && *operand && !g_str_has_suffix(operand, ".c\"") ? operand : NULL;
}

void macros_read(struct reader *reader) {
    read_skipped(reader);
    read_line_marks(reader);
    for (unsigned i = 0; i < reader->top_level->len; i++)
        if (CURSOR_AT(reader->top_level, i).kind == CXCursor_MacroDefinition)
            add_definition(reader, CURSOR_AT(reader->top_level, i), i);
    for (unsigned i = 0; i < reader->top_level->len; i++)
        if (CURSOR_AT(reader->top_level, i).kind == CXCursor_InclusionDirective)
            add_inclusion(reader, CURSOR_AT(reader->top_level, i));
    for (unsigned i = 0; i < reader->top_level->len; i++)
        if (CURSOR_AT(reader->top_level, i).kind == CXCursor_MacroExpansion)
            add_invocation(reader, CURSOR_AT(reader->top_level, i), i);
    add_all_restored(reader);
    keep_outermost(reader);
    clang_getInclusions(reader->parse.unit, add_header, reader);
}
