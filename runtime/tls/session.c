/* One TLS connection, as a stream's transport.
 *
 * OpenSSL never waits for the wire (wire.c), and SSL_write always succeeds whole. Bytes count as
 * written once they are encrypted, and a cancelled send leaves the rest of their record to go out
 * first next time: no write ever has to be retried. The error queue is the thread's, so each call
 * of OpenSSL is cleared, made and judged in one plain function. */
#define _GNU_SOURCE
#include <cawait/core.h>

#if CAW__POSIX
#include <errno.h>
#include <limits.h>
#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <stdlib.h>
#include <string.h>

#include "tls.h"

#include <cawait/keywords.h>

enum {
    RECORD_SIZE = 16 * 1024,
    MOST_UNSENT = 16 * RECORD_SIZE,
    RECEIVES_AT_ONCE = 4, /* so that endless tickets or key updates cannot hold the loop */
    WANTS_INPUT = -EAGAIN
};

#define FIRST_PAUSE CAW_MS
#define LONGEST_PAUSE (64 * CAW_MS)
#define PATIENCE CAW_SEC

/* Calls of OpenSSL */

/* What a reader has been woken for must still be in the socket, so only it takes from there. */
static void begin(struct session *session, bool may_receive) {
    session->wire.receives_left = may_receive ? RECEIVES_AT_ONCE : 0;
    caw__tls_begin();
}

static int explain(const struct session *session) {
    long verdict = SSL_get_verify_result(session->ssl);
    bool is_refusal = verdict != X509_V_OK && SSL_get_verify_mode(session->ssl) & SSL_VERIFY_PEER;
    int error = caw__tls_fail(verdict == X509_V_ERR_OUT_OF_MEM ? -ENOMEM : -EPROTO, "TLS", NULL);
    if (error == -ENOMEM || !is_refusal)
        return error;
    return caw__tls_fail(-EKEYREJECTED, "certificate refused",
                         X509_verify_cert_error_string(verdict));
}

/* SSL_MODE_RELEASE_BUFFERS overlooks the 16 KiB that a handshake message sets aside for writing.
 * Before 3.0.14 OpenSSL would also free a buffer with a record in it, so we look first: "RH" says
 * that no record's header has been read. */
static void free_idle_buffers(SSL *ssl) {
    if (SSL_is_init_finished(ssl) && !SSL_has_pending(ssl) &&
        strcmp(SSL_rstate_string(ssl), "RH") == 0)
        (void)SSL_free_buffers(ssl);
}

/* Turns what a call returned into a count, 0 for the peer's close, WANTS_INPUT or an error. What
 * the call has written is sent if it can be: a reader that waited to send could deadlock. */
static int judge(struct session *session, int result) {
    switch (SSL_get_error(session->ssl, result)) {
    case SSL_ERROR_NONE:
        break;
    case SSL_ERROR_ZERO_RETURN:
        result = 0;
        break;
    case SSL_ERROR_WANT_READ:
        result = session->wire.receive_error && backlog_size(&session->wire.incoming) == 0
                     ? session->wire.receive_error
                     : WANTS_INPUT;
        break;
    default:
        result = session->failure = explain(session);
    }
    (void)caw__wire_send(&session->wire);
    free_idle_buffers(session->ssl);
    return result;
}

static int earlier_failure(const struct session *session) {
    return caw__tls_fail(session->failure, "TLS", "the connection has failed before");
}

static bool has_sent_close(const struct session *session) {
    return SSL_get_shutdown(session->ssl) & SSL_SENT_SHUTDOWN;
}

/* `call` is SSL_read or SSL_peek. */
static int decrypt_some(struct session *session, int call(SSL *, void *, int), void *buf,
                        size_t n) {
    if (session->failure)
        return earlier_failure(session);
    begin(session, true);
    int result = judge(session, call(session->ssl, buf, n < INT_MAX ? (int)n : INT_MAX));
    if (result == WANTS_INPUT && backlog_size(&session->wire.outgoing) > MOST_UNSENT)
        return session->failure = caw__tls_fail(-EPROTO, "TLS", "the peer reads no alerts");
    session->has_answered |= result >= 0;
    return result;
}

/* Also finishes a later message of the handshake's kind, such as a ticket or a key update. */
static int advance_handshake(struct session *session) {
    if (session->failure)
        return earlier_failure(session);
    begin(session, !session->is_reading);
    int result = judge(session, SSL_do_handshake(session->ssl));
    return result == 0 ? -ECONNRESET : result;
}

/* A ticket goes out with the server's first data or its close. Sent sooner, it would lie unread at
 * a client that only writes, whose close would then reset the connection and lose data. */
static int prepare_to_write(struct session *session) {
    if (session->failure)
        return earlier_failure(session);
    if (session->owes_ticket && SSL_new_session_ticket(session->ssl))
        session->owes_ticket = false;
    int result = SSL_in_init(session->ssl) ? advance_handshake(session) : 0;
    return result < 0 ? result : 0;
}

struct record {
    struct wire_callback callback;
    struct session *session;
    const void *data;
    int size, result;
};

