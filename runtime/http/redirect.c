/* Following redirects, by RFC 9110, 15.4. libcurl would repeat any method but POST after a 303. */
#define _GNU_SOURCE
#include <cawait/core.h>

#if CAW__POSIX
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "http.h"

static const char *location_of(CURL *easy) {
    struct curl_header *header;
    CURLHcode code = curl_easy_header(easy, "Location", 0, CURLH_HEADER, -1, &header);
    return code == CURLHE_OK && header->value[strspn(header->value, " \t\r\n")] ? header->value
                                                                                : NULL;
}

/* 304 is an answer, and 305 and 306 are no longer in use. */
bool caw__http_is_redirect(CURL *easy, int status) {
    return status / 100 == 3 && (status < 304 || status > 306) && location_of(easy);
}

/* `names` ends with NULL. One that ends in '-' stands for all that start with it. */
static bool is_among(const char *header, const char *const *names) {
    for (; *names; names++) {
        size_t length = strlen(*names);
        if (strncasecmp(header, *names, length) == 0 &&
            ((*names)[length - 1] == '-' || header[length] == ':' || header[length] == ';'))
            return true;
    }
    return false;
}

static void drop_headers(struct request *request, const char *const *names) {
    for (struct curl_slist **link = &request->headers, *header; (header = *link);) {
        if (is_among(header->data, names)) {
            *link = header->next;
            header->next = NULL;
            curl_slist_free_all(header);
        } else {
            link = &header->next;
        }
    }
}

static bool replace(char **text, const char *by) {
    char *copy = strdup(by);
    if (copy) {
        free(*text);
        *text = copy;
    }
    return copy != NULL;
}

static bool change_method(struct request *request, int status) {
    static const char *const about_body[] = {
        "Content-", "Digest", "Last-Modified", "Expect", "Transfer-Encoding", NULL};
    bool was_post = strcmp(request->method, "POST") == 0;
    if (status != 303 && !(was_post && (status == 301 || status == 302)))
        return true;
    free(request->body);
    request->body = NULL;
    drop_headers(request, about_body);
    return strcmp(request->method, "HEAD") == 0 || replace(&request->method, "GET");
}

/* A part that cannot be read counts as different. */
static bool agree_in(CURLU *one, CURLU *other, CURLUPart part) {
    char *first = NULL, *second = NULL;
    bool agree = !curl_url_get(one, part, &first, CURLU_DEFAULT_PORT) &&
                 !curl_url_get(other, part, &second, CURLU_DEFAULT_PORT) &&
                 strcasecmp(first, second) == 0;
    curl_free(first);
    curl_free(second);
    return agree;
}

static CURLUcode inherit(CURLU *from, CURLU *to, CURLUPart part) {
    char *own = NULL, *inherited = NULL;
    CURLUcode code = curl_url_get(to, part, &own, 0);
    if (code && code != CURLUE_OUT_OF_MEMORY && !(code = curl_url_get(from, part, &inherited, 0)))
        code = curl_url_set(to, part, inherited, 0);
    curl_free(own);
    curl_free(inherited);
    return code == CURLUE_OUT_OF_MEMORY ? code : CURLUE_OK;
}

/* Credentials, in the URL or in headers, are only for the origin that they were given for. */
static CURLUcode pass_credentials(struct request *request, CURLU *from, CURLU *to) {
    static const char *const for_origin[] = {"Authorization", "Cookie", "Host", NULL};
    if (!agree_in(from, to, CURLUPART_SCHEME) || !agree_in(from, to, CURLUPART_HOST) ||
        !agree_in(from, to, CURLUPART_PORT)) {
        drop_headers(request, for_origin);
        return CURLUE_OK;
    }
    CURLUcode code = inherit(from, to, CURLUPART_USER);
    return code ? code : inherit(from, to, CURLUPART_PASSWORD);
}

static CURLUcode change_url(struct request *request, const char *location) {
    CURLU *from = curl_url(), *to = curl_url();
    char *url = NULL;
    CURLUcode code = from && to ? CURLUE_OK : CURLUE_OUT_OF_MEMORY;
    if (!code)
        code = curl_url_set(from, CURLUPART_URL, request->url, 0);
    if (!code)
        code = curl_url_set(to, CURLUPART_URL, request->url, 0);
    /* Or "//elsewhere/" might keep them. */
    if (!code && !(code = curl_url_set(to, CURLUPART_USER, NULL, 0)))
        code = curl_url_set(to, CURLUPART_PASSWORD, NULL, 0);
    if (!code)
        code = curl_url_set(to, CURLUPART_URL, location, CURLU_URLENCODE | CURLU_ALLOW_SPACE);
    if (!code)
        code = pass_credentials(request, from, to);
    if (!code)
        code = curl_url_get(to, CURLUPART_URL, &url, 0);
    if (!code && !replace(&request->url, url))
        code = CURLUE_OUT_OF_MEMORY;
    curl_free(url);
    curl_url_cleanup(from);
    curl_url_cleanup(to);
    return code;
}

int caw__http_follow(caw_http_response *response) {
    struct request *request = &response->request;
    if (request->redirects-- == 0)
        return caw__http_fail(response->http, -ELOOP, "too many redirects");
    CURLUcode code = change_url(request, location_of(response->transfer.easy));
    if (code == CURLUE_OUT_OF_MEMORY || !change_method(request, response->transfer.status))
        return caw__http_fail(response->http, -ENOMEM, NULL);
    return code ? caw__http_fail(response->http, -EPROTO, "a redirect has a bad Location") : 0;
}
#endif
