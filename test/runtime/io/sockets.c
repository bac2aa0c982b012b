// TCP, UDP, Unix sockets, name look-up and caw_serve.
// RUN: %build %asan %s -ldl -o %t && mkdir -p %t.dir && cd %t.dir && %t
#define _GNU_SOURCE
#ifndef _WIN32
#include <dlfcn.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#endif
#include "io.h"
#include <cawait.h>

#if CAW__WINDOWS
#define getaddrinfo mock_getaddrinfo
#define dlsym(next, name) (void (*)(void)) GetProcAddress(GetModuleHandleW(L"ws2_32"), name)
#define pause() Sleep(INFINITE)
#endif

/* The name service is a mock: only localhost is really looked up. */
int getaddrinfo(const char *host, const char *service, const struct addrinfo *hints,
                struct addrinfo **answer) {
    __typeof__(getaddrinfo) *real = (__typeof__(getaddrinfo) *)dlsym(RTLD_NEXT, "getaddrinfo");
    struct addrinfo numeric = *hints;
    numeric.ai_flags |= AI_NUMERICHOST;
    if (hints->ai_flags & AI_NUMERICHOST || strcmp(host, "localhost") == 0)
        return real(host, service, hints, answer);
    while (strcmp(host, "slow.test") == 0)
        pause();
    if (strcmp(host, "broken.test") == 0)
        return EAI_AGAIN;
    if (strcmp(host, "pair.test") != 0)
        return EAI_NONAME;
    CHECK_EQ(real("127.0.0.2", service, &numeric, answer), 0);
    return real("127.0.0.1", service, &numeric, &(*answer)->ai_next);
}

#if CAW__WINDOWS
__typeof__(getaddrinfo) *__imp_getaddrinfo = getaddrinfo; /* what a call of a DLL goes through */
#define close closesocket
#endif

static bool has_ipv6(void) {
    __auto_type fd = socket(AF_INET6, SOCK_STREAM, 0);
    struct sockaddr_in6 loopback = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    bool bound = bind(fd, (struct sockaddr *)&loopback, sizeof loopback) == 0;
    close(fd);
    return bound;
}

/* Takes over `client`. */
static async void check_connection(int listener, int client) {
    CHECK(client >= 0);
    int server = await caw_accept(listener);
    CHECK(closes_on_exec(listener) && closes_on_exec(client) && closes_on_exec(server));
    char buf[8];
    CHECK_EQ(await caw_write_all(client, "ping", 4, NULL), 0);
    CHECK_EQ(caw_shutdown(client), 0);
    CHECK_EQ(await caw_read(server, buf, sizeof buf), 4);
    CHECK_EQ(await caw_read(server, buf, sizeof buf), 0);
    CHECK_EQ(await caw_write_all(server, "pong!", 5, NULL), 0);
    CHECK_EQ(await caw_read(client, buf, sizeof buf), 5);
    caw_close(server);
    caw_close(client);
}

static void check_text(const caw_address *address, const char *host, int port) {
    char text[CAW_ADDRESS_TEXT], expected[CAW_ADDRESS_TEXT];
    snprintf(expected, sizeof expected, port < 0 ? "%s" : "%s:%d", host, port);
    CHECK(strcmp(caw_address_format(address, text), expected) == 0);
}

static async void tcp(const char *host, const char *shown) {
    int listener = await caw_tcp_listen(host, 0), port = caw_local_port(listener);
    CHECK(port > 0);
    CHECK(is_simulated() || (!socket_option(listener, SOL_SOCKET, SO_REUSEADDR)) == CAW__WINDOWS);
    CHECK_EQ(await caw_tcp_listen(host, port), -EADDRINUSE);
    int client = await caw_tcp_connect(host, port);
    caw_address peer;
    CHECK_EQ(caw_peer_address(client, &peer), 0);
    check_text(&peer, shown, port);
    CHECK(is_simulated() || socket_option(client, IPPROTO_TCP, TCP_NODELAY));
    await check_connection(listener, client);

    /* The port is free the moment that the close returns, though an accept was waiting. */
    int accepted;
    await caw_all(accepted = caw_accept(listener), caw_close(listener));
    CHECK_EQ(accepted, -EBADF);
    CHECK_EQ(await caw_tcp_connect(host, port), -ECONNREFUSED);
    CHECK_EQ(caw_close(await caw_tcp_listen(host, port)), 0);
}

