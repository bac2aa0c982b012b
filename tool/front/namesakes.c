/* Lets a header that follows <cawait.h> use a short word as a name, as libpq's does with `async`.
 *
 * Only the main file can be edited, and one #include there may lead both to such a header and to
 * one of the user's that means the word. So the edit makes the word a name for the length of that
 * #include, and lists the exceptions: the depths of inclusion at which it is the word, or single
 * lines where both kinds of header lie at one depth. <cawait/keywords.h> looks them up. If the
 * headers change, an exception that no longer fits leaves a stray name, which does not compile.
 *
 * In a header that has been spliced into the main file, the word is a name between its #includes.
 */
#include "front/reader.h"

#include "base/seams.h"
#include "base/token.h"

#include <limits.h>

#define NAME_FLAG "CAW__NAME_"

const char *const SHORT_WORDS[] = {"async",      "generator",  "await",   "defer",         "yield",
                                   "yield_recv", "yield_from", "foreach", "await_foreach", NULL};
enum { ASYNC, GENERATOR, AWAIT, DEFER, YIELD, YIELD_RECV, YIELD_FROM, FOREACH };
enum { WORD_COUNT = G_N_ELEMENTS(SHORT_WORDS) - 1 };

/* A macro invocation in a header that comes to a word. */
struct use {
    unsigned word, first_line, last_line;
    bool is_name;
};

struct header {
    CXFile file;
    unsigned names; /* a bit for each word that it uses as a name */
    unsigned words; /* and for each that it surely uses as the word */
    LIST(struct use) uses;
};

/* One reading of a header, for which an #include of the main file is to blame. */
struct visit {
    struct header *header;
    const struct directive *include;
    unsigned level;
};

struct search {
    struct reader *reader;
    bool follows_words;
    unsigned names;      /* of all headers */
    GHashTable *headers; /* by file */
    LIST(struct visit) visits;
};

static bool is_one_of(const struct source *source, const struct token *token,
                      const char *const *texts) {
    while (*texts && !token_is(source, token, *texts))
        texts++;
    return *texts != NULL;
}

static bool has_sign(const struct token *token, const char *signs) {
    return token->sign && strchr(signs, token->sign);
}

bool namesakes_is_in_place_of_name(const struct source *source, const struct token *word) {
    static const char *const may_precede[] = {"else",  "do",     "return",  "static",
                                              "async", "defer",  "inline",  "extern",
                                              "await", "_Defer", "typedef", NULL};
    return word > source->tokens &&
           (word[-1].sign == '.' || word[-1].is_arrow ||
            (word[-1].kind == TOKEN_NAME && !is_one_of(source, word - 1, may_precede)));
}

/* `DECLARE(async, f)` says nothing either way. */
static bool is_macro_argument(struct reader *reader, const struct source *source,
                              const struct token *word) {
    if (word == source->tokens || !has_sign(word - 1, "(,") || !has_sign(word + 1, ",)"))
        return false;
    const struct token *open = word;
    for (int depth = 1; depth && open > source->tokens;) {
        open--;
        depth += has_sign(open, ")]}") - has_sign(open, "([{");
    }
    return open > source->tokens && open->sign == '(' &&
           g_hash_table_contains(reader->macros, token_text(reader->arena, source, open - 1));
}

/* `async int f(void);` and `generator(int) void g(void);` */
static bool marks_declaration(const struct source *source, const struct token *token,
                              unsigned word) {
    if (word > GENERATOR || (word == GENERATOR && token[1].sign != '('))
        return false;
    const struct token *last = word == ASYNC ? token : token_closer(token + 1);
    return last->kind != TOKEN_END && last[1].kind == TOKEN_NAME &&
           !g_str_has_prefix(source->text + last[1].begin, "__") &&
           (last[2].kind == TOKEN_NAME || last[2].sign == '*' ||
            token_is(source, last + 1, "generator"));
}

/* `await f()`, `defer {` and `foreach (T x, g()) {` */
static bool marks_statement(const struct source *source, const struct token *token, unsigned word) {
    if (word < AWAIT || namesakes_is_in_place_of_name(source, token))
        return false;
    if (word <= DEFER)
        return token[1].sign == '{' || (token[1].kind == TOKEN_NAME &&
                                        !g_str_has_prefix(source->text + token[1].begin, "__"));
    return word >= FOREACH && token[1].sign == '(' && token[2].kind == TOKEN_NAME &&
           (token[3].kind == TOKEN_NAME || token[3].sign == '*') && token > source->tokens &&
           has_sign(token - 1, "{};):");
}