static void encrypt_record(struct wire_callback *callback) {
    struct record *record = caw_container_of(callback, struct record, callback);
    struct session *session = record->session;
    record->result = judge(session, SSL_write(session->ssl, record->data, record->size));
    if (record->result > 0 && session->wire.buffering && BIO_flush(session->wire.buffering) <= 0)
        record->result = session->failure = explain(session);
}

/* TLS lets us write while half a ticket has come, but SSL_write would first wait for the rest,
 * unless it is called from inside the handshake. So we ask for the rest, and write from within that
 * read. After half of any other message, which might change keys, a write does wait. */
static void encrypt_inside_ticket(struct record *record) {
    struct session *session = record->session;
    if (SSL_version(session->ssl) != TLS1_3_VERSION ||
        SSL_get_state(session->ssl) != TLS_ST_CR_SESSION_TICKET ||
        SSL_get_key_update_type(session->ssl) != SSL_KEY_UPDATE_NONE)
        return;
    session->wire.callback = &record->callback;
    int result = SSL_do_handshake(session->ssl);
    session->wire.callback = NULL;
    if (!session->failure)
        (void)judge(session, result);
    if (session->failure)
        record->result = session->failure;
}

static int encrypt_some(struct session *session, const void *buf, size_t n) {
    if (!session->failure && has_sent_close(session))
        return -EPIPE;
    struct record record = {{encrypt_record},
                            session,
                            buf,
                            n < RECORD_SIZE ? (int)n : RECORD_SIZE,
                            prepare_to_write(session)};
    begin(session, false);
    if (record.result == 0)
        encrypt_record(&record.callback);
    else if (record.result == WANTS_INPUT)
        encrypt_inside_ticket(&record);
    return record.result == 0 ? -EPIPE : record.result;
}

static int notify_close(struct session *session) {
    if (!session->failure && has_sent_close(session))
        return 0;
    size_t before = session->wire.written;
    int error = prepare_to_write(session);
    if (error)
        return error;
    begin(session, false);
    if (SSL_shutdown(session->ssl) < 0)
        return session->failure = explain(session);
    session->farewell_size = session->wire.written - before;
    return 0;
}

/* Reading and writing */

static async int send_backlog(void *state) {
    struct session *session = state;
    int error;
    while ((error = caw__wire_send(&session->wire)) == -EAGAIN)
        if ((error = await caw_writable(session->wire.fd)))
            break;
    return error;
}

static async int await_input(struct session *session) {
    if (backlog_size(&session->wire.incoming) > 0)
        return await caw_pace();
    return await caw_readable(session->wire.fd);
}

/* For a writer that needs input. If there is a reader, that takes the input, and the writer looks
 * again after a pause. */
static async int await_input_briefly(struct session *session, caw_ns pause) {
    if (session->is_reading || session->wire.receive_error)
        return await caw_sleep(pause);
    int error;
    {
        caw_with_timeout(limit, pause);
        error = await caw_readable(session->wire.fd);
    }
    return error == -ECANCELED && !caw_cancelled() ? 0 : error;
}

/* OpenSSL is asked first, since it may hold whole records while the socket is quiet. */
static async ssize_t read_plain(void *state, void *buf, size_t n) {
    struct session *session = state;
    session->is_reading = true;
    /* The rest of a record came in time if its beginning did. */
    int result = SSL_pending(session->ssl) > 0 ? 0 : await caw_pace();
    while (result == 0 && (result = decrypt_some(session, SSL_read, buf, n)) == WANTS_INPUT)
        result = await await_input(session);
    session->is_reading = false;
    return result;
}

/* An error in sending the new record is left for the next write or flush to meet. */
static async ssize_t write_plain(void *state, const void *buf, size_t n) {
    int result = await caw_pace();
    if (result == 0)
        result = await send_backlog(state);
    while (result == 0 && (result = encrypt_some(state, buf, n)) == WANTS_INPUT)
        result = await await_input_briefly(state, LONGEST_PAUSE);
    if (result > 0)
        await send_backlog(state);
    return result;
}

/* Closing
 *
 * Closing a socket that has unread input, or gets some later, resets the connection and drops what
 * is still to be delivered. A TLS peer sends input unasked: tickets, key updates and its own
 * close_notify. So a shutdown lasts until the peer's system has acknowledged everything.
 *
 * A server may still write its tickets after that, or close without having read. So a client that
 * has had no answer also waits for one, though only for a while: the peer is free to stay silent.
 */

/* 0, an error, or -EAGAIN if it is too soon to say. Data that has come stays for the next read. */
static int check_delivery(struct session *session, bool wants_answer) {
    char byte;
    int peeked = session->is_reading ? 0 : decrypt_some(session, SSL_peek, &byte, 1);
    if (session->failure)
        return peeked < 0 ? peeked : earlier_failure(session);
    int breakage = caw__wire_breakage(&session->wire);
    size_t in_flight = caw__wire_in_flight(&session->wire);
    if (in_flight > (breakage ? session->farewell_size : 0))
        return breakage ? breakage : -EAGAIN;
    if (session->has_answered || session->tls->server)
        return 0;
    /* With no answer, only how the peer has closed tells whether it had read all the data. */
    if (breakage)
        return breakage == -EPIPE ? 0 : breakage;
    return wants_answer && !session->wire.has_ended ? -EAGAIN : 0;
}

