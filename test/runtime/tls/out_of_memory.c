// Each allocation of the stream and TLS calls fails in turn. The call then gives -ENOMEM or
// succeeds all the same, and ASan finds no leak. OpenSSL makes tens of thousands, so here only one
// in 150 of those has its turn, besides those for the expected host.
// test/slow/tls_out_of_memory.test tries them all.
// REQUIRES: tls, unemulated
// RUN: sh %root/test/support/certificates.sh %t.dir
// RUN: %build %asan %s -o %t -Wl,--wrap=malloc,--wrap=calloc,--wrap=strdup,--wrap=strndup,--wrap=mmap
// RUN: cd %t.dir && env SSL_CERT_FILE=ca.crt %virtual %t 150
#define _GNU_SOURCE
#include <openssl/ssl.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <cawait/tls.h>
#include "io.h"
#include <cawait.h>

static atomic_long made, failing, openssl_made;
static long stride;
static atomic_bool is_counting;
static bool is_testing;

static bool is_refused(void) {
    if (!is_counting || ++made != failing)
        return false;
    errno = ENOMEM;
    return true;
}

/* Only calls from the program and the runtime come here, as they are linked with --wrap. */
// NOLINTBEGIN: the linker's names
#define WRAP(type, name, parameters, arguments, failure)                                           \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters {                                                                \
        return is_refused() ? failure : __real_##name arguments;                                   \
    }

WRAP(void *, malloc, (size_t size), (size), NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), NULL)
WRAP(char *, strdup, (const char *text), (text), NULL)
WRAP(char *, strndup, (const char *text, size_t size), (text, size), NULL)
WRAP(void *, mmap, (void *at, size_t size, int access, int flags, int fd, off_t offset),
     (at, size, access, flags, fd, offset), MAP_FAILED)

static void *openssl_realloc(void *block, size_t size, const char *file, int line) {
    (void)line;
    if (size == 0) {
        free(block);
        return NULL;
    }
    bool has_turn = ++openssl_made % stride == 0 || strstr(file, "x509_vpm");
    return has_turn && is_refused() ? NULL : realloc(block, size);
}
// NOLINTEND

static void *openssl_malloc(size_t size, const char *file, int line) {
    return openssl_realloc(NULL, size, file, line);
}

static void openssl_free(void *block, const char *file, int line) {
    openssl_realloc(block, 0, file, line);
}

static void *allocate_frame(void *data, size_t size, size_t align) {
    (void)data;
    if (is_refused())
        return NULL;
    return aligned_alloc(align, (size + align - 1) / align * align);
}

static void release_frame(void *data, void *block, size_t size, size_t align) {
    (void)data, (void)size, (void)align;
    free(block);
}

static bool has_failed(void) {
    return failing > 0 && made >= failing;
}

/* The lack of the frame of a plain await is a panic, so that one is made with caw_new. */
#define TRY(result, call)                                                                          \
    ((result) = -ENOMEM, await caw_coro_await(caw_new((result) = call)), (result))

/* Repeats a call that lacked memory, which must have lost nothing. */
#define INSIST(result, call)                                                                       \
    while (TRY(result, call) == -ENOMEM)                                                           \
    CHECK(has_failed())

/* Runs two calls at once. The frames of this scaffolding are not under test. */
#define BOTH(first, second) (is_counting = false, await caw_all(start_counting(), first, second))

static async void start_counting(void) {
    is_counting = is_testing;
}

enum { LONG_LINE = 150000 };
static char text[LONG_LINE + 1];

static async void write_text(caw_stream *stream) {
    static const size_t ends[] = {10, 300, 9000, 20000, LONG_LINE + 1};
    size_t done = 0, accepted;
    int status;
    for (int i = 0; i < 5; done = ends[i++]) {
        INSIST(status, caw_stream_write(stream, text + done, ends[i] - done, &accepted));
        CHECK(status == 0 && accepted == ends[i] - done);
    }
    INSIST(status, caw_stream_write(stream, "a;;bcd", 6, NULL));
    CHECK_EQ(status, 0);
    INSIST(status, caw_stream_shutdown(stream));
    CHECK_EQ(status, 0);
}

static async void read_text(caw_stream *stream) {
    caw_bytes bytes;
    char some[2];
    ssize_t status;
    INSIST(status, caw_stream_read_line(stream, LONG_LINE, &bytes));
    CHECK(status == 1 && bytes.size == LONG_LINE && memcmp(bytes.data, text, LONG_LINE) == 0);
    INSIST(status, caw_stream_read_until(stream, ";;", 2, 9, &bytes));
    CHECK(status == 1 && strcmp(bytes.data, "a") == 0);
    INSIST(status, caw_stream_read_exactly(stream, some, 2));
    CHECK(status == 2 && memcmp(some, "bc", 2) == 0);
    INSIST(status, caw_stream_read(stream, some, 2));
    CHECK(status == 1 && some[0] == 'd');
    INSIST(status, caw_stream_read(stream, some, 2));
    CHECK_EQ(status, 0);
}

