/* What the files of the TLS library share. */
#ifndef CAWAIT_TLS_TLS_H
#define CAWAIT_TLS_TLS_H

#include <openssl/ssl.h>
#include <pthread.h>
#include <stdatomic.h>

#include <cawait/tls.h>

#include "wire.h"

enum { MOST_TICKETS = 64 };

struct caw_tls {
    SSL_CTX *context;
    BIO_METHOD *wire_method;
    bool server;
    atomic_size_t references; /* the owner's, and one for each connection */

    /* The system's authorities, which go from the file into the store when first needed. */
    atomic_bool lacks_system;
    char *system_file;
    X509_STORE *system_store;

    pthread_mutex_t lock; /* for the tickets, of which the oldest is first */
    size_t ticket_count;
    struct ticket {
        char *origin;
        SSL_SESSION *session;
    } tickets[MOST_TICKETS];
};

/* One connection. */
struct session {
    SSL *ssl;
    caw_tls *tls;
    struct wire wire;
    char *origin;      /* the port and host whose tickets a client may use */
    int failure;       /* once OpenSSL has failed, it must not be used again */
    bool is_reading;   /* a task is in a read, and nobody else may take from the socket */
    bool has_answered; /* the peer has sent data, or its close_notify */
    bool owes_ticket;
    size_t farewell_size; /* of what we sent after the last data */
};

/* config.c */

/* Comes before the calls of OpenSSL whose failure caw__tls_fail is to explain. */
void caw__tls_begin(void);

/* Whether an allocation has failed since then. */
bool caw__tls_lacks_memory(void);

/* Sets the text of caw_tls_error, empties OpenSSL's error queue, and returns `code`. A NULL
 * `reason` stands for the oldest entry of that queue, and makes it -ENOMEM if that was the cause.
 */
int caw__tls_fail(int code, const char *subject, const char *reason);

/* trust.c: each gives 0 or -ENOMEM. The second may block, on any thread. */

int caw__tls_trust_system(caw_tls *tls);
int caw__tls_load_system(caw_tls *tls);

/* resume.c */

bool caw__tls_resumption_start(caw_tls *tls);
void caw__tls_resumption_end(caw_tls *tls);

/* Lets a client resume an earlier session with `host`: 0 or -ENOMEM. */
int caw__tls_offer_ticket(struct session *session, const char *host);

/* heap.c */

void caw__tls_count_opened(void);
void caw__tls_count_closed(void);

#endif
