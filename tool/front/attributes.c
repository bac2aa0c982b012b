/* Attributes, in every spelling, as plain data.
 *
 * libclang names few attributes and gives the arguments of none, so they are parsed from text: from
 * the declaration as clang prints it, and then from the source for those that clang has dropped.
 * One table says which parts of the output each has to reach. */
#include "front/reader.h"

#include "base/token.h"

enum {
    ALL_CODE = ROLE_BODY | ROLE_ENTRY,
    /* Of one that the table lacks. The compiler may know it, or warn as it would have. */
    UNKNOWN = ROLE_BODY | ROLE_LOCAL | ROLE_NOT_FIELD,
    /* A number or a name may stand for a parameter, and the body's parameters differ. */
    UNKNOWN_WITH_OPERANDS = ROLE_NOT_COROUTINE | ROLE_LOCAL | ROLE_NOT_FIELD
};

static const struct {
    unsigned roles;
    const char *names;
} MEANINGS[] = {
    /* It decides how vectors are passed. */
    {ALL_CODE | ROLE_ADAPTER, "target"},
    /* Where the code is, and what it may call or touch. */
    {ALL_CODE, "section code_seg no_instrument_function no_profile_instrument_function "
               "no_sanitize no_sanitize_address no_address_safety_analysis no_sanitize_thread "
               "no_sanitize_memory no_sanitize_undefined no_sanitize_coverage no_split_stack "
               "disable_sanitizer_instrumentation no_stack_protector no_stack_limit safebuffers "
               "function_return indirect_branch speculative_load_hardening "
               "no_speculative_load_hardening min_vector_width nomips16 mips16 micromips"},
    {ROLE_BODY, "optimize optnone minsize target_clones noinline noipa noclone no_icf flatten cold "
                "hot stack_protect zero_call_used_regs patchable_function_entry no_builtin "
                "xray_always_instrument xray_never_instrument force_align_arg_pointer "
                "disable_tail_calls no_reorder no_thread_safety_analysis"},
    {ROLE_SYMBOL, "visibility used retain externally_visible dllexport"},
    {ROLE_SYMBOL | ROLE_REPLACEABLE, "weak weak_import"},
    /* Something calls it as a plain function, or its code is another function's. */
    {ROLE_NOT_COROUTINE, "constructor destructor interrupt interrupt_handler isr signal naked "
                         "alias ifunc weakref symver cpu_dispatch cpu_specific target_version"},
    {ROLE_LOCAL | ROLE_FIELD, "nonstring"},
    {ROLE_LOCAL, "uninitialized"},
    /* The type holds these. */
    {0, "mode vector_size ext_vector_type may_alias address_space noderef packed btf_type_tag "
        "cdecl stdcall fastcall thiscall vectorcall regcall regparm sseregparm pcs ms_abi sysv_abi "
        "preserve_most preserve_all preserve_none aarch64_vector_pcs nocf_check noreturn Noreturn"},
    /* These are carried out by other means. */
    {0, "annotate cleanup aligned align returns_twice"},
    /* Promises and warnings about a call, which the generated functions do not keep or need. */
    {0, "const pure malloc leaf nothrow nonnull returns_nonnull alloc_size alloc_align access "
        "assume_aligned format format_arg sentinel warn_unused_result nodiscard deprecated "
        "unavailable availability warning error diagnose_if enable_if callback noescape restrict "
        "noalias fd_arg fd_arg_read fd_arg_write null_terminated_string_arg nonnull_if_nonzero "
        "tainted_args unsequenced reproducible ownership_takes ownership_holds ownership_returns "
        "argument_with_type_tag pointer_with_type_tag acquire_handle use_handle release_handle "
        "acquire_capability release_capability try_acquire_capability requires_capability "
        "acquire_shared_capability release_shared_capability try_acquire_shared_capability "
        "requires_shared_capability assert_capability assert_shared_capability locks_excluded "
        "exclusive_lock_function shared_lock_function unlock_function exclusive_trylock_function "
        "shared_trylock_function exclusive_locks_required shared_locks_required lock_returned "
        "guarded_by pt_guarded_by analyzer_noreturn nonblocking nonallocating"},
    /* Hints that change no result. */
    {0, "unused maybe_unused always_inline gnu_inline artificial nodebug noplt nomerge simd "
        "not_tail_called noduplicate convergent overloadable internal_linkage dllimport suppress "
        "btf_decl_tag warn_if_not_aligned align_value long_call short_call copy"},
};