static async void every_address(void) {
    int listener = await caw_tcp_listen(NULL, 0), port = caw_local_port(listener);
    await check_connection(listener, await caw_tcp_connect("127.0.0.1", port));
    await check_connection(listener, await caw_tcp_connect("localhost", port));
    await check_connection(listener, await caw_tcp_connect(NULL, port));
    if (has_ipv6())
        await check_connection(listener, await caw_tcp_connect("::1", port));
    caw_close(listener);
}

static async void options(void) {
    enum { BUFFER_FACTOR = CAW__WINDOWS ? 1 : 2 };
    caw_socket_options shared = {
        .reuse_port = !CAW__WINDOWS, .keep_alive = true, .receive_buffer = 50000};
    int first = await caw_tcp_listen_with("127.0.0.1", 0, &shared), port = caw_local_port(first);
    shared.reuse_port = true;
    int second = await caw_tcp_listen_with("127.0.0.1", port, &shared);
    CHECK(CAW__WINDOWS ? second == -ENOPROTOOPT : caw_close(second) == 0);
    caw_address from;
    CHECK_EQ(await caw_resolve("127.0.0.3", 0, &from, 1), 1);
    caw_socket_options bound = {.from = &from, .nagle = true, .send_buffer = 40000};
    int client = await caw_tcp_connect_with("127.0.0.1", port, &bound);
    int server = await caw_accept(first);
    CHECK_EQ(caw_peer_address(server, &from), 0);
    check_text(&from, "127.0.0.3", caw_local_port(client));
    if (!is_simulated()) {
        CHECK(!socket_option(client, IPPROTO_TCP, TCP_NODELAY));
        CHECK_EQ(socket_option(client, SOL_SOCKET, SO_SNDBUF), BUFFER_FACTOR * 40000);
        CHECK(socket_option(server, SOL_SOCKET, SO_KEEPALIVE));
        CHECK_EQ(socket_option(server, SOL_SOCKET, SO_RCVBUF), BUFFER_FACTOR * 50000);
    }
    CHECK_EQ(await caw_accept(server), -EINVAL);
    caw_close(client);
    caw_close(server);
    caw_close(first);
    CHECK_EQ(await caw_tcp_listen("127.0.0.1", 65536), -EINVAL);
    CHECK_EQ(await caw_tcp_connect("127.0.0.1", -1), -EINVAL);
    int error =
        await caw_tcp_connect_with("127.0.0.1", port, &(caw_socket_options){.family = AF_INET6});
    CHECK(error == -ENXIO || (CAW__WINDOWS && error == -EREMOTEIO)); /* Wine has no code for it */
}

static async void names(void) {
    int listener = await caw_tcp_listen("127.0.0.1", 0), port = caw_local_port(listener);
    caw_address found[4];
    CHECK_EQ(await caw_resolve("pair.test", port, found, 4), 2);
    check_text(&found[0], "127.0.0.2", port);
    CHECK_EQ(await caw_resolve("pair.test", port, found, 1), 1);
    CHECK_EQ(await caw_resolve("nobody.test", port, found, 4), -ENXIO);
    CHECK_EQ(await caw_tcp_connect("broken.test", port), -EREMOTEIO);
    await check_connection(listener, await caw_tcp_connect("pair.test", port));

    /* A listener with a full backlog drops further attempts without a word. */
    int deaf = await caw_tcp_listen_with("127.0.0.2", port, &(caw_socket_options){.backlog = 1});
    int queued[2] = {await caw_tcp_connect("127.0.0.2", port),
                     await caw_tcp_connect("127.0.0.2", port)};
    int client;
    CHECK_EQ(await caw_wait_for(10 * CAW_MS, client = caw_tcp_connect("pair.test", port)),
             -ETIMEDOUT);
    CHECK_EQ(client, -ECANCELED);
    caw_socket_options impatient = {.attempt_timeout = 10 * CAW_MS};
    await check_connection(listener, await caw_tcp_connect_with("pair.test", port, &impatient));
    /* With no limit on an attempt, the second address is tried beside the first. */
    await check_connection(listener, await caw_tcp_connect("pair.test", port));
    close_both(queued);
    caw_close(deaf);
    caw_close(listener);

    /* This look-up never ends, yet holds up neither the loop, nor others, nor the exit. */
    CHECK_EQ(await caw_race(caw_resolve("slow.test", port, found, 4), caw_sleep(MOMENT)), 1);
    caw_coro *jobs[50];
    int counts[50];
    for (int i = 0; i < 50; i++)
        jobs[i] = caw_new(counts[i] = caw_resolve("pair.test", port, found, 4));
    CHECK_EQ(await caw_gather(jobs, 50), 0);
    for (int i = 0; i < 50; i++)
        CHECK_EQ(counts[i], 2);
}

