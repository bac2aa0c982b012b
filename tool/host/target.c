#include "host/target.h"

#include "base/identity.h"
#include "host/flags.h"
#include "host/headers.h"
#include "host/probe.h"
#include "host/report.h"
#include "host/string_list.h"

#include <stdio.h>
#include <string.h>

/* What a macro betrays of a compiler's defaults, or of flags that a script or a spec has added. */
static const struct {
    const char *macro, *value, *flag;
} BETRAYED[] = {
    {"__i386__", NULL, "-m32"},
    {"__CHAR_UNSIGNED__", NULL, "-funsigned-char"},
    {"__SIZEOF_WCHAR_T__", "2", "-fshort-wchar"},
    {"__ARM_SIZEOF_MINIMAL_ENUM", "1", "-fshort-enums"},
    {"__FRACT_FBIT__", "15", "-ffixed-point"},
    {"__STDC_HOSTED__", "0", "-ffreestanding"},
};

/* By the last value of __STDC_VERSION__ that each has. */
static const struct {
    long version;
    const char *name;
} STANDARDS[] = {{199409, "89"}, {199901, "99"}, {201112, "11"},
                 {201710, "17"}, {202311, "23"}, {G_MAXLONG, "2y"}};

static void offer_defaults(const struct probe *compiler, GPtrArray *offered) {
    size_t standard = 0;
    while (probe_number(compiler, "__STDC_VERSION__") > STANDARDS[standard].version)
        standard++;
    bool is_strict = probe_defines(compiler, "__STRICT_ANSI__", NULL);
    g_autofree char *flag =
        g_strconcat("-std=", is_strict ? "c" : "gnu", STANDARDS[standard].name, NULL);
    flags_offer(offered, flag);
    for (size_t i = 0; i < G_N_ELEMENTS(BETRAYED); i++)
        if (probe_defines(compiler, BETRAYED[i].macro, BETRAYED[i].value))
            flags_offer(offered, BETRAYED[i].flag);
}

/* clang's command so far, which it accepts, and its answer to that. */
struct parser {
    GPtrArray *command;
    struct probe *probe;
};

static bool is_blamed(const struct probe *probe, const char *flag) {
    g_autofree char *quoted = g_strdup_printf("'%s'", flag);
    const char *found = strstr(probe->complaints, quoted);
    return found && !g_str_has_prefix(found + strlen(quoted), "?"); /* "did you mean '-x'?" */
}

/* Adds those of the flags that clang accepts. If it does not say which it refuses, they are halved
 * until that is known. */
static void accept_flags(struct parser *parser, const GStrv *flags, unsigned count) {
    unsigned accepted = parser->command->len;
    for (unsigned i = 0; i < count; i++)
        strings_add_all(parser->command, (const char *const *)flags[i]);
    g_autoptr(Probe) probe = probe_ask(strings_argv(parser->command), true);
    if (probe->succeeded) {
        g_clear_pointer(&parser->probe, probe_free);
        parser->probe = g_steal_pointer(&probe);
        return;
    }
    g_ptr_array_set_size(parser->command, (int)accepted);
    g_autofree GStrv *rest = g_new(GStrv, count + 1);
    unsigned left = 0;
    for (unsigned i = 0; i < count; i++)
        if (count > 1 && !is_blamed(probe, flags[i][0]))
            rest[left++] = flags[i];
    if (left < count) {
        accept_flags(parser, rest, left);
    } else if (count) {
        accept_flags(parser, flags, count / 2);
        accept_flags(parser, flags + (count / 2), count - (count / 2));
    }
}

/* Adds the flags, and returns what clang predefines under them. NULL after an error. */
static struct probe *set_up_parser(const struct target *target, const struct probe *compiler,
                                   const GPtrArray *users_flags, const char *triple) {
    g_autoptr(GPtrArray) command = strings_new();
    strings_add(command, target->clang);
    if (triple)
        strings_add_format(command, "--target=%s", triple);
    g_autoptr(GPtrArray) offered = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    if (compiler)
        offer_defaults(compiler, offered);
    for (unsigned i = 0; i < users_flags->len; i++)
        g_ptr_array_add(offered, g_strdupv(users_flags->pdata[i]));
    struct parser parser = {command, NULL};
    accept_flags(&parser, (const GStrv *)offered->pdata, offered->len);
    strings_add_all(target->flags, strings_argv(command) + 1);
    if (!parser.probe) {
        g_autoptr(Probe) refusal = probe_ask(strings_argv(command), false);
        (void)fputs(refusal->complaints, stderr);
        report_error("'%s' cannot read C for %s", target->clang, triple ? triple : "this machine");
    }
    return parser.probe;
}

static void add_macro(const struct target *target, const char *name, const char *theirs,
                      const char *ours, bool is_for_target) {
    /* gcc has these two as keywords. */
    if (g_strcmp0(theirs, ours) == 0 || g_str_has_prefix(name, "__seg_"))
        return;
    enum identity identity = identity_of(name);
    bool is_operator = g_str_has_prefix(name, "__has_");
    if ((is_operator && theirs) || (!is_for_target && identity != IDENTITY_VERSION))
        return;
    if (identity == IDENTITY_NONE || (identity == IDENTITY_NEEDED && theirs))
        strings_add_format(target->flags, "-%c%s", theirs ? 'D' : 'U', theirs ? theirs : name);
    else
        g_string_append_printf(target->identity, "%s\n", theirs ? theirs : name);
}

