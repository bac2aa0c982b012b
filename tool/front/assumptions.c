/* Finds the macros that the output depends on, so that a build in which they differ stops.
 *
 * There are three kinds: those that we expand; those that give a type which we write again; and
 * those that stay, but whose other definitions could change what we know of variables and jumps. A
 * macro that the file itself defines without any condition cannot differ. */
#include "front/landmarks.h"

#include "base/token.h"
#include "front/impersonation.h"

/* They tell C libraries apart, and then the targets that a library's own constants depend on. */
static const char *const LIBRARIES[] = {"__GLIBC__", "__NEWLIB__", "__APPLE__", "_WIN32", NULL};
static const char *const TARGETS[] = {"__linux__",   "__LP64__", "__x86_64__", "__i386__",
                                      "__aarch64__", "__arm__",  "__riscv",    NULL};

struct definition {
    const struct source *file; /* NULL on the command line */
    unsigned at;
    const struct source *text; /* from its name on */
    bool is_in_main_file;
};

static struct definition read_definition(struct reader *reader, CXCursor cursor) {
    CXToken *tokens = NULL;
    unsigned count = 0, end = 0;
    CXTranslationUnit unit = reader->parse.unit;
    struct definition definition = {0};
    CXFile file = NULL;
    clang_getFileLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, &definition.at);
    definition.file = file ? macros_file_source(reader, file) : NULL;
    definition.is_in_main_file = definition.file == reader->unit->source;
    GString *text = g_string_new(NULL);
    clang_tokenize(unit, clang_getCursorExtent(cursor), &tokens, &count);
    for (unsigned i = 0, begin = 0; i < count; i++) {
        CXSourceRange extent = clang_getTokenExtent(unit, tokens[i]);
        clang_getFileLocation(clang_getRangeStart(extent), NULL, NULL, NULL, &begin);
        if (clang_getTokenKind(tokens[i]) == CXToken_Comment)
            continue;
        const char *written = parse_text(reader->arena, clang_getTokenSpelling(unit, tokens[i]));
        /* A token that follows a line splice starts with it. */
        bool is_apart = i && begin != end;
        for (; *written == '\\' && g_ascii_isspace(written[1]); written = strchr(written, '\n') + 1)
            continue;
        g_string_append_printf(text, "%s%s", is_apart ? " " : "", written);
        clang_getFileLocation(clang_getRangeEnd(extent), NULL, NULL, NULL, &end);
    }
    clang_disposeTokens(unit, tokens, count);
    impersonation_restore(text->str);
    definition.text = source_from_text(reader->arena, "", arena_take(reader->arena, text));
    return definition;
}

/* The one in force at the site; its text is NULL if there is none. */
static struct definition definition_at(struct reader *reader, const struct macro *macro,
                                       const struct invocation *site) {
    for (unsigned i = macro->definitions.count; i--;)
        if (macro->definitions.at[i]->order < site->order)
            return read_definition(reader, macro->definitions.at[i]->cursor);
    return (struct definition){0};
}

typedef LIST(const struct directive) directive_list;

struct condition {
    const struct directive *directive;
    const struct condition *earlier;
};

static void link_conditions(struct reader *reader, const struct source *file) {
    const struct condition *open = NULL;
    each (directive, file->directives) {
        if (directive->kind == DIRECTIVE_IF || directive->kind == DIRECTIVE_ELIF) {
            open = arena_make(reader->arena, struct condition, directive, open);
        } else if (directive->kind == DIRECTIVE_ENDIF) {
            while (open && open->directive->kind != DIRECTIVE_IF)
                open = open->earlier;
            open = open ? open->earlier : NULL;
        }
        g_hash_table_insert(reader->conditions, (void *)directive, (void *)open);
    }
}

/* The #if and #elif lines that lead to a place. */
static directive_list conditions_of(struct reader *reader, const struct source *file, unsigned at) {
    directive_list found = {0};
    unsigned count = list_search(file->directives, begin, at);
    if (!count)
        return found;
    if (!reader->conditions)
        reader->conditions = arena_addresses(reader->arena);
    if (!g_hash_table_contains(reader->conditions, file->directives.at[0]))
        link_conditions(reader, file);
    for (const struct condition *open =
             g_hash_table_lookup(reader->conditions, file->directives.at[count - 1]);
         open; open = open->earlier)
        list_add(reader->arena, found, open->directive);
    return found;
}

static unsigned item_of(const struct unit *unit, const struct invocation *site) {
    return MAX(list_search(unit->items, begin, site->begin + 1), 1) - 1;
}

static bool is_news(struct reader *reader, const char *fact) {
    return g_hash_table_add(reader->assumptions->known, (char *)fact);
}

