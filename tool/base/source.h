/* The text of a C file: its lines, tokens and directives, and edited copies of it.
 * A place in a source is a byte offset. */
#ifndef BASE_SOURCE_H
#define BASE_SOURCE_H

#include "base/arena.h"

enum { SOURCE_MAX_BYTES = 64 << 20 };

enum token_kind { TOKEN_NAME, TOKEN_LITERAL, TOKEN_PUNCTUATOR, TOKEN_END };

struct token {
    unsigned begin, end;
    unsigned char kind;
    char sign; /* a punctuator of one character, or the one that a digraph stands for; '>' for -> */
    bool is_arrow;
};

enum directive_kind {
    DIRECTIVE_IF,
    DIRECTIVE_ELIF,
    DIRECTIVE_ELSE,
    DIRECTIVE_ENDIF,
    DIRECTIVE_DEFINE, /* or #undef */
    DIRECTIVE_INCLUDE,
    DIRECTIVE_LINE,
    DIRECTIVE_OTHER
};

struct directive {
    unsigned begin, end; /* from the # to after the newline */
    enum directive_kind kind;
    const char *operand; /* its first token after the keyword */
};

/* From `begin` on, lines count from `line` of `file`, as a #line says. */
struct line_mark {
    unsigned begin, line;
    const char *file;
};

/* From `at` on, the text of an edit is what stood at `from` before it. */
struct edit_origin {
    unsigned at, from;
};

struct edit {
    unsigned begin, end;
    const char *text;
    unsigned new_begin, new_end;      /* where the text went */
    LIST(struct edit_origin) origins; /* in order; text in front of them all stands for `begin` */
};
typedef LIST(struct edit) edit_list;

struct source {
    const char *path;
    const char *text; /* no BOM; every line ends in a bare newline */
    unsigned size;
    unsigned *line_starts, line_count;
    struct token *tokens; /* outside directives; a TOKEN_END follows the last */
    unsigned token_count;
    LIST(struct directive) directives;
    LIST(struct line_mark) marks;
    LIST(const struct seam) seams;
    const struct source *parent; /* what this is an edited copy of */
    edit_list edits;
    bool has_origins; /* in an edit of its own, or of an ancestor */
};

struct position {
    const char *file;
    unsigned line, column;
};

/* NULL, with the reason in `*problem`, if the file cannot be read as C text. */
struct source *source_load(struct arena *arena, const char *path, const char **problem);
/* By all calls of source_load so far. Any thread may ask. */
size_t source_bytes_loaded(void);
struct source *source_from_text(struct arena *arena, const char *path, const char *text);
struct edit *edit_new(struct arena *arena, unsigned begin, unsigned end, const char *text);
/* The edits must not overlap. Those at one place keep their order. */
struct source *source_edit(struct arena *arena, const struct source *source, edit_list edits);

/* Follows `*offset` back through every edit, and returns the file as it was loaded. */
const struct source *source_original(const struct source *source, unsigned *offset);
/* The same for the end of a range. One inside the text of an edit goes to that edit's end. */
unsigned source_original_end(const struct source *source, unsigned end);
/* Counted from 0, whatever #line says. */
unsigned source_line_index(const struct source *source, unsigned offset);
/* What __FILE__ and __LINE__ are there. */
struct position source_position(const struct source *source, unsigned offset);
unsigned source_newlines(const struct source *source, unsigned begin, unsigned end);

/* #if, #elif, #else, #endif and their kin. */
bool directive_is_conditional(const struct directive *directive);

/* Appends `text` as a C string literal. */
void source_quote(GString *out, const char *text);

#endif