static bool is_name(struct reader *reader, const struct source *source, const struct token *token,
                    unsigned word) {
    const struct token *next = token + 1;
    bool follows_type = namesakes_is_in_place_of_name(source, token) ||
                        (token > source->tokens && token[-1].sign == '*' && word != AWAIT);
    if (word != ASYNC && word != AWAIT && word != DEFER)
        return next->sign == '(' && follows_type;
    if (follows_type)
        return next->kind != TOKEN_END || token[-1].kind != TOKEN_NAME;
    if (is_macro_argument(reader, source, token) || (next->sign == '[' && next[1].sign == '['))
        return false;
    if (word == ASYNC) /* as the word, it is followed by a type and a declarator */
        return next->kind == TOKEN_PUNCTUATOR ||
               (next->kind == TOKEN_NAME && has_sign(next + 1, ";,)="));
    return has_sign(next, ";,=).:?[]}>");
}

struct evidence {
    unsigned names, marks;
};

static void weigh_tokens(struct reader *reader, const struct source *source, struct range text,
                         struct evidence *evidence) {
    each_token (token, source, text.begin, text.end)
        for (unsigned word = 0; token->kind == TOKEN_NAME && word < WORD_COUNT; word++) {
            if (!token_is(source, token, SHORT_WORDS[word]))
                continue;
            if (marks_declaration(source, token, word) || marks_statement(source, token, word))
                evidence->marks |= 1u << word;
            else if (is_name(reader, source, token, word))
                evidence->names |= 1u << word;
        }
}

static void weigh_definition(struct reader *reader, const struct source *source,
                             const struct directive *directive, struct evidence *evidence) {
    const char *text = source->text + directive->begin;
    size_t length = directive->end - directive->begin;
    const char *keyword = g_strstr_len(text, (gssize)length, "define");
    if (!keyword)
        return;
    char *copy = arena_copy(reader->arena, keyword, length - (size_t)(keyword - text));
    struct source *definition = source_from_text(reader->arena, "", copy);
    if (definition->token_count < 3)
        return;
    definition->tokens[1].kind = TOKEN_LITERAL; /* the macro's name is no type */
    weigh_tokens(reader, definition, (struct range){definition->tokens[2].begin, definition->size},
                 evidence);
}

static void weigh_text(struct reader *reader, const struct source *source, struct range text,
                       struct evidence *evidence) {
    weigh_tokens(reader, source, text, evidence);
    each_between (directive, source->directives, text.begin, text.end)
        if (directive->kind == DIRECTIVE_DEFINE)
            weigh_definition(reader, source, directive, evidence);
}

/* Skipped text counts, since the final compiler may read it. */
static struct evidence weigh_file(struct reader *reader, CXFile file) {
    size_t size = 0;
    const char *text = clang_getFileContents(reader->parse.unit, file, &size);
    bool has_words = false;
    for (const char *const *word = SHORT_WORDS; text && *word && !has_words; word++)
        has_words = memmem(text, size, *word, strlen(*word)) != NULL;
    struct evidence evidence = {0};
    if (!has_words)
        return evidence;
    const struct source *source = parse_file_source(&reader->parse, reader->arena, NULL, file);
    weigh_text(reader, source, (struct range){0, source->size}, &evidence);
    evidence.names &= ~evidence.marks;
    if (evidence.marks >> GENERATOR & 1)
        evidence.marks |= 1u << YIELD | 1u << YIELD_RECV | 1u << YIELD_FROM;
    return evidence;
}

/* NULL for one inside a declaration, whose text counts as the main file's. */
static const struct directive *original_include(const struct reader *reader, unsigned at) {
    const struct unit *unit = reader->unit;
    unsigned after = list_search(unit->items, begin, at + 1);
    if (at == UINT_MAX || (after && at < unit->items.at[after - 1]->end))
        return NULL;
    const struct source *source = source_original(unit->source, &at);
    unsigned index = list_search(source->directives, end, at + 1);
    return index < source->directives.count ? source->directives.at[index] : NULL;
}

