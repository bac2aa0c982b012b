#include "host/scratch.h"

#include "host/process.h"
#include "host/report.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

enum { OPEN_DIRECTORIES = 8 };

static char *root;
static unsigned paths;

G_NORETURN static void fail(void) {
    report_error("cannot make a directory in '%s': %s", g_get_tmp_dir(), g_strerror(errno));
    exit(STATUS_ERROR);
}

const char *scratch_path(const char *name) {
    if (!root) {
        process_postpone_signals();
        g_autofree char *pattern = g_build_filename(g_get_tmp_dir(), "cawait-XXXXXX", NULL);
        if (!g_mkdtemp(pattern))
            fail();
        root = g_canonicalize_filename(pattern, NULL);
        atexit(scratch_remove);
    }
    /* The extra levels keep `#include "../x.h"` from finding a stranger's file in /tmp. */
    g_autofree char *directory = g_strdup_printf("%s/%u/a/b/c/d", root, paths++);
    if (g_mkdir_with_parents(directory, 0700) != 0)
        fail();
    g_autofree char *path = g_build_filename(directory, name, NULL);
    return g_intern_string(path);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *where) {
    (void)status, (void)kind, (void)where;
    remove(path);
    return 0;
}

void scratch_remove(void) {
    if (!root)
        return;
    nftw(root, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
    g_clear_pointer(&root, g_free);
    process_deliver_signals();
}