static struct assumed_condition *condition(struct reader *reader, const struct invocation *site,
                                           const char *subject, const char *name) {
    return arena_make(reader->arena, struct assumed_condition, item_of(reader->unit, site), subject,
                      name, g_hash_table_contains(reader->macros, name));
}

static const char *expanded_for(struct reader *reader, const struct macro *macro,
                                const char *what) {
    return arena_format(reader->arena, "the macro %s was expanded for %s", macro->name, what);
}

static void assume_platform(struct reader *reader, const struct invocation *site,
                            const struct macro *macro, const char *const *names) {
    for (; *names; names++) {
        if (is_news(reader, *names))
            list_add(reader->arena, reader->assumptions->platforms,
                     condition(reader, site,
                               expanded_for(reader, macro, "another C library or target"), *names));
    }
}

static bool is_left_to_flags(const struct reader *reader, const char *name) {
    const struct macro *macro = g_hash_table_lookup(reader->macros, name);
    if (macro)
        each (definition, macro->definitions) {
            CXFile file = NULL;
            clang_getFileLocation(clang_getCursorLocation(definition->cursor), &file, NULL, NULL,
                                  NULL);
            if (file)
                return false;
        }
    return *name != '_' && !g_str_equal(name, "defined");
}

static const struct source *directive_line(struct arena *arena, const struct source *file,
                                           const struct directive *directive) {
    return source_from_text(arena, "",
                            arena_copy(arena, file->text + directive->begin + 1,
                                       directive->end - directive->begin - 1));
}

typedef LIST(const char) name_list;

static name_list flags_tested(struct reader *reader, const struct source *file,
                              const struct directive *directive) {
    const struct source *line = directive_line(reader->arena, file, directive);
    name_list names = {0};
    each_token (token, line, line->tokens->end, line->size) {
        const char *name = token_text(reader->arena, line, token);
        if (g_str_has_prefix(name, "__has_"))
            token = token_closer(token + (token[1].sign == '('));
        else if (token->kind == TOKEN_NAME && is_left_to_flags(reader, name))
            list_add(reader->arena, names, name);
    }
    return names;
}

/* A system header defines it differently for each compiler, so its text cannot be compared. */
static void assume_system(struct reader *reader, const struct invocation *site,
                          const struct macro *macro, const struct definition *definition) {
    struct arena *arena = reader->arena;
    assume_platform(reader, site, macro, LIBRARIES);
    if (strstr(definition->file->path, "/bits/") || strstr(definition->file->path, "/asm"))
        assume_platform(reader, site, macro, TARGETS);
    directive_list conditions = conditions_of(reader, definition->file, definition->at);
    each (directive, conditions) {
        name_list names = flags_tested(reader, definition->file, directive);
        each (name, names)
            if (is_news(reader, name))
                list_add(arena, reader->assumptions->flags,
                         condition(reader, site, expanded_for(reader, macro, "other flags"), name));
    }
}

static const struct token *body_of(const struct source *text) {
    const struct token *name = text->tokens;
    bool has_parameters = name[1].sign == '(' && name[1].begin == name->end;
    return has_parameters ? token_closer(name + 1) + 1 : name + 1;
}

/* Each parameter stands for itself. Nothing can go wrong in pasting an empty argument. */
static const char *sample_arguments(struct arena *arena, const struct source *text, bool pastes) {
    GString *arguments = g_string_new(NULL);
    for (const struct token *token = text->tokens + 1; token < body_of(text); token++)
        if (token->kind == TOKEN_NAME ? !pastes : token->sign != '.')
            g_string_append_printf(arguments, "%s%s", token->kind == TOKEN_NAME ? "caw_" : "",
                                   token_text(arena, text, token));
    return arena_take(arena, arguments);
}

/* It is compared by quoting its expansion, which these would derail. */
static bool can_be_quoted(const struct source *text, const char *name) {
    int depth = 0;
    for (const struct token *token = body_of(text); token->kind != TOKEN_END; token++) {
        depth += (token->sign == '(') - (token->sign == ')');
        if (depth < 0 || token_is(text, token, "_Pragma") || token_is(text, token, "__COUNTER__") ||
            token_is(text, token, name))
            return false;
    }
    return depth == 0;
}

