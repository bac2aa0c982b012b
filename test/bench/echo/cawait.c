// The echo server as a cawait user would write it.
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <cawait.h>

static async void serve(int fd) {
    defer caw_close(fd);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    char buf[4096];
    for (ssize_t n; (n = await caw_read(fd, buf, sizeof buf)) > 0;)
        if (await caw_write_all(fd, buf, (size_t)n, NULL) < 0)
            return;
}

async int main(int argc, char **argv) {
    int listener = argc == 2 ? await caw_tcp_listen("127.0.0.1", atoi(argv[1])) : -1;
    if (listener < 0)
        return 1;
    caw_with_group(connections);
    for (int fd; (fd = await caw_accept(listener)) >= 0;)
        if (caw_group_spawn(&connections, serve(fd)) < 0)
            caw_close(fd);
    return 0;
}
