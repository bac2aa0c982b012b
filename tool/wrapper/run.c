#include "wrapper/run.h"

#include "host/deps.h"
#include "host/options.h"
#include "host/report.h"
#include "host/scratch.h"
#include "host/string_list.h"
#include "wrapper/cc.h"
#include "wrapper/seeds.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* The first argument that is neither a flag nor a flag's value. The arguments after it are the
 * program's, and must not be read as options or response files. */
static const char *const *find_source(const char *const *argv) {
    while (*argv && (**argv == '-' || **argv == '@'))
        argv += options_takes_next_arg(*argv) && argv[1] ? 2 : 1;
    return argv;
}

/* The program takes over this process, and with it the signals, the terminal and the exit status.
 * Its file is gone by then, so nothing is left however it ends. */
static int become(const char *program, const char *const *source) {
    int fd = open(program, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        scratch_remove();
        fexecve(fd, (char *const *)source, environ);
    }
    report_error("cannot run the program built from '%s': %s", *source, g_strerror(errno));
    return STATUS_ERROR;
}

/* A compiler would print an error for nearly each byte of it. */
static bool is_binary(const char *path) {
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    return file && g_mapped_file_get_length(file) &&
           memchr(g_mapped_file_get_contents(file), 0, g_mapped_file_get_length(file));
}

static int build_and_run(const char *const *argv, const struct seeds *seeds) {
    const char *const *whole = argv;
    const char *const *source = find_source(argv);
    if (!*source) {
        report_usage("'cawait run' needs a C file");
        return STATUS_USAGE;
    }
    if (access(*source, R_OK) != 0) {
        report_error("cannot read '%s': %s", *source, g_strerror(errno));
        return STATUS_ERROR;
    }
    if (!g_str_has_suffix(*source, ".c") && is_binary(*source)) {
        report_error("'%s' is not C source: 'cawait run' builds one C file, and 'cawait cc' builds "
                     "a larger program",
                     *source);
        return STATUS_ERROR;
    }
    g_autofree char *name = deps_sibling_name(*source, "");
    const char *program = scratch_path(*name ? name : "program");
    g_autoptr(GPtrArray) command = strings_new();
    strings_add_all(command, (const char *[]){"-O2", "-g", NULL});
    if (!g_str_has_suffix(*source, ".c"))
        strings_add(command, "-xc");
    strings_add(command, *source);
    while (argv < source)
        strings_add(command, *argv++);
    strings_add_all(command, (const char *[]){"-lm", "-o", program, NULL});
    int status = cc_build(strings_argv(command));
    if (status != STATUS_OK)
        return status;
    return seeds ? seeds_run(*seeds, program, source, whole) : become(program, source);
}

int run_command(const char *const *argv) {
    g_autoptr(GPtrArray) rest = strings_new();
    struct seeds seeds = {0};
    bool has_seeds = false;
    while (*argv && (**argv == '-' || **argv == '@')) {
        const char *arg = *argv++;
        if (!g_str_equal(arg, "--seeds") && !g_str_has_prefix(arg, "--seeds=")) {
            strings_add(rest, arg);
            if (options_takes_next_arg(arg) && *argv)
                strings_add(rest, *argv++);
        } else if (!(has_seeds =
                         seeds_parse(strchr(arg, '=') ? strchr(arg, '=') + 1 : *argv++, &seeds))) {
            report_usage("--seeds needs a range, such as 1:1000");
            return STATUS_USAGE;
        }
    }
    strings_add_all(rest, argv);
    return build_and_run(strings_argv(rest), has_seeds ? &seeds : NULL);
}
