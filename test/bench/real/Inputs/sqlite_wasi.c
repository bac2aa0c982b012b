/* This SQLite has no port to WASI. Here is what sqlite_vfs.c leaves to SQLite's own VFS. */
#include <string.h>
#include <unistd.h>

#include "sqlite3.h"

static int delete_file(sqlite3_vfs *vfs, const char *path, int sync) {
    return unlink(path) < 0 ? SQLITE_IOERR_DELETE : SQLITE_OK;
}

static int file_exists(sqlite3_vfs *vfs, const char *path, int flags, int *exists) {
    *exists = access(path, F_OK) == 0;
    return SQLITE_OK;
}

static int full_path(sqlite3_vfs *vfs, const char *path, int size, char *full) {
    sqlite3_snprintf(size, full, "%s", path);
    return SQLITE_OK;
}

/* With no chance and no clock, every build does the same work. */
static int randomness(sqlite3_vfs *vfs, int size, char *bytes) {
    memset(bytes, 0, size);
    return size;
}

static int current_time(sqlite3_vfs *vfs, double *julian_day) {
    *julian_day = 2451545;
    return SQLITE_OK;
}

int sqlite3_os_init(void) {
    static sqlite3_vfs vfs = {
        .iVersion = 1,
        .mxPathname = 256,
        .zName = "wasi",
        .xDelete = delete_file,
        .xAccess = file_exists,
        .xFullPathname = full_path,
        .xRandomness = randomness,
        .xCurrentTime = current_time,
    };
    return sqlite3_vfs_register(&vfs, 1);
}

int sqlite3_os_end(void) {
    return SQLITE_OK;
}
