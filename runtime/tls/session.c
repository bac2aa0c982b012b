/* One TLS connection, as a stream's transport.
 *
 * OpenSSL sees only memory: we feed it what the socket gives, and send what it produces. So it
 * raises no SIGPIPE, and SSL_write always succeeds whole. Bytes count as written once they are
 * encrypted, and a cancelled send leaves the rest of their record to go out first next time: no
 * write ever has to be retried. The error queue is the thread's, so each call of OpenSSL is
 * cleared, made and judged in one plain function. */
#define _GNU_SOURCE
#include <errno.h>
#include <limits.h>
#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "tls.h"

#include <cawait/keywords.h>

enum {
    RECORD_SIZE = 16 * 1024,
    WIRE_SIZE = RECORD_SIZE + 512,
    MOST_UNSENT = 16 * WIRE_SIZE,
    WANTS_INPUT = -EAGAIN
};

struct session {
    SSL *ssl;
    int fd;
    int failure;  /* once OpenSSL has failed, it must not be used again */
    bool sending; /* a writer is waiting for the socket */
    size_t sent, staged;
    char outgoing[WIRE_SIZE], incoming[WIRE_SIZE];
};

static void release(void *state) {
    struct session *session = state;
    SSL_free(session->ssl);
    free(session);
}

/* True if there is ciphertext to send, which is then in `outgoing`. */
static bool stage(struct session *session) {
    if (session->sent < session->staged)
        return true;
    int count = BIO_read(SSL_get_wbio(session->ssl), session->outgoing, WIRE_SIZE);
    session->sent = 0;
    session->staged = count > 0 ? (size_t)count : 0;
    return count > 0;
}

static async int send_staged(void *state) {
    struct session *session = state;
    int error = 0;
    session->sending = true;
    while (!error && stage(session)) {
        size_t written = 0;
        error = await caw_write_all(session->fd, session->outgoing + session->sent,
                                    session->staged - session->sent, &written);
        session->sent += written;
    }
    session->sending = false;
    return error;
}

/* Alerts are a courtesy: a reader that waited to send one could deadlock with the peer. */
static void send_alert(struct session *session) {
    if (session->sending || !stage(session))
        return;
    ssize_t count = send(session->fd, session->outgoing + session->sent,
                         session->staged - session->sent, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count > 0)
        session->sent += (size_t)count;
}

static async int feed(struct session *session) {
    ssize_t count = await caw_read(session->fd, session->incoming, WIRE_SIZE);
    if (count <= 0)
        return count < 0 ? (int)count : -ECONNRESET;
    if (BIO_write(SSL_get_rbio(session->ssl), session->incoming, (int)count) != count)
        session->failure = caw__tls_fail(-ENOMEM, "TLS", NULL);
    return session->failure;
}

/* Turns what a call returned into a count, 0 for the peer's close, WANTS_INPUT or an error. */
static int judge(struct session *session, int result) {
    switch (SSL_get_error(session->ssl, result)) {
    case SSL_ERROR_NONE:
        return result;
    case SSL_ERROR_ZERO_RETURN:
        return 0;
    case SSL_ERROR_WANT_READ:
        return WANTS_INPUT;
    default:
        break;
    }
    long verdict = SSL_get_verify_result(session->ssl);
    if (verdict != X509_V_OK && SSL_get_verify_mode(session->ssl) & SSL_VERIFY_PEER)
        session->failure = caw__tls_fail(-EKEYREJECTED, "certificate refused",
                                         X509_verify_cert_error_string(verdict));
    else
        session->failure = caw__tls_fail(-EPROTO, "TLS", NULL);
    send_alert(session);
    return session->failure;
}

static int earlier_failure(const struct session *session) {
    return caw__tls_fail(session->failure, "TLS", "the connection has failed before");
}

static int decrypt_some(struct session *session, void *buf, size_t n) {
    if (session->failure)
        return earlier_failure(session);
    ERR_clear_error();
    int result = judge(session, SSL_read(session->ssl, buf, n < INT_MAX ? (int)n : INT_MAX));
    size_t unsent = BIO_ctrl_pending(SSL_get_wbio(session->ssl));
    if (result == WANTS_INPUT && unsent > MOST_UNSENT)
        return session->failure = caw__tls_fail(-EPROTO, "TLS", "the peer reads no alerts");
    if (unsent > 0)
        send_alert(session);
    return result;
}

