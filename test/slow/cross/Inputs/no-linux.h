/* Goes before each file of the runtime, and takes away what only Linux has or macOS lacks. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>
#undef _DEFAULT_SOURCE /* which the file may define itself */

/* The BSDs have this in the place of SIOCOUTQ. */
enum { FIONWRITE = TIOCOUTQ };
#define FIONWRITE FIONWRITE

/* The runtime may ask whether this exists. */
#undef MSG_NOSIGNAL

#undef CLOCK_BOOTTIME
#undef CLOCK_MONOTONIC_COARSE
#undef MADV_DONTNEED
#undef MADV_HUGEPAGE
#undef MADV_NOHUGEPAGE
#undef MAP_NORESERVE
#undef MAP_POPULATE
#undef MSG_CMSG_CLOEXEC
#undef MSG_MORE
#undef O_DIRECT
#undef O_PATH
#undef O_TMPFILE
#undef POLLRDHUP
#undef RWF_NOWAIT
#undef SOCK_CLOEXEC
#undef SOCK_NONBLOCK
#undef SO_DOMAIN
#undef SO_PROTOCOL
#undef TCP_CORK
#undef TCP_INFO
#undef TCP_QUICKACK
#undef TIOCGPTN
#undef TIOCOUTQ

#pragma GCC poison CLOCK_BOOTTIME CLOCK_MONOTONIC_COARSE MADV_DONTNEED MADV_HUGEPAGE
#pragma GCC poison MADV_NOHUGEPAGE MAP_NORESERVE MAP_POPULATE MSG_CMSG_CLOEXEC MSG_MORE O_DIRECT
#pragma GCC poison O_PATH O_TMPFILE POLLRDHUP RWF_NOWAIT SOCK_CLOEXEC SOCK_NONBLOCK SO_DOMAIN
#pragma GCC poison SO_PROTOCOL TCP_CORK TCP_INFO TCP_QUICKACK TIOCGPTN TIOCOUTQ
#pragma GCC poison accept4 dup3 epoll_create1 eventfd getauxval pipe2 ppoll preadv2
#pragma GCC poison pthread_condattr_setclock pwritev2 reallocarray secure_getenv signalfd
#pragma GCC poison sigtimedwait syscall timer_create timerfd_create
#pragma GCC poison posix_spawn_file_actions_addchdir_np
