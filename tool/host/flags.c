#include "host/flags.h"

#include "host/string_list.h"

#include <string.h>

struct flags flags_new(void) {
    return (struct flags){strings_new(), strings_new(),
                          g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
                          strings_new()};
}

void flags_clear(struct flags *flags) {
    g_ptr_array_unref(flags->for_compiler);
    g_ptr_array_unref(flags->doubtful);
    g_ptr_array_unref(flags->offered);
    g_ptr_array_unref(flags->for_parser);
}

void flags_offer(GPtrArray *offered, const char *flag) {
    g_ptr_array_add(offered, g_strdupv((char *[]){(char *)flag, NULL}));
}

/* gcc's -I- keeps the directories before it for quoted includes. */
static void split_directories(GPtrArray *args) {
    for (unsigned i = 0; i < args->len; i++)
        if (g_str_equal(args->pdata[i], "-I")) {
            g_free(args->pdata[i]);
            args->pdata[i] = g_strdup("-iquote");
        }
}

static void add_for_parser(GPtrArray *args, const struct argument *argument) {
    const char *name = argument->name, *value = argument->value;
    /* Past clang's driver, which would prefer the precompiled header of another compiler. */
    if (argument->role == ROLE_INCLUDE_FILE)
        strings_add_all(args, (const char *[]){"-Xclang", name, "-Xclang", value, NULL});
    else if (!g_str_equal(name, "-I"))
        strings_add_all(args, argument->args);
    else if (g_str_equal(value, "-"))
        split_directories(args);
    else
        strings_add_all(args, (const char *[]){name, value, NULL});
}

/* `carrier` is the flag, such as -Xclang, that each argument came behind, or NULL. Returns whether
 * the compiler gets it. */
static bool add_argument(struct flags *flags, const struct argument *argument,
                         const char *carrier) {
    enum role role = argument->role;
    if (role == ROLE_DIALECT || role == ROLE_SYSROOT) {
        g_ptr_array_add(flags->offered, g_strdupv((char **)argument->args));
    } else if (role_is_for_parser(role)) {
        add_for_parser(flags->for_parser, argument);
        return false;
    } else if (role == ROLE_UNKNOWN && g_str_has_prefix(argument->args[0], "--")) {
        /* gcc reads --short-enums as -fshort-enums. */
        g_autofree char *flag = g_strconcat("-f", argument->args[0] + 2, NULL);
        if (options_role_of(flag) == ROLE_DIALECT)
            flags_offer(flags->offered, flag);
    } else if (role != ROLE_UNKNOWN &&
               (role != ROLE_COMPILER || g_str_equal(argument->name, "-include-pch"))) {
        return false;
    }
    /* A long one that nobody knows is likely to be one of ours, mistyped. */
    bool is_doubtful = carrier || (role == ROLE_UNKNOWN && argument->args[0][1] != '-');
    GPtrArray *args = is_doubtful ? flags->doubtful : flags->for_compiler;
    for (const char *const *arg = argument->args; *arg; arg++) {
        if (carrier)
            strings_add(args, carrier);
        strings_add(args, *arg);
    }
    return true;
}

static void add_carried(struct flags *flags, const struct options *options, const char *carrier) {
    g_autoptr(GPtrArray) carried = strings_new();
    each_argument (argument, options) {
        bool is_list = !argument->args[1];
        if (argument->role != ROLE_PREPROCESSOR ||
            !g_str_equal(is_list ? "-Xpreprocessor" : argument->name, carrier))
            continue;
        g_auto(GStrv) args = g_strsplit(argument->value, ",", is_list ? -1 : 1);
        strings_add_all(carried, (const char *const *)args);
    }
    struct options inner;
    g_free(options_parse(strings_argv(carried), &inner));
    bool is_passed_on = false;
    each_argument (argument, &inner) {
        /* What looks like an input is the value of the flag before it. */
        if (argument->role != ROLE_INPUT)
            is_passed_on = add_argument(flags, argument, carrier);
        else if (is_passed_on)
            strings_add_all(flags->doubtful, (const char *[]){carrier, argument->value, NULL});
    }
    options_clear(&inner);
}

void flags_add(struct flags *flags, const struct options *options) {
    each_argument (argument, options)
        add_argument(flags, argument, NULL);
    add_carried(flags, options, "-Xpreprocessor");
    add_carried(flags, options, "-Xclang");
}

bool flags_add_command(struct flags *flags, const char *command, GPtrArray *program) {
    g_auto(GStrv) args = NULL;
    if (!g_shell_parse_argv(command, NULL, &args, NULL))
        return false;
    char **first_flag = args + 1;
    for (char **arg = first_flag; *arg; arg++) {
        if (**arg != '-' && **arg != '@')
            first_flag = arg + 1;
        else if (arg[1] && options_takes_next_arg(*arg))
            arg++;
    }
    for (char **arg = args; arg < first_flag; arg++)
        strings_add(program, *arg);
    struct options options;
    g_autofree char *mistake = options_parse((const char *const *)first_flag, &options);
    flags_add(flags, &options);
    options_clear(&options);
    return !mistake;
}