/* The other compiler would warn of these, though a test of __has_attribute hid them from it. */
static const struct {
    const char *opening, *names;
} DIALECTS[] = {
    {"CAW__CLANG_ATTRIBUTE((",
     "optnone minsize no_builtin no_sanitize_memory disable_sanitizer_instrumentation "
     "speculative_load_hardening no_speculative_load_hardening min_vector_width disable_tail_calls "
     "xray_always_instrument xray_never_instrument no_thread_safety_analysis weak_import "
     "uninitialized"},
    {"CAW__GCC_ATTRIBUTE((",
     "optimize noipa noclone no_icf no_reorder stack_protect no_stack_limit indirect_branch "
     "no_sanitize_undefined no_sanitize_coverage externally_visible nonstring"},
};

static bool lists(const char *names, const char *name) {
    for (size_t length; *names; names += length + (names[length] == ' ')) {
        length = strcspn(names, " ");
        if (length == strlen(name) && strncmp(names, name, length) == 0)
            return true;
    }
    return false;
}

static unsigned roles_of(const char *name, bool has_operands) {
    for (size_t i = 0; i < G_N_ELEMENTS(MEANINGS); i++)
        if (lists(MEANINGS[i].names, name))
            return MEANINGS[i].roles;
    return has_operands ? UNKNOWN_WITH_OPERANDS : UNKNOWN;
}

static const char *bare_name(struct arena *arena, const char *name) {
    name += strspn(name, "_");
    return g_str_has_suffix(name, "__") ? arena_copy(arena, name, strlen(name) - 2) : name;
}

struct scan {
    struct arena *arena;
    const struct source *text;
    attribute_list found;
    const char *label; /* the operand of `asm` */
};

static const char *text_inside(const struct scan *scan, const struct token *open) {
    return arena_copy(scan->arena, scan->text->text + open->end,
                      token_closer(open)->begin - open->end);
}

/* name, or name(arguments) */
static void add(struct scan *scan, const struct token *name, const char *opening,
                const char *closing) {
    const struct token *last = name[1].sign == '(' ? token_closer(name + 1) : name;
    bool has_operands = false;
    for (const struct token *token = name + 2; token < last; token++)
        has_operands |= token->kind != TOKEN_PUNCTUATOR && scan->text->text[token->begin] != '"';
    const char *bare = bare_name(scan->arena, token_text(scan->arena, scan->text, name));
    for (size_t i = 0; i < G_N_ELEMENTS(DIALECTS); i++)
        if (lists(DIALECTS[i].names, bare)) {
            opening = DIALECTS[i].opening;
            closing = "))";
        }
    list_add(scan->arena, scan->found,
             arena_make(scan->arena, struct attribute, .name = bare,
                        .arguments = last == name ? NULL : text_inside(scan, name + 1),
                        .text = arena_format(scan->arena, "%s%.*s%s", opening,
                                             (int)(last->end - name->begin),
                                             scan->text->text + name->begin, closing),
                        .roles = roles_of(bare, has_operands)));
}

/* Compilers ignore the attributes of other vendors, and in [[ ]] the unscoped are all standard. */
static void add_list(struct scan *scan, const struct token *open, bool is_declspec) {
    const struct token *close = token_closer(open);
    for (const struct token *token = open + 1; token < close; token = token_closer(token) + 1) {
        if (token->kind != TOKEN_NAME)
            continue;
        bool is_heeded = open->sign == '(';
        if (token[1].sign == ':' && token + 3 < close) {
            is_heeded = lists("gnu clang Clang",
                              bare_name(scan->arena, token_text(scan->arena, scan->text, token)));
            token += 3;
        }
        if (is_heeded)
            add(scan, token, is_declspec ? "__declspec(" : "__attribute__((",
                is_declspec ? ")" : "))");
    }
}

/* Gives the last token of the attributes that start at `token`, or NULL if none do. */
static const struct token *read_specifier(struct scan *scan, const struct token *token) {
    if (token->sign == '[' && token[1].sign == '[') {
        add_list(scan, token + 1, false);
        return token_closer(token);
    }
    if (token->kind != TOKEN_NAME || token[1].sign != '(')
        return NULL;
    const char *word = token_text(scan->arena, scan->text, token);
    if (lists("__attribute__ __attribute", word) && token[2].sign == '(')
        add_list(scan, token + 2, false);
    else if (g_str_equal(word, "__declspec"))
        add_list(scan, token + 1, true);
    else if (lists("asm __asm __asm__", word))
        scan->label = text_inside(scan, token + 1);
    else
        return NULL;
    return token_closer(token + 1);
}