static void add_visit(struct search *search, CXFile file, unsigned level, CXSourceLocation cause) {
    struct reader *reader = search->reader;
    const struct directive *include = original_include(reader, place_offset(reader, cause));
    if (!include || clang_File_isEqual(file, reader->parse.main_file))
        return;
    struct header *header = g_hash_table_lookup(search->headers, file);
    if (!header) {
        struct evidence evidence = weigh_file(reader, file);
        header =
            arena_make(reader->arena, struct header, file, evidence.names, evidence.marks, {0});
        g_hash_table_insert(search->headers, file, header);
        search->names |= header->names;
    }
    list_add(reader->arena, search->visits,
             arena_make(reader->arena, struct visit, header, include, level));
}

static void add_inclusion(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data) {
    struct search *search = data;
    const struct reader *reader = search->reader;
    const char *path = parse_text(reader->arena, clang_getFileName(file));
    bool is_ours = g_str_has_prefix(path, reader->our_directory);
    if (depth && !is_ours && search->follows_words)
        add_visit(search, file, depth, stack[depth - 1]);
    if (!is_ours || !g_str_has_suffix(path, "/keywords.h"))
        return;
    search->follows_words = true;
    /* The rest of each header that led here follows the words too. */
    for (unsigned i = 0; i + 1 < depth; i++) {
        clang_getFileLocation(stack[i], &file, NULL, NULL, NULL);
        add_visit(search, file, depth - 1 - i, stack[depth - 1]);
    }
}

static struct header *header_of(const struct search *search, CXCursor cursor) {
    CXFile file = NULL;
    clang_getFileLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, NULL);
    return g_hash_table_lookup(search->headers, file);
}

static void add_uses(struct search *search, struct header *header, CXCursor invocation) {
    struct reader *reader = search->reader;
    struct macro *macro =
        macros_find(reader, parse_text(reader->arena, clang_getCursorSpelling(invocation)));
    const struct header *definer = header_of(search, clang_getCursorReferenced(invocation));
    unsigned names = header->names | (definer ? definer->names : 0);
    unsigned words = header->words | (definer ? definer->words : 0);
    for (unsigned word = 0; macro && word < WORD_COUNT; word++) {
        if (!(search->names >> word & 1) || !macro_reaches(reader, macro, SHORT_WORDS[word]))
            continue;
        /* A call such as `yield(1)` may be of another header's function. */
        bool is_name = (names >> word & 1) || (word > GENERATOR && !(words >> word & 1));
        struct use *use = arena_make(reader->arena, struct use, .word = word, .is_name = is_name);
        CXSourceRange extent = clang_getCursorExtent(invocation);
        clang_getPresumedLocation(clang_getRangeStart(extent), NULL, &use->first_line, NULL);
        clang_getPresumedLocation(clang_getRangeEnd(extent), NULL, &use->last_line, NULL);
        list_add(reader->arena, header->uses, use);
    }
}

static unsigned names_of(const struct header *header) {
    unsigned names = header->names;
    each (use, header->uses)
        names |= (unsigned)use->is_name << use->word;
    return names;
}

enum rivalry { NO_RIVAL, RIVAL_AT_LEVEL, RIVAL_ON_LINE };

/* How near to this use of a word the same #include has it as a name. */
static enum rivalry find_rival(const struct search *search, const struct visit *visit,
                               const struct use *use) {
    enum rivalry found = NO_RIVAL;
    each (other, search->visits) {
        if (other->include != visit->include || other->level != visit->level ||
            !(names_of(other->header) >> use->word & 1))
            continue;
        found = RIVAL_AT_LEVEL;
        each (rival, other->header->uses)
            if (rival->is_name && rival->word == use->word && rival->first_line <= use->last_line &&
                use->first_line <= rival->last_line)
                return RIVAL_ON_LINE;
    }
    return found;
}

static void add_flag(GPtrArray *flags, const char *flag) {
    if (!g_ptr_array_find_with_equal_func(flags, flag, g_str_equal, NULL))
        g_ptr_array_add(flags, (char *)flag);
}

static void add_name_flags(struct arena *arena, unsigned names, GPtrArray *flags) {
    for (unsigned word = 0; word < WORD_COUNT; word++)
        if (names >> word & 1)
            add_flag(flags, arena_format(arena, NAME_FLAG "%s", SHORT_WORDS[word]));
}

