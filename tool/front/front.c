/* Parses and reads the file again after each edit that exposes more of it: headers that use a word
 * as a name, stand-ins for generated names, headers that hold something to rewrite, text from
 * #include inside a function, and expanded macros. Most files need one parse. */
#include "front/front.h"

#include "base/seams.h"
#include "base/token.h"
#include "front/expand.h"
#include "front/impersonation.h"
#include "front/repairs.h"
#include "front/severities.h"

enum { MOST_ROUNDS = 16, DEEPEST_NESTING = 2000 };

static const char *resource_directory(const char *const *flags) {
    static const char flag[] = "-resource-dir";
    for (; *flags; flags++)
        if (g_str_has_prefix(*flags, flag))
            return (*flags)[strlen(flag)] ? *flags + strlen(flag) + 1 : flags[1];
    return "\n";
}

static struct unit *new_unit(struct diagnostics *diagnostics, struct source *source) {
    struct arena *arena = diagnostics->arena;
    return arena_make(
        arena, struct unit, .arena = arena, .diagnostics = diagnostics, .source = source,
        .functions_by_name = arena_names(arena), .global_names = arena_names(arena),
        .object_macros = arena_names(arena), .void_type = type_basic(arena, TYPE_VOID, "void", 0),
        .int_type = type_basic(arena, TYPE_INTEGER, "int", sizeof(int)),
        .unsigned_type = type_basic(arena, TYPE_INTEGER, "unsigned", sizeof(int)),
        .coro_type = type_pointer(arena, type_basic(arena, TYPE_OTHER, "caw_coro", 0)));
}

static void close_reader(struct reader *reader) {
    if (reader->top_level)
        g_array_unref(reader->top_level);
    parse_free(&reader->parse);
    reader->top_level = NULL;
}

static bool open_reader(struct reader *reader, struct diagnostics *diagnostics,
                        struct source *source, const struct front_options *options) {
    struct arena *arena = diagnostics->arena;
    close_reader(reader);
    *reader = (struct reader){.unit = new_unit(diagnostics, source),
                              .arena = arena,
                              .resource_directory = resource_directory(options->flags),
                              .adoption = options->adoption,
                              .cursors = arena_addresses(arena),
                              .macros = arena_names(arena),
                              .invocation_ends = arena_addresses(arena),
                              .headers = arena_addresses(arena),
                              .header_sources = arena_addresses(arena),
                              .shared_words = arena_addresses(arena),
                              .holders = arena_addresses(arena),
                              .types = arena_addresses(arena),
                              .operands = arena_addresses(arena),
                              .tags = arena_addresses(arena),
                              .members = arena_addresses(arena),
                              .symbols = arena_addresses(arena),
                              .functions = arena_addresses(arena),
                              .labels = arena_addresses(arena),
                              .other_names = arena_addresses(arena)};
    reader->unit->assumptions = reader->assumptions = options->assumptions;
    reader->unit->impersonation = options->impersonation;
    reader->unit->no_heap = options->no_heap;
    if (!parse_source(&reader->parse, source, options->flags, options->impersonation)) {
        unit_error(reader->unit, 0, "clang cannot parse with these flags; check -std and --target");
        return false;
    }
    reader->top_level = cursor_children(clang_getTranslationUnitCursor(reader->parse.unit));
    macros_read(reader);
    namesakes_drop_names(reader->unit);
    if (reader->words_file)
        items_read_signatures(reader);
    return true;
}

static bool nests_too_deeply(struct diagnostics *diagnostics, const struct source *source) {
    int depth = 0;
    each_token (token, source, 0, source->size) {
        depth += token->sign == '(' || token->sign == '[' || token->sign == '{';
        depth -= depth && (token->sign == ')' || token->sign == ']' || token->sign == '}');
        if (depth > DEEPEST_NESTING)
            return diag_error(diagnostics, source, token->begin,
                              "brackets are nested more than %d deep", DEEPEST_NESTING);
    }
    return false;
}

struct listing {
    CXTranslationUnit unit;
    const struct front_options *options;
};

static void add_include(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data) {
    (void)stack;
    const struct listing *listing = data;
    GPtrArray *paths = listing->options->includes;
    if (listing->options->omits_system_headers &&
        clang_Location_isInSystemHeader(clang_getLocationForOffset(listing->unit, file, 0)))
        return;
    CXString name = clang_getFileName(file);
    if (depth &&
        !g_ptr_array_find_with_equal_func(paths, clang_getCString(name), g_str_equal, NULL))
        g_ptr_array_add(paths, g_strdup(clang_getCString(name)));
    clang_disposeString(name);
}