static int encrypt_some(struct session *session, const void *buf, size_t n) {
    if (session->failure)
        return earlier_failure(session);
    if (SSL_get_shutdown(session->ssl) & SSL_SENT_SHUTDOWN)
        return -EPIPE;
    ERR_clear_error();
    int result =
        judge(session, SSL_write(session->ssl, buf, n < RECORD_SIZE ? (int)n : RECORD_SIZE));
    if (result == 0 || result == WANTS_INPUT)
        return session->failure = caw__tls_fail(-EPROTO, "TLS", "the peer broke off a message");
    return result;
}

static int notify_close(struct session *session) {
    if (session->failure)
        return earlier_failure(session);
    if (SSL_get_shutdown(session->ssl) & SSL_SENT_SHUTDOWN)
        return 0;
    ERR_clear_error();
    return SSL_shutdown(session->ssl) < 0 ? caw__tls_fail(-EPROTO, "TLS", NULL) : 0;
}

static int advance_handshake(struct session *session) {
    ERR_clear_error();
    int result = judge(session, SSL_do_handshake(session->ssl));
    return result == 0 ? -ECONNRESET : result;
}

/* OpenSSL is asked first, since it may hold whole records while the socket is quiet. */
static async ssize_t read_plain(void *state, void *buf, size_t n) {
    int result;
    while ((result = decrypt_some(state, buf, n)) == WANTS_INPUT) {
        int error = await feed(state);
        if (error)
            return error;
    }
    return result;
}

/* An error in sending the new record is left for the next write or flush to meet again. */
static async ssize_t write_plain(void *state, const void *buf, size_t n) {
    int result = await caw_pace();
    if (result == 0)
        result = await send_staged(state);
    if (result == 0)
        result = encrypt_some(state, buf, n);
    if (result > 0)
        await send_staged(state);
    return result;
}

static async int shut_down(void *state) {
    int error = notify_close(state);
    return error ? error : await send_staged(state);
}

static const caw_transport transport = {
    .read = read_plain,
    .write = write_plain,
    .flush = send_staged,
    .shutdown = shut_down,
    .release = release,
};

static struct session *session_new(caw_tls *tls, int fd) {
    struct session *session = calloc(1, sizeof *session);
    if (!session)
        return NULL;
    session->fd = fd;
    session->ssl = SSL_new(tls->context);
    if (session->ssl) {
        SSL_set0_rbio(session->ssl, BIO_new(BIO_s_mem()));
        SSL_set0_wbio(session->ssl, BIO_new(BIO_s_mem()));
    }
    if (!session->ssl || !SSL_get_rbio(session->ssl) || !SSL_get_wbio(session->ssl)) {
        release(session);
        return NULL;
    }
    if (tls->server)
        SSL_set_accept_state(session->ssl);
    else
        SSL_set_connect_state(session->ssl);
    return session;
}

/* An address is checked against the certificate's addresses, and may not be sent as a name. To
 * OpenSSL an empty name means no check, and a leading dot any subdomain. */
static int expect_host(SSL *ssl, const char *host) {
    if (!host || !*host || *host == '.')
        return caw__tls_fail(-EINVAL, "host", "a client must name whom it expects");
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), host) == 1)
        return 0;
    ERR_clear_error();
    SSL_set_hostflags(ssl, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    if (SSL_set1_host(ssl, host) != 1 || SSL_set_tlsext_host_name(ssl, host) != 1)
        return caw__tls_fail(-EINVAL, "host", NULL);
    return 0;
}

static async int shake_hands(struct session *session) {
    int result;
    while ((result = advance_handshake(session)) == WANTS_INPUT) {
        int error = await send_staged(session);
        if (!error)
            error = await feed(session);
        if (error)
            return error;
    }
    return result < 0 ? result : await send_staged(session);
}

static async int open_stream(caw_tls *tls, bool server, int fd, const char *host,
                             caw_stream **stream) {
    *stream = NULL;
    if (!tls || tls->server != server)
        return caw__tls_fail(-EINVAL, "TLS", "the settings are not for this side");
    struct session *session = session_new(tls, fd);
    if (!session)
        return -ENOMEM;
    int error = server ? 0 : expect_host(session->ssl, host);
    if (!error)
        error = await shake_hands(session);
    if (!error && !(*stream = caw_stream_over(&transport, session)))
        error = -ENOMEM;
    if (error)
        release(session);
    return error;
}

async int caw_tls_connect(caw_tls *tls, int fd, const char *host, caw_stream **stream) {
    return await open_stream(tls, false, fd, host, stream);
}

async int caw_tls_accept(caw_tls *tls, int fd, caw_stream **stream) {
    return await open_stream(tls, true, fd, NULL, stream);
}

struct ssl_st *caw_tls_session(const caw_stream *stream) {
    const struct session *session = caw_stream_state(stream, &transport);
    return session ? session->ssl : NULL;
}
