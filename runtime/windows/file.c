/* The C library's descriptors, and the calls on them that may block. Bytes are never translated,
 * whatever mode a descriptor is in. */
#include "backend/system.h"

#if CAW__WINDOWS
#include <fcntl.h>
#include <io.h>
#include <share.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "backend/backend.h"

enum { LARGEST_TRANSFER = 1 << 30 };

HANDLE caw__handle_of(int fd) {
    intptr_t handle = fd < 0 || caw__is_socket(fd) ? -1 : _get_osfhandle(fd);
    return handle == -1 || handle == -2 ? NULL : (HANDLE)handle; /* -2: a stream that is absent */
}

bool caw__is_open(int fd) {
    return caw__is_socket(fd) ? caw__socket_type(fd) >= 0 : caw__handle_of(fd) != NULL;
}

int caw__close_descriptor(int fd) {
    if (caw__is_socket(fd))
        return closesocket(caw__native(fd)) < 0 ? caw__socket_error(fd) : 0;
    return !caw__handle_of(fd) ? -EBADF : _close(fd) < 0 ? -errno : 0;
}

/* No socket can take the number of a standard stream. */
void caw__reserve_stdio(void) {}

void caw__release_stdio(void) {}

struct iovec caw__first_part(const struct caw__op *op) {
    struct iovec whole;
    int count = 0;
    const struct iovec *parts = caw__op_parts(op, &whole, &count);
    for (int i = 0; i < count; i++)
        if (parts[i].iov_len > 0)
            return parts[i];
    return (struct iovec){0};
}

static int move(HANDLE file, bool reads, struct iovec part, OVERLAPPED *place) {
    DWORD count = 0, size = (DWORD)part.iov_len;
    if (reads ? ReadFile(file, part.iov_base, size, &count, place)
              : WriteFile(file, part.iov_base, size, &count, place))
        return (int)count;
    DWORD code = GetLastError();
    return reads && (code == ERROR_HANDLE_EOF || code == ERROR_BROKEN_PIPE) ? 0
                                                                            : caw__error_of(code);
}

/* A transfer at an offset moves the file's position too. */
static int move_at(HANDLE file, bool reads, struct iovec part, int64_t offset) {
    LARGE_INTEGER position;
    if (GetFileType(file) != FILE_TYPE_DISK ||
        !SetFilePointerEx(file, (LARGE_INTEGER){.QuadPart = 0}, &position, FILE_CURRENT))
        return -ESPIPE;
    OVERLAPPED place = {0};
    place.Offset = (DWORD)offset;
    place.OffsetHigh = (DWORD)(offset >> 32);
    int result = move(file, reads, part, &place);
    SetFilePointerEx(file, position, NULL, FILE_BEGIN);
    return result;
}

/* Only the C library knows whether the descriptor appends. */
static int write_to_disk(int fd, struct iovec part) {
    int mode = _setmode(fd, _O_BINARY);
    int count = _write(fd, part.iov_base, (unsigned)part.iov_len);
    int result = count < 0 ? -errno : count;
    _setmode(fd, mode);
    return result;
}

static int write_to_own_pipe(HANDLE pipe, struct iovec part) {
    ssize_t result;
    while ((result = caw__write_pipe(pipe, part.iov_base, part.iov_len)) == -EAGAIN)
        Sleep(1);
    return (int)result;
}

int caw__call_on_file(int fd, const struct caw__op *op, int64_t offset) {
    HANDLE file = caw__handle_of(fd);
    if (!file)
        return !caw__is_open(fd) ? -EBADF : op ? -ESPIPE : -EINVAL;
    bool is_disk = GetFileType(file) == FILE_TYPE_DISK;
    if (!op) /* one that is open only for reading has nothing to flush */
        return !is_disk ? -EINVAL
               : FlushFileBuffers(file) || GetLastError() == ERROR_ACCESS_DENIED
                   ? 0
                   : caw__error_of(GetLastError());
    struct iovec part = caw__first_part(op);
    part.iov_len = part.iov_len < LARGEST_TRANSFER ? part.iov_len : LARGEST_TRANSFER;
    bool reads = op->kind == CAW__OP_READ;
    if (!part.iov_len)
        return 0;
    if (offset >= 0)
        return move_at(file, reads, part, offset);
    if (!reads && is_disk)
        return write_to_disk(fd, part);
    if (!reads && caw__pipe_never_waits(file))
        return write_to_own_pipe(file, part);
    return move(file, reads, part, NULL);
}

/* Windows has no read that refuses to wait for the disk. */
int caw__read_cached(const struct caw__op *op, int64_t offset) {
    (void)op;
    (void)offset;
    return 0;
}

static int widen(const char *text, wchar_t **wide) {
    int count = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0);
    if (count <= 0)
        return -EILSEQ;
    *wide = malloc((size_t)count * sizeof **wide);
    if (!*wide)
        return -ENOMEM;
    MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, *wide, count);
    return 0;
}

static bool is_directory(const wchar_t *path) {
    DWORD attributes = GetFileAttributesW(path);
    return attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY;
}

int caw__open_file(const char *path, int flags, unsigned mode) {
    wchar_t *wide = NULL;
    int fd = path ? widen(path, &wide) : -EFAULT;
    if (fd < 0)
        return fd;
    flags = (flags & ~(_O_TEXT | _O_WTEXT | _O_U8TEXT | _O_U16TEXT)) | _O_BINARY | _O_NOINHERIT;
    fd = _wsopen(wide, flags, _SH_DENYNO, _S_IREAD | (int)(mode & _S_IWRITE));
    fd = fd < 0 ? -errno : fd;
    if (fd == -EACCES && is_directory(wide))
        fd = -EISDIR;
    free(wide);
    return fd;
}
#endif
