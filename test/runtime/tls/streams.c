// TLS against itself, and against openssl s_client and s_server.
// REQUIRES: tls
// RUN: sh %root/test/support/certificates.sh %t.dir
// RUN: %build %asan %s -o %t && cd %t.dir && %t
#define _GNU_SOURCE
#include <openssl/ssl.h>
#include <cawait/tls.h>
#include "connected.h"
#include <cawait.h>

struct link {
    int ends[2], verdicts[2]; /* the client's first */
    caw_stream *client, *server;
    char words[2][400];
};

static const caw_tls_options trusting = {.ca_file = "ca.crt"};
static const caw_tls_options certified = {.certificate_file = "server.crt",
                                          .key_file = "server.key"};

static async void shake(struct link *link, int side, const caw_tls_options *options,
                        const char *host) {
    caw_tls *tls;
    CHECK_EQ(side ? caw_tls_server_new(options, &tls) : caw_tls_client_new(options, &tls), 0);
    link->verdicts[side] = side ? await caw_tls_accept(tls, link->ends[1], &link->server)
                                : await caw_tls_connect(tls, link->ends[0], host, &link->client);
    snprintf(link->words[side], sizeof link->words[side], "%s", caw_tls_error());
    if (link->verdicts[side] < 0)
        caw_shutdown(link->ends[side]);
    caw_tls_free(tls);
}

static async void open_link(struct link *link, const caw_tls_options *client,
                            const caw_tls_options *server, const char *host) {
    make_sockets(link->ends);
    await caw_all(shake(link, 0, client, host), shake(link, 1, server, NULL));
}

static void close_link(struct link *link) {
    caw_stream_free(link->client);
    caw_stream_free(link->server);
    close_both(link->ends);
}

static async void expect(const caw_tls_options *client, const caw_tls_options *server,
                         const char *host, int side, int verdict, const char *words) {
    struct link link;
    await open_link(&link, client, server, host);
    CHECK_EQ(link.verdicts[side], verdict);
    CHECK(strstr(link.words[side], words));
    CHECK_EQ(!(side ? link.server : link.client), verdict < 0);
    close_link(&link);
}

static async void verification(void) {
    const caw_tls_options stranger = {.certificate_file = "stranger.pem", .ca_file = "ca.crt"};
    const caw_tls_options impostor = {.certificate_file = "stranger.pem"};
    const caw_tls_options demanding = {.certificate_file = "server.pem", .ca_file = "ca.crt"};
    const caw_tls_options member = {.certificate_file = "client.pem", .ca_file = "ca.crt"};
    await expect(&trusting, &certified, "localhost", 0, 0, "");
    await expect(&trusting, &certified, "localhost.", 0, 0, "");
    await expect(&trusting, &certified, "localhost..", 0, -EKEYREJECTED, "ostname mismatch");
    await expect(&trusting, &certified, ".", 0, -EINVAL, "host");
    await expect(&trusting, &certified, "127.0.0.1", 0, 0, "");
    await expect(&trusting, &certified, "other.test", 0, -EKEYREJECTED, "ostname mismatch");
    await expect(&trusting, &certified, "other.test", 1, -EPROTO, "alert");
    await expect(&trusting, &certified, "127.0.0.2", 0, -EKEYREJECTED, "address mismatch");
    await expect(&trusting, &certified, "", 0, -EINVAL, "host");
    await expect(&trusting, &certified, NULL, 1, -ECONNRESET, "");
    await expect(&trusting, &impostor, "localhost", 0, -EKEYREJECTED, "signed");
    await expect(NULL, &certified, "localhost", 0, -EKEYREJECTED, "issuer");
    await expect(&(caw_tls_options){.insecure = true}, &impostor, "other.test", 0, 0, "");
    await expect(&member, &demanding, "localhost", 1, 0, "");
    await expect(&trusting, &demanding, "localhost", 1, -EPROTO, "certificate");
    await expect(&stranger, &demanding, "localhost", 1, -EKEYREJECTED, "signed");

    caw_tls *tls;
    CHECK_EQ(caw_tls_server_new(NULL, &tls), -EINVAL);
    CHECK_EQ(caw_tls_client_new(&(caw_tls_options){.ca_file = "missing"}, &tls), -EINVAL);
    CHECK(!tls && strcmp(caw_tls_error(), "missing: No such file or directory") == 0);
    caw_tls_options mismatched = {.certificate_file = "server.crt", .key_file = "client.key"};
    CHECK_EQ(caw_tls_server_new(&mismatched, &tls), -EINVAL);
}

