/* An HTTP and HTTPS client, on libcurl. Link with cawait-http. */
#ifndef CAWAIT_HTTP_H
#define CAWAIT_HTTP_H

#include "runtime.h"

#if !CAW__POSIX
#error "<cawait/http.h> is not available: HTTP needs a POSIX system, which this target is not"
#else

#ifndef EKEYREJECTED /* only Linux has it */
#define EKEYREJECTED EPERM
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Keeps connections for a few seconds, for reuse. It belongs to one loop, and serves any number of
 * its tasks. */
typedef struct caw_http caw_http;
typedef struct caw_http_response caw_http_response;

/* The limit of a fetch that names none. */
#define CAW_HTTP_LIMIT ((size_t)64 << 20)

/* Zero is the default of every field but `url`. All of it is copied. */
typedef struct caw_http_request {
    const char *url;            /* http or https */
    const char *method;         /* GET, or POST if there is a body */
    const char *const *headers; /* "Name: value", ending with NULL */
    const void *body;
    size_t body_size;
    size_t limit;        /* of the response's body; CAW_HTTP_LIMIT for a fetch, none for an open */
    int redirects;       /* how many to follow */
    const char *ca_file; /* whom to trust instead of the system's store */
    const char *proxy;   /* "" for none; by default, what http_proxy and its kin say */
} caw_http_request;

/* 0 or a negative errno. Close its responses before freeing it. NULL is ignored. */
CAW__API int caw_http_new(caw_http **http);
CAW__API void caw_http_free(caw_http *http);

/* Both return the status, 404 and 500 included, or a negative errno:
 *   -EINVAL        a bad URL, method or header, such as one that holds CR or LF; nothing was sent
 *   -EMSGSIZE      the body exceeds the limit
 *   -ENXIO         the host has no address
 *   -EKEYREJECTED  its certificate was refused
 *   -ELOOP         too many redirects
 *   -ECONNRESET    the connection broke; a request that is not idempotent is not sent again
 *   -ECONNREFUSED, -ETIMEDOUT, -EMFILE, -EPROTO, -ENOMEM, -ECANCELED and the like.
 * A fetch has then read the whole body, and an open only the headers. After an error `*response` is
 * NULL and the transfer is dropped, though the server may have acted on it. */
caw_async int caw_http_fetch(caw_http *http, const caw_http_request *request,
                             caw_http_response **response);
caw_async int caw_http_open(caw_http *http, const caw_http_request *request,
                            caw_http_response **response);

/* The next bytes of the body, 0 at its end, or an error as above. The server is held back while
 * nobody reads. A cancelled read takes nothing. One task reads at a time: another gets -EBUSY. */
caw_async ssize_t caw_http_read(caw_http_response *response, void *buf, size_t n);

/* What has arrived and is unread, which after a fetch is the whole body. A NUL follows it. Valid
 * until the response is read or closed, or, while more is to come, until the next await. */
CAW__API const char *caw_http_body(const caw_http_response *response, size_t *size);

/* The value of the index-th header of that name, in any case, or NULL. Valid until the next call on
 * the response. */
CAW__API const char *caw_http_header(caw_http_response *response, const char *name, size_t index);

/* Drops what is unread. NULL is ignored. */
CAW__API void caw_http_close(caw_http_response *response);

/* Words for the error that a call on this client has just returned, valid until the next await. */
CAW__API const char *caw_http_error(const caw_http *http);

#ifdef __cplusplus
}
#endif

#endif
#endif
