// Each allocation of the I/O calls and the back ends fails in turn: frames, the runtime's own
// blocks, and those that the C library makes for it. The call then gives -ENOMEM or succeeds all
// the same, and leaves no memory, descriptor or child behind.
// REQUIRES: glibc
// RUN: %build %asan %s -o %t && %t %t.data
#define _GNU_SOURCE
#include <sys/uio.h>
#include <sys/wait.h>
#include "allocator.h"
#include "io.h"
#include <cawait.h>

/* Frames and blocks are numbered together. Other threads' allocations all succeed. */
static _Thread_local bool is_counting;

/* These are called before ASan has started. */
#define UNINSTRUMENTED __attribute__((no_sanitize("address", "undefined")))

UNINSTRUMENTED static bool is_refused(void) {
    if (!is_counting || ++blocks.made != blocks.failing)
        return false;
    errno = ENOMEM;
    return true;
}

// NOLINTBEGIN: the names of ASan and of the C library
#ifndef __SANITIZE_ADDRESS__ /* as in a cross build */
#define __interceptor_malloc __libc_malloc
#define __interceptor_calloc __libc_calloc
#define __interceptor_realloc __libc_realloc
#endif
void *__interceptor_malloc(size_t size);
void *__interceptor_calloc(size_t count, size_t size);
void *__interceptor_realloc(void *block, size_t size);

UNINSTRUMENTED void *malloc(size_t size) {
    return is_refused() ? NULL : __interceptor_malloc(size);
}

UNINSTRUMENTED void *calloc(size_t count, size_t size) {
    return is_refused() ? NULL : __interceptor_calloc(count, size);
}

UNINSTRUMENTED void *realloc(void *block, size_t size) {
    return is_refused() ? NULL : __interceptor_realloc(block, size);
}

void *reallocarray(void *block, size_t count, size_t size) {
    return realloc(block, count * size);
}
// NOLINTEND

static bool has_failed(void) {
    return blocks.made >= blocks.failing;
}

static bool succeeded(long result) {
    if (result < 0) {
        CHECK_EQ(result, -ENOMEM);
        CHECK(has_failed());
    }
    return result >= 0;
}

/* The lack of the frame of a plain await is a panic, so that one is made with caw_new. */
#define TRY(result, call)                                                                          \
    ((result) = -ENOMEM, await caw_coro_await(caw_new((result) = call)), succeeded(result))

static const char *path;

/* So many that the back end's tables must grow while operations are waiting in them. */
static async void descriptors(void) {
    enum { PIPES = 70 };
    static int ends[PIPES][2];
    static ssize_t results[PIPES];
    char byte;
    caw_with_group(readers);
    for (int i = 0; i < PIPES; i++) {
        CHECK_EQ(caw_pipe(ends[i]), 0);
        results[i] = -ENOMEM;
        caw_group_spawn(&readers, results[i] = caw_read(ends[i][0], &byte, 1));
    }
    await caw_checkpoint();
    for (int i = 0; i < PIPES; i++)
        CHECK_EQ(write(ends[i][1], "x", 1), 1);
    await caw_group_wait(&readers);
    for (int i = 0; i < PIPES; i++) {
        CHECK(!succeeded(results[i]) || results[i] == 1);
        close_both(ends[i]);
    }
}

static async void files(void) {
    int fd, status;
    ssize_t count;
    size_t written = 0;
    char back[8] = "";
    if (!TRY(fd, caw_open(path, O_RDWR | O_CREAT | O_TRUNC, 0600)))
        return;
    defer caw_close(fd);
    status = await caw_write_all(fd, "ab", 2, &written);
    CHECK_EQ(written, status ? 0 : 2);
    if (!succeeded(status) ||
        !succeeded(await caw_writev_all(fd, &(struct iovec){"cd", 2}, 1, NULL)) ||
        !TRY(count, caw_pwrite(fd, "ef", 2, 4)) || !TRY(status, caw_fsync(fd)) ||
        !TRY(count, caw_pread(fd, back, 4, 0)) || !succeeded(await caw_read(fd, back + 4, 2)))
        return;
    CHECK(strcmp(back, "abcdef") == 0);
}

