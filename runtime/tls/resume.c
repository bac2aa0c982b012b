/* Session resumption.
 *
 * A server remembers nothing: it gives out tickets, sealed with a key that OpenSSL draws for each
 * context. A client keeps its last few tickets in its settings. A resumed handshake checks no
 * certificate, so each side ties a ticket to the host for which it was made. */
#define _GNU_SOURCE
#include <cawait/core.h>

#if CAW__POSIX
#include <errno.h>
#include <netinet/in.h>
#include <openssl/rand.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "tls.h"

enum { MOST_FOR_ONE_ORIGIN = 8 };

/* The server */

/* OpenSSL resumes only within one "id context", which we make the hash of the name asked for. */
static int tie_to_name(SSL *ssl, int *alert, void *unused) {
    const unsigned char *name = NULL;
    size_t size = 0;
    unsigned char hash[SHA256_DIGEST_LENGTH];
    (void)unused;
    SSL_client_hello_get0_ext(ssl, TLSEXT_TYPE_server_name, &name, &size);
    if (SHA256(name, size, hash) && SSL_set_session_id_context(ssl, hash, sizeof hash))
        return SSL_CLIENT_HELLO_SUCCESS;
    *alert = SSL_AD_INTERNAL_ERROR;
    return SSL_CLIENT_HELLO_ERROR;
}

/* The context's own id serves a program that sets its own callback for the hello. */
static bool start_server(SSL_CTX *context) {
    unsigned char id[SSL_MAX_SID_CTX_LENGTH];
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_num_tickets(context, 0); /* session.c sends one later */
    SSL_CTX_set_client_hello_cb(context, tie_to_name, NULL);
    return RAND_bytes(id, sizeof id) == 1 && SSL_CTX_set_session_id_context(context, id, sizeof id);
}

/* The client */

static void drop(caw_tls *tls, struct ticket *ticket) {
    free(ticket->origin);
    SSL_SESSION_free(ticket->session);
    tls->ticket_count--;
    memmove(ticket, ticket + 1,
            (size_t)(tls->tickets + tls->ticket_count - ticket) * sizeof *ticket);
}

/* The ticket for `origin` that has `newer` newer ones, or NULL. */
static struct ticket *find(caw_tls *tls, const char *origin, int newer) {
    for (size_t i = tls->ticket_count; i-- > 0;)
        if (strcasecmp(tls->tickets[i].origin, origin) == 0 && newer-- == 0)
            return &tls->tickets[i];
    return NULL;
}

/* Keeps a copy, because OpenSSL spoils the original if the connection ends with no shutdown. */
static int keep_ticket(SSL *ssl, SSL_SESSION *original) {
    struct wire *wire = caw__wire_of(SSL_get_rbio(ssl));
    if (!wire || !SSL_SESSION_is_resumable(original))
        return 0;
    const struct session *session = caw_container_of(wire, struct session, wire);
    caw_tls *tls = session->tls;
    struct ticket ticket = {strdup(session->origin), SSL_SESSION_dup(original)};
    if (!ticket.origin || !ticket.session) {
        free(ticket.origin);
        SSL_SESSION_free(ticket.session);
        return 0;
    }
    pthread_mutex_lock(&tls->lock);
    struct ticket *surplus = find(tls, ticket.origin, MOST_FOR_ONE_ORIGIN - 1);
    if (surplus || tls->ticket_count == MOST_TICKETS)
        drop(tls, surplus ? surplus : tls->tickets);
    tls->tickets[tls->ticket_count++] = ticket;
    pthread_mutex_unlock(&tls->lock);
    return 0;
}

/* A ticket of TLS 1.3 is for one use (RFC 8446, C.4). In TLS 1.2 no new one need come. */
static SSL_SESSION *take_ticket(caw_tls *tls, const char *origin) {
    pthread_mutex_lock(&tls->lock);
    struct ticket *ticket = find(tls, origin, 0);
    SSL_SESSION *copy = ticket ? SSL_SESSION_dup(ticket->session) : NULL;
    if (copy && SSL_SESSION_get_protocol_version(copy) >= TLS1_3_VERSION)
        drop(tls, ticket);
    pthread_mutex_unlock(&tls->lock);
    return copy;
}

/* Each resumed session brings a new ticket, and the chain must not outlive the certificate. */
static bool is_current(SSL_SESSION *ticket) {
    const X509 *certificate = SSL_SESSION_get0_peer(ticket);
    return certificate && X509_cmp_current_time(X509_get0_notAfter(certificate)) > 0;
}

static int peer_port(int fd) {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } peer = {.v6 = {0}};
    socklen_t size = sizeof peer;
    if (getpeername(fd, &peer.any, &size) < 0 || peer.any.sa_family == AF_UNIX)
        return 0;
    return ntohs(peer.any.sa_family == AF_INET ? peer.v4.sin_port : peer.v6.sin6_port);
}

int caw__tls_offer_ticket(struct session *session, const char *host) {
    size_t size = sizeof "65535 " + strlen(host);
    session->origin = malloc(size);
    if (!session->origin)
        return -ENOMEM;
    (void)snprintf(session->origin, size, "%d %s", peer_port(session->wire.fd), host);
    SSL_SESSION *ticket = take_ticket(session->tls, session->origin);
    if (ticket && is_current(ticket))
        SSL_set_session(session->ssl, ticket);
    SSL_SESSION_free(ticket);
    return 0;
}

bool caw__tls_resumption_start(caw_tls *tls) {
    if (tls->server)
        return start_server(tls->context);
    SSL_CTX_set_session_cache_mode(tls->context,
                                   SSL_SESS_CACHE_CLIENT | SSL_SESS_CACHE_NO_INTERNAL);
    SSL_CTX_sess_set_new_cb(tls->context, keep_ticket);
    return true;
}

void caw__tls_resumption_end(caw_tls *tls) {
    while (tls->ticket_count > 0)
        drop(tls, &tls->tickets[tls->ticket_count - 1]);
}
#endif