/* False if the word and the name cannot be told apart. */
static bool add_exception(const struct search *search, const struct visit *visit,
                          const struct use *use, unsigned depth, GPtrArray *flags) {
    struct arena *arena = search->reader->arena;
    const char *level =
        arena_format(arena, "CAW__WORD_%s_%u", SHORT_WORDS[use->word], depth + visit->level);
    enum rivalry rivalry = find_rival(search, visit, use);
    if (rivalry == NO_RIVAL)
        add_flag(flags, level);
    for (unsigned line = use->first_line; rivalry && line <= use->last_line; line++)
        add_flag(flags, arena_format(arena, "%s_%u", level, line));
    return rivalry != RIVAL_ON_LINE;
}

/* The macros to define around an #include. With none, each name is reported as a misuse. */
static void find_flags(const struct search *search, const struct directive *include, unsigned depth,
                       GPtrArray *flags) {
    struct reader *reader = search->reader;
    unsigned names = 0;
    each (visit, search->visits)
        names |= visit->include == include ? names_of(visit->header) : 0;
    add_name_flags(reader->arena, names, flags);
    each (visit, search->visits)
        each (use, visit->header->uses)
            if (visit->include == include && !use->is_name && (names >> use->word & 1) &&
                !add_exception(search, visit, use, depth, flags)) {
                g_ptr_array_set_size(flags, 0);
                return;
            }
    each (visit, search->visits)
        if (visit->include == include)
            g_hash_table_insert(reader->shared_words, visit->header->file,
                                GUINT_TO_POINTER(names_of(visit->header)));
}

static void add_edit(struct reader *reader, edit_list *edits, unsigned at, GString *text) {
    unsigned start = 0;
    const struct source *original = source_original(reader->unit->source, &start);
    g_string_append_printf(text, "#line %u\n", source_position(original, at).line);
    list_add(reader->arena, *edits,
             edit_new(reader->arena, at, at, arena_take(reader->arena, text)));
}

#define ASK "#undef CAW__WORD\n#define CAW__WORD CAW__WORD_OR_NAME\n"
#define STOP_ASKING "#undef CAW__WORD\n#define CAW__WORD CAW__ALWAYS_WORD\n"

static bool append_flags(const GPtrArray *flags, GString *before, GString *after) {
    for (unsigned i = 0; i < flags->len; i++) {
        g_string_append_printf(before, "#define %s ~, 1\n", (char *)flags->pdata[i]);
        g_string_append_printf(after, "#undef %s\n", (char *)flags->pdata[i]);
    }
    return flags->len;
}

static bool append_flags_at(const struct search *search, const struct directive *include,
                            unsigned depth, GString *before, GString *after) {
    g_autoptr(GPtrArray) flags = g_ptr_array_new();
    find_flags(search, include, depth, flags);
    return append_flags(flags, before, after);
}

static void surround(const struct search *search, const struct directive *include,
                     edit_list *edits) {
    g_autoptr(GString) before = g_string_new(ASK);
    g_autoptr(GString) after = g_string_new(STOP_ASKING);
    /* Of the compilers, only clang counts a spliced header as a level: see emit/seams.c. */
    const struct source *original = source_original(search->reader->unit->source, &(unsigned){0});
    unsigned depth = seams_before(original, include->begin)->depth;
    if (depth) {
        g_string_append(before, "#if __INCLUDE_LEVEL__\n");
        append_flags_at(search, include, depth, before, after);
        g_string_append(before, "#else\n");
    }
    if (!append_flags_at(search, include, 0, before, after))
        return;
    g_string_append(before, depth ? "#endif\n" : "");
    add_edit(search->reader, edits, include->begin, g_steal_pointer(&before));
    add_edit(search->reader, edits, include->end, g_steal_pointer(&after));
}

