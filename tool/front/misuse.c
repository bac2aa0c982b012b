/* Errors that only libclang's view shows: bad syntax, and words used as names. */
#include "front/reader.h"

#include "base/token.h"

enum { FIRST_WITH_DEFER = 22 }; /* the version of libclang */

static struct diagnostic *error_at(struct reader *reader, CXSourceLocation location,
                                   const char *message) {
    CXFile file = NULL;
    unsigned offset = 0;
    clang_getFileLocation(location, &file, NULL, NULL, &offset);
    const struct source *source =
        parse_file_source(&reader->parse, reader->arena, reader->unit->source, file);
    if (!source)
        return unit_error(reader->unit, 0, "%s", message);
    return diag_error(reader->unit->diagnostics, source, offset, "%s", message);
}

static void advise_on_name(struct diagnostic *error, const char *word) {
    diag_fix(error,
             "rename it; or include its header before <cawait.h>; or include <cawait/runtime.h> "
             "and write 'caw_%s' for the word",
             word);
}

/* The words with no parentheses can vanish from a declaration without any error from clang. */
static bool is_used_as_name(struct reader *reader, CXCursor invocation, const char *word) {
    CXFile file = NULL;
    unsigned begin = 0;
    size_t size = 0;
    clang_getFileLocation(clang_getCursorLocation(invocation), &file, NULL, NULL, &begin);
    const char *text = clang_getFileContents(reader->parse.unit, file, &size);
    if (namesakes_include(reader, file, begin, word))
        return false;
    size_t after = begin + strlen(word), before = begin;
    while (after < size && g_ascii_isspace(text[after]))
        after++;
    while (before > 0 && (text[before - 1] == ' ' || text[before - 1] == '\t'))
        before--;
    size_t line = before;
    while (line > 0 && text[line - 1] != '\n')
        line--;
    if (after + 1 >= size || text[line + strspn(text + line, " \t")] == '#')
        return false;
    bool is_argument =
        strchr(",)", text[after]) && (before == line || strchr("(,", text[before - 1]));
    /* Nothing but a macro can take a word for its argument. */
    if (is_argument &&
        (unit_invocation_at(reader->unit,
                            place_offset(reader, clang_getCursorLocation(invocation))) ||
         !parse_has_error(&reader->parse, "")))
        return false;
    bool is_member = (before > 1 && memcmp(text + before - 2, "->", 2) == 0) ||
                     (before > 0 && text[before - 1] == '.');
    bool is_subscripted = text[after] == '[' && text[after + 1] != '[';
    return is_member || is_subscripted || strchr(";,=).:?]", text[after]) ||
           memcmp(text + after, "->", 2) == 0;
}

bool misuse_report_names(struct reader *reader) {
    bool found = false;
    for (unsigned i = 0; i < reader->top_level->len; i++) {
        CXCursor cursor = CURSOR_AT(reader->top_level, i);
        if (cursor.kind != CXCursor_MacroExpansion)
            continue;
        const char *word = parse_text(reader->arena, clang_getCursorSpelling(cursor));
        const struct macro *macro = g_hash_table_lookup(reader->macros, word);
        if (!macro || !g_strv_contains(SHORT_WORDS, word))
            continue;
        CXCursor definition = clang_getCursorReferenced(cursor);
        CXFile file = NULL;
        clang_getFileLocation(clang_getCursorLocation(definition), &file, NULL, NULL, NULL);
        const char *path = parse_text(reader->arena, clang_getFileName(file));
        if (!g_str_has_prefix(path, reader->our_directory) ||
            clang_Cursor_isMacroFunctionLike(definition) || !is_used_as_name(reader, cursor, word))
            continue;
        found = true;
        advise_on_name(
            error_at(reader, clang_getCursorLocation(cursor),
                     arena_format(reader->arena,
                                  "'%s' is a word of cawait, and is used here as a name", word)),
            word);
    }
    return found;
}

/* `int yield(int x)` and `p->generator(1)`: a word with parentheses after a type or a dot. */
static const char *word_used_as_name(struct reader *reader, CXSourceLocation location) {
    CXFile file = NULL;
    unsigned offset = 0;
    clang_getExpansionLocation(location, &file, NULL, NULL, &offset);
    const struct source *source =
        parse_file_source(&reader->parse, reader->arena, reader->unit->source, file);
    const struct token *token = source ? token_at(source, offset) : NULL;
    if (!token || token->kind != TOKEN_NAME || !namesakes_is_in_place_of_name(source, token))
        return NULL;
    const char *word = token_text(reader->arena, source, token);
    bool is_word = g_strv_contains(SHORT_WORDS, word) &&
                   g_hash_table_contains(reader->macros, word) &&
                   !namesakes_include(reader, file, offset, word);
    return is_word ? word : NULL;
}

static bool is_at_foreach(struct reader *reader, CXSourceLocation location) {
    const struct unit *unit = reader->unit;
    unsigned at = place_offset(reader, location), index = list_search(unit->words, begin, at);
    return index < unit->words.count && unit->words.at[index]->begin == at &&
           g_str_has_suffix(unit->words.at[index]->name, "foreach");
}

static bool is_in_foreach(struct reader *reader, CXSourceLocation location) {
    unsigned at = place_offset(reader, location);
    each (word, reader->unit->words)
        if (word->begin <= at && at < word->end && g_str_has_suffix(word->name, "foreach"))
            return true;
    return false;
}

static bool follows_await(struct reader *reader, CXSourceLocation location) {
    const struct source *source = reader->unit->source;
    const struct token *before = token_before(source, place_offset(reader, location));
    return before && token_is(source, before, "await");
}