enum { BIG = 1 << 20 };
static char big[BIG], other[BIG];

static async void say(caw_stream *stream, const char *data, size_t size) {
    CHECK_EQ(await caw_stream_write(stream, data, size, NULL), 0);
    CHECK_EQ(await caw_stream_flush(stream), 0);
}

static async void hear(caw_stream *stream, const char *data, size_t size) {
    char *buf = malloc(size);
    CHECK_EQ(await caw_stream_read_exactly(stream, buf, size), size);
    CHECK(memcmp(buf, data, size) == 0);
    free(buf);
}

static async void both_ways_at_once(void) {
    struct link link;
    await open_link(&link, &trusting, &certified, "localhost.");
    SSL *session = caw_tls_session(link.server);
    CHECK(strcmp(SSL_get_servername(session, TLSEXT_NAMETYPE_host_name), "localhost") == 0);
    CHECK_EQ(SSL_key_update(session, SSL_KEY_UPDATE_REQUESTED), 1);
    await caw_all(say(link.client, big, BIG), say(link.server, other, BIG),
                  hear(link.client, other, BIG), hear(link.server, big, BIG));

    /* These records arrive in one read, and wait inside OpenSSL while the socket is quiet. */
    for (int i = 0; i < 3; i++)
        await say(link.client, big + i, 1);
    for (int i = 0; i < 3; i++)
        await hear(link.server, big + i, 1);

    char byte;
    CHECK_EQ(await caw_stream_shutdown(link.client), 0);
    CHECK_EQ(await caw_stream_read(link.server, &byte, 1), 0);
    CHECK_EQ(await caw_stream_write(link.client, big, BIG, NULL), -EPIPE);
    await caw_all(say(link.server, "after", 5), hear(link.client, "after", 5));
    caw_shutdown(link.ends[1]);
    CHECK_EQ(await caw_stream_read(link.client, &byte, 1), -ECONNRESET);
    close_link(&link);
}

static async void hear_both(caw_stream *stream, size_t first, size_t second) {
    await hear(stream, big, first);
    await hear(stream, other, second);
}

static async void timed_out_write_then_another(void) {
    struct link link;
    await open_link(&link, &trusting, &certified, "localhost");
    char byte;
    CHECK_EQ(await caw_wait_for(MOMENT, caw_stream_read(link.server, &byte, 1)), -ETIMEDOUT);
    size_t accepted;
    CHECK_EQ(await caw_wait_for(50 * CAW_MS, caw_stream_write(link.client, big, BIG, &accepted)),
             -ETIMEDOUT);
    CHECK(accepted < BIG);
    await caw_all(say(link.client, other, BIG), hear_both(link.server, accepted, BIG));
    close_link(&link);
}

static async void broken_peers(void) {
    struct link link;
    char byte;
    await open_link(&link, &trusting, &certified, "localhost");
    CHECK_EQ(write(link.ends[0], "\x17\x03\x03\x00\x14 twenty forged bytes", 25), 25);
    CHECK_EQ(await caw_stream_read(link.server, &byte, 1), -EPROTO);
    CHECK_EQ(await caw_stream_write(link.server, big, BIG, NULL), -EPROTO);
    shutdown(link.ends[1], SHUT_RDWR);
    CHECK_EQ(await caw_stream_write(link.client, big, BIG, NULL), -EPIPE);
    close_link(&link);

    link = (struct link){0};
    make_sockets(link.ends);
    CHECK_EQ(await caw_wait_for(MOMENT, shake(&link, 0, &trusting, "localhost")), -ETIMEDOUT);
    CHECK(link.verdicts[0] == -ECANCELED && !link.client);
    close_link(&link);
}

