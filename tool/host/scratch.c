#include "host/scratch.h"

#include "host/output.h"
#include "host/process.h"
#include "host/report.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

enum { OPEN_DIRECTORIES = 8 };

/* The extra levels keep `#include "../x.h"` from finding a stranger's file in /tmp. */
#define LEVELS "a/b/c/d"

/* Each process that uses a shared directory holds a shared lock on it. */
struct share {
    char *directory;
    int lock;
};

static GSList *shares;
static char *root;
static unsigned paths;

G_NORETURN static void fail(void) {
    report_error("cannot make a directory in '%s': %s", g_get_tmp_dir(), g_strerror(errno));
    exit(STATUS_ERROR);
}

static const char *path_below(const char *top, const char *name) {
    g_autofree char *directory = g_build_filename(top, LEVELS, NULL);
    if (g_mkdir_with_parents(directory, 0700) != 0)
        fail();
    g_autofree char *path = g_build_filename(directory, name, NULL);
    return g_intern_string(path);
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
    g_autofree char *directory = g_strdup_printf("%s/%u", root, paths++);
    return path_below(directory, name);
}

/* The directory's last user may have removed it before we had the lock. */
static bool is_still_at(int lock, const char *directory) {
    struct stat held, named;
    return fstat(lock, &held) == 0 && lstat(directory, &named) == 0 && named.st_ino == held.st_ino;
}

/* -1 if the directory is not ours alone: anyone can foresee its name. */
static int lock_directory(const char *directory) {
    for (;;) {
        if (mkdir(directory, 0700) != 0 && errno != EEXIST)
            return -1;
        int lock = open(directory, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (lock < 0 && errno == ENOENT)
            continue;
        if (lock < 0)
            return -1;
        struct stat held;
        bool usable = fstat(lock, &held) == 0 && held.st_uid == geteuid() &&
                      !(held.st_mode & (S_IWGRP | S_IWOTH)) && flock(lock, LOCK_SH) == 0;
        if (usable && is_still_at(lock, directory))
            return lock;
        close(lock);
        if (!usable)
            return -1;
    }
}

const char *scratch_share(const char *path) {
    g_autoptr(GString) text = output_read(path);
    if (!text)
        return path;
    g_autofree char *hash =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
    g_autofree char *parent = g_path_get_dirname(root);
    g_autofree char *directory = g_strdup_printf("%s/cawait-%u-%.32s", parent, geteuid(), hash);
    int lock = lock_directory(directory);
    if (lock < 0)
        return path;
    struct share *share = g_new(struct share, 1);
    *share = (struct share){g_steal_pointer(&directory), lock};
    shares = g_slist_prepend(shares, share);
    g_autofree char *name = g_path_get_basename(path);
    const char *shared = path_below(share->directory, name);
    return access(shared, F_OK) == 0 || rename(path, shared) == 0 ? shared : path;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *where) {
    (void)status, (void)kind, (void)where;
    remove(path);
    return 0;
}

static void leave(void *data) {
    struct share *share = data;
    flock(share->lock, LOCK_UN);
    if (flock(share->lock, LOCK_EX | LOCK_NB) == 0 && is_still_at(share->lock, share->directory))
        nftw(share->directory, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
    close(share->lock);
    g_free(share->directory);
    g_free(share);
}

bool scratch_holds(const char *path) {
    return root && g_str_has_prefix(path, root);
}

void scratch_remove(void) {
    if (!root)
        return;
    g_slist_free_full(g_steal_pointer(&shares), leave);
    nftw(root, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
    g_clear_pointer(&root, g_free);
    process_deliver_signals();
}
