// A shutdown delivers everything or says that it did not, against Python's ssl, s_server and
// itself.
// REQUIRES: tls
// RUN: sh %root/test/support/certificates.sh %t.dir
// RUN: %build %asan %s -o %t && cd %t.dir && %t %python %S/Inputs/peer.py
#define _GNU_SOURCE
#include <cawait/tls.h>
#include "io.h"
#include <cawait.h>

enum { BIG = 1 << 20 };
static char big[BIG];
static const char *python, *script;
static caw_tls *client, *server;

struct peer {
    caw_process process;
    caw_stream *printed, *stream;
    int fd;
};

static void start(struct peer *peer, const char *const *argv) {
    caw_process_options piped = {.in = CAW_PIPE, .out = CAW_PIPE};
    CHECK_EQ(caw_process_start(&peer->process, argv, &piped), 0);
    peer->printed = caw_stream_new(peer->process.out);
}

static async long printed_number(struct peer *peer) {
    caw_bytes line;
    CHECK_EQ(await caw_stream_read_line(peer->printed, 200, &line), 1);
    return strtol(line.data, NULL, 10);
}

static async void upload(struct peer *peer, long port, size_t size) {
    peer->fd = await caw_tcp_connect("127.0.0.1", (int)port);
    CHECK_EQ(await caw_tls_connect(client, peer->fd, "localhost", &peer->stream), 0);
    CHECK_EQ(await caw_stream_write(peer->stream, big, size, NULL), 0);
}

static async void upload_to_python(struct peer *peer, const char *role, size_t size) {
    start(peer, (const char *[]){python, script, role, NULL});
    await upload(peer, await printed_number(peer), size);
}

static void hang_up(struct peer *peer) {
    caw_stream_free(peer->stream);
    CHECK_EQ(caw_close(peer->fd), 0);
}

static async void dismiss(struct peer *peer) {
    caw_stream_free(peer->printed);
    await caw_process_close(&peer->process);
}

static async void is_delivered(const char *role, size_t size) {
    struct peer peer;
    await upload_to_python(&peer, role, size);
    CHECK_EQ(await caw_stream_shutdown(peer.stream), 0);
    hang_up(&peer);
    CHECK_EQ(await printed_number(&peer), size);
    await dismiss(&peer);
}

static async void loss_is_reported(size_t size) {
    struct peer peer;
    await upload_to_python(&peer, "quits", size);
    int error = await caw_stream_shutdown(peer.stream);
    CHECK(error == -ECONNRESET || error == -EPIPE);
    hang_up(&peer);
    await dismiss(&peer);
}

static async void hear_until_end(caw_stream *stream, size_t size, int end) {
    static char heard[BIG];
    CHECK_EQ(await caw_stream_read_exactly(stream, heard, size), size);
    check_bytes(heard, 0, size);
    CHECK_EQ(await caw_stream_read(stream, heard, 1), end);
}

/* The echo fills our small buffer while the shutdown waits, with or without a task to read it. */
static async void answer_is_kept(bool reads_meanwhile) {
    struct peer peer;
    await upload_to_python(&peer, "echo", BIG / 4);
    CHECK_EQ(setsockopt(peer.fd, SOL_SOCKET, SO_RCVBUF, &(int){32768}, sizeof(int)), 0);
    int status = 1;
    if (reads_meanwhile) {
        await caw_all(status = caw_stream_shutdown(peer.stream),
                      hear_until_end(peer.stream, BIG / 4, 0));
    } else {
        await caw_wait_for(0, caw_stream_shutdown(peer.stream));
        status = await caw_stream_shutdown(peer.stream);
        await hear_until_end(peer.stream, BIG / 4, 0);
    }
    CHECK_EQ(status, 0);
    hang_up(&peer);
    await dismiss(&peer);
}

static async void upload_and_close(struct peer *peer, long port) {
    await upload(peer, port, BIG);
    CHECK_EQ(await caw_stream_shutdown(peer->stream), 0);
    hang_up(peer);
}

static async void count_marks(caw_stream *printed) {
    caw_bytes line;
    do
        CHECK_EQ(await caw_stream_read_line(printed, 2 * (size_t)BIG, &line), 1);
    while (line.data[0] != '#');
    CHECK_EQ(strspn(line.data, "#"), BIG);
}