static bool reopen(struct reader *reader, edit_list edits, const struct front_options *options) {
    struct source *edited = source_edit(reader->arena, reader->unit->source, edits);
    return open_reader(reader, reader->unit->diagnostics, edited, options);
}

static void report_changed_meaning(struct unit *unit, const struct item *item) {
    unsigned at = item->begin;
    each (invocation, unit->invocations)
        if (invocation->must_expand && invocation->end > item->begin && at == item->begin)
            at = invocation->begin;
    diag_fix(
        unit_error(unit, at, "a macro here has to be expanded, but that would change its meaning"),
        "write it out by hand, or keep words and variables of the frame out of it");
}

/* Tries first to leave nested macros alone, which can change what an outer one quotes or pastes.
 * One that is left, such as assert, may also depend on the line that it is put on. */
static bool expand_macros(struct reader *reader, const struct front_options *options) {
    static const struct expansion attempts[] = {{true, true}, {true, false}, {false, true}};
    struct unit *unit = reader->unit;
    g_autoptr(GPtrArray) before = expand_meanings(reader);
    bool had_errors = parse_has_error(&reader->parse, "");
    int difference = 0;
    for (size_t i = expand_spans_lines(unit) ? 0 : 1; i < G_N_ELEMENTS(attempts); i++) {
        edit_list edits = expand_edits(reader, options->clang, options->flags, attempts[i]);
        struct reader next = {0};
        if (!edits.count && i + 1 < G_N_ELEMENTS(attempts))
            continue;
        if (!edits.count || !open_reader(&next, unit->diagnostics,
                                         source_edit(unit->arena, unit->source, edits), options)) {
            close_reader(&next);
            return false;
        }
        g_autoptr(GPtrArray) after = expand_meanings(&next);
        difference = expand_first_difference(before, after);
        if (difference < 0 && (had_errors || !parse_has_error(&next.parse, ""))) {
            expand_note_assumptions(reader, attempts[i].keeps_macros);
            close_reader(reader);
            *reader = next;
            return true;
        }
        close_reader(&next);
    }
    report_changed_meaning(unit, unit->items.at[MAX(difference, 0)]);
    return false;
}

static bool repair(struct reader *reader, const struct front_options *options) {
    for (int round = 0; round < MOST_ROUNDS; round++) {
        struct repairs repairs = repairs_find(reader);
        if (!repairs.must_expand && !repairs.edits.count)
            break;
        if (repairs.must_expand ? !expand_macros(reader, options)
                                : !reopen(reader, repairs.edits, options))
            return false;
    }
    return true;
}

static bool read_expanded(struct reader *reader, const struct front_options *options) {
    bool is_flat = false;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        unsigned errors = reader->unit->diagnostics->errors;
        items_read_bodies(reader);
        edit_list edits = fragments_edits(reader);
        if (!edits.count && !is_flat && !hiding_macros_mark(reader)) {
            edits = flatten_edits(reader);
            is_flat = edits.count;
        }
        if (reader->unit->diagnostics->errors > errors)
            return false;
        if (edits.count ? !reopen(reader, edits, options) : !hiding_macros_mark(reader))
            return !edits.count;
        if (!edits.count && !expand_macros(reader, options))
            return false;
        if (parse_has_error(&reader->parse, "")) {
            misuse_report_parse_errors(reader);
            return false;
        }
    }
    unit_error(reader->unit, 0, "macros or includes in a coroutine go on without end");
    return false;
}

/* Code for gcc alone may be beyond clang, which then reads the file as itself. */
static bool take_impersonation(struct reader *reader, struct front_options *options) {
    struct diagnostics *diagnostics = reader->unit->diagnostics;
    const struct source *source = reader->unit->source;
    bool has_errors = parse_has_error(&reader->parse, ""),
         is_impersonating = options->impersonation;
    bool had_errors = has_errors && !is_impersonating;
    options->impersonation = impersonation_find(reader->arena, &reader->parse, source,
                                                options->identity, reader->our_directory);
    if (!options->impersonation ||
        (is_impersonating && !has_errors && !options->impersonation->headers.count))
        return true;
    if (!open_reader(reader, diagnostics,
                     source_from_text(reader->arena, source->path, source->text), options))
        return false;
    if (had_errors || !parse_has_error(&reader->parse, ""))
        return true;
    options->impersonation = NULL;
    return open_reader(reader, diagnostics,
                       source_from_text(reader->arena, source->path, source->text), options);
}

