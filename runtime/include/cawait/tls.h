/* TLS 1.2 and 1.3 as a caw_stream, on OpenSSL. Link with cawait-tls. */
#ifndef CAWAIT_TLS_H
#define CAWAIT_TLS_H

#include "runtime.h"

#if !CAW__POSIX
#error "<cawait/tls.h> is not available: TLS needs a POSIX system, which this target is not"
#else

#ifndef EKEYREJECTED /* only Linux has it */
#define EKEYREJECTED EPERM
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Certificates and settings, which any number of connections and threads may share. Connections
 * that share them resume each other's sessions with the same host. */
typedef struct caw_tls caw_tls;

/* Files are PEM. Zero is the default of every field, and NULL stands for all zeros. */
typedef struct caw_tls_options {
    /* Whom to trust. For a client the default is the system's store. A server that has this demands
     * a certificate of each client. */
    const char *ca_file;
    const char *certificate_file; /* our own, then its chain; a server needs it */
    const char *key_file;         /* not encrypted; by default it is in certificate_file */
    bool insecure;                /* accepts any certificate under any name */
} caw_tls_options;

/* 0, -ENOMEM, or -EINVAL if a file is missing or wrong. They read the files that the options name,
 * so call them while starting up, or through caw_offload. */
CAW__API int caw_tls_client_new(const caw_tls_options *options, caw_tls **tls);
CAW__API int caw_tls_server_new(const caw_tls_options *options, caw_tls **tls);

/* Its connections may live on. NULL is ignored. */
CAW__API void caw_tls_free(caw_tls *tls);

/* The handshake, on a connected socket that stays the caller's. A client checks the chain, and that
 * the certificate is for `host`, a name or an IP address. Returns 0 and a stream to
 * caw_stream_free; or -EKEYREJECTED if the peer's certificate is refused, -EPROTO, -ECONNRESET,
 * -EINVAL, an error of the socket or -ECANCELED, after which the socket is only good for closing.
 *
 * The stream's reads end with 0 after the peer's caw_stream_shutdown (close_notify), and give
 * -ECONNRESET if the connection ends without one. Our own shutdown gives 0 once the peer's system
 * has acknowledged everything, and only then is it safe to close the socket. */
caw_async int caw_tls_connect(caw_tls *tls, int fd, const char *host, caw_stream **stream);
caw_async int caw_tls_accept(caw_tls *tls, int fd, caw_stream **stream);

/* Words for the -EINVAL, -EKEYREJECTED or -EPROTO just returned, valid until the next await. */
CAW__API const char *caw_tls_error(void);

/* OpenSSL's own objects, for ALPN, ciphers or the peer's certificate. The first blocks to read the
 * system's store, if nothing has yet. The second is NULL for a stream that is not TLS. */
CAW__API struct ssl_ctx_st *caw_tls_context(caw_tls *tls);
CAW__API struct ssl_st *caw_tls_session(const caw_stream *stream);

#ifdef __cplusplus
}
#endif

#endif
#endif
