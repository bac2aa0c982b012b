#include "wrapper/compiler.h"

#include "host/install.h"
#include "host/options.h"
#include "host/report.h"
#include "host/words.h"

#include <stdlib.h>
#include <string.h>

int compiler_check(const GPtrArray *compiler) {
    const char *name = compiler->pdata[0];
    g_autofree char *found = g_find_program_in_path(name);
    g_autofree char *path = found ? realpath(found, NULL) : NULL;
    if (!path) {
        report_error("cannot find the compiler '%s'", name);
        return STATUS_ERROR;
    }
    if (strcmp(path, install_driver()) == 0) {
        report_usage("CAWAIT_CC must name a C compiler, not cawait");
        return STATUS_USAGE;
    }
    return STATUS_OK;
}

static bool compiler_from_environment(GPtrArray *compiler) {
    const char *line = g_getenv("CAWAIT_CC");
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(line && *line ? line : "cc", NULL, &words, NULL))
        return report_usage("CAWAIT_CC is not a command: %s", line);
    words_add_all(compiler, (const char *const *)words);
    return true;
}

static bool is_compilers_input(const char *word) {
    static const char *const suffixes[] = {".c",   ".h", ".i", ".s",  ".S",  ".cc",
                                           ".cpp", ".o", ".a", ".so", ".obj"};
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
        if (g_str_has_suffix(word, suffixes[i]))
            return true;
    return *word == '@' || strstr(word, ".so.");
}

static bool is_program(const char *word) {
    g_autofree char *path = *word == '-' ? NULL : g_find_program_in_path(word);
    return path != NULL;
}

/* A launcher has flags of its own, so the compiler is the last program that is named before an
 * input, unless as a flag's value. The plain words after it, as in `sh cc.sh`, belong to it. */
static const char *const *end_of_compiler(const char *const *words) {
    const char *const *end = words;
    for (const char *const *word = words; *word && !is_compilers_input(*word); word++) {
        if (is_program(*word) || (word == end && **word != '-'))
            end = word + 1;
        else if (options_takes_next_word(*word) && word[1])
            word++;
    }
    return end;
}

bool compiler_split(const char *const *argv, GPtrArray *compiler, GPtrArray *rest) {
    const char *const *word = argv;
    while (*word && g_str_has_prefix(*word, "--") && (*word)[2])
        word += options_takes_next_word(*word) && word[1] ? 2 : 1;
    if (!*word || strcmp(*word, "--") != 0) {
        words_add_all(rest, argv);
        return compiler_from_environment(compiler);
    }
    while (argv < word)
        words_add(rest, *argv++);
    for (const char *const *end = end_of_compiler(++word); word < end; word++) {
        /* A project that uses us as its launcher may itself be built with CC="cawait cc". */
        if (g_str_has_suffix(word[0], "cawait") && g_strcmp0(word[1], "cc") == 0)
            return compiler_split(word + 2, compiler, rest);
        words_add(compiler, *word);
    }
    words_add_all(rest, word);
    return compiler->len || report_usage("'--' must be followed by a compiler");
}
