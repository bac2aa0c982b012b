/* The system's authorities.
 *
 * Their file takes tens of milliseconds to parse, so the process does that once, and again only if
 * the file has changed. Settings share the certificates but not a store, since what a program adds
 * to one store must not be trusted by another. */
#include "backend/system.h"

#if CAW__POSIX
#include <errno.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "tls.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static STACK_OF(X509_INFO) * parsed;
static struct stat parsed_file;

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void drop_lock(void) {
    pthread_mutex_unlock(&lock);
}

/* The child of a fork lacks the thread that would finish a parse. */
static void watch_forks(void) {
    pthread_atfork(take_lock, drop_lock, drop_lock);
}

static bool is_parsed(const struct stat *file) {
    return parsed && file->st_dev == parsed_file.st_dev && file->st_ino == parsed_file.st_ino &&
           file->st_size == parsed_file.st_size &&
           file->st_ctim.tv_sec == parsed_file.st_ctim.tv_sec &&
           file->st_ctim.tv_nsec == parsed_file.st_ctim.tv_nsec;
}

static bool parse(const char *path) {
    struct stat file;
    if (stat(path, &file) < 0)
        return false;
    if (is_parsed(&file))
        return true;
    sk_X509_INFO_pop_free(parsed, X509_INFO_free);
    BIO *input = BIO_new_file(path, "re");
    parsed = input ? PEM_X509_INFO_read_bio(input, NULL, NULL, "") : NULL;
    BIO_free(input);
    /* OpenSSL keeps a certificate whose key it had no memory for. It must serve this once only. */
    parsed_file = errno == ENOMEM ? (struct stat){0} : file;
    return parsed;
}

/* As for OpenSSL, a file that is missing or wrong only means that there is less to trust. */
static int fill_store(X509_STORE *store, const char *path) {
    caw__tls_begin();
    bool is_whole = parse(path) && errno != ENOMEM;
    for (int i = 0; is_whole && i < sk_X509_INFO_num(parsed); i++) {
        const X509_INFO *entry = sk_X509_INFO_value(parsed, i);
        is_whole = (!entry->x509 || X509_STORE_add_cert(store, entry->x509)) &&
                   (!entry->crl || X509_STORE_add_crl(store, entry->crl));
    }
    ERR_clear_error();
    return !is_whole && errno == ENOMEM ? -ENOMEM : 0;
}

int caw__tls_load_system(caw_tls *tls) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!tls->lacks_system)
        return 0;
    pthread_once(&once, watch_forks);
    take_lock();
    int error = tls->lacks_system ? fill_store(tls->system_store, tls->system_file) : 0;
    tls->lacks_system = error != 0;
    drop_lock();
    return error;
}

/* The system's directory is searched only for an issuer that the file lacks. */
int caw__tls_trust_system(caw_tls *tls) {
    const char *path = caw__trusted_getenv(X509_get_default_cert_file_env());
    tls->system_file = strdup(path ? path : X509_get_default_cert_file());
    X509_STORE *store = SSL_CTX_get_cert_store(tls->context);
    if (!tls->system_file || !SSL_CTX_set_default_verify_dir(tls->context) || errno == ENOMEM ||
        !X509_STORE_up_ref(store))
        return caw__tls_fail(-ENOMEM, "trust store", NULL);
    tls->system_store = store;
    tls->lacks_system = true;
    return 0;
}
#endif