static async void accept_and_talk(int listener, int client) {
    char byte = 0;
    defer caw_close(client);
    int server = await caw_accept(listener);
    if (!succeeded(server))
        return;
    defer caw_close(server);
    if (succeeded(await caw_write(client, "x", 1)) && succeeded(await caw_read(server, &byte, 1)))
        CHECK_EQ(byte, 'x');
}

static async void tcp(const char *host) {
    int listener, client;
    if (!TRY(listener, caw_tcp_listen(host, 0)))
        return;
    defer caw_close(listener);
    if (TRY(client, caw_tcp_connect(host, caw_local_port(listener))))
        await accept_and_talk(listener, client);
}

static async void unix_sockets(void) {
    const char *name = "out_of_memory.socket";
    int listener, client;
    unlink(name);
    if (!TRY(listener, caw_unix_listen(name)))
        return;
    defer caw_close(listener);
    if (TRY(client, caw_unix_connect(name)))
        await accept_and_talk(listener, client);
}

static async void udp(void) {
    int receiver, sender;
    ssize_t count;
    char byte;
    if (!TRY(receiver, caw_udp_bind("127.0.0.1", 0, NULL)))
        return;
    defer caw_close(receiver);
    if (!TRY(sender, caw_udp_connect("127.0.0.1", caw_local_port(receiver), NULL)))
        return;
    defer caw_close(sender);
    if (TRY(count, caw_send_to(sender, "x", 1, NULL)) &&
        TRY(count, caw_recv_from(receiver, &byte, 1, NULL)))
        CHECK_EQ(count, 1);
}

static async void stop_server(int fd, void *stop) {
    (void)fd;
    caw_event_set(stop);
}

/* Once it has started, a server outlasts the shortage, which may cost it one of the two clients. */
static async void serving(void) {
    int listener, clients[2], status;
    caw_event stop = {0};
    if (!TRY(listener, caw_tcp_listen("127.0.0.1", 0)))
        return;
    defer caw_close(listener);
    caw_address address;
    CHECK_EQ(caw_local_address(listener, &address), 0);
    for (int i = 0; i < 2; i++) {
        clients[i] = socket(AF_INET, SOCK_STREAM, 0);
        CHECK_EQ(connect(clients[i], (struct sockaddr *)&address.storage, address.length), 0);
    }
    caw_serve_options options = {.limit = 1, .stop = &stop};
    if (TRY(status, caw_serve(listener, stop_server, &stop, &options)))
        CHECK_EQ(status, 0);
    close_both(clients);
}

static async void processes(void) {
    caw_process child;
    caw_process_options options = {CAW_DEV_NULL, CAW_PIPE, CAW_TO_STDOUT, .directory = "/"};
    int status;
    if (succeeded(caw_process_start(&child, (const char *[]){"true", NULL}, &options)) &&
        TRY(status, caw_process_wait(&child)))
        CHECK_EQ(status, 0);
    caw_coro *closing = NULL;
    while (!closing)
        closing = caw_new(caw_process_close(&child));
    await caw_coro_await(closing);
    CHECK(waitpid(-1, NULL, WNOHANG) < 0);
}

static bool next_failure(int *fds) {
    is_counting = false;
    if (blocks.failing) {
        check_no_block_is_left();
        CHECK_EQ(open_fds(), *fds);
    }
    if (!has_failed()) {
        CHECK(blocks.failing > 3);
        blocks.failing = 0;
        return false;
    }
    *fds = open_fds();
    blocks.made = 0;
    blocks.failing++;
    return is_counting = true;
}

#define FAIL_IN_TURN(call)                                                                         \
    while (next_backend(#call))                                                                    \
        for (int fds = 0; next_failure(&fds);)                                                     \
    succeeded(caw_run_coro(caw_new(call)))

int main(int argc, char **argv) {
    CHECK_EQ(argc, 2);
    path = argv[1];
    count_blocks();
    FAIL_IN_TURN(descriptors());
    FAIL_IN_TURN(files());
    FAIL_IN_TURN(tcp("127.0.0.1"));
    FAIL_IN_TURN(tcp("localhost"));
    FAIL_IN_TURN(unix_sockets());
    FAIL_IN_TURN(udp());
    FAIL_IN_TURN(serving());
    FAIL_IN_TURN(processes());
}