static async void plain_streams(void) {
    int ends[2];
    make_sockets(ends);
    caw_stream *reader = caw_stream_new(ends[0]), *writer = caw_stream_new(ends[1]);
    if (reader && writer)
        BOTH(write_text(writer), read_text(reader));
    else
        CHECK(has_failed());
    caw_stream_free(reader);
    caw_stream_free(writer);
    close_both(ends);
}

static async void settings(bool server) {
    caw_tls *tls;
    caw_tls_options options = {.ca_file = "ca.crt", .certificate_file = "server.pem"};
    int error = server ? caw_tls_server_new(&options, &tls) : caw_tls_client_new(NULL, &tls);
    CHECK(error == 0 || (error == -ENOMEM && has_failed() && !tls));
    caw_tls_free(tls);
}

static async int converse(caw_stream *stream) {
    caw_bytes line;
    int status;
    if (TRY(status, caw_stream_write(stream, "hello\n", 6, NULL)) < 0 ||
        TRY(status, caw_stream_flush(stream)) < 0 ||
        TRY(status, caw_stream_read_line(stream, 9, &line)) < 0)
        return status;
    CHECK(status == 1 && strcmp(line.data, "hello") == 0);
    if (TRY(status, caw_stream_shutdown(stream)) < 0)
        return status;
    return TRY(status, caw_stream_read_line(stream, 9, &line));
}

static async int one_side(caw_tls *tls, int fd, const char *host) {
    caw_stream *stream = NULL;
    int status;
    if (host)
        (void)TRY(status, caw_tls_connect(tls, fd, host, &stream));
    else
        (void)TRY(status, caw_tls_accept(tls, fd, &stream));
    CHECK_EQ(!stream, status < 0);
    if (stream)
        status = await converse(stream);
    caw_stream_free(stream);
    if (status < 0)
        shutdown(fd, SHUT_RDWR);
    return status;
}

/* The side that lacks memory says so, and the other sees it break off. */
static async void connection(caw_tls *client, caw_tls *server, const char *host, int verdict) {
    int ends[2], asked = 1, served = 1;
    make_sockets(ends);
    BOTH(asked = one_side(client, ends[0], host), served = one_side(server, ends[1], NULL));
    close_both(ends);
    if (asked == -ENOMEM || served == -ENOMEM) {
        CHECK(has_failed() && (verdict == 0 || asked < 0));
    } else {
        CHECK_EQ(asked, verdict);
        CHECK_EQ(served < 0, verdict < 0);
    }
}

static caw_tls *server;

/* The client's settings are new, so that it fills its store, and resumes only if it has `met`. */
static async void handshake(int version, bool has_met, const char *host, int verdict) {
    is_counting = is_testing = false;
    caw_tls *client;
    CHECK_EQ(caw_tls_client_new(NULL, &client), 0);
    if (version != TLS1_3_VERSION)
        CHECK(SSL_CTX_set_max_proto_version(caw_tls_context(client), version));
    if (has_met)
        await connection(client, server, host, 0);
    openssl_made = 0;
    is_testing = true;
    await connection(client, server, host, verdict);
    caw_tls_free(client);
}

/* The first run has no failure, and pays for what OpenSSL does once in a process. */
static bool next_failure(const char *title) {
    if (failing > 0 && !has_failed()) {
        fprintf(stderr, "%s: %ld allocations\n", title, (long)made);
        CHECK(made > 2);
        failing = -1;
        return false;
    }
    made = openssl_made = 0;
    failing++;
    return true;
}

#define FAIL_IN_TURN(call)                                                                         \
    while (next_failure(#call)) {                                                                  \
        is_counting = is_testing = true;                                                           \
        await call;                                                                                \
        is_counting = false;                                                                       \
    }

static async void everything(void) {
    failing = -1;
    FAIL_IN_TURN(plain_streams())
    FAIL_IN_TURN(settings(false))
    FAIL_IN_TURN(settings(true))
    CHECK_EQ(caw_tls_server_new(&(caw_tls_options){.certificate_file = "server.pem"}, &server), 0);
    FAIL_IN_TURN(handshake(TLS1_3_VERSION, false, "localhost", 0))
    FAIL_IN_TURN(handshake(TLS1_3_VERSION, true, "127.0.0.1", 0))
    FAIL_IN_TURN(handshake(TLS1_2_VERSION, false, "localhost", 0))
    FAIL_IN_TURN(handshake(TLS1_2_VERSION, true, "localhost", 0))
    FAIL_IN_TURN(handshake(TLS1_3_VERSION, false, "other.test", -EKEYREJECTED))
    FAIL_IN_TURN(handshake(TLS1_3_VERSION, false, "127.0.0.2", -EKEYREJECTED))
    caw_tls_free(server);
}

int main(int argc, char **argv) {
    CHECK_EQ(argc, 2);
    stride = strtol(argv[1], NULL, 10);
    CHECK(CRYPTO_set_mem_functions(openssl_malloc, openssl_realloc, openssl_free));
    CHECK_EQ(caw_set_allocator(&(caw_allocator){allocate_frame, release_frame, NULL}), 0);
    fill_bytes(text, 0, LONG_LINE);
    for (int i = 0; i < LONG_LINE; i++)
        text[i] |= 0x40;
    text[LONG_LINE] = '\n';
    CHECK_EQ(caw_run(everything()), 0);
}
