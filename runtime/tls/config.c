/* TLS settings, and the text of errors. OpenSSL verifies nothing unless it is told to. */
#define _GNU_SOURCE
#include <errno.h>
#include <openssl/err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tls.h"

static _Thread_local char last_error[320];

int caw__tls_fail(int code, const char *subject, const char *reason) {
    unsigned long oldest = ERR_peek_error();
    if (!reason && ERR_GET_LIB(oldest) == ERR_LIB_SYS)
        reason = strerror(ERR_GET_REASON(oldest));
    if (!reason)
        reason = ERR_reason_error_string(oldest);
    (void)snprintf(last_error, sizeof last_error, "%.200s: %s", subject,
                   reason ? reason : "unknown error");
    ERR_clear_error();
    return code;
}

const char *caw_tls_error(void) {
    return last_error;
}

/* By default OpenSSL would ask for a key's pass phrase on the terminal, and block the loop. */
static int no_pass_phrase(char *buf, int size, int writing, void *data) {
    (void)writing;
    (void)data;
    memset(buf, 0, (size_t)size);
    return 0;
}

static int load_identity(SSL_CTX *context, const caw_tls_options *options) {
    const char *key_file = options->key_file ? options->key_file : options->certificate_file;
    SSL_CTX_set_default_passwd_cb(context, no_pass_phrase);
    if (SSL_CTX_use_certificate_chain_file(context, options->certificate_file) != 1)
        return caw__tls_fail(-EINVAL, options->certificate_file, NULL);
    if (SSL_CTX_use_PrivateKey_file(context, key_file, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context) != 1)
        return caw__tls_fail(-EINVAL, key_file, NULL);
    return 0;
}

static int load_trust(SSL_CTX *context, const caw_tls_options *options, bool server) {
    if (options->insecure || (server && !options->ca_file))
        return 0;
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
    int loaded = options->ca_file ? SSL_CTX_load_verify_locations(context, options->ca_file, NULL)
                                  : SSL_CTX_set_default_verify_paths(context);
    if (loaded != 1)
        return caw__tls_fail(-EINVAL, options->ca_file ? options->ca_file : "trust store", NULL);
    return 0;
}

static int configure(SSL_CTX *context, const caw_tls_options *options, bool server) {
    if (SSL_CTX_get_min_proto_version(context) < TLS1_2_VERSION)
        SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    /* Without renegotiation a write never needs to read, nor a read to write. Tickets would be
     * unread data to a client that only writes, whose close then resets the connection. */
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    if (!options->certificate_file && (server || options->key_file))
        return caw__tls_fail(-EINVAL, "certificate_file", "a server or a key needs one");
    int error = options->certificate_file ? load_identity(context, options) : 0;
    return error ? error : load_trust(context, options, server);
}

static int tls_new(const caw_tls_options *options, bool server, caw_tls **made) {
    static const caw_tls_options defaults;
    *made = NULL;
    caw_tls *tls = malloc(sizeof *tls);
    if (!tls)
        return -ENOMEM;
    ERR_clear_error();
    *tls = (caw_tls){SSL_CTX_new(server ? TLS_server_method() : TLS_client_method()), server};
    int error = tls->context ? configure(tls->context, options ? options : &defaults, server)
                             : caw__tls_fail(-ENOMEM, "OpenSSL", NULL);
    if (error)
        caw_tls_free(tls);
    else
        *made = tls;
    return error;
}

int caw_tls_client_new(const caw_tls_options *options, caw_tls **tls) {
    return tls_new(options, false, tls);
}

int caw_tls_server_new(const caw_tls_options *options, caw_tls **tls) {
    return tls_new(options, true, tls);
}

void caw_tls_free(caw_tls *tls) {
    if (tls)
        SSL_CTX_free(tls->context);
    free(tls);
}

struct ssl_ctx_st *caw_tls_context(caw_tls *tls) {
    return tls->context;
}