/* Clang gives up after many errors, so each parse may reach more headers than the last. */
static bool share_words(struct reader *reader, const struct front_options *options) {
    struct diagnostics *diagnostics = reader->unit->diagnostics;
    const struct source *source = reader->unit->source;
    bool had_errors = parse_has_error(&reader->parse, "");
    for (int round = 0; round < MOST_ROUNDS; round++) {
        edit_list edits = namesakes_edits(reader);
        if (!edits.count)
            break;
        struct source *edited = source_edit(reader->arena, source, edits);
        if (g_str_equal(edited->text, reader->unit->source->text))
            break;
        if (!open_reader(reader, diagnostics, edited, options))
            return false;
        if (!had_errors && parse_has_error(&reader->parse, "")) /* they were words after all */
            return open_reader(reader, diagnostics,
                               source_edit(reader->arena, source, (edit_list){0}), options);
    }
    return true;
}

static void list_includes(const struct reader *reader, const struct front_options *options) {
    clang_getInclusions(reader->parse.unit, add_include,
                        &(struct listing){reader->parse.unit, options});
}

/* The stand-ins for one header's coroutines may bring to light what another does with them. */
static bool add_stand_ins(struct reader *reader, const struct front_options *options,
                          struct source **spliced) {
    if (misuse_report_names(reader))
        return false;
    edit_list edits = placeholders_edits(reader);
    return !edits.count || (reopen(reader, edits, options) && headers_splice(reader, spliced));
}

static bool gather_text(struct reader *reader, const struct front_options *options) {
    struct diagnostics *diagnostics = reader->unit->diagnostics;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        struct source *spliced = NULL;
        if (!share_words(reader, options))
            return false;
        list_includes(reader, options);
        if (!headers_splice(reader, &spliced) ||
            (!spliced && !add_stand_ins(reader, options, &spliced)))
            return false;
        if (!spliced)
            return repair(reader, options);
        if (nests_too_deeply(diagnostics, spliced) ||
            !open_reader(reader, diagnostics, spliced, options))
            return false;
    }
    unit_error(reader->unit, 0, "headers that hold coroutines go on without end");
    return false;
}

static bool read_unit(struct reader *reader, struct front_options *options) {
    options->uses_cawait = reader->words_file != NULL;
    if (!options->uses_cawait)
        list_includes(reader, options);
    else if (!take_impersonation(reader, options) || !gather_text(reader, options))
        return false;
    if (parse_has_error(&reader->parse, "")) {
        misuse_report_parse_errors(reader);
        return false;
    }
    bool is_survey = reader->adoption && reader->adoption->survey;
    if (is_survey)
        items_read_bodies(reader);
    if (!options->uses_cawait || is_survey)
        return true;
    if (!read_expanded(reader, options))
        return false;
    assumptions_find(reader);
    placeholders_note_uses(reader);
    severities_read(reader, options->clang, options->flags);
    return true;
}

/* In front of everything, so that none of a library's macros can reach into it. */
static struct source *with_core(struct arena *arena, const struct source *source) {
    GString *text = g_string_new("#include <cawait/core/adopted.h>\n");
    seams_append(text, SEAM_STAY, (struct position){source->path, 1, 1}, false, NULL);
    return source_from_text(arena, source->path,
                            arena_take(arena, g_string_append(text, source->text)));
}

struct unit *front_read(struct diagnostics *diagnostics, struct source *source,
                        struct front_options *options) {
    struct reader reader = {0};
    options->assumptions = arena_make(diagnostics->arena, struct assumptions,
                                      .known = arena_names(diagnostics->arena));
    if (options->adoption) {
        source = with_core(diagnostics->arena, source);
        /* The file is sure to need its impersonation, so the first parse can have the part that
         * shows. */
        options->impersonation =
            impersonation_find(diagnostics->arena, NULL, source, options->identity, NULL);
    }
    bool succeeded = !nests_too_deeply(diagnostics, source) &&
                     open_reader(&reader, diagnostics, source, options) &&
                     read_unit(&reader, options);
    close_reader(&reader);
    return succeeded ? reader.unit : NULL;
}