/* The kernel has no event for an acknowledgement, so we look at growing intervals. */
static async int await_delivery(struct session *session) {
    caw_ns pause = FIRST_PAUSE, silence = 0;
    int error;
    while ((error = check_delivery(session, silence < PATIENCE)) == -EAGAIN) {
        /* A peer that cannot send may not read either. */
        if (!session->is_reading && (error = caw__wire_absorb(&session->wire)))
            break;
        bool is_acknowledged = caw__wire_in_flight(&session->wire) == 0;
        caw_ns start = caw_now();
        if ((error = await await_input_briefly(session, pause)))
            break;
        silence += is_acknowledged ? caw_now() - start : 0;
        pause = pause < LONGEST_PAUSE ? 2 * pause : pause;
    }
    return error;
}

static async int shut_down(void *state) {
    int error = 0;
    while (!error && (error = notify_close(state)) == WANTS_INPUT)
        error = await await_input_briefly(state, LONGEST_PAUSE);
    if (!error)
        error = await send_backlog(state);
    return error ? error : await await_delivery(state);
}

/* Opening */

static void release(void *state) {
    struct session *session = state;
    SSL_free(session->ssl);
    caw__wire_release(&session->wire);
    caw_tls_free(session->tls);
    free(session->origin);
    free(session);
    caw__tls_count_closed();
}

static const caw_transport transport = {
    .read = read_plain,
    .write = write_plain,
    .flush = send_backlog,
    .shutdown = shut_down,
    .release = release,
};

static struct session *session_new(caw_tls *tls, int fd) {
    struct session *session = malloc(sizeof *session);
    if (!session)
        return NULL;
    *session = (struct session){.ssl = SSL_new(tls->context), .tls = tls, .wire.fd = fd};
    tls->references++;
    caw__tls_count_opened();
    BIO *bio = session->ssl ? caw__wire_bio_new(tls->wire_method, &session->wire) : NULL;
    if (!bio) {
        release(session);
        ERR_clear_error();
        return NULL;
    }
    SSL_set_bio(session->ssl, bio, bio);
    if (tls->server)
        SSL_set_accept_state(session->ssl);
    else
        SSL_set_connect_state(session->ssl);
    return session;
}

/* An address is checked against the certificate's addresses, and may not be sent as a name. */
static int expect_name(SSL *ssl, const char *name) {
    caw__tls_begin();
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), name) == 1)
        return 0;
    SSL_set_hostflags(ssl, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    if (errno == ENOMEM || SSL_set1_host(ssl, name) != 1 ||
        SSL_set_tlsext_host_name(ssl, name) != 1)
        return caw__tls_fail(-EINVAL, "host", NULL);
    return 0;
}

/* To OpenSSL an empty name means no check, and a leading dot any subdomain. Neither certificates
 * nor the handshake have the dot that ends an absolute name (RFC 6066, 3). */
static int expect_host(struct session *session, const char *host) {
    if (!host || !*host || *host == '.')
        return caw__tls_fail(-EINVAL, "host", "a client must name whom it expects");
    size_t length = strlen(host);
    char *name = strndup(host, length - (host[length - 1] == '.'));
    int error = name ? expect_name(session->ssl, name) : -ENOMEM;
    if (!error)
        error = caw__tls_offer_ticket(session, name);
    free(name);
    return error;
}

/* If no thread can be started, a pause of the loop is better than no connection. */
static async int load_system(caw_tls *tls) {
    int result = 0;
    int error = await caw_offload(NULL, result = caw__tls_load_system(tls));
    if (error == -EAGAIN)
        return caw__tls_load_system(tls);
    return error ? error : result;
}

/* OpenSSL can overlook a failed allocation and send nonsense, which the peer then refuses. */
static async int shake_hands(struct session *session) {
    bool has_lacked_memory = false;
    int result = await caw_pace();
    while (result == 0 && (result = advance_handshake(session)) == WANTS_INPUT) {
        has_lacked_memory |= caw__tls_lacks_memory();
        result = await send_backlog(session);
        if (result == 0)
            result = await await_input(session);
    }
    if (result < 0)
        return result == -EPROTO && has_lacked_memory ? -ENOMEM : result;
    SSL *ssl = session->ssl;
    session->owes_ticket = session->tls->server && SSL_version(ssl) >= TLS1_3_VERSION &&
                           SSL_get_num_tickets(ssl) == 0 &&
                           !(SSL_get_options(ssl) & SSL_OP_NO_TICKET);
    return await send_backlog(session);
}

static async int open_stream(caw_tls *tls, bool server, int fd, const char *host,
                             caw_stream **stream) {
    *stream = NULL;
    if (!tls || tls->server != server)
        return caw__tls_fail(-EINVAL, "TLS", "the settings are not for this side");
    struct session *session = session_new(tls, fd);
    if (!session)
        return -ENOMEM;
    int error = server ? 0 : expect_host(session, host);
    if (!error && tls->lacks_system)
        error = await load_system(tls);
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
#endif
