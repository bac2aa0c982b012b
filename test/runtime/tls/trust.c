// The system's authorities are read once and off the loop, and settings do not share a store.
// REQUIRES: tls
// RUN: sh %root/test/support/certificates.sh %t.dir
// RUN: %build %asan %s -o %t && cd %t.dir && cp ca.crt system.pem
// RUN: env SSL_CERT_FILE=system.pem SSL_CERT_DIR=missing %t
#define _GNU_SOURCE
#include <dlfcn.h>
#include <openssl/ssl.h>
#include <stdatomic.h>
#include <cawait/tls.h>
#include "io.h"
#include <cawait.h>

static atomic_int parses, parses_on_loop;

BIO *BIO_new_file(const char *filename, const char *mode) {
    if (strcmp(filename, "system.pem") == 0) {
        parses++;
        parses_on_loop += gettid() == getpid();
    }
    return ((__typeof__(&BIO_new_file))dlsym(RTLD_NEXT, "BIO_new_file"))(filename, mode);
}

static async int verdict(caw_tls *client, const char *certificate) {
    caw_tls *server;
    CHECK_EQ(caw_tls_server_new(&(caw_tls_options){.certificate_file = certificate}, &server), 0);
    int ends[2], result = 1;
    caw_stream *streams[2] = {0};
    make_sockets(ends);
    await caw_all(result = caw_tls_connect(client, ends[0], "localhost", &streams[0]),
                  caw_tls_accept(server, ends[1], &streams[1]));
    caw_stream_free(streams[0]);
    caw_stream_free(streams[1]);
    close_both(ends);
    caw_tls_free(server);
    return result;
}

async int main(void) {
    caw_tls *first, *second, *third;
    CHECK_EQ(caw_tls_client_new(NULL, &first), 0);
    CHECK_EQ(caw_tls_client_new(NULL, &second), 0);
    int results[3] = {1, 1, 1};
    await caw_all(results[0] = verdict(first, "server.pem"),
                  results[1] = verdict(first, "server.pem"),
                  results[2] = verdict(second, "server.pem"));
    CHECK(results[0] == 0 && results[1] == 0 && results[2] == 0);
    CHECK(parses == 1 && parses_on_loop == 0);

    CHECK(SSL_CTX_load_verify_file(caw_tls_context(first), "stranger.crt"));
    CHECK_EQ(await verdict(first, "stranger.pem"), 0);
    CHECK_EQ(await verdict(second, "stranger.pem"), -EKEYREJECTED);

    CHECK_EQ(rename("stranger.crt", "system.pem"), 0);
    CHECK_EQ(caw_tls_client_new(NULL, &third), 0);
    CHECK_EQ(await verdict(third, "server.pem"), -EKEYREJECTED);
    CHECK_EQ(await verdict(third, "stranger.pem"), 0);
    CHECK_EQ(await verdict(second, "server.pem"), 0);
    CHECK(parses == 2 && parses_on_loop == 0);
    caw_tls_free(first);
    caw_tls_free(second);
    caw_tls_free(third);
    return 0;
}
