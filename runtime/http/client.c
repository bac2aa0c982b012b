/* A client, and its choice of an engine for each request. */
#define _GNU_SOURCE
#include "backend/network.h"

#include <cawait/core.h>

#if CAW__POSIX
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "http.h"

#include <cawait/keywords.h>

enum { MOST_STORES = 8 }; /* that are kept while nothing uses them */

/* A store is read again at this age, so that a long-lived program sees changes to it. */
static const caw_ns store_lifetime = CAW_SEC * 60 * 60 * 24;

int caw__http_fail(caw_http *http, int code, const char *text) {
    if (!text)
        text = code == -EMSGSIZE ? "the body exceeds the limit" : strerror(-code);
    (void)snprintf(http->error, sizeof http->error, "%s", text);
    return code;
}

const char *caw_http_error(const caw_http *http) {
    return http->error;
}

static bool trusts(const struct engine *engine, const char *ca_file) {
    if (caw_now() - engine->made_at > store_lifetime)
        return false;
    return engine->ca_file && ca_file ? strcmp(engine->ca_file, ca_file) == 0
                                      : engine->ca_file == ca_file;
}

static void drop_spare_engines(caw_http *http) {
    size_t kept = 0;
    for (struct engine **link = &http->secure, *engine; (engine = *link);) {
        if (engine->users > 0 || ++kept < MOST_STORES) {
            link = &engine->next;
        } else {
            *link = engine->next;
            caw__http_engine_free(engine);
        }
    }
}

static int new_secure_engine(const char *ca_file, struct engine **made) {
    char *name = ca_file ? strdup(ca_file) : NULL;
    int error = ca_file && !name ? -ENOMEM : caw__http_engine_new(made);
    if (error) {
        free(name);
        return error;
    }
    (*made)->ca_file = name;
    (*made)->made_at = caw_now();
    return 0;
}

/* Puts the engine for this store first in the client's list. */
static int bring_forward(caw_http *http, const char *ca_file) {
    struct engine **link = &http->secure;
    while (*link && !trusts(*link, ca_file))
        link = &(*link)->next;
    struct engine *engine = *link;
    if (engine) {
        *link = engine->next;
    } else {
        drop_spare_engines(http);
        int error = new_secure_engine(ca_file, &engine);
        if (error)
            return error;
    }
    engine->next = http->secure;
    http->secure = engine;
    return 0;
}

async int caw__http_choose_engine(caw_http_response *response) {
    caw_http *http = response->http;
    bool is_secure = strncasecmp(response->request.url, "https:", 6) == 0;
    int error = is_secure ? bring_forward(http, response->request.ca_file) : 0;
    if (error)
        return error;
    if (response->engine)
        response->engine->users--;
    response->engine = is_secure ? http->secure : http->plain;
    response->engine->users++;
    return is_secure ? await caw__http_load_trust(response->engine) : 0;
}

static CURLcode curl_started;

static void start_curl(void) {
    curl_started = curl_global_init(CURL_GLOBAL_DEFAULT);
}

int caw_http_new(caw_http **made) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_curl);
    *made = NULL;
    if (caw__network())
        return caw__network()->refuse("an HTTP client, which uses libcurl,");
    caw_http *http = curl_started == CURLE_OK ? calloc(1, sizeof *http) : NULL;
    if (!http)
        return -ENOMEM;
    int error = caw__http_engine_new(&http->plain);
    if (error)
        free(http);
    else
        *made = http;
    return error;
}

void caw_http_free(caw_http *http) {
    if (!http)
        return;
    if (http->responses > 0)
        caw_panic("caw_http_free of a client whose responses are not all closed");
    caw__http_engine_free(http->plain);
    for (struct engine *engine = http->secure, *next; engine; engine = next) {
        next = engine->next;
        caw__http_engine_free(engine);
    }
    free(http);
}
#endif