static async void udp(const char *host) {
    int server = await caw_udp_bind(host, 0, NULL), port = caw_local_port(server);
    CHECK_EQ(await caw_udp_bind(host, port, NULL), -EADDRINUSE);
    int client = await caw_udp_connect(host, port, NULL);
    char buf[8];
    caw_address from;
    ssize_t length;
    CHECK_EQ(await caw_wait_for(MOMENT, caw_recv_from(server, buf, 8, &from)), -ETIMEDOUT);
    await caw_all(length = caw_recv_from(server, buf, 8, &from),
                  caw_write(client, "0123456789", 10));
    CHECK_EQ(length, 10);
    CHECK_EQ(caw_address_port(&from), caw_local_port(client));
    /* A short read of a datagram socket says nothing of what is left. */
    CHECK_EQ(await caw_wait_for(MOMENT, caw_read(client, buf, 8)), -ETIMEDOUT);
    for (size_t n = 3; n-- > 0;)
        CHECK_EQ(await caw_send_to(server, "abc", n, &from), n);
    for (size_t n = 3; n-- > 0;)
        CHECK_EQ(await caw_read(client, buf, 8), n);
    caw_close(server);
#if CAW__POSIX /* Wine drops the refusal. */
    await caw_all(length = caw_recv_from(client, buf, 8, NULL), caw_send_to(client, "x", 1, NULL));
    CHECK_EQ(length, -ECONNREFUSED);
#endif
    caw_close(client);

    /* A socket with no peer hears nothing of a datagram that was refused. */
    client = await caw_udp_bind(host, 0, NULL);
    CHECK_EQ(await caw_resolve(host, port, &from, 1), 1);
    CHECK_EQ(await caw_send_to(client, "x", 1, &from), 1);
    CHECK_EQ(await caw_wait_for(10 * MOMENT, caw_recv_from(client, buf, 8, NULL)), -ETIMEDOUT);
    caw_close(client);
}

#if CAW__POSIX
static async void fills_backlog(int listener, const char *path) {
    CHECK_EQ(listen(listener, 0), 0);
    int first = await caw_unix_connect(path), second;
    CHECK_EQ(await caw_wait_for(MOMENT, caw_unix_connect(path)), -ETIMEDOUT);
    await caw_all(second = caw_unix_connect(path), check_connection(listener, first));
    CHECK_EQ(fcntl(listener, F_SETFL, 0), 0);
    await check_connection(listener, second);
}

static async void unix_sockets(const char *path) {
    unlink(path);
    int listener = await caw_unix_listen(path);
    CHECK_EQ(await caw_unix_listen(path), -EADDRINUSE);
    caw_address address;
    CHECK_EQ(caw_local_address(listener, &address), 0);
    check_text(&address, path, -1);
    CHECK_EQ(caw_local_port(listener), -EAFNOSUPPORT);
    await check_connection(listener, await caw_unix_connect(path));

    if (!is_simulated())
        await fills_backlog(listener, path);
    CHECK_EQ(await caw_wait_for(MOMENT, caw_accept(listener)), -ETIMEDOUT);
    caw_close(listener);
    CHECK_EQ(await caw_unix_connect(path), -ECONNREFUSED);
    unlink(path);

    char long_path[200] = {0};
    memset(long_path, 'x', 108);
    CHECK_EQ(await caw_unix_listen(long_path), -ENAMETOOLONG);
    CHECK_EQ(await caw_unix_connect(""), -EINVAL);
}