/* Reads the attributes that the declaration of `name` has outside all brackets. The text may hold
 * other declarators, which share those among the specifiers, and whole declarations in front. */
static struct scan scan_declaration(struct arena *arena, const char *text, const char *name) {
    struct scan scan = {.arena = arena, .text = source_from_text(arena, "", text)};
    bool is_found = false, is_first = true;
    unsigned shared = 0;
    for (const struct token *token = scan.text->tokens, *last; token->kind != TOKEN_END;
         token = last + (last->kind != TOKEN_END)) {
        if ((last = read_specifier(&scan, token)))
            continue;
        last = token_closer(token);
        if (token->sign && strchr(",;{", token->sign)) {
            if (is_found)
                break;
            is_first = token->sign != ',';
            scan.found.count = shared = is_first ? 0 : shared;
        } else if (is_first && token->kind == TOKEN_NAME) {
            shared = scan.found.count;
        }
        for (const struct token *inner = token; inner <= last && token->sign != '{'; inner++)
            is_found |= token_is(scan.text, inner, name) &&
                        (inner == token || inner[-1].sign == '*' || inner[-1].sign == '(');
    }
    return scan;
}

static const struct attribute *named(const attribute_list *list, const char *name) {
    each (attribute, *list)
        if (g_str_equal(attribute->name, name))
            return attribute;
    return NULL;
}

static struct scan scan_printed(struct reader *reader, CXCursor declaration, const char *name) {
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(declaration);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_SuppressInitializers, 1);
    const char *text = parse_text(reader->arena, clang_getCursorPrettyPrinted(declaration, policy));
    clang_PrintingPolicy_dispose(policy);
    return scan_declaration(reader->arena, text, name);
}

static void add_dropped(struct reader *reader, struct scan *printed, CXCursor declaration,
                        const char *name) {
    struct scan written = scan_declaration(reader->arena, heads_text(reader, declaration), name);
    const attribute_list kept = printed->found;
    each (attribute, written.found)
        if (!named(&kept, attribute->name))
            list_add(reader->arena, printed->found, attribute);
}

/* The word that an attribute or the pragma behind it starts with, after any scope. */
static const char *first_word(struct reader *reader, CXCursor attribute) {
    CXTranslationUnit unit = reader->parse.unit;
    CXSourceLocation start = clang_getCursorLocation(attribute);
    bool is_scoped = place_spells(reader, start, "gnu") || place_spells(reader, start, "__gnu__");
    CXToken *tokens = NULL;
    unsigned count = 0, index = is_scoped ? 2 : 0;
    clang_tokenize(unit,
                   is_scoped ? clang_getCursorExtent(attribute) : clang_getRange(start, start),
                   &tokens, &count);
    const char *word =
        index < count ? parse_text(reader->arena, clang_getTokenSpelling(unit, tokens[index])) : "";
    clang_disposeTokens(unit, tokens, count);
    return word;
}

struct function_visit {
    struct reader *reader;
    struct function *function;
    const char *implied; /* attributes that pragmas gave it, which clang does not print */
};

/* What `#pragma weak f` leaves is placed at `weak`, or at `f` if that was not yet declared. */
static enum CXChildVisitResult visit_attribute(CXCursor child, CXCursor parent, CXClientData data) {
    struct function_visit *visit = data;
    struct arena *arena = visit->reader->arena;
    if (!clang_isAttribute(child.kind))
        return CXChildVisit_Break; /* attributes come first */
    if (child.kind == CXCursor_VisibilityAttr)
        visit->implied = arena_format(arena, "%s visibility(\"%s\"),", visit->implied,
                                      parse_text(arena, clang_getCursorSpelling(child)));
    if (child.kind != CXCursor_UnexposedAttr)
        return CXChildVisit_Continue;
    const char *word = first_word(visit->reader, child);
    visit->function->returns_twice |= g_str_equal(bare_name(arena, word), "returns_twice");
    if (g_str_equal(word, "weak") ||
        (g_str_equal(word, visit->function->name) &&
         !clang_equalLocations(clang_getCursorLocation(child), clang_getCursorLocation(parent))))
        visit->implied = arena_format(arena, "%s weak,", visit->implied);
    return CXChildVisit_Continue;
}

static void merge(struct arena *arena, attribute_list *into, const attribute_list *more) {
    each (attribute, *more) {
        bool is_new = true;
        each (known, *into)
            is_new &= !g_str_equal(known->name, attribute->name) ||
                      g_strcmp0(known->arguments, attribute->arguments) != 0;
        if (is_new)
            list_add(arena, *into, attribute);
    }
}

