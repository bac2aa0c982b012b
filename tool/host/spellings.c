#include "host/spellings.h"

#include "host/string_list.h"

#include <stdbool.h>
#include <string.h>

/* What becomes of a value, which follows `=` or is the next argument. */
enum value {
    NONE,
    APART,
    JOINED,
    OPTIONAL, /* joined, and never the next argument */
    SUFFIX    /* joined, and follows the name at once */
};

static const struct spelling {
    const char *name, *short_name;
    enum value value;
} SPELLINGS[] = {
    {"--all-warnings", "-Wall", NONE},
    {"--ansi", "-ansi", NONE},
    {"--assemble", "-S", NONE},
    {"--assert", "-A", APART},
    {"--comments", "-C", NONE},
    {"--comments-in-macros", "-CC", NONE},
    {"--compile", "-c", NONE},
    {"--debug", "-g", OPTIONAL},
    {"--define-macro", "-D", APART},
    {"--dependencies", "-M", NONE},
    {"--dump", "-d", JOINED},
    {"--dumpbase", "-dumpbase", APART},
    {"--dumpbase-ext", "-dumpbase-ext", APART},
    {"--dumpdir", "-dumpdir", APART},
    {"--entry", "-e", APART},
    {"--extra-warnings", "-Wextra", NONE},
    {"--for-assembler", "-Xassembler", APART},
    {"--for-linker", "-Xlinker", APART},
    {"--force-link", "-u", APART},
    {"--imacros", "-imacros", APART},
    {"--include", "-include", APART},
    {"--include-barrier", "-I-", NONE},
    {"--include-directory", "-I", APART},
    {"--include-directory-after", "-idirafter", APART},
    {"--include-prefix", "-iprefix", APART},
    {"--include-with-prefix", "-iwithprefix", APART},
    {"--include-with-prefix-after", "-iwithprefix", APART},
    {"--include-with-prefix-before", "-iwithprefixbefore", APART},
    {"--language", "-x", APART},
    {"--library-directory", "-L", APART},
    {"--machine", "-m", JOINED},
    {"--machine-", "-m", SUFFIX},
    {"--no-line-commands", "-P", NONE},
    {"--no-standard-includes", "-nostdinc", NONE},
    {"--no-standard-libraries", "-nostdlib", NONE},
    {"--no-warnings", "-w", NONE},
    {"--optimize", "-O", OPTIONAL},
    {"--pedantic", "-pedantic", NONE},
    {"--pedantic-errors", "-pedantic-errors", NONE},
    {"--pie", "-pie", NONE},
    {"--pipe", "-pipe", NONE},
    {"--prefix", "-B", APART},
    {"--preprocess", "-E", NONE},
    {"--print-missing-file-dependencies", "-MG", NONE},
    {"--profile", "-p", NONE},
    {"--save-temps", "-save-temps", NONE},
    {"--shared", "-shared", NONE},
    {"--static", "-static", NONE},
    {"--static-pie", "-static-pie", NONE},
    {"--std", "-std=", JOINED},
    {"--syntax-only", "-fsyntax-only", NONE},
    {"--trace-includes", "-H", NONE},
    {"--traditional-cpp", "-traditional-cpp", NONE},
    {"--trigraphs", "-trigraphs", NONE},
    {"--undefine-macro", "-U", APART},
    {"--user-dependencies", "-MM", NONE},
    {"--verbose", "-v", NONE},
    {"--warn-", "-W", SUFFIX},
    {"--write-dependencies", "-MD", NONE},
    {"--write-user-dependencies", "-MMD", NONE},
};

static int shorten(const struct spelling *spelling, const char *const *args, GPtrArray *shortened) {
    const char *value = args[0] + strlen(spelling->name);
    bool is_next_arg = !*value && (spelling->value == APART || spelling->value == JOINED);
    if (is_next_arg && !(value = args[1]))
        return -1;
    if (!is_next_arg && *value && spelling->value != SUFFIX &&
        (spelling->value == NONE || *value++ != '='))
        return 0;
    if (spelling->value == APART)
        strings_add_all(shortened, (const char *[]){spelling->short_name, value, NULL});
    else
        strings_add_format(shortened, "%s%s", spelling->short_name, value);
    return 1 + is_next_arg;
}

int spellings_shorten(const char *const *args, GPtrArray *shortened) {
    int taken = 0;
    for (size_t i = 0; !taken && i < G_N_ELEMENTS(SPELLINGS); i++)
        if (g_str_has_prefix(args[0], SPELLINGS[i].name))
            taken = shorten(&SPELLINGS[i], args, shortened);
    return taken;
}
