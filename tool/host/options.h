/* Reads a command line, ours or a C compiler's, into arguments that each have a role. */
#ifndef HOST_OPTIONS_H
#define HOST_OPTIONS_H

#include <glib.h>
#include <stdbool.h>

enum role {
    ROLE_INPUT,
    ROLE_UNKNOWN,  /* the compiler is asked what it means */
    ROLE_COMPILER, /* likewise, and the parser must not see it */
    ROLE_REPORT,   /* has the compiler print or write something more, and changes no meaning */
    ROLE_WARNING,

    /* These may change what the source means. */
    ROLE_DIALECT, /* the parser gets it if it knows it */
    ROLE_MACRO,
    ROLE_INCLUDE_DIRECTORY,
    ROLE_INCLUDE_FILE,
    ROLE_SYSROOT,
    ROLE_PREFIX_MAP,

    ROLE_PREPROCESSOR, /* wraps other flags: -Wp,A,B or -Xpreprocessor A */
    ROLE_LANGUAGE,
    ROLE_OUTPUT,
    ROLE_SIDE_FILES, /* leaves files that are named after the object */
    ROLE_PREPROCESS_ONLY,
    ROLE_COMPILE_ONLY,
    ROLE_DEPENDENCIES_ONLY,
    ROLE_DEPENDENCIES,
    ROLE_DEPENDENCY_FILE,
    ROLE_DEPENDENCY_TARGET,
    ROLE_DEPENDENCY_PHONY,
    ROLE_LIBRARY,
    ROLE_LIBRARY_DIRECTORY,
    ROLE_LINKER,

    /* Ours: no compiler may see these. */
    ROLE_TRANSFORM,
    ROLE_ADOPTION,
    ROLE_OUR_WARNING,
    ROLE_HEADER,
    ROLE_TARGET_COMPILER,
    ROLE_SHARED_RUNTIME,
    ROLE_INSPECT
};

struct argument {
    enum role role;
    const char *args[3];  /* one or two, then NULL */
    const char *name;     /* the row of the table that matched; "" if none did */
    const char *value;    /* what follows the name; an input's path */
    const char *language; /* of an input: what -x or its suffix says, or NULL for the linker's */
};

struct options {
    GPtrArray *args; /* with response files expanded, and long spellings made short */
    struct argument *arguments;
    size_t count;
};

#define each_argument(it, options)                                                                 \
    for (const struct argument *it = (options)->arguments;                                         \
         it < (options)->arguments + (options)->count; it++)

/* On bad usage, returns the message. Clear `options` in either case. */
char *options_parse(const char *const *argv, struct options *options);
void options_clear(struct options *options);

/* The last argument with that role or name, or NULL. */
const struct argument *options_last(const struct options *options, enum role role);
const struct argument *options_named(const struct options *options, const char *name);
const char *options_value(const struct options *options, enum role role);

/* For an option of one command, which may mean something else to a compiler. Moves past
 * `NAME VALUE` or `NAME=VALUE`, or gives NULL. The value is "" if it is missing. */
const char *options_take_value(const char *const **arg, const char *name);

enum role options_role_of(const char *arg);
bool options_takes_next_arg(const char *arg);
bool role_is_for_parser(enum role role);
bool role_affects_preprocessing(enum role role);
bool role_is_ours(enum role role);

#endif
