/* What a program for Windows needs beside the portable calls. It includes no header of the
 * system's.
 *
 * A descriptor is either one of the C library's, such as 0, 1 and 2, or stands for a socket. */
#ifndef CAWAIT_WINDOWS_H
#define CAWAIT_WINDOWS_H

#include "runtime.h"

#if !CAW__WINDOWS
#error "<cawait/windows.h> is not available: this target is not Windows"
#endif

/* For caw_writev and caw_writev_all. */
struct iovec {
    void *iov_base;
    size_t iov_len;
};

#ifdef __cplusplus
extern "C" {
#endif

/* The descriptor for a SOCKET of your own, which this makes non-blocking; or a negative errno. From
 * then on, close it with caw_close. */
CAW__API int caw_fd_from_socket(uintptr_t socket);

/* The SOCKET that a descriptor stands for, which must stay non-blocking; or INVALID_SOCKET. */
CAW__API uintptr_t caw_fd_to_socket(int fd);

#ifdef __cplusplus
}
#endif

#endif