/* `caw_with_shield() { ... }`, where clang's advice would compile and cover the outer block. */
static bool is_at_with_block(struct reader *reader, CXSourceLocation location) {
    unsigned at = place_offset(reader, location);
    each (invocation, reader->unit->invocations)
        if (invocation->begin <= at && at <= invocation->end &&
            g_str_has_prefix(invocation->name, "caw_with_"))
            return token_at(reader->unit->source, invocation->end)->sign == '{';
    return false;
}

static bool is_in_list_of_calls(struct reader *reader, CXSourceLocation location) {
    const struct invocation *invocation =
        unit_invocation_at(reader->unit, place_offset(reader, location));
    return invocation &&
           g_strv_contains((const char *const[]){"caw_all", "caw_race", "caw_select", NULL},
                           invocation->name);
}

/* `yield 1;` */
static const char *word_without_parentheses(struct reader *reader, const char *message) {
    for (const char *const *word = SHORT_WORDS; *word; word++)
        if (g_hash_table_contains(reader->macros, *word) &&
            strstr(message, arena_format(reader->arena, "undeclared identifier '%s'", *word)))
            return *word;
    return NULL;
}

static bool report_habit(struct reader *reader, CXSourceLocation location, const char *message) {
    const char *word = word_without_parentheses(reader, message);
    if (word)
        diag_fix(
            error_at(reader, location, arena_format(reader->arena, "'%s' needs parentheses", word)),
            "write '%s(...)'", word);
    else if (is_at_foreach(reader, location) && follows_await(reader, location))
        diag_fix(error_at(reader, location, "a loop cannot be the operand of 'await'"),
                 "write 'await_foreach', as one word");
    else if (strstr(message, "auto") && strstr(message, "initializer list") &&
             is_in_foreach(reader, location))
        diag_fix(error_at(reader, location, "the type of this loop's variable cannot be deduced"),
                 "write the type that the generator yields");
    else if (strstr(message, "expected ';'") && is_at_with_block(reader, location))
        diag_fix(error_at(reader, location, "a 'caw_with_' statement takes no block"),
                 "move it inside the braces, with a ';': it lasts until the end of the block that "
                 "it is in");
    else if (strstr(message, "(**)(struct caw__") &&
             g_str_has_suffix(message, "incompatible type 'void'"))
        diag_fix(error_at(reader, location, "a generator's handle is needed here"),
                 "make one with 'caw_new(g(args))'");
    else
        return false;
    return true;
}

static unsigned libclang_major(struct reader *reader) {
    const char *version = strstr(parse_text(reader->arena, clang_getClangVersion()), "version ");
    return version ? (unsigned)strtoul(version + strlen("version "), NULL, 10) : 0;
}

/* To a parser that lacks the keyword, `_Defer (void)f();` is a call with an error in it. */
static bool is_about_c2y_defer(struct reader *reader, CXSourceLocation location,
                               const char *message) {
    if (strstr(message, "'stddefer.h' file not found"))
        return true;
    if (libclang_major(reader) >= FIRST_WITH_DEFER &&
        g_hash_table_contains(reader->macros, "__STDC_DEFER_TS25755__"))
        return false;
    const struct source *source = reader->unit->source;
    const struct token *before = token_before(source, place_offset(reader, location));
    return strstr(message, "'_Defer'") || place_spells(reader, location, "_Defer") ||
           (before && before > source->tokens && before->sign == '(' &&
            token_is(source, before - 1, "_Defer"));
}

static void report_c2y_defer(struct reader *reader, CXSourceLocation location) {
    unsigned major = libclang_major(reader);
    if (major >= FIRST_WITH_DEFER) {
        diag_fix(error_at(reader, location, "C2y's 'defer' is not turned on"), "pass -fdefer-ts");
        return;
    }
    const char *message = arena_format(
        reader->arena, "C2y's 'defer' needs libclang %d, and this cawait was built with %u",
        FIRST_WITH_DEFER, major);
    diag_fix(error_at(reader, location, message),
             "write the 'defer' of <cawait.h>, without <stddefer.h>; or build cawait with "
             "-DCAWAIT_LLVM_VERSION=%d",
             FIRST_WITH_DEFER);
}

static void report_parse_error(struct reader *reader, CXDiagnostic diagnostic) {
    CXSourceLocation location = clang_getDiagnosticLocation(diagnostic);
    const char *message = parse_text(reader->arena, clang_getDiagnosticSpelling(diagnostic));
    if (is_about_c2y_defer(reader, location, message)) {
        report_c2y_defer(reader, location);
        return;
    }
    if (report_habit(reader, location, message))
        return;
    const char *word = word_used_as_name(reader, location);
    if (word)
        message = arena_format(reader->arena,
                               "'%s' is a word of cawait, and is used here as a name", word);
    struct diagnostic *error = error_at(reader, location, message);
    if (word)
        advise_on_name(error, word);
    else if (strstr(message, "expected expression") && is_at_foreach(reader, location))
        diag_fix(error, "the loop must declare its variable, as in 'foreach (T x, g(args))'");
    else if (strstr(message, "expected expression") && is_in_list_of_calls(reader, location))
        diag_fix(error, "each operand is 'f(args)' or 'dest = f(args)'; declare any dest in front");
    else if (strstr(message, "incomplete") && strstr(message, "_co'"))
        diag_fix(error, "a frame can be used after its coroutine's definition or generated header");
    else if (!g_hash_table_contains(reader->macros, "await") &&
             (strstr(message, "'async'") || strstr(message, "'await'")))
        diag_fix(error, "#include <cawait.h>");
}

void misuse_report_parse_errors(struct reader *reader) {
    for (unsigned i = 0; i < clang_getNumDiagnostics(reader->parse.unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(reader->parse.unit, i);
        if (parse_is_error(diagnostic))
            report_parse_error(reader, diagnostic);
        clang_disposeDiagnostic(diagnostic);
    }
}
