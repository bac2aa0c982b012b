/* What the two halves of the TLS library share. */
#ifndef CAWAIT_TLS_TLS_H
#define CAWAIT_TLS_TLS_H

#include <openssl/ssl.h>

#include <cawait/tls.h>

struct caw_tls {
    SSL_CTX *context;
    bool server;
};

/* Sets the text of caw_tls_error, empties OpenSSL's error queue, and returns `code`. A NULL
 * `reason` stands for the oldest entry of that queue. */
int caw__tls_fail(int code, const char *subject, const char *reason);

#endif
