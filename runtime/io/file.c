/* Regular files, which no back end can wait for: reads of cached data are done in place, and the
 * rest on the default thread pool. */
#include "backend/network.h"

#if CAW__HAS_IO
#include <search.h>
#include <stdlib.h>

#include "backend/backend.h"
#include "fd.h"

#include <cawait/keywords.h>

#define AT_FILE_POSITION ((int64_t)-1)

/* A descriptor with work under way. It must stay open until that is over, or a thread could act on
 * the next file to get its number. */
struct busy_file {
    int fd;
    bool closed;
    size_t users;
    caw_mutex turn; /* keeps everything but positioned reads in order */
};

static _Thread_local void *busy_files; /* a tree of tsearch */

static int compare_files(const void *left, const void *right) {
    int ours = ((const struct busy_file *)left)->fd, theirs = ((const struct busy_file *)right)->fd;
    return (ours > theirs) - (ours < theirs);
}

static struct busy_file *find(int fd) {
    struct busy_file **node = tfind(&(struct busy_file){.fd = fd}, &busy_files, compare_files);
    return node ? *node : NULL;
}

static struct busy_file *add(int fd) {
    struct busy_file *file = calloc(1, sizeof *file);
    if (!file)
        return NULL;
    file->fd = fd;
    if (tsearch(file, &busy_files, compare_files))
        return file;
    free(file);
    return NULL;
}

static struct busy_file *hold(int fd) {
    struct busy_file *file = find(fd);
    if (!file && !(file = add(fd)))
        return NULL;
    file->users++;
    return file;
}

static void let_go(struct busy_file *file) {
    if (--file->users > 0)
        return;
    tdelete(file, &busy_files, compare_files);
    if (file->closed)
        caw_close(file->fd);
    free(file);
}

int caw__file_close_later(int fd) {
    struct busy_file *file = find(fd);
    if (!file)
        return 0;
    if (file->closed)
        return -EBADF;
    file->closed = true;
    return 1;
}

static async int call(const struct busy_file *file, const struct caw__op *op, int64_t offset) {
    if (file->closed)
        return -EBADF;
    /* What is cached differs from run to run. */
    int result =
        op && op->kind == CAW__OP_READ && !caw__network() ? caw__read_cached(op, offset) : 0;
    if (result > 0)
        return result;
    int error = await caw_offload(NULL, result = caw__call_on_file(file->fd, op, offset));
    return error == -EAGAIN ? -ENOMEM : error ? error : result;
}

static async int perform(int fd, struct caw__op *op, int64_t offset) {
    struct busy_file *file = hold(fd);
    if (!file)
        return -ENOMEM;
    defer let_go(file);
    /* On Windows a positioned read borrows the file's position. */
    bool in_turn = CAW__WINDOWS || !op || op->kind != CAW__OP_READ || offset == AT_FILE_POSITION;
    int result = in_turn ? await caw_mutex_lock(&file->turn) : await caw_pace();
    if (result)
        return result;
    do
        result = await call(file, op, offset);
    while (op && result > 0 && !caw__op_account(op, result));
    if (in_turn)
        caw_mutex_unlock(&file->turn);
    if (!op || op->kind < CAW__OP_WRITE_ALL || result < 0)
        return result;
    return op->size == 0 ? 0 : -EIO;
}

async int caw__file_transfer(struct caw__op *op) {
    return await perform(op->fd, op, AT_FILE_POSITION);
}

async ssize_t caw_pread(int fd, void *buf, size_t n, int64_t offset) {
    struct caw__op op = {.kind = CAW__OP_READ, .fd = fd, .data = buf, .size = n};
    return offset < 0 ? -EINVAL : await perform(fd, &op, offset);
}

async ssize_t caw_pwrite(int fd, const void *buf, size_t n, int64_t offset) {
    struct caw__op op = {.kind = CAW__OP_WRITE, .fd = fd, .data = (void *)buf, .size = n};
    return offset < 0 ? -EINVAL : await perform(fd, &op, offset);
}

async int caw_fsync(int fd) {
    return await perform(fd, NULL, 0);
}

async int caw_fdatasync(int fd) {
    return await perform(fd, NULL, CAW__DATA_ONLY);
}

async int caw_open(const char *path, int flags, unsigned mode) {
    for (;;) {
        int fd = -1;
        int error = await caw_offload(NULL, fd = caw__open_file(path, flags, mode));
        if (!error && fd != -EAGAIN) {
            caw__fd_forget(fd);
            const struct caw__network *network = caw__network();
            if (network)
                network->forget(fd);
            return fd;
        }
        if (!error)
            error = await caw_sleep(10 * CAW_MS);
        if (error)
            return error == -EAGAIN ? -ENOMEM : error;
    }
}
#endif
