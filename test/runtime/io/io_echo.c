// RUN: %build %asan %s -o %t
// RUN: for b in $BACKENDS; do CAW_BACKEND=$b %t | diff %S/Inputs/io_echo.out - || exit 1; done
/* An echo server and fifty clients on one loop, over loopback. */
#include <stdio.h>
#include <string.h>
#include <cawait.h>

async void serve(int fd) {
    defer caw_close(fd);
    char buf[512];
    for (ssize_t n; (n = await caw_read(fd, buf, sizeof buf)) > 0;)
        if (await caw_write_all(fd, buf, (size_t)n, NULL) < 0)
            return;
}

async void accept_all(int listener) {
    caw_with_group(connections);
    for (int fd; (fd = await caw_accept(listener)) >= 0;)
        if (caw_group_spawn(&connections, serve(fd)) < 0)
            caw_close(fd);
}

async int client(int port, int id) {
    int fd = await caw_tcp_connect("127.0.0.1", port);
    if (fd < 0)
        return 0;
    defer caw_close(fd);
    char line[32], back[32];
    size_t length = (size_t)snprintf(line, sizeof line, "hello %d\n", id), got = 0;
    if (await caw_write_all(fd, line, length, NULL) < 0)
        return 0;
    for (ssize_t n; got < length && (n = await caw_read(fd, back + got, length - got)) > 0;)
        got += (size_t)n;
    return got == length && memcmp(line, back, length) == 0;
}

async int main(void) {
    int listener = await caw_tcp_listen("127.0.0.1", 0);
    if (listener < 0)
        return 1;
    defer caw_close(listener);
    caw_coro *jobs[50];
    int ok[50], echoed = 0;
    for (int i = 0; i < 50; i++)
        jobs[i] = caw_new(ok[i] = client(caw_local_port(listener), i));
    await caw_race(accept_all(listener), caw_gather(jobs, 50));
    for (int i = 0; i < 50; i++)
        echoed += ok[i];
    printf("%d echoed\n", echoed);
}
