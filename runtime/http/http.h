/* What the parts of the HTTP library share.
 *
 * A client has an engine, which is one libcurl multi handle, for plain HTTP, and one for each CA
 * store. An engine spreads its transfers over caches of connections. A response makes one transfer
 * for its request, and one more for each redirect. */
#ifndef CAWAIT_HTTP_HTTP_H
#define CAWAIT_HTTP_HTTP_H

#include <curl/curl.h>

#include <cawait/http.h>

#include "list.h"
#include "watch.h"

struct engine {
    struct engine *next;
    CURLM *multi;
    struct watch watch;
    caw_mutex driving; /* held by the one task that waits on behalf of all */
    size_t users;      /* open responses that refer to it */
    caw_http_response *running;
    struct cache *vacant, *roomy, *full;

    /* For HTTPS. */
    char *ca_file; /* NULL for the system's store */
    caw_mutex loading;
    bool is_loaded;
    caw_ns made_at;
};

struct caw_http {
    struct engine *plain, *secure; /* the second is a list, with the latest used first */
    size_t responses;
    char error[CURL_ERROR_SIZE];
};

/* Our copy of a caw_http_request, which each redirect changes. */
struct request {
    char *url, *method, *body, *ca_file, *proxy;
    size_t body_size;
    struct curl_slist *headers;
    int redirects; /* how many more to follow */
    bool follows;
};

struct transfer {
    CURL *easy;
    struct cache *cache; /* NULL unless it is running */
    int status;          /* 0 until the final headers have come */
    int failure;         /* ours, when a callback has refused something */
    int shortage;        /* of descriptors or memory, which libcurl reports as something else */
    bool looking_up, sent, redirected, paused, finished;
    size_t skipped; /* of a redirect's body */
    CURLcode outcome;
    char error[CURL_ERROR_SIZE];
};

struct caw_http_response {
    caw_http *http; /* NULL once it is closed, while it waits for a name look-up to end */
    struct engine *engine;
    LIST_LINKS(caw_http_response);
    struct request request;
    struct transfer transfer;
    caw_scope *waiter; /* cancelled when there is news */
    char *body;        /* what is unread lies from `start` to `end` */
    size_t start, end, capacity;
    size_t allowance; /* how much more the limit lets in */
    bool streamed;
};

/* Unless it says otherwise, each int below is 0 or a negative errno. */

/* client.c */

/* Sets the text of caw_http_error, to the usual words if `text` is NULL, and returns `code`. */
int caw__http_fail(caw_http *http, int code, const char *text);
/* Gives the response the engine that suits its request, ready for use. */
caw_async int caw__http_choose_engine(caw_http_response *response);

/* engine.c */

int caw__http_engine_new(struct engine **made);
void caw__http_engine_free(struct engine *engine);
/* Does what the engine's transfers can do without waiting. */
void caw__http_engine_run(struct engine *engine);
/* Runs the engine's transfers until there may be news for this one. */
caw_async int caw__http_await_news(caw_http_response *response);
void caw__http_announce(caw_http_response *response);
int caw__http_start(caw_http_response *response);
/* Stops the response's transfer and frees it, at once or when its name look-up has ended. */
void caw__http_discard(caw_http_response *response);

/* cache.c */

/* An `alone` transfer shares no connection with another while it runs. */
int caw__http_cache_join(struct engine *engine, struct transfer *transfer, bool alone);
void caw__http_cache_leave(struct transfer *transfer);
/* Has the engine run now and then, for a transfer that no task awaits, until the cache is vacant.
 */
void caw__http_cache_attend(struct cache *cache);
/* Closes the vacant caches, and stops the timers of the others. */
void caw__http_caches_close(struct engine *engine);

/* trust.c */

CURLcode caw__http_set_trust(CURL *easy, const char *ca_file);
caw_async int caw__http_load_trust(struct engine *engine);

/* request.c */

/* What is wrong with a request, or NULL. */
const char *caw__http_request_fault(const caw_http_request *request);
int caw__http_request_copy(struct request *copy, const caw_http_request *request);
void caw__http_request_free(struct request *request);
CURLcode caw__http_request_apply(const struct request *request, CURL *easy);
bool caw__http_request_is_idempotent(const struct request *request);

/* redirect.c */

bool caw__http_is_redirect(CURL *easy, int status);
/* Turns the response's request into the one that its redirect asks for. Sets the error's text. */
int caw__http_follow(caw_http_response *response);

/* transfer.c */

/* Starts a transfer of the response's request, in place of one that has finished. */
int caw__http_transfer_begin(caw_http_response *response);
/* 0 unless the transfer has ended badly. Sets the error's text. */
int caw__http_verdict(const caw_http_response *response);
/* -EMFILE or -ENFILE if there are too few descriptors for a look-up, or else 0. */
int caw__http_descriptor_shortage(void);

#endif
