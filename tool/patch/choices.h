/* Finds the text that could carry a wish's word. Clang says where a token is spelled, but not which
 * macros it then went through, so the tokens around it have to show that. */
#ifndef PATCH_CHOICES_H
#define PATCH_CHOICES_H

#include "patch/patch.h"

/* A declaration, by its first token and its name. */
void choices_of_declaration(struct patch *patch, struct wish *wish, const struct origin *first,
                            const struct origin *name);
/* A use of a typedef, and the name in that typedef. */
void choices_of_twin(struct patch *patch, struct wish *wish, const struct origin *use,
                     const struct origin *name);

/* The bracket that follows an operand, which may be nowhere. The operand ends with the token, or
 * with its partner if that is a parenthesis. */
struct spot choices_bracket_after(struct patch *patch, const struct origin *token);
/* The call that begins at the wish's origin, by the parenthesis before its arguments. */
void choices_of_call(struct patch *patch, struct wish *wish, struct spot parenthesis);
/* The name of a function that is a whole argument of a macro, as in `APPLY(await f, 1)`. */
void choices_of_argument(struct patch *patch, struct wish *wish);
void choices_of_removal(struct patch *patch, struct wish *wish, const struct origin *await);

#endif
