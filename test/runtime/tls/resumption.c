// Sessions are resumed, also with stock peers, and never across hosts, ports or settings.
// REQUIRES: tls
// RUN: sh %root/test/support/certificates.sh %t.dir
// RUN: %build %asan %s -o %t && cd %t.dir && %t %python %S/Inputs/peer.py
#define _GNU_SOURCE
#include <openssl/ssl.h>
#include <cawait/tls.h>
#include "io.h"
#include <cawait.h>

static caw_tls *settings(bool server, int version) {
    caw_tls *tls;
    caw_tls_options options = {.ca_file = "ca.crt",
                               .certificate_file = server ? "server.pem" : "client.pem"};
    CHECK_EQ(server ? caw_tls_server_new(&options, &tls) : caw_tls_client_new(&options, &tls), 0);
    CHECK(SSL_CTX_set_max_proto_version(caw_tls_context(tls), version));
    return tls;
}

/* Each of these two gives 1 if it resumed, 0 if not, or an error. */

static async int greet(caw_tls *tls, int listener) {
    int fd = await caw_accept(listener);
    defer caw_close(fd);
    caw_stream *stream;
    int error = await caw_tls_accept(tls, fd, &stream);
    if (error)
        return error;
    defer caw_stream_free(stream);
    SSL *ssl = caw_tls_session(stream);
    CHECK(SSL_get0_peer_certificate(ssl) || SSL_get_verify_mode(ssl) == SSL_VERIFY_NONE);
    CHECK_EQ(await caw_stream_write(stream, "\n", 1, NULL), 0);
    CHECK_EQ(await caw_stream_flush(stream), 0);
    while (await caw_stream_read(stream, &(char){0}, 1) > 0)
        continue;
    return SSL_session_reused(ssl);
}

static async int visit(caw_tls *tls, int port, const char *host) {
    int fd = await caw_tcp_connect("127.0.0.1", port);
    defer caw_close(fd);
    caw_stream *stream;
    int error = await caw_tls_connect(tls, fd, host, &stream);
    if (error)
        return error;
    defer caw_stream_free(stream);
    caw_bytes line;
    CHECK_EQ(await caw_stream_write(stream, "a\n", 2, NULL), 0);
    CHECK_EQ(await caw_stream_flush(stream), 0);
    CHECK_EQ(await caw_stream_read_line(stream, 9, &line), 1);
    CHECK(SSL_get0_peer_certificate(caw_tls_session(stream)));
    return SSL_session_reused(caw_tls_session(stream));
}

static async int meet(caw_tls *client, caw_tls *server, int listener, const char *host) {
    int visited = 2, greeted = 2;
    await caw_all(visited = visit(client, caw_local_port(listener), host),
                  greeted = greet(server, listener));
    CHECK(visited < 0 ? greeted < 0 : visited == greeted);
    return visited;
}

static async void with_itself(int version) {
    caw_tls *client = settings(false, version), *other_client = settings(false, version);
    caw_tls *server = settings(true, version), *other_server = settings(true, version);
    int here = await caw_tcp_listen("127.0.0.1", 0), there = await caw_tcp_listen("127.0.0.1", 0);
    CHECK_EQ(await meet(client, server, here, "localhost"), 0);
    for (int i = 0; i < 3; i++)
        CHECK_EQ(await meet(client, server, here, i ? "localhost" : "localhost."), 1);
    CHECK_EQ(await meet(client, server, here, "other.test"), -EKEYREJECTED);
    CHECK_EQ(await meet(client, server, here, "127.0.0.1"), 0);
    CHECK_EQ(await meet(client, server, here, "127.0.0.2"), -EKEYREJECTED);
    CHECK_EQ(await meet(client, server, there, "localhost"), 0);
    CHECK_EQ(await meet(other_client, server, here, "localhost"), 0);
    CHECK_EQ(await meet(client, server, here, "localhost"), 1);
    CHECK_EQ(await meet(client, other_server, here, "localhost"), 0);
    CHECK_EQ(await meet(client, other_server, here, "localhost"), 1);

    /* More hosts than there is room for: the oldest ticket goes, and the newest stays. */
    SSL_CTX_set_verify(caw_tls_context(client), SSL_VERIFY_NONE, NULL);
    char host[32];
    for (int i = 0; i < 64; i++) {
        snprintf(host, sizeof host, "n%d.test", i);
        CHECK_EQ(await meet(client, server, here, host), 0);
    }
    CHECK_EQ(await meet(client, server, here, host), 1);
    CHECK_EQ(await meet(client, server, there, "localhost"), 0);

    SSL_CTX_set_session_cache_mode(caw_tls_context(client), SSL_SESS_CACHE_OFF);
    SSL_CTX_set_options(caw_tls_context(other_server), SSL_OP_NO_TICKET);
    for (int i = 0; i < 2; i++) {
        CHECK_EQ(await meet(client, server, here, "off.test"), 0);
        CHECK_EQ(await meet(other_client, other_server, there, "localhost"), 0);
    }
    close_both((int[]){here, there});
    caw_tls_free(client);
    caw_tls_free(other_client);
    caw_tls_free(server);
    caw_tls_free(other_server);
}

