/* Types written back as C. */
#ifndef IR_SPELLING_H
#define IR_SPELLING_H

#include "ir/type.h"

struct spelling {
    struct arena *arena;
    /* The name to use for a typedef or a tag; NULL for a typedef has its meaning written instead.
     * Without this function, names are as the source has them. */
    const char *(*name)(void *context, const struct type *type);
    void *context;
    bool omits_names;      /* of parameters, which may be keywords in C++ */
    const char *bool_name; /* NULL for _Bool */
    bool marks_parameters; /* with their words */
    bool is_in_prototype;  /* where a variable length can be written as [*] */
};

/* A declaration of `declarator`, or a type name if that is empty. */
const char *spell(const struct spelling *how, const struct type *type, const char *declarator);
const char *spell_parameter(const struct spelling *how, const struct type *type, const char *name);
/* "caw_async " and its like, or nothing for NULL. */
const char *spell_words(const struct spelling *how, const struct coro_kind *coro_kind);
/* What caw_new gives: caw_coro *, or a generator's typed handle. */
const char *spell_handle(const struct spelling *how, const struct coro_kind *coro_kind,
                         const char *declarator);
/* Each is followed by a space. */
const char *spell_qualifiers(struct arena *arena, unsigned qualifiers);
const char *spell_source_name(const struct type *type);

/* For messages. */
const char *describe_type(struct arena *arena, const struct type *type);
const char *describe_coro_kind(struct arena *arena, const struct coro_kind *coro_kind);

#endif
