/* A VFS over the runtime's file calls. It has no locks, so a database may have only one connection.
 * What does not concern an open file is left to SQLite's own VFS. */
#include "sqlite_vfs.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sqlite3.h"

#include "check.h"
#include "waits.h"

struct file {
    sqlite3_file base;
    int fd;
};

static long reads, writes, syncs;

#if defined __wasi__ && !defined PLAIN
/* The runtime has no files there, so only `suspend` waits. */
#define caw_pread blocking_pread
#define caw_pwrite blocking_pwrite
#define caw_fsync blocking_fsync

static async ssize_t blocking_pread(int fd, void *buffer, size_t size, off_t offset) {
    return pread(fd, buffer, size, offset);
}

static async ssize_t blocking_pwrite(int fd, const void *data, size_t size, off_t offset) {
    return pwrite(fd, data, size, offset);
}

static async int blocking_fsync(int fd) {
    return fsync(fd);
}
#endif

static int fd_of(sqlite3_file *file) {
    return ((struct file *)file)->fd;
}

/* The runtime reads cached data in place, so `caw_pread` alone would seldom suspend. */
static async int file_read(sqlite3_file *file, void *buffer, int size, sqlite3_int64 offset) {
    reads++;
    await suspend();
    for (char *rest = buffer; size > 0;) {
        ssize_t moved = await caw_pread(fd_of(file), rest, size, offset);
        if (moved < 0)
            return SQLITE_IOERR_READ;
        if (moved == 0) {
            memset(rest, 0, size);
            return SQLITE_IOERR_SHORT_READ;
        }
        rest += moved, offset += moved, size -= moved;
    }
    return SQLITE_OK;
}

static async int file_write(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset) {
    writes++;
    await suspend();
    for (const char *rest = data; size > 0;) {
        ssize_t moved = await caw_pwrite(fd_of(file), rest, size, offset);
        if (moved <= 0)
            return SQLITE_IOERR_WRITE;
        rest += moved, offset += moved, size -= moved;
    }
    return SQLITE_OK;
}

static async int file_sync(sqlite3_file *file, int flags) {
    syncs++;
    await suspend();
    return await caw_fsync(fd_of(file)) < 0 ? SQLITE_IOERR_FSYNC : SQLITE_OK;
}

static int file_close(sqlite3_file *file) {
    return close(fd_of(file)) < 0 ? SQLITE_IOERR_CLOSE : SQLITE_OK;
}

static int file_truncate(sqlite3_file *file, sqlite3_int64 size) {
    return ftruncate(fd_of(file), size) < 0 ? SQLITE_IOERR_TRUNCATE : SQLITE_OK;
}

static int file_size(sqlite3_file *file, sqlite3_int64 *size) {
    struct stat status;
    if (fstat(fd_of(file), &status) < 0)
        return SQLITE_IOERR_FSTAT;
    *size = status.st_size;
    return SQLITE_OK;
}

static int file_set_lock(sqlite3_file *file, int level) {
    return SQLITE_OK;
}

static int file_is_reserved(sqlite3_file *file, int *reserved) {
    *reserved = 0;
    return SQLITE_OK;
}

static int file_control(sqlite3_file *file, int operation, void *argument) {
    return SQLITE_NOTFOUND;
}

static int file_sector_size(sqlite3_file *file) {
    return 4096;
}

static int file_guarantees(sqlite3_file *file) {
    return 0;
}

static const sqlite3_io_methods file_methods = {
    .iVersion = 1,
    .xClose = file_close,
    .xRead = file_read,
    .xWrite = file_write,
    .xTruncate = file_truncate,
    .xSync = file_sync,
    .xFileSize = file_size,
    .xLock = file_set_lock,
    .xUnlock = file_set_lock,
    .xCheckReservedLock = file_is_reserved,
    .xFileControl = file_control,
    .xSectorSize = file_sector_size,
    .xDeviceCharacteristics = file_guarantees,
};

static int file_open(sqlite3_vfs *vfs, const char *path, sqlite3_file *file, int flags,
                     int *granted) {
    static int temporaries;
    char temporary[32];
    if (!path) {
        snprintf(temporary, sizeof temporary, "temporary-%d", temporaries++);
        path = temporary;
    }
    int mode = (flags & SQLITE_OPEN_READWRITE ? O_RDWR : O_RDONLY) |
               (flags & SQLITE_OPEN_CREATE ? O_CREAT : 0);
    int fd = open(path, mode, 0600);
    *(struct file *)file = (struct file){{fd < 0 ? NULL : &file_methods}, fd};
    if (fd < 0)
        return SQLITE_CANTOPEN;
    if (flags & SQLITE_OPEN_DELETEONCLOSE)
        unlink(path);
    if (granted)
        *granted = flags;
    return SQLITE_OK;
}

void vfs_register(void) {
    static sqlite3_vfs vfs;
    vfs = *sqlite3_vfs_find(NULL);
    vfs.zName = "cawait";
    vfs.szOsFile = sizeof(struct file);
    vfs.xOpen = file_open;
    CHECK_EQ(sqlite3_vfs_register(&vfs, 1), SQLITE_OK);
}

void vfs_print_counts(void) {
    print_count("reads", reads);
    print_count("writes", writes);
    print_count("syncs", syncs);
}
