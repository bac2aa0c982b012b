// The default back end has none of the effects that an io_uring has on its process.
// RUN: %build %asan %s -o %t && env -u CAW_BACKEND %t
// RUN: %build %tsan %s -o %t.tsan && env -u CAW_BACKEND %t.tsan
// RUN: %if valgrind && native %{ %build -gdwarf-4 %s -o %t.plain %}
// RUN: %if valgrind && native %{ env -u CAW_BACKEND valgrind -q --error-exitcode=1 %t.plain valgrind %}
#define _GNU_SOURCE
#include <netinet/in.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include "io.h"
#include <cawait.h>

static async void report_when_accepting(int report, int port) {
    await caw_sleep(MOMENT);
    CHECK_EQ(write(report, &port, sizeof port), sizeof port);
}

static async void serve_until_signalled(int report) {
    CHECK_EQ(caw_signal_watch(SIGUSR1), 0);
    int listener = await caw_tcp_listen("127.0.0.1", 0);
    caw_with_group(group);
    caw_group_spawn(&group, caw_accept(listener));
    await report_when_accepting(report, caw_local_port(listener));
    _exit(await caw_wait_for(60 * CAW_SEC, caw_signal_wait(SIGUSR1)) != 0);
}

/* Under TSan, the signal is seen only if the loop sleeps in a call that TSan knows. */
static void port_is_free_after(int signo) {
    int report[2], port, status;
    CHECK_EQ(pipe(report), 0);
    pid_t server = fork();
    if (server == 0)
        _exit(1 + caw_run(serve_until_signalled(report[1])));
    CHECK_EQ(read(report[0], &port, sizeof port), sizeof port);
    CHECK_EQ(kill(server, signo), 0);
    CHECK_EQ(waitpid(server, &status, 0), server);
    CHECK_EQ(status, signo == SIGKILL ? SIGKILL : 0);

    int fd = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
    CHECK_EQ(bind(fd, (struct sockaddr *)&address, sizeof address), 0);
    close(fd);
    close_both(report);
}

static void later_calls_are_not_interrupted(void) {
    int fd = epoll_create1(0);
    CHECK_EQ(caw_run(caw_sleep(1)), 0);
    CHECK_EQ(epoll_wait(fd, &(struct epoll_event){0}, 1, 100), 0);
    close(fd);
}

/* Valgrind must see the kernel fill a buffer, and let a thread run while the loop sleeps. */
static async void read_and_offload(void) {
    int ends[2];
    make_sockets(ends);
    for (int i = 0; i < 2; i++) {
        char *byte = malloc(1);
        await caw_all(caw_read(ends[0], byte, 1), caw_write(ends[1], "x", 1));
        CHECK_EQ(*byte, 'x');
        free(byte);
    }
    CHECK_EQ(await caw_offload(NULL, usleep(10000)), 0);
    close_both(ends);
}

int main(int argc, char **argv) {
    (void)argv;
    if (argc > 1)
        return caw_run(read_and_offload());
    for (int i = 0; i < 2; i++) {
        port_is_free_after(SIGKILL);
        port_is_free_after(SIGUSR1);
    }
    later_calls_are_not_interrupted();
}