static void assume_text(struct reader *reader, const struct invocation *site,
                        const struct macro *macro, const struct source *text) {
    struct arena *arena = reader->arena;
    if (!can_be_quoted(text, macro->name) ||
        !is_news(reader, arena_format(arena, "#%s", text->text)))
        return;
    const struct token *body = body_of(text);
    struct assumed_definition *assumed = arena_make(
        arena, struct assumed_definition, .item = item_of(reader->unit, site), .name = macro->name,
        .parameters =
            arena_copy(arena, text->text + text->tokens->end, body[-1].end - text->tokens->end),
        .arguments = sample_arguments(arena, text, strstr(text->text, "##")),
        .body = text->text + body->begin);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    each_token (token, text, body->begin, text->size) {
        struct macro *inner = macros_find(reader, token_text(arena, text, token));
        if (inner && (inner->is_function_like || inner->names.count) &&
            !macro_is_constant(reader, inner) && g_hash_table_add(seen, inner))
            list_add(arena, assumed->inner, inner->name);
    }
    list_add(arena, reader->assumptions->definitions, assumed);
}

void assumptions_add(struct reader *reader, const struct invocation *site,
                     const struct macro *macro) {
    if (macro->is_ours || macro->is_compilers || !reader->unit->items.count)
        return;
    struct definition definition = definition_at(reader, macro, site);
    if (!definition.text)
        return;
    /* In a function, the other branches of a conditional stop the compiler already. */
    const struct item *item = reader->unit->items.at[item_of(reader->unit, site)];
    bool is_fixed = definition.is_in_main_file &&
                    ((item->begin <= definition.at && definition.at < item->end) ||
                     !conditions_of(reader, definition.file, definition.at).count);
    if (macro->is_system && definition.file)
        assume_system(reader, site, macro, &definition);
    else if (!is_fixed)
        assume_text(reader, site, macro, definition.text);
}

static void assume_flag(struct reader *reader, const struct function *function, const char *name) {
    if (!is_news(reader, name))
        return;
    const struct invocation site = {.begin = function->item->begin, .order = UINT_MAX};
    const char *subject =
        arena_format(reader->arena, "%s was translated for other flags", function->name);
    list_add(reader->arena, reader->assumptions->flags, condition(reader, &site, subject, name));
    const struct macro *macro = macros_find(reader, name);
    if (macro)
        assumptions_add(reader, &site, macro);
}

void assumptions_add_choices(struct reader *reader, const struct function *function,
                             const struct source *file, struct range text) {
    directive_list conditions = conditions_of(reader, file, text.begin);
    each_between (directive, file->directives, text.begin, text.end)
        if (directive->kind == DIRECTIVE_IF || directive->kind == DIRECTIVE_ELIF)
            list_add(reader->arena, conditions, directive);
    each (directive, conditions) {
        name_list names = flags_tested(reader, file, directive);
        each (name, names)
            assume_flag(reader, function, name);
    }
}

static bool may_be_type(const macro_list *reached) {
    static const char *const no_types[] = {"__attribute__", "__attribute", "__declspec", "_Alignas",
                                           NULL};
    bool has_names = false;
    each (macro, *reached) {
        if (macro->is_word)
            return false;
        has_names |= macro->names.count;
        each (name, macro->names)
            if (g_strv_contains(no_types, name))
                return false;
    }
    return has_names;
}

/* A bound in the text that we copy may stay a macro. Any other is part of the type. */
static void assume_type(struct reader *reader, struct range text, const struct symbol *symbol) {
    each_between (site, reader->unit->invocations, text.begin, text.end) {
        bool is_copied = false,
             is_length = site->begin > text.begin &&
                         token_before(reader->unit->source, site->begin)->sign == '[';
        if (symbol)
            each (bound, symbol->bounds)
                is_copied |= bound->begin <= site->begin && site->begin < bound->end;
        macro_list reached = macros_reached(reader, site);
        if (!is_copied && (is_length || may_be_type(&reached)))
            each (macro, reached)
                if (!macro->is_system)
                    assumptions_add(reader, site, macro);
    }
}

static void assume_types(struct reader *reader, const struct node *node) {
    if (!node->is_rewritten)
        return;
    bool declares = node->kind == N_DECLARATION || node->kind == N_FOREACH;
    unsigned begin = node->begin;
    each_kid (kid, node) {
        if (declares && kid->kind == N_DECLARATOR && !symbol_is_type(kid->symbol)) {
            unsigned end = kid->has_value ? LAST_KID(kid)->begin : MAX(kid->end, kid->symbol->at);
            assume_type(reader, (struct range){begin, end}, kid->symbol);
        }
        if (node->kind == N_DECLARATION)
            begin = MAX(begin, kid->end);
        assume_types(reader, kid);
    }
}

/* A macro's definitions in one file, whether they were taken or not, as one function meets them. */
struct rivals {
    struct arena *arena;
    const struct source *file;
    const struct function *function;
    GHashTable *seen; /* the directives that have been looked at */
};

static bool any_may_matter(const struct rivals *rivals, const char *name);