static async void passes_descriptors(void) {
    int ends[2], passed = STDERR_FILENO;
    make_sockets(ends);
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof passed)] = {0};
    char byte = 'x';
    struct iovec part = {&byte, 1};
    struct msghdr message = {.msg_iov = &part,
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    header->cmsg_len = CMSG_LEN(sizeof passed);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(header), &passed, sizeof passed);
    CHECK_EQ(await caw_sendmsg(ends[1], &message, 0), 1);
    CHECK_EQ(await caw_recvmsg(ends[0], &message, 0), 1);
    memcpy(&passed, CMSG_DATA(header), sizeof passed);
    CHECK(passed > STDERR_FILENO && closes_on_exec(passed));
    caw_close(passed);
    close_both(ends);
}
#endif

enum { RACERS = 1000 };

static async void connect_racers(int port) {
    for (int id = 0; id < RACERS; id++) {
        for (int turns = id % 7; turns > 0; turns--)
            await caw_checkpoint();
        int fd = await caw_tcp_connect("127.0.0.1", port);
        CHECK_EQ(await caw_write_all(fd, &id, sizeof id, NULL), 0);
        caw_close(fd);
    }
}

static async void accept_racers(int listener) {
    bool seen[RACERS] = {0};
    int lost_races = 0;
    for (int accepted = 0, id; accepted < RACERS;) {
        int fd;
        await caw_race(fd = caw_accept(listener), caw_sleep(0));
        lost_races += fd == -ECANCELED;
        if (fd == -ECANCELED)
            continue;
        CHECK_EQ(await caw_read(fd, &id, sizeof id), sizeof id);
        CHECK(!seen[id]);
        seen[id] = true;
        accepted++;
        caw_close(fd);
    }
    CHECK(lost_races > 0);
}

static async void cancelled_accepts_lose_nothing(void) {
    int listener = await caw_tcp_listen("127.0.0.1", 0);
    await caw_all(accept_racers(listener), connect_racers(caw_local_port(listener)));
    caw_close(listener);
}

struct tally {
    int started, running, most, cancelled;
    caw_event stop;
};

static async void echo(int fd, void *context) {
    struct tally *tally = context;
    tally->started++;
    if (++tally->running > tally->most)
        tally->most = tally->running;
    char byte;
    ssize_t count;
    while ((count = await caw_read(fd, &byte, 1)) > 0)
        await caw_write(fd, &byte, 1);
    tally->cancelled += count == -ECANCELED;
    tally->running--;
}

static async bool echoes(int fd) {
    char byte;
    return await caw_write(fd, "x", 1) == 1 && await caw_read(fd, &byte, 1) == 1;
}

static async void visit(int port) {
    int fd = await caw_tcp_connect("127.0.0.1", port);
    CHECK(await echoes(fd));
    await caw_sleep(MOMENT);
    caw_close(fd);
}

static async void serve_keeps_its_limit(void) {
    int listener = await caw_tcp_listen("127.0.0.1", 0), status;
    struct tally tally = {0};
    caw_serve_options limited = {.limit = 3, .grace = CAW_FOREVER, .stop = &tally.stop};
    caw_task *server = caw_spawn(status = caw_serve(listener, echo, &tally, &limited));
    int port = caw_local_port(listener), held[2];
    for (int i = 0; i < 2; i++)
        CHECK(await echoes(held[i] = await caw_tcp_connect("127.0.0.1", port)));
    await caw_all(visit(port), visit(port), visit(port), visit(port));
    close_both(held);
    caw_event_set(&tally.stop);
    await caw_join(server);
    CHECK(status == 0 && tally.started == 6 && tally.most == 3 && tally.cancelled == 0);
    caw_close(listener);
    CHECK_EQ(await caw_serve(listener, echo, &tally, NULL), -EBADF);
}