static async void to_s_server(const char *version) {
    struct peer peer;
    start(&peer, (const char *[]){"openssl", "s_server", "-accept", "127.0.0.1:0", version, "-cert",
                                  "server.pem", NULL});
    caw_bytes line;
    do
        CHECK_EQ(await caw_stream_read_line(peer.printed, 200, &line), 1);
    while (strncmp(line.data, "ACCEPT ", 7) != 0);
    long port = strtol(strrchr(line.data, ':') + 1, NULL, 10);
    memset(big, '#', BIG);
    await caw_all(upload_and_close(&peer, port), count_marks(peer.printed));
    await dismiss(&peer);
}

/* This client closes without reading, which is safe only if our server has sent it no ticket. */
static async void from_careless_client(void) {
    int listener = await caw_tcp_listen("127.0.0.1", 0);
    char port[16];
    snprintf(port, sizeof port, "%d", caw_local_port(listener));
    struct peer peer;
    start(&peer, (const char *[]){python, script, "uploads", port, NULL});
    peer.fd = await caw_accept(listener);
    CHECK_EQ(await caw_tls_accept(server, peer.fd, &peer.stream), 0);
    await caw_sleep(50 * CAW_MS);
    CHECK_EQ(await caw_stream_read_exactly(peer.stream, big, BIG), BIG);
    hang_up(&peer);
    await dismiss(&peer);
    caw_close(listener);
}

static async void reply_and_close(struct peer *end) {
    CHECK_EQ(await caw_stream_write(end->stream, big, BIG, NULL), 0);
    CHECK_EQ(await caw_stream_shutdown(end->stream), 0);
    hang_up(end);
}

static async void half_close_then_hear(struct peer *end) {
    await caw_sleep(20 * CAW_MS);
    CHECK_EQ(await caw_stream_shutdown(end->stream), 0);
    await hear_until_end(end->stream, BIG, 0);
    hang_up(end);
}

/* The client's close_notify is input that the server never asks for. */
static async void server_closes_first(void) {
    int listener = await caw_tcp_listen("127.0.0.1", 0), ends[2];
    make_tcp(listener, ends);
    struct peer serving = {.fd = ends[0]}, asking = {.fd = ends[1]};
    await caw_all(caw_tls_accept(server, serving.fd, &serving.stream),
                  caw_tls_connect(client, asking.fd, "localhost", &asking.stream));
    await caw_all(reply_and_close(&serving), half_close_then_hear(&asking));
    caw_close(listener);
}

static async void silent_server(void) {
    int ends[2];
    make_sockets(ends);
    struct peer serving = {.fd = ends[0]}, asking = {.fd = ends[1]};
    await caw_all(caw_tls_accept(server, serving.fd, &serving.stream),
                  caw_tls_connect(client, asking.fd, "localhost", &asking.stream));
    CHECK_EQ(await caw_wait_for(2 * CAW_SEC, caw_stream_shutdown(asking.stream)), 0);
    await hear_until_end(serving.stream, 0, 0);
    hang_up(&serving);
    hang_up(&asking);
}

static async void against_stock_peers(void) {
    caw_with_timeout(limit, 120 * CAW_SEC);
    await is_delivered("slow", BIG);
    await is_delivered("late", 100);
    await loss_is_reported(BIG / 8);
    await loss_is_reported(20000);
    await answer_is_kept(false);
    await answer_is_kept(true);
    await from_careless_client();
    await to_s_server("-tls1_2");
    await to_s_server("-tls1_3");
}

int main(int argc, char **argv) {
    CHECK_EQ(argc, 3);
    python = argv[1];
    script = argv[2];
    fill_bytes(big, 0, BIG);
    CHECK_EQ(caw_tls_client_new(&(caw_tls_options){.ca_file = "ca.crt"}, &client), 0);
    CHECK_EQ(caw_tls_server_new(&(caw_tls_options){.certificate_file = "server.pem"}, &server), 0);
    ON_EACH_BACKEND(server_closes_first());
    CHECK_EQ(caw_set_backend(NULL), 0);
    CHECK_EQ(caw_run(against_stock_peers()), 0);
    CHECK_EQ(caw_set_clock("virtual"), 0);
    CHECK_EQ(caw_run(silent_server()), 0);
    caw_tls_free(client);
    caw_tls_free(server);
}
