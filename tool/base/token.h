/* Just enough of C's lexer to find names, brackets, separators and directives in a source. */
#ifndef BASE_TOKEN_H
#define BASE_TOKEN_H

#include "base/source.h"

/* Fills in the source's tokens and directives. */
void token_scan(struct arena *arena, struct source *source);

/* The first token that begins at or after `offset`, or the TOKEN_END. */
const struct token *token_at(const struct source *source, unsigned offset);
/* The last token that begins before `offset`, or NULL. */
const struct token *token_before(const struct source *source, unsigned offset);
/* The bracket that closes the one at `open`, or the TOKEN_END. */
const struct token *token_closer(const struct token *open);

bool token_is(const struct source *source, const struct token *token, const char *text);
bool token_same(const struct source *a, const struct token *in_a, const struct source *b,
                const struct token *in_b);
/* __attribute__, in either spelling. */
bool token_is_attribute(const struct source *source, const struct token *token);
bool token_is_tag_keyword(const struct source *source, const struct token *token);
/* Its text, without line splices. */
char *token_text(struct arena *arena, const struct source *source, const struct token *token);

/* As source_original, which in a macro's expansion knows only the line that a part came from. This
 * goes on to look for the token in that line. `*is_found` is false if it had to, and failed. */
const struct source *token_original(const struct source *source, unsigned *offset, bool *is_found);

#define each_token(token, source, from, to)                                                        \
    for (const struct token *token = token_at(source, from);                                       \
         token->kind != TOKEN_END && token->begin < (to); token++)

#endif