static bool may_matter(const struct rivals *rivals, const struct source *text) {
    static const char *const words[] = {"return", "goto",   "break",    "continue",     "await",
                                        "yield",  "static", "_Alignas", "__attribute__"};
    for (const struct token *token = body_of(text); token->kind != TOKEN_END; token++) {
        for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
            if (token_is(text, token, words[i]))
                return true;
        const char *sign = text->text + token->begin;
        bool steps = g_str_has_prefix(sign, "++") || g_str_has_prefix(sign, "--");
        bool assigns = token->kind == TOKEN_PUNCTUATOR && text->text[token->end - 1] == '=' &&
                       (token->sign == '=' || !strchr("=!<>", *sign));
        bool takes_address = token->sign == '&' && token[1].sign != '&' && token[-1].sign != '&' &&
                             token[-1].kind == TOKEN_PUNCTUATOR && token[-1].sign != ')';
        if (steps || assigns || takes_address)
            return true;
        bool is_parameter = false;
        for (const struct token *parameter = text->tokens + 1; parameter < body_of(text);
             parameter++)
            is_parameter |=
                parameter->end - parameter->begin == token->end - token->begin &&
                !strncmp(text->text + parameter->begin, sign, token->end - token->begin);
        if (token->kind != TOKEN_NAME || is_parameter)
            continue;
        each (symbol, rivals->function->symbols)
            if (token_is(text, token, symbol->name))
                return true;
        if (any_may_matter(rivals, token_text(rivals->arena, text, token)))
            return true;
    }
    return false;
}

/* From its name on; NULL if the directive does not define that name. */
static const struct source *definition_in(const struct rivals *rivals,
                                          const struct directive *directive, const char *name) {
    if (directive->kind != DIRECTIVE_DEFINE || !g_str_equal(directive->operand, name))
        return NULL;
    const struct source *line = directive_line(rivals->arena, rivals->file, directive);
    return token_is(line, line->tokens, "define")
               ? source_from_text(rivals->arena, "", line->text + line->tokens[1].begin)
               : NULL;
}

static bool any_may_matter(const struct rivals *rivals, const char *name) {
    each (directive, rivals->file->directives) {
        const struct source *text = definition_in(rivals, directive, name);
        if (text && g_hash_table_add(rivals->seen, (void *)directive) && may_matter(rivals, text))
            return true;
    }
    return false;
}

/* Whether its file has a definition that was not taken, and any of them does more than compute. */
static bool has_rival(struct reader *reader, const char *name, unsigned taken,
                      const struct source *file, const struct function *function) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const struct rivals rivals = {reader->arena, file, function, seen};
    unsigned count = 0;
    each (directive, file->directives)
        count += definition_in(&rivals, directive, name) != NULL;
    return count > taken && any_may_matter(&rivals, name);
}

static void assume_statements(struct reader *reader, const struct function *function) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    each_between (site, reader->unit->invocations, function->body->begin, function->body->end) {
        macro_list reached = macros_reached(reader, site);
        each (macro, reached) {
            if (macro->is_ours || macro->is_compilers || macro->is_system ||
                !g_hash_table_add(seen, macro))
                continue;
            CXFile file = NULL;
            clang_getFileLocation(clang_getCursorLocation(list_last(macro->definitions)->cursor),
                                  &file, NULL, NULL, NULL);
            if (file && has_rival(reader, macro->name, macro->definitions.count,
                                  macros_file_source(reader, file), function))
                assumptions_add(reader, site, macro);
        }
    }
}

/* `absent` has the directives of this file that define a name which is no macro as things are. */
static void assume_absence(struct reader *reader, const struct function *function,
                           GHashTable *absent) {
    const struct source *source = reader->unit->source;
    each_token (token, source, function->body->begin, function->body->end) {
        const struct directive *directive =
            g_hash_table_lookup(absent, token_text(reader->arena, source, token));
        if (directive && has_rival(reader, directive->operand, 0, source, function))
            assumptions_add_choices(reader, function, source,
                                    (struct range){directive->begin, directive->end});
    }
}

void assumptions_find(struct reader *reader) {
    landmarks_read(reader);
    GHashTable *absent = arena_names(reader->arena);
    each (directive, reader->unit->source->directives)
        if (directive->kind == DIRECTIVE_DEFINE &&
            !g_hash_table_contains(reader->macros, directive->operand))
            g_hash_table_insert(absent, (char *)directive->operand, (void *)directive);
    each (function, reader->unit->functions) {
        if (!function->body || !function_owns_exits(function))
            continue;
        assume_type(reader, (struct range){function->item->begin, function->body->begin}, NULL);
        assume_types(reader, function->body);
        assume_statements(reader, function);
        if (g_hash_table_size(absent))
            assume_absence(reader, function, absent);
    }
    reliance_find(reader);
}