static async void serve_stops_gracefully(caw_ns grace) {
    int listener = await caw_tcp_listen("127.0.0.1", 0), status = 1;
    struct tally tally = {0};
    caw_serve_options graceful = {.grace = grace, .stop = &tally.stop};
    caw_task *server = caw_spawn(status = caw_serve(listener, echo, &tally, &graceful));
    int early = await caw_tcp_connect("127.0.0.1", caw_local_port(listener));
    CHECK(await echoes(early));
    caw_cancel(server);
    await caw_event_wait(&tally.stop);
    int late = await caw_tcp_connect("127.0.0.1", caw_local_port(listener));
    if (grace == CAW_FOREVER) {
        await caw_sleep(MOMENT);
        CHECK(await echoes(early));
        CHECK_EQ(status, 1);
        caw_shutdown(early);
    }
    await caw_join(server);
    CHECK(status == -ECANCELED && tally.started == 1 && tally.running == 0);
    CHECK_EQ(tally.cancelled, grace != CAW_FOREVER);
    caw_close(early);
    caw_close(late);
    caw_close(listener);
}

#if CAW__POSIX
static async void serve_outlasts_a_shortage(void) {
    int listener = await caw_tcp_listen("127.0.0.1", 0);
    struct tally tally = {0};
    caw_task *server = caw_spawn(caw_serve(listener, echo, &tally, NULL));
    int served = await caw_tcp_connect("127.0.0.1", caw_local_port(listener));
    CHECK(await echoes(served));
    struct rlimit before;
    getrlimit(RLIMIT_NOFILE, &before);
    int lowest_free = dup(0);
    close(lowest_free);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)lowest_free + 1, before.rlim_max});
    int queued = await caw_tcp_connect("127.0.0.1", caw_local_port(listener));
    CHECK_EQ(await caw_tcp_connect("127.0.0.1", caw_local_port(listener)), -EMFILE);
    caw_ns used = processor_time();
    await caw_sleep(100 * CAW_MS);
    CHECK(processor_time() - used < 20 * CAW_MS);
    CHECK(await echoes(served));
    CHECK_EQ(tally.started, 1);
    caw_close(served);
    CHECK(await echoes(queued));
    setrlimit(RLIMIT_NOFILE, &before);
    caw_cancel(server);
    await caw_join(server);
    caw_close(queued);
    caw_close(listener);
}
#endif

int main(void) {
    SIMULATED_TOO(tcp("127.0.0.1", "127.0.0.1"));
    SIMULATED_TOO(udp("127.0.0.1"));
    if (has_ipv6()) {
        SIMULATED_TOO(tcp("::1", "[::1]"));
        SIMULATED_TOO(udp("::1"));
    }
    SIMULATED_TOO(every_address());
    SIMULATED_TOO(options());
    ON_EACH_BACKEND(names());
    SIMULATED_TOO(cancelled_accepts_lose_nothing());
    SIMULATED_TOO(serve_keeps_its_limit());
    SIMULATED_TOO(serve_stops_gracefully(0));
    SIMULATED_TOO(serve_stops_gracefully(5 * CAW_MS));
    SIMULATED_TOO(serve_stops_gracefully(CAW_FOREVER));
#if CAW__POSIX
    char abstract[32];
    snprintf(abstract, sizeof abstract, "@cawait-test-%d", getpid());
    SIMULATED_TOO(unix_sockets("sockets.socket"));
#ifdef __linux__
    SIMULATED_TOO(unix_sockets(abstract));
#else
    int error = 0;
    CHECK_EQ(caw_run(error = caw_unix_listen(abstract)), 0);
    CHECK_EQ(error, -EAFNOSUPPORT);
#endif
    ON_EACH_BACKEND(passes_descriptors());
    SIMULATED_TOO(serve_outlasts_a_shortage());
#endif
}
