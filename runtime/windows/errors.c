/* The system's error codes as errno values. */
#include "backend/system.h"

#if CAW__WINDOWS

#define SAME(name) {WSA##name, name}

static const struct {
    unsigned short code, error;
} errors[] = {
    SAME(EACCES),
    SAME(EADDRINUSE),
    SAME(EADDRNOTAVAIL),
    SAME(EAFNOSUPPORT),
    SAME(EALREADY),
    SAME(EBADF),
    SAME(ECONNABORTED),
    SAME(ECONNREFUSED),
    SAME(ECONNRESET),
    SAME(EDESTADDRREQ),
    SAME(EFAULT),
    SAME(EHOSTUNREACH),
    SAME(EINPROGRESS),
    SAME(EINTR),
    SAME(EINVAL),
    SAME(EISCONN),
    SAME(EMFILE),
    SAME(EMSGSIZE),
    SAME(ENETDOWN),
    SAME(ENETRESET),
    SAME(ENETUNREACH),
    SAME(ENOBUFS),
    SAME(ENOPROTOOPT),
    SAME(ENOTCONN),
    SAME(EOPNOTSUPP),
    SAME(EPROTONOSUPPORT),
    SAME(EPROTOTYPE),
    SAME(ETIMEDOUT),
    {WSAEHOSTDOWN, EHOSTUNREACH},
    {WSAENOTSOCK, EBADF}, /* the number says that it was one */
    {WSAEPFNOSUPPORT, EAFNOSUPPORT},
    {WSAESHUTDOWN, EPIPE},
    {WSAESOCKTNOSUPPORT, EPROTONOSUPPORT},
    {WSAEWOULDBLOCK, EAGAIN},
    {WSANOTINITIALISED, EBADF},
    {WSASYSNOTREADY, ENETDOWN},
    {ERROR_ACCESS_DENIED, EBADF}, /* of an open file: it is not open for that */
    {ERROR_BROKEN_PIPE, EPIPE},
    {ERROR_DISK_FULL, ENOSPC},
    {ERROR_FILE_TOO_LARGE, EFBIG},
    {ERROR_HANDLE_DISK_FULL, ENOSPC},
    {ERROR_INVALID_FUNCTION, EINVAL},
    {ERROR_INVALID_HANDLE, EBADF},
    {ERROR_INVALID_PARAMETER, EINVAL},
    {ERROR_LOCK_VIOLATION, EACCES},
    {ERROR_NOACCESS, EFAULT},
    {ERROR_NOT_ENOUGH_MEMORY, ENOMEM},
    {ERROR_NO_DATA, EPIPE},
    {ERROR_NO_SYSTEM_RESOURCES, ENOMEM},
    {ERROR_OUTOFMEMORY, ENOMEM},
    {ERROR_PIPE_NOT_CONNECTED, EPIPE},
    {ERROR_TOO_MANY_OPEN_FILES, EMFILE},
    {ERROR_WRITE_PROTECT, EROFS},
};

int caw__error_of(unsigned long code) {
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++)
        if (errors[i].code == code)
            return -errors[i].error;
    return -EIO;
}
#endif
