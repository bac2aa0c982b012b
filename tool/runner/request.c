#include "runner/request.h"

#include "config.h"
#include "host/install.h"
#include "host/report.h"
#include "host/target.h"
#include "host/string_list.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *setting(const char *variable, const char *fallback) {
    const char *value = g_getenv(variable);
    return value && *value ? value : fallback;
}

static bool is_refused(enum role role, const enum role *refused) {
    for (; *refused != ROLE_INPUT; refused++)
        if (role == *refused)
            return true;
    return role == ROLE_PREPROCESS_ONLY || role == ROLE_DEPENDENCIES_ONLY ||
           role == ROLE_SHARED_RUNTIME;
}

static bool find_source(struct request *request, const enum role *refused) {
    const char **path = &request->pipeline.path;
    each_argument (argument, &request->options) {
        if (argument->role == ROLE_UNKNOWN &&
            !options_last(&request->options, ROLE_TARGET_COMPILER))
            return report_usage("unknown option '%s'", argument->args[0]);
        if (is_refused(argument->role, refused))
            return report_usage("'%s' is not an option of this command", argument->name);
        if (argument->role != ROLE_INPUT)
            continue;
        if (*path && !g_file_test(*path, G_FILE_TEST_EXISTS) && !strchr(*path, '.'))
            return report_usage("unknown command '%s'", *path);
        if (*path)
            return report_usage("more than one input file: '%s' and '%s'", *path, argument->value);
        *path = argument->value;
    }
    return *path || report_usage("no input file");
}

/* The source is read more than once, so a pipe will not do. */
static bool check_source(const char *path) {
    if (strcmp(path, "-") != 0 && access(path, R_OK) != 0)
        return report_error("cannot read '%s': %s", path, g_strerror(errno));
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
           report_error("cannot read '%s': it is not a regular file", path);
}

static bool find_dumped_pass(struct request *request) {
    const struct argument *wanted = options_named(&request->options, "--dump-after");
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; wanted && pipeline_pass_name(i); i++) {
        if (g_str_equal(wanted->value, pipeline_pass_name(i)))
            request->pipeline.dump_after = wanted->value;
        g_string_append_printf(names, "%s%s", i ? ", " : "", pipeline_pass_name(i));
    }
    return !wanted || request->pipeline.dump_after ||
           report_usage("there is no pass '%s'; the passes are %s", wanted->value, names->str);
}

struct adoption_list *request_read_list(struct arena *arena, const char *path) {
    const char *problem = NULL;
    struct adoption_list *list = list_read(arena, path, &problem);
    if (!list)
        report_error("cannot read the list '%s': %s", path, problem);
    return list;
}

static bool find_adoption(struct request *request) {
    const char *path = options_value(&request->options, ROLE_ADOPTION);
    if (!path)
        return true;
    const struct adoption_list *list = request_read_list(request->arena, path);
    if (!list)
        return false;
    const char *file = list_name_of_file(list, request->pipeline.path);
    request->adoption = (struct adoption){.list = list, .file = file};
    request->pipeline.adoption = &request->adoption;
    return list_has_file(list, file) ||
           report_error("'%s' is stale: it does not have the file '%s'; run 'cawait adopt' again, "
                        "with every file of the program",
                        path, file);
}

/* Whether -fNAME or -fNAME=... is given, and no -fno-NAME after it. */
static bool has_feature(const struct options *options, const char *name) {
    g_autofree char *on = g_strconcat("-f", name, NULL), *off = g_strconcat("-fno-", name, NULL);
    bool is_on = false;
    each_argument (argument, options) {
        g_autofree char *flag = g_strndup(argument->args[0], strcspn(argument->args[0], "="));
        is_on = g_str_equal(flag, on) || (is_on && !g_str_equal(flag, off));
    }
    return is_on;
}

int request_read(struct request *request, const char *const *argv, const enum role *refused) {
    *request = (struct request){.flags = strings_new(),
                                .warnings = strings_new(),
                                .identity = g_string_new(NULL),
                                .arena = arena_new()};
    const struct options *options = &request->options;
    g_autofree char *mistake = options_parse(argv, &request->options);
    if (mistake ? !report_usage("%s", mistake)
                : !find_source(request, refused) || !find_dumped_pass(request))
        return STATUS_USAGE;
    const char *compiler = options_value(options, ROLE_TARGET_COMPILER);
    const char *clang = setting("CAWAIT_CLANG", CONFIG_CLANG);
    /* The clang that came with libclang speaks for it best, as long as it is there. */
    bool has_twin = g_file_test(CONFIG_CLANG, G_FILE_TEST_IS_EXECUTABLE);
    struct target target = {.compiler = compiler ? compiler : setting("CAWAIT_CC", "cc"),
                            .is_guess = !compiler,
                            .clang = has_twin ? CONFIG_CLANG : clang,
                            .resources = setting("CAWAIT_RESOURCE_DIR", CONFIG_RESOURCE_DIRECTORY),
                            .flags = request->flags,
                            .identity = request->identity};
    if (!check_source(request->pipeline.path) || !find_adoption(request) ||
        !target_find(&target, options))
        return STATUS_ERROR;
    strings_add_all(request->flags, (const char *[]){"-I", install_include_directory(),
                                                     "-resource-dir", target.resources, NULL});
    each_argument (argument, options)
        if (argument->role == ROLE_WARNING || argument->role == ROLE_OUR_WARNING)
            strings_add(request->warnings, argument->args[0]);

    request->pipeline.flags = strings_argv(request->flags);
    request->pipeline.warnings = strings_argv(request->warnings);
    request->pipeline.clang = clang;
    request->pipeline.identity = request->identity->str;
    request->pipeline.openmp = target.has_openmp || has_feature(options, "openmp");
    request->pipeline.openmp_simd = has_feature(options, "openmp-simd");
    request->pipeline.openacc = target.has_openacc || has_feature(options, "openacc");
    request->pipeline.no_heap = options_named(options, "--no-heap");
    request->pipeline.no_line = options_named(options, "--no-line");
    return STATUS_OK;
}

void request_clear(struct request *request) {
    options_clear(&request->options);
    g_ptr_array_unref(request->flags);
    g_ptr_array_unref(request->warnings);
    g_string_free(request->identity, TRUE);
    arena_free(request->arena);
}

bool request_may_write(const char *path, const char *input) {
    struct stat source, output;
    if (path && stat(input, &source) == 0 && stat(path, &output) == 0 &&
        source.st_dev == output.st_dev && source.st_ino == output.st_ino)
        return report_usage("writing '%s' would overwrite the input", path);
    return true;
}

bool request_spares_includes(const char *path, const struct pipeline_result *result) {
    for (unsigned i = 0; path && i < result->includes->len; i++)
        if (!request_may_write(path, result->includes->pdata[i]))
            return false;
    return true;
}