/* `is_for_target` is false if the compiler was asked without the flags. */
static void add_macros(const struct target *target, const struct probe *compiler,
                       struct probe *parser, bool is_for_target) {
    /* libclang hides a region's statement under -fopenmp, so it gets the macro without the flag. */
    if (target->has_openmp) {
        strings_add(target->flags, "-D_OPENMP=201511");
        g_tree_insert(parser->macros, g_strdup("_OPENMP"), g_strdup("_OPENMP=201511"));
    }
    for (GTreeNode *at = g_tree_node_first(compiler->macros); at; at = g_tree_node_next(at))
        add_macro(target, g_tree_node_key(at), g_tree_node_value(at),
                  g_tree_lookup(parser->macros, g_tree_node_key(at)), is_for_target);
    for (GTreeNode *at = g_tree_node_first(parser->macros); at; at = g_tree_node_next(at))
        if (!probe_defines(compiler, g_tree_node_key(at), NULL))
            add_macro(target, g_tree_node_key(at), NULL, g_tree_node_value(at), is_for_target);
}

static bool follow_compiler(struct target *target, const struct probe *compiler,
                            const struct flags *flags) {
    g_autoptr(Probe) parser = set_up_parser(target, compiler, flags->offered, compiler->target);
    if (!parser)
        return false;
    target->has_openmp = probe_defines(compiler, "_OPENMP", NULL);
    target->has_openacc = probe_defines(compiler, "_OPENACC", NULL);
    headers_add_flags(compiler->directories, target->resources, target->flags);
    add_macros(target, compiler, parser, true);
    return true;
}

/* The flags are for some other compiler. It is most likely of the same make as the usual one. */
static bool follow_flags(struct target *target, const GPtrArray *program, const struct flags *flags,
                         const struct options *options) {
    const struct argument *triple = options_named(options, "--target");
    triple = triple ? triple : options_named(options, "-target");
    g_autoptr(Probe) parser =
        set_up_parser(target, NULL, flags->offered, triple ? triple->value : NULL);
    if (!parser)
        return false;
    const struct argument *standard = options_named(options, "-std=");
    if (standard && !g_strv_contains(strings_argv(target->flags), standard->args[0]))
        return report_error("clang cannot parse with these flags, and '%s' refuses them: check "
                            "'%s', or name its compiler with --compiler",
                            target->compiler, standard->args[0]);
    g_autoptr(Probe) usual = probe_ask(strings_argv(program), false);
    if (usual->succeeded)
        add_macros(target, usual, parser, false);
    return true;
}

static struct probe *ask_compiler(const GPtrArray *program, const struct flags *flags) {
    g_autoptr(GPtrArray) command = strings_new();
    strings_add_all(command, strings_argv(program));
    strings_add_all(command, strings_argv(flags->for_compiler));
    strings_add_all(command, strings_argv(flags->doubtful));
    struct probe *probe = probe_ask(strings_argv(command), false);
    if (probe->succeeded || !flags->doubtful->len)
        return probe;
    probe_free(probe);
    g_ptr_array_set_size(command, (int)(command->len - flags->doubtful->len));
    return probe_ask(strings_argv(command), false);
}

/* gcc can reverse the bytes of every struct's members, and then takes no address as a constant. */
static bool check_storage_order(const struct probe *compiler, const struct options *options) {
    const struct argument *order = options_named(options, "-fsso-struct=");
    bool is_big = probe_defines(compiler, "__BYTE_ORDER__", "__ORDER_BIG_ENDIAN__");
    return !order || !g_str_equal(order->value, is_big ? "little-endian" : "big-endian") ||
           report_error("'%s' would also reverse the structs of cawait; give your own structs the "
                        "attribute scalar_storage_order instead",
                        order->args[0]);
}

static bool ask_and_follow(struct target *target, const GPtrArray *program,
                           const struct flags *flags, const struct options *options) {
    g_autoptr(Probe) compiler = ask_compiler(program, flags);
    if (compiler->succeeded)
        return check_storage_order(compiler, options) && follow_compiler(target, compiler, flags);
    if (target->is_guess)
        return follow_flags(target, program, flags, options);
    (void)fputs(compiler->complaints, stderr);
    return report_error("'%s' failed when asked for its predefined macros under these flags",
                        (const char *)program->pdata[0]);
}

/* clang's driver goes through its arguments hundreds of times, so the macros travel in one. That
 * takes effect last, and so must leave out any that the user's flags name. */
static void pack_macros(GPtrArray *args, const GPtrArray *users_flags) {
    g_autofree char *named = g_strjoinv(" ", (char **)users_flags->pdata);
    g_autoptr(GString) packed = g_string_new(NULL);
    for (unsigned i = args->len; i--;) {
        const char *arg = args->pdata[i];
        if ((!g_str_has_prefix(arg, "-D") && !g_str_has_prefix(arg, "-U")) || strchr(arg, ','))
            continue;
        g_autofree char *name = g_strndup(arg + 2, strcspn(arg + 2, "=("));
        if (strstr(named, name))
            continue;
        g_string_append(g_string_append_c(packed, ','), arg);
        g_ptr_array_remove_index(args, i);
    }
    if (packed->len)
        strings_add_format(args, "-Wp%s", packed->str);
}

bool target_find(struct target *target, const struct options *options) {
    g_autoptr(GPtrArray) program = strings_new();
    struct flags flags = flags_new();
    bool found = flags_add_command(&flags, target->compiler, program) ||
                 report_error("%s needs a command, not '%s'",
                              target->is_guess ? "CAWAIT_CC" : "--compiler", target->compiler);
    flags_add(&flags, options);
    found = found && ask_and_follow(target, program, &flags, options);
    pack_macros(target->flags, flags.for_parser);
    strings_add_all(target->flags, strings_argv(flags.for_parser));
    flags_clear(&flags);
    return found;
}
