/* TLS settings, and the text of errors. OpenSSL verifies nothing unless it is told to. */
#define _GNU_SOURCE
#include <cawait/core.h>

#if CAW__POSIX
#include <errno.h>
#include <openssl/err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tls.h"

static _Thread_local char last_error[320];

/* OpenSSL reports many a failed allocation as something else, but malloc has set errno. */
static _Thread_local bool has_lacked_memory;

void caw__tls_begin(void) {
    ERR_clear_error();
    errno = 0;
    has_lacked_memory = false;
}

/* OpenSSL clears errno to send the alert that a failure causes, and calls this just before. */
static void note_errno(int writing, int version, int type, const void *data, size_t size, SSL *ssl,
                       void *argument) {
    (void)writing, (void)version, (void)type, (void)data, (void)size, (void)ssl, (void)argument;
    has_lacked_memory |= errno == ENOMEM;
}

bool caw__tls_lacks_memory(void) {
    return has_lacked_memory || errno == ENOMEM;
}

int caw__tls_fail(int code, const char *subject, const char *reason) {
    bool lacks_memory = !reason && caw__tls_lacks_memory();
    unsigned long oldest = ERR_peek_error();
    for (unsigned long entry; !reason && (entry = ERR_get_error());)
        lacks_memory |= ERR_GET_REASON(entry) == ERR_R_MALLOC_FAILURE;
    if (lacks_memory)
        reason = strerror(ENOMEM);
    if (!reason && ERR_GET_LIB(oldest) == ERR_LIB_SYS)
        reason = strerror(ERR_GET_REASON(oldest));
    if (!reason)
        reason = ERR_reason_error_string(oldest);
    (void)snprintf(last_error, sizeof last_error, "%.200s: %s", subject,
                   reason ? reason : "unknown error");
    ERR_clear_error();
    return lacks_memory ? -ENOMEM : code;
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

/* If OpenSSL has no memory to copy the expected host for the check, it checks no host at all. */
static int insist_on_host(int is_good, X509_STORE_CTX *check) {
    const SSL *ssl = X509_STORE_CTX_get_ex_data(check, SSL_get_ex_data_X509_STORE_CTX_idx());
    X509_VERIFY_PARAM *expected = X509_STORE_CTX_get0_param(check);
    if (!is_good || !caw__wire_of(SSL_get_rbio(ssl)) || X509_VERIFY_PARAM_get0_host(expected, 0))
        return is_good;
    char *address = X509_VERIFY_PARAM_get1_ip_asc(expected);
    if (!address) {
        X509_STORE_CTX_set_error(check, X509_V_ERR_OUT_OF_MEM);
        return 0;
    }
    OPENSSL_free(address);
    return is_good;
}

static int load_trust(caw_tls *tls, const caw_tls_options *options) {
    if (options->insecure || (tls->server && !options->ca_file))
        return 0;
    SSL_CTX_set_verify(tls->context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT,
                       tls->server ? NULL : insist_on_host);
    if (!options->ca_file)
        return caw__tls_trust_system(tls);
    if (SSL_CTX_load_verify_locations(tls->context, options->ca_file, NULL) != 1)
        return caw__tls_fail(-EINVAL, options->ca_file, NULL);
    return 0;
}

static int configure(caw_tls *tls, const caw_tls_options *options) {
    caw__tls_begin();
    SSL_CTX *context = SSL_CTX_new(tls->server ? TLS_server_method() : TLS_client_method());
    tls->context = context;
    tls->wire_method = caw__wire_method_new();
    if (!context || !tls->wire_method || !caw__tls_resumption_start(tls))
        return caw__tls_fail(-ENOMEM, "OpenSSL", NULL);
    if (SSL_CTX_get_min_proto_version(context) < TLS1_2_VERSION)
        SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_read_ahead(context, 1);
    SSL_CTX_set_msg_callback(context, note_errno);
    if (!options->certificate_file && (tls->server || options->key_file))
        return caw__tls_fail(-EINVAL, "certificate_file", "a server or a key needs one");
    int error = options->certificate_file ? load_identity(context, options) : 0;
    return error ? error : load_trust(tls, options);
}

static int tls_new(const caw_tls_options *options, bool server, caw_tls **made) {
    static const caw_tls_options defaults;
    *made = NULL;
    caw_tls *tls = malloc(sizeof *tls);
    if (!tls)
        return -ENOMEM;
    *tls = (caw_tls){.server = server, .references = 1, .lock = PTHREAD_MUTEX_INITIALIZER};
    int error = configure(tls, options ? options : &defaults);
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
    if (!tls || --tls->references > 0)
        return;
    caw__tls_resumption_end(tls);
    SSL_CTX_free(tls->context);
    BIO_meth_free(tls->wire_method);
    pthread_mutex_destroy(&tls->lock);
    X509_STORE_free(tls->system_store);
    free(tls->system_file);
    free(tls);
}

/* The caller may use the store, or replace it, so it has to be complete. Without memory for that,
 * the next handshake tries again. */
struct ssl_ctx_st *caw_tls_context(caw_tls *tls) {
    (void)caw__tls_load_system(tls);
    return tls->context;
}
#endif
