/* The state shared by the parts of the front end while they read one parse into a unit. */
#ifndef FRONT_READER_H
#define FRONT_READER_H

#include "adopt/adoption.h"
#include "front/parse.h"
#include "ir/unit.h"

struct facts;

struct macro_definition {
    CXCursor cursor;
    unsigned order; /* among all that the preprocessor recorded */
};

struct macro {
    const char *name;
    LIST(struct macro_definition) definitions;
    bool is_word, is_ours, is_compilers, is_system;
    /* Of its definitions, once they have been read. */
    bool is_read, is_function_like, quotes_or_pastes;
    bool is_itself; /* #define NAME NAME */
    LIST(const char) names;
    LIST(const char) pragmas; /* the first token of each operand of _Pragma */
};

struct inclusion {
    unsigned at;
    const char *path, *operand;
};

struct reader {
    struct unit *unit;
    struct arena *arena;
    struct parse parse;
    const char *resource_directory;
    GArray *top_level;               /* of CXCursor */
    struct assumptions *assumptions; /* gathered from every parse of the file */
    const struct adoption *adoption; /* or NULL */
    GHashTable *cursors;             /* by node, if a patch is wanted */

    CXFile words_file; /* NULL if no header of ours is included */
    const char *our_directory;
    GHashTable *macros;          /* by name */
    GHashTable *invocation_ends; /* by beginning; words and nested invocations too */
    LIST(struct inclusion) inclusions;
    GHashTable *headers;        /* for each file, the operand of the #include that led to it */
    GHashTable *header_sources; /* by file, of those whose tokens have been needed */
    GHashTable *conditions;     /* by directive: the last #if or #elif that leads to what follows */
    GHashTable *shared_words; /* by file or seam, a bit for each short word that is a name there */

    GHashTable *holders; /* by declaration: whether it holds a coroutine, for needs.c */
    GHashTable *types, *tags, *members, *symbols, *functions, *labels;
    GHashTable *operands; /* by a __typeof__ or __auto_type: the type that it takes names from */

    /* The top-level declaration being read. */
    struct item *item;
    struct function *function;
    struct loop *breakable, *continuable, *current_switch;
    GHashTable *other_names; /* offsets of names that are not mentions of a symbol */
    const struct item *searched_for_asm_goto;
    bool has_asm_goto;
};

#define OFFSET_KEY(offset) GUINT_TO_POINTER((offset) + 1)

/* macros.c */
void macros_read(struct reader *reader);
const char *macros_header_of(const struct reader *reader, CXCursor declaration);
typedef LIST(struct macro) macro_list;
/* Every macro that the text of an invocation may come to invoke, pasted names aside. */
macro_list macros_reached(struct reader *reader, const struct invocation *invocation);
/* NULL if there is none of that name. */
struct macro *macros_find(struct reader *reader, const char *name);
/* The text of a file of the parse, without the tokens that an #if skips. */
const struct source *macros_file_source(struct reader *reader, CXFile file);
/* An object-like one that names nothing but other macros. */
bool macro_is_constant(struct reader *reader, const struct macro *macro);
bool macros_use_line(struct reader *reader, struct range text);
bool macro_reaches(struct reader *reader, struct macro *macro, const char *name);
bool macro_holds_word(struct reader *reader, struct macro *macro);

/* places.c */
/* In a header, spliced or not. */
bool place_is_in_header(const struct reader *reader, CXCursor cursor);
/* UINT_MAX if it is not in the main file. */
unsigned place_offset(const struct reader *reader, CXSourceLocation location);
/* Its text in the main file, never cutting through the invocation of a macro that might have to be
 * expanded. */
struct range place_range(const struct reader *reader, CXCursor cursor);
struct range place_snap(const struct reader *reader, struct range range);
/* Whether it is just one of clang's macros, or a macro among the arguments of one. */
bool place_is_whole_macro(const struct reader *reader, struct range range);
/* Whether the token there is written as `text`, in whatever file or macro. */
bool place_spells(const struct reader *reader, CXSourceLocation location, const char *text);
bool place_is_followed_by_name(const struct reader *reader, CXSourceLocation keyword);
/* Whether the token comes from the body of a macro that is not the compiler's. */
bool place_is_in_users_macro(struct reader *reader, CXSourceLocation location);
bool place_is_in_words(const struct reader *reader, CXSourceLocation location);

/* types.c */
const struct type *types_read(struct reader *reader, CXType type);
/* Of a declaration or an expression. */
const struct type *types_of(struct reader *reader, CXCursor cursor);
const struct member *types_member(struct reader *reader, CXCursor field);

/* Lets tags with no name be written as the type of part of `expression`. */
void types_lend_name(struct reader *reader, const struct type *type, const char *expression);

/* attributes.c */
void attributes_of_function(struct reader *reader, struct function *function, CXCursor declaration);
void attributes_of_variable(struct reader *reader, struct symbol *symbol, CXCursor declaration);
void attributes_of_signature(struct reader *reader, struct type *type, CXType function);

/* heads.c: the declaration up to its value or body, and perhaps what stands in front of it. */
const char *heads_text(struct reader *reader, CXCursor declaration);

