/* The `cawait` program. It hands whatever needs libclang to `cawait-passes`. */
#include "config.h"
#include "host/install.h"
#include "host/output.h"
#include "host/process.h"
#include "host/report.h"
#include "host/string_list.h"
#include "wrapper/cc.h"
#include "wrapper/run.h"

#include <string.h>

static const char help[] =
    "Usage: cawait FILE.c [-o OUT.c] [OPTION...] [COMPILER FLAG...]\n"
    "       cawait cc [OPTION...] COMPILER ARGUMENT...\n"
    "       cawait run [OPTION...] [COMPILER FLAG...] FILE.c [ARGUMENT...]\n"
    "       cawait inspect FILE.c... [-o OUT] [OPTION...] [COMPILER FLAG...]\n"
    "       cawait adopt -o LIST [OPTION...] [COMPILER FLAG...] FILE.c...\n"
    "\n"
    "Rewrites the async functions and generators of a C file into plain C.\n"
    "'cc' does so on the way to the compiler in CAWAIT_CC (default: cc), and links\n"
    "the runtime. 'run' builds one file and runs it. 'inspect' shows the states\n"
    "and the frame of each coroutine, and which calls which. 'adopt' works out what\n"
    "else in a program has to be async for its coroutines to be called, and writes\n"
    "a list for --adopt.\n"
    "\n"
    "Options:\n"
    "  -o FILE            write to FILE instead of standard output\n"
    "  --header FILE      also write a header for callers in plain C and C++\n"
    "  --adopt LIST       take what LIST names as async, and await it\n"
    "  --no-heap          refuse any call that would allocate a frame\n"
    "  --no-line          leave out the #line directives\n"
    "  --dump-after PASS  print what a pass of cawait has found, to standard error\n"
    "  --compiler CC      read the source for the target and system headers of CC\n"
    "  --seeds FIRST:LAST with run: run once for each seed, in the simulator\n"
    "  --shared-runtime   with cc and run: link the shared runtime\n"
    "  --format FORMAT    with inspect: text (the default), json, dot or html\n"
    "  --function NAME    with inspect: show only that coroutine\n"
    "  -p DATABASE        with inspect and adopt: take the files and their flags from\n"
    "                     a compile_commands.json\n"
    "  --plain NAME       with adopt: that function stays plain, and must not wait\n"
    "  --why NAME         with adopt: show what makes that function or pointer async\n"
    "  --diff             with adopt: print a patch that writes the words into the code\n"
    "  -MD -MF FILE       write the dependencies, for Make or Ninja\n"
    "  --help, --version\n"
    "\n"
    "The exit status is 1 after an error and 2 after bad usage. See also 'man cawait'.\n";

static int print(const char *text) {
    g_autoptr(GString) string = g_string_new(text);
    return output_write(NULL, string) ? STATUS_OK : STATUS_ERROR;
}

static int hand_to_passes(const char *const *argv) {
    g_autoptr(GPtrArray) command = strings_new();
    strings_add(command, install_passes());
    strings_add_all(command, argv);
    return process_replace(strings_argv(command));
}

int main(int argc, char **raw) {
    if (argc < 2) {
        report_usage("no input file");
        return STATUS_USAGE;
    }
    const char *const *argv = (const char *const *)raw + 1;
    if (strcmp(argv[0], "cc") == 0)
        return cc_command(argv + 1);
    if (strcmp(argv[0], "run") == 0 && g_strcmp0(argv[1], "--help") != 0)
        return run_command(argv + 1);
    if (g_strv_contains(argv, "--help") || g_strv_contains(argv, "-h"))
        return print(help);
    if (g_strv_contains(argv, "--version"))
        return print("cawait " CONFIG_VERSION " (clang " CONFIG_CLANG_VERSION ")\n");
    return hand_to_passes(argv);
}