void attributes_of_function(struct reader *reader, struct function *function,
                            CXCursor declaration) {
    struct arena *arena = reader->arena;
    struct function_visit visit = {reader, function, ""};
    bool has_any = clang_Cursor_hasAttrs(declaration);
    if (has_any)
        clang_visitChildren(declaration, visit_attribute, &visit);
    if (!function->coro_kind && !(has_any && cursor_is_in(declaration, reader->parse.main_file)))
        return;
    struct scan scan = scan_printed(reader, declaration, function->name);
    if (function->coro_kind)
        add_dropped(reader, &scan, declaration, function->name);
    merge(arena, &function->attributes, &scan.found);
    const struct attribute *alias = named(&scan.found, "alias");
    if (alias && alias->arguments && strlen(alias->arguments) > 2)
        function->alias_of = arena_copy(arena, alias->arguments + 1, strlen(alias->arguments) - 2);
    scan = scan_declaration(arena, arena_format(arena, "__attribute__((%s))", visit.implied), "");
    /* Each file with an inline definition writes the entry points. */
    static const struct attribute merged = {"inline", NULL, "CAW__MERGED", ROLE_SYMBOL};
    if (function->is_adopted && function->is_inline)
        list_add(arena, scan.found, &merged);
    merge(arena, &function->attributes, &scan.found);
}

/* These stay ranges of the source, since their operands may name what is renamed. */
static void read_alignments(struct reader *reader, struct symbol *symbol, CXCursor variable) {
    const struct source *source = reader->unit->source;
    g_autoptr(GArray) children = cursor_children(variable);
    for (unsigned i = 0; i < children->len; i++) {
        if (CURSOR_AT(children, i).kind != CXCursor_AlignedAttr)
            continue;
        const struct token *name =
            token_at(source, place_range(reader, CURSOR_AT(children, i)).begin);
        if (name->kind == TOKEN_END)
            continue;
        if (name[1].sign == ':')
            name += 3; /* gnu::aligned */
        const struct token *last = name[1].sign == '(' ? token_closer(name + 1) : name;
        list_add(reader->arena, symbol->alignments,
                 arena_make(reader->arena, struct range, name->begin, last->end));
    }
}

void attributes_of_variable(struct reader *reader, struct symbol *symbol, CXCursor declaration) {
    struct scan scan = {0};
    if (symbol->has_attributes) {
        read_alignments(reader, symbol, declaration);
        scan = scan_printed(reader, declaration, symbol->name);
    }
    symbol->has_section = named(&scan.found, "section");
    if (symbol->kind != SYMBOL_VARIABLE)
        return;
    /* What gcc alone can say of an automatic variable, it says of arrays. */
    if (symbol->type->kind == TYPE_ARRAY && reader->function && reader->function->coro_kind)
        add_dropped(reader, &scan, declaration, symbol->name);
    const struct attribute *cleanup = named(&scan.found, "cleanup");
    symbol->cleanup_function = cleanup ? cleanup->arguments : NULL;
    const struct macro *macro = cleanup ? macros_find(reader, cleanup->arguments) : NULL;
    symbol->has_unclear_cleanup = macro && !macro->is_function_like && !macro->is_itself;
    each (other, scan.found)
        symbol->has_unclear_cleanup |= g_str_equal(other->name, "cleanup") &&
                                       g_strcmp0(other->arguments, symbol->cleanup_function) != 0;
    symbol->register_name = scan.label;
    symbol->attributes = scan.found;
}

/* Clang spells a function type as its result's, with `(parameters) attributes` put inside. */
void attributes_of_signature(struct reader *reader, struct type *type, CXType function) {
    struct arena *arena = reader->arena;
    function = clang_getCanonicalType(function);
    const char *whole = parse_text(arena, clang_getTypeSpelling(function));
    const char *result = parse_text(arena, clang_getTypeSpelling(clang_getResultType(function)));
    while (*whole && *whole == *result++)
        whole++;
    struct scan scan = {.arena = arena, .text = source_from_text(arena, "", whole)};
    const struct token *token = token_closer(scan.text->tokens);
    while (token && token->kind != TOKEN_END)
        token = read_specifier(&scan, token + 1);
    each (attribute, scan.found) {
        if (g_str_equal(attribute->name, "noreturn"))
            type->is_noreturn = true;
        else
            type->convention = arena_format(arena, "%s %s", attribute->text,
                                            type->convention ? type->convention : "");
    }
}