/* symbols.c */
bool symbols_is_local(CXCursor declaration);
bool symbols_has_mark(CXCursor declaration, const char *mark);
const struct coro_kind *symbols_coro_kind(struct reader *reader, CXCursor declaration);
struct symbol *symbols_get(struct reader *reader, CXCursor declaration);
struct function *symbols_function(struct reader *reader, CXCursor declaration);

/* mentions.c */
void mentions_add(struct reader *reader, struct symbol *symbol, CXSourceLocation location);
void mentions_add_definition(struct reader *reader, struct symbol *tag);
/* The mention that was just added is inside an N_OPAQUE. */
void mentions_capture_last(struct reader *reader);
void mentions_exclude(struct reader *reader, unsigned offset);
/* Needs the function's scopes. */
void mentions_complete(struct reader *reader, struct function *function);

/* expressions.c, statements.c, markers.c */
struct node *expressions_read(struct reader *reader, CXCursor cursor);
/* Adds a node for a child of a declaration or a type name, if it needs one. */
void expressions_read_type_part(struct reader *reader, struct node *parent, CXCursor child,
                                bool is_evaluated);
struct label *statements_label(struct reader *reader, CXCursor statement);
struct node *statements_read(struct reader *reader, CXCursor cursor);
void statements_read_declaration(struct reader *reader, struct node *parent, CXCursor cursor);
/* Turns what a word expands to into that word's node. Its kids have been through here. */
void markers_recognize(struct reader *reader, struct node *node);
/* Whether the function being read is a coroutine, names one or holds a word. Any other keeps its
 * `_Defer` statements for the final compiler. */
bool markers_are_in_function(struct reader *reader);

/* bit_fields.c: gives the type of an expression its `example`, if it needs one. */
void bit_fields_note_example(struct reader *reader, struct node *node, CXCursor cursor);

/* assumptions.c */
/* For a macro that is expanded at the site. */
void assumptions_add(struct reader *reader, const struct invocation *site,
                     const struct macro *macro);
/* For the flags that the conditionals around and inside the text test. */
void assumptions_add_choices(struct reader *reader, const struct function *function,
                             const struct source *file, struct range text);
/* Those of the last parse, whose macros stay. */
void assumptions_find(struct reader *reader);

/* reliance.c */
void reliance_find(struct reader *reader);

/* temporaries.c */
void temporaries_find(struct arena *arena, const struct function *function);
/* pragmas.c */
/* The operand of a #pragma push_macro or pop_macro; NULL for any other directive. */
const char *pragmas_macro_name(struct reader *reader, const struct directive *directive);
void pragmas_read(struct reader *reader, struct function *function);
/* Finds the variables that they name. Needs the function's scopes. */
void pragmas_resolve(struct reader *reader, struct function *function);

/* clauses.c */
void clauses_read(struct reader *reader, struct pragma *pragma);
/* `statement` is NULL for a pragma that stands alone. */
void clauses_resolve(struct reader *reader, const struct function *function, struct pragma *pragma,
                     const struct node *statement);
void clauses_add_uses(struct reader *reader, const struct pragma *pragma, struct node *node);

/* items.c */
void items_read_signatures(struct reader *reader);
void items_read_bodies(struct reader *reader);

/* wishes.c */
void wishes_note(struct reader *reader, const struct node *node, CXCursor cursor);
void wishes_read(struct reader *reader, const struct facts *facts);

/* namesakes.c */
extern const char *const SHORT_WORDS[];
/* Edits of the file as it was loaded, after which headers may use short words as names. */
edit_list namesakes_edits(struct reader *reader);
/* Takes out of the unit's words those that such edits have made names. */
void namesakes_drop_names(struct unit *unit);
/* Whether those edits make a name of this word at this place. */
bool namesakes_include(const struct reader *reader, CXFile file, unsigned at, const char *word);
/* Whether it follows a type, a `.` or a `->`. */
bool namesakes_is_in_place_of_name(const struct source *source, const struct token *word);

/* misuse.c */
/* True if a short word is used as a name; that explains whatever clang says. */
bool misuse_report_names(struct reader *reader);
void misuse_report_parse_errors(struct reader *reader);

/* needs.c: the one test that decides which headers are spliced. */
bool needs_rewriting(struct reader *reader, CXCursor declaration);

/* headers.c: sets `*result` to the file as it was loaded with those headers in it, if there are
 * any. False after an error. */
bool headers_splice(struct reader *reader, struct source **result);

/* These give the edits after which the file has to be parsed again, or none. */
edit_list placeholders_edits(struct reader *reader);
/* None, too, if it has set must_expand. Once they are made, it must not be called again. */
edit_list flatten_edits(struct reader *reader);
edit_list fragments_edits(struct reader *reader);

/* Whether it is an entry point that only the translation will declare. */
bool placeholders_stand_for(struct reader *reader, const char *name);
void placeholders_note_uses(struct reader *reader);

/* hiding_macros.c: sets must_expand, and says whether any invocation has it. */
bool hiding_macros_mark(struct reader *reader);

#endif
