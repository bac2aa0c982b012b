// Unasked, the back end is epoll, or else poll. One that is asked for by name starts or fails.
// REQUIRES: liburing
// RUN: %build %asan %s -o %t && %t
// RUN: not --crash %t fork 2>&1 | FileCheck %s
// CHECK: a loop was used after fork
#define _GNU_SOURCE
#include <linux/filter.h>
#include <linux/io_uring.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include "io.h"
#include <cawait.h>

/* As a container's profile does, for this process only. */
static void forbid(unsigned call, unsigned error) {
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    CHECK_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    CHECK_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, filter}), 0);
}

static bool kernel_has_io_uring(void) {
    struct io_uring_params parameters = {.flags = IORING_SETUP_SINGLE_ISSUER |
                                                  IORING_SETUP_DEFER_TASKRUN};
    return close((int)syscall(SYS_io_uring_setup, 1, &parameters)) == 0;
}

static async void works_on(const char *name) {
    CHECK(strcmp(caw_backend_name(), name) == 0);
    int ends[2];
    char byte;
    make_sockets(ends);
    caw_ns start = caw_now();
    CHECK_EQ(await caw_wait_for(300 * CAW_US, caw_read(ends[0], &byte, 1)), -ETIMEDOUT);
    CHECK(caw_now() - start >= 300 * CAW_US);
    close_both(ends);
}

static async void outlives_missing_pidfd(void) {
    caw_process child;
    CHECK_EQ(caw_process_start(&child, (const char *[]){"sh", "-c", "exit 3", NULL}, NULL), 0);
    CHECK_EQ(await caw_process_wait(&child), 3);
    CHECK_EQ(await caw_process_close(&child), 3);
}

static async void use_after_fork(void) {
    int status;
    if (fork() == 0)
        _exit(await caw_writable(STDERR_FILENO));
    wait(&status);
    if (WIFSIGNALED(status))
        raise(WTERMSIG(status));
}

int main(int argc, char **argv) {
    (void)argv;
    if (argc > 1)
        return caw_run(use_after_fork());
    int fds = open_fds();
    unsetenv("CAW_BACKEND");
    CHECK_EQ(caw_run(works_on("epoll")), 0);
    setenv("CAW_BACKEND", "io_uring", 1);
    CHECK_EQ(caw_run(works_on("io_uring")) == 0, kernel_has_io_uring());
    setenv("CAW_BACKEND", "poll", 1);
    CHECK_EQ(caw_run(works_on("poll")), 0);
    setenv("CAW_BACKEND", "kqueue", 1);
    CHECK_EQ(caw_run(works_on("none")), -EINVAL);

    forbid(SYS_io_uring_setup, EPERM);
    setenv("CAW_BACKEND", "io_uring", 1);
    CHECK_EQ(caw_run(works_on("none")), -EPERM);
    unsetenv("CAW_BACKEND");
    CHECK_EQ(caw_run(works_on("epoll")), 0);
    forbid(SYS_epoll_pwait2, ENOSYS);
    CHECK_EQ(caw_run(works_on("epoll")), 0);
    forbid(SYS_epoll_create1, ENOSYS);
    CHECK_EQ(caw_run(works_on("poll")), 0);
    forbid(SYS_pidfd_open, ENOSYS);
    CHECK_EQ(caw_run(outlives_missing_pidfd()), 0);
    CHECK_EQ(open_fds(), fds);
}