static async void with_s_server(const char *version) {
    const char *argv[] = {"openssl", "s_server", "-accept",    "127.0.0.1:0", version,
                          "-rev",    "-cert",    "server.pem", NULL};
    caw_process peer;
    caw_process_options piped = {.in = CAW_PIPE, .out = CAW_PIPE, .err = CAW_DEV_NULL};
    CHECK_EQ(caw_process_start(&peer, argv, &piped), 0);
    caw_stream *printed = caw_stream_new(peer.out);
    caw_bytes line;
    do
        CHECK_EQ(await caw_stream_read_line(printed, 200, &line), 1);
    while (strncmp(line.data, "ACCEPT ", 7) != 0);
    int port = (int)strtol(strrchr(line.data, ':') + 1, NULL, 10);
    caw_tls *client = settings(false, TLS1_3_VERSION);
    for (int i = 0; i < 4; i++)
        CHECK_EQ(await visit(client, port, "localhost"), i > 0);
    CHECK_EQ(await visit(client, port, "other.test"), -EKEYREJECTED);
    caw_tls_free(client);
    caw_stream_free(printed);
    await caw_process_close(&peer);
}

static async void with_stock_clients(char **argv, const char *version, const char *flag) {
    caw_tls *server;
    CHECK_EQ(caw_tls_server_new(&(caw_tls_options){.certificate_file = "server.pem"}, &server), 0);
    int listener = await caw_tcp_listen("127.0.0.1", 0);
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%d", caw_local_port(listener));
    caw_process peer;
    caw_process_options piped = {.in = CAW_PIPE, .out = CAW_PIPE, .err = CAW_DEV_NULL};
    const char *python[] = {argv[1], argv[2], version, strchr(address, ':') + 1, NULL};
    CHECK_EQ(caw_process_start(&peer, python, &piped), 0);
    for (int i = 0; i < 3; i++)
        CHECK_EQ(await greet(server, listener), i == 1);
    CHECK_EQ(await caw_process_wait(&peer), 0);
    await caw_process_close(&peer);

    for (int i = 0; i < 2; i++) {
        const char *s_client[] = {
            "openssl",    "s_client", "-connect",    address,
            flag,         "-quiet",   "-no_ign_eof", i ? "-sess_in" : "-sess_out",
            "ticket.pem", NULL};
        CHECK_EQ(caw_process_start(&peer, s_client, &piped), 0);
        int resumed = 2;
        caw_with_group(tasks);
        caw_group_spawn(&tasks, resumed = greet(server, listener));
        CHECK_EQ(await caw_read(peer.out, &(char){0}, 1), 1);
        await caw_process_close(&peer);
        await caw_group_wait(&tasks);
        CHECK_EQ(resumed, i);
    }
    caw_close(listener);
    caw_tls_free(server);
}

async int main(int argc, char **argv) {
    CHECK_EQ(argc, 3);
    caw_with_timeout(limit, 120 * CAW_SEC);
    await with_itself(TLS1_2_VERSION);
    await with_itself(TLS1_3_VERSION);
    await with_s_server("-tls1_2");
    await with_s_server("-tls1_3");
    await with_stock_clients(argv, "TLSv1_2", "-tls1_2");
    await with_stock_clients(argv, "TLSv1_3", "-tls1_3");
    return 0;
}
