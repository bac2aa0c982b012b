// Tickets and key updates that come after the handshake, cut at every byte, while the client
// writes, reads and shuts down. The server is plain OpenSSL, whose output the test passes on by
// hand.
// REQUIRES: tls
// RUN: sh %root/test/support/certificates.sh %t.dir
// RUN: %build %asan %s -o %t && cd %t.dir && %virtual %t
#define _GNU_SOURCE
#include <openssl/ssl.h>
#include <cawait/tls.h>
#include "io.h"
#include <cawait.h>

static SSL *peer;
static int ends[2];

static int unsent(void) {
    return (int)BIO_ctrl_pending(SSL_get_wbio(peer));
}

static void pass(int size) {
    char bytes[4096];
    if (size > 0) {
        CHECK_EQ(BIO_read(SSL_get_wbio(peer), bytes, size), size);
        CHECK_EQ(write(ends[1], bytes, (size_t)size), size);
    }
}

static async void accept_by_hand(void) {
    while (SSL_accept(peer) != 1) {
        pass(unsent());
        await caw_readable(ends[1]);
    }
}

/* A ticket in several records, or a key update that asks for one in return; and then a byte. */
static void prepare(bool is_ticket) {
    static char padding[600];
    CHECK(SSL_SESSION_set1_ticket_appdata(SSL_get_session(peer), padding, sizeof padding));
    CHECK(is_ticket ? SSL_new_session_ticket(peer)
                    : SSL_key_update(peer, SSL_KEY_UPDATE_REQUESTED));
    CHECK_EQ(SSL_do_handshake(peer), 1);
    CHECK_EQ(SSL_write(peer, "!", 1), 1);
}

static async void hear(caw_stream *stream) {
    char byte = 0;
    CHECK(await caw_stream_read(stream, &byte, 1) == 1 && byte == '!');
}

static async void say(caw_stream *stream) {
    char heard[4];
    CHECK_EQ(await caw_stream_write(stream, "hi", 2, NULL), 0);
    CHECK_EQ(await caw_stream_flush(stream), 0);
    CHECK(SSL_read(peer, heard, sizeof heard) == 2 && memcmp(heard, "hi", 2) == 0);
}

static async void say_then_pass(caw_stream *stream) {
    await caw_sleep(MOMENT);
    await say(stream);
    await say(stream);
    pass(unsent());
}

static async void at_every_cut(caw_stream *stream, bool is_ticket) {
    for (int cut = 1;; cut++) {
        prepare(is_ticket);
        bool is_last = cut >= unsent() - 1;
        pass(is_last ? unsent() - 1 : cut);
        await caw_all(hear(stream), say_then_pass(stream));
        if (is_last)
            break;
    }
}

static async void pass_later(void) {
    await caw_sleep(CAW_SEC);
    pass(unsent());
}

static async void shutdown_inside_ticket(caw_stream *stream) {
    prepare(true);
    pass(600);
    CHECK_EQ(await caw_wait_for(MOMENT, caw_stream_read(stream, &(char){0}, 1)), -ETIMEDOUT);
    CHECK(SSL_in_init(caw_tls_session(stream)));
    await say(stream);
    int status = 1;
    await caw_all(status = caw_stream_shutdown(stream), pass_later());
    CHECK_EQ(status, 0);
    CHECK_EQ(SSL_get_error(peer, SSL_read(peer, &(char){0}, 1)), SSL_ERROR_ZERO_RETURN);
    await hear(stream);
}

async int main(void) {
    caw_with_timeout(limit, 600 * CAW_SEC);
    CHECK_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends), 0);
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    CHECK(SSL_CTX_use_certificate_file(context, "server.pem", SSL_FILETYPE_PEM));
    CHECK(SSL_CTX_use_PrivateKey_file(context, "server.pem", SSL_FILETYPE_PEM));
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_max_send_fragment(context, 512);
    peer = SSL_new(context);
    SSL_set_bio(peer, BIO_new_socket(ends[1], BIO_NOCLOSE), BIO_new(BIO_s_mem()));
    caw_tls *tls;
    caw_stream *stream = NULL;
    CHECK_EQ(caw_tls_client_new(&(caw_tls_options){.ca_file = "ca.crt"}, &tls), 0);
    await caw_all(caw_tls_connect(tls, ends[0], "localhost", &stream), accept_by_hand());
    await at_every_cut(stream, false);
    await at_every_cut(stream, true);
    await shutdown_inside_ticket(stream);
    caw_stream_free(stream);
    caw_tls_free(tls);
    SSL_free(peer);
    SSL_CTX_free(context);
    return 0;
}