/* Notes in `shared_words`, by seam, the names of the spliced header whose text follows. */
static void weigh_spliced(struct reader *reader, const struct source *source) {
    LIST(struct evidence) open = {0}, by_seam = {0};
    list_add(reader->arena, open, arena_make(reader->arena, struct evidence, 0));
    for (unsigned i = 0; i + 1 < source->seams.count; i++) {
        const struct seam *seam = source->seams.at[i];
        if (seam->kind == SEAM_ENTER)
            list_add(reader->arena, open, arena_make(reader->arena, struct evidence, 0));
        open.count = seam->depth + 1;
        list_add(reader->arena, by_seam, list_last(open));
        if (seam->depth)
            weigh_text(reader, source, (struct range){seam->end, source->seams.at[i + 1]->begin},
                       list_last(open));
    }
    for (unsigned i = 0; i < by_seam.count; i++)
        g_hash_table_insert(reader->shared_words, (void *)source->seams.at[i],
                            GUINT_TO_POINTER(by_seam.at[i]->names & ~by_seam.at[i]->marks));
}

static void name_in_text(struct reader *reader, unsigned names, struct range text,
                         edit_list *starts, edit_list *ends) {
    if (!names || text.begin >= text.end)
        return;
    g_autoptr(GPtrArray) flags = g_ptr_array_new();
    add_name_flags(reader->arena, names, flags);
    GString *before = g_string_new(ASK), *after = g_string_new(STOP_ASKING);
    append_flags(flags, before, after);
    add_edit(reader, starts, text.begin, before);
    add_edit(reader, ends, text.end, after);
}

static void name_in_spliced(struct reader *reader, edit_list *starts, edit_list *ends) {
    const struct source *source = source_original(reader->unit->source, &(unsigned){0});
    weigh_spliced(reader, source);
    unsigned next = 0;
    for (unsigned i = 0; i + 1 < source->seams.count; i++) {
        const struct seam *seam = source->seams.at[i];
        unsigned names = GPOINTER_TO_UINT(g_hash_table_lookup(reader->shared_words, seam));
        unsigned begin = seam->end, end = source->seams.at[i + 1]->begin;
        for (; next < reader->inclusions.count; next++) {
            const struct directive *include =
                original_include(reader, reader->inclusions.at[next]->at);
            if (include && include->begin >= end)
                break;
            if (!include || include->begin < begin)
                continue;
            name_in_text(reader, names, (struct range){begin, include->begin}, starts, ends);
            begin = include->end;
        }
        name_in_text(reader, names, (struct range){begin, end}, starts, ends);
    }
}

edit_list namesakes_edits(struct reader *reader) {
    struct search search = {.reader = reader, .headers = arena_addresses(reader->arena)};
    clang_getInclusions(reader->parse.unit, add_inclusion, &search);
    edit_list edits = {0}, starts = {0};
    if (search.follows_words)
        name_in_spliced(reader, &starts, &edits);
    for (unsigned i = 0; search.names && i < reader->top_level->len; i++) {
        CXCursor cursor = CURSOR_AT(reader->top_level, i);
        struct header *header =
            cursor.kind == CXCursor_MacroExpansion ? header_of(&search, cursor) : NULL;
        if (header)
            add_uses(&search, header, cursor);
    }
    const struct directive *done = NULL;
    each (visit, search.visits) {
        if (search.names && visit->include != done)
            surround(&search, visit->include, &edits);
        done = visit->include;
    }
    each (start, starts) /* where one stretch ends and another starts, the end comes first */
        list_add(reader->arena, edits, start);
    return edits;
}

void namesakes_drop_names(struct unit *unit) {
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    unsigned kept = 0, done = 0;
    each (word, unit->words) {
        each_between (directive, unit->source->directives, done, word->begin) {
            if (!g_str_has_prefix(directive->operand, NAME_FLAG))
                continue;
            const char *name = directive->operand + strlen(NAME_FLAG);
            if (g_str_has_prefix(unit->source->text + directive->begin, "#define"))
                g_hash_table_add(names, (char *)name);
            else
                g_hash_table_remove(names, name);
        }
        done = word->begin;
        if (!g_hash_table_contains(names, word->name))
            unit->words.at[kept++] = word;
    }
    unit->words.count = kept;
}

bool namesakes_include(const struct reader *reader, CXFile file, unsigned at, const char *word) {
    const void *key = file;
    if (clang_File_isEqual(file, reader->parse.main_file)) {
        const struct source *original = source_original(reader->unit->source, &at);
        key = seams_before(original, at);
    }
    unsigned names = GPOINTER_TO_UINT(g_hash_table_lookup(reader->shared_words, key));
    for (unsigned i = 0; i < WORD_COUNT; i++)
        if (g_str_equal(word, SHORT_WORDS[i]))
            return names >> i & 1;
    return false;
}