static async void against_s_client(const char *version) {
    int listener = await caw_tcp_listen("127.0.0.1", 0);
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%d", caw_local_port(listener));
    const char *argv[] = {"openssl",
                          "s_client",
                          "-connect",
                          address,
                          version,
                          "-quiet",
                          "-CAfile",
                          "ca.crt",
                          "-verify_return_error",
                          "-verify_hostname",
                          "localhost",
                          NULL};
    caw_process peer;
    caw_process_options piped = {.in = CAW_PIPE, .out = CAW_PIPE};
    CHECK_EQ(caw_process_start(&peer, argv, &piped), 0);
    struct link link = {.ends = {listener, await caw_accept(listener)}};
    await shake(&link, 1, &certified, NULL);
    CHECK_EQ(link.verdicts[1], 0);
    await caw_write_all(peer.in, "ping\n", 5, NULL);
    await hear(link.server, "ping\n", 5);
    caw_stream *printed = caw_stream_new(peer.out);
    await caw_all(say(link.server, big, BIG), hear(printed, big, BIG));
    CHECK_EQ(await caw_stream_shutdown(link.server), 0);
    CHECK_EQ(await caw_process_wait(&peer), 0);
    caw_stream_free(printed);
    await caw_process_close(&peer);
    close_link(&link);
}

static async void visit(int port, const caw_tls_options *options, const char *host, int verdict) {
    struct link link = {.ends = {await caw_tcp_connect("127.0.0.1", port), -1}};
    await shake(&link, 0, options, host);
    CHECK_EQ(link.verdicts[0], verdict);
    if (verdict == 0) {
        await caw_all(say(link.client, "hello\n", 6), hear(link.client, "olleh\n", 6));
        CHECK_EQ(await caw_stream_shutdown(link.client), 0);
    }
    caw_stream_free(link.client);
    caw_close(link.ends[0]);
}

static async void against_s_server(const char *version) {
    const char *argv[] = {"openssl", "s_server", "-accept",    "127.0.0.1:0", version,
                          "-rev",    "-cert",    "server.pem", NULL};
    caw_process peer;
    caw_process_options piped = {.in = CAW_PIPE, .out = CAW_PIPE};
    CHECK_EQ(caw_process_start(&peer, argv, &piped), 0);
    caw_stream *printed = caw_stream_new(peer.out);
    caw_bytes line;
    do
        CHECK_EQ(await caw_stream_read_line(printed, 200, &line), 1);
    while (strncmp(line.data, "ACCEPT ", 7) != 0);
    int port = (int)strtol(strrchr(line.data, ':') + 1, NULL, 10);
    await visit(port, &trusting, "localhost", 0);
    await visit(port, &trusting, "other.test", -EKEYREJECTED);
    await visit(port, &(caw_tls_options){.ca_file = "stranger.crt"}, "localhost", -EKEYREJECTED);
    caw_stream_free(printed);
    await caw_process_close(&peer);
}

static async void read_before_a_deadline(caw_stream *stream, int *result) {
    caw_with_timeout(limit, 50 * MOMENT);
    caw_bytes line;
    *result = await caw_stream_read_line(stream, 1000, &line);
}

static async void record_read_after_a_slow_turn(void) {
    struct link link;
    char line[500];
    int result = 0;
    memset(line, 'x', sizeof line);
    line[sizeof line - 1] = '\n';
    await open_link(&link, &trusting, &certified, "localhost");
    caw_task *reader = caw_spawn(read_before_a_deadline(link.server, &result));
    await caw_checkpoint();
    CHECK_EQ(await caw_stream_write(link.client, line, sizeof line, NULL), 0);
    CHECK_EQ(await caw_stream_flush(link.client), 0);
    hold_the_loop(55 * MOMENT);
    await caw_join(reader);
    CHECK_EQ(result, 1);
    close_link(&link);
}

int main(void) {
    fill_bytes(big, 0, BIG);
    fill_bytes(other, BIG, BIG);
    CHECK_EQ(caw_run(verification()), 0);
    SIMULATED_TOO(both_ways_at_once());
    SIMULATED_TOO(timed_out_write_then_another());
    ON_EACH_BACKEND(broken_peers());
    SIMULATED_TOO(record_read_after_a_slow_turn());
    ON_EACH_BACKEND(against_s_client("-tls1_2"));
    ON_EACH_BACKEND(against_s_client("-tls1_3"));
    ON_EACH_BACKEND(against_s_server("-tls1_2"));
    ON_EACH_BACKEND(against_s_server("-tls1_3"));
}
