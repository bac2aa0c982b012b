/* Checking a request and handing it to libcurl, which would send any text as it is. */
#define _GNU_SOURCE
#include <cawait/core.h>

#if CAW__POSIX
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "http.h"

/* The length of the token (RFC 9110, 5.6.2) at the start of `text`. */
static size_t token_length(const char *text) {
    return strspn(text, "!#$%&'*+-.^_`|~0123456789"
                        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz");
}

const char *caw__http_request_fault(const caw_http_request *request) {
    const char *url = request->url, *method = request->method;
    if (!url || (strncasecmp(url, "http://", 7) != 0 && strncasecmp(url, "https://", 8) != 0))
        return "the URL must start with http:// or https://";
    if (strpbrk(url, "\r\n"))
        return "the URL holds CR or LF";
    if (method && (!*method || method[token_length(method)]))
        return "the method is not one word";
    if (request->body_size > 0 && !request->body)
        return "the body has a size but is NULL";
    if (request->body && method && strcmp(method, "HEAD") == 0)
        return "a HEAD request has no body";
    for (const char *const *header = request->headers; header && *header; header++) {
        size_t name = token_length(*header);
        if (strpbrk(*header, "\r\n"))
            return "a header holds CR or LF";
        if (name == 0 || (*header)[name] != ':')
            return "a header is not of the form \"Name: value\"";
    }
    return NULL;
}

static bool append(struct curl_slist **list, const char *line) {
    struct curl_slist *longer = curl_slist_append(*list, line);
    if (longer)
        *list = longer;
    return longer != NULL;
}

/* To libcurl "Name:" means to leave the header out, and "Name;" to send it empty. */
static bool add_header(struct curl_slist **list, const char *header) {
    size_t name = token_length(header);
    const char *value = header + name + 1;
    if (value[strspn(value, " \t")])
        return append(list, header);
    char *empty;
    if (asprintf(&empty, "%.*s;", (int)name, header) < 0)
        return false;
    bool added = append(list, empty);
    free(empty);
    return added;
}

static bool copy_headers(struct curl_slist **list, const char *const *headers) {
    for (; headers && *headers; headers++)
        if (!add_header(list, *headers))
            return false;
    /* Left alone, libcurl calls any body a form, and waits for leave to send a large one. */
    return append(list, "Content-Type:") && append(list, "Expect:");
}

static bool copy_text(char **copy, const char *text) {
    return !text || (*copy = strdup(text));
}

static bool copy_body(struct request *copy, const caw_http_request *request) {
    if (!request->body && strcmp(copy->method, "POST") != 0 && strcmp(copy->method, "PUT") != 0)
        return true;
    copy->body_size = request->body_size;
    copy->body = malloc(copy->body_size ? copy->body_size : 1);
    if (copy->body && request->body)
        memcpy(copy->body, request->body, copy->body_size);
    return copy->body != NULL;
}

int caw__http_request_copy(struct request *copy, const caw_http_request *request) {
    const char *usual_method = request->body ? "POST" : "GET";
    *copy = (struct request){.redirects = request->redirects, .follows = request->redirects > 0};
    bool copied = copy_text(&copy->url, request->url) &&
                  copy_text(&copy->method, request->method ? request->method : usual_method) &&
                  copy_text(&copy->ca_file, request->ca_file) &&
                  copy_text(&copy->proxy, request->proxy) && copy_body(copy, request) &&
                  copy_headers(&copy->headers, request->headers);
    return copied ? 0 : -ENOMEM;
}

void caw__http_request_free(struct request *request) {
    free(request->url);
    free(request->method);
    free(request->body);
    free(request->ca_file);
    free(request->proxy);
    curl_slist_free_all(request->headers);
}

/* RFC 9110, 9.2.2. */
bool caw__http_request_is_idempotent(const struct request *request) {
    static const char *const methods[] = {"GET", "HEAD", "PUT", "DELETE", "OPTIONS", "TRACE"};
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++)
        if (strcmp(request->method, methods[i]) == 0)
            return true;
    return false;
}

static CURLcode set_method(const struct request *request, CURL *easy) {
    if (strcmp(request->method, "HEAD") == 0)
        return curl_easy_setopt(easy, CURLOPT_NOBODY, 1L);
    if (request->body) {
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body_size);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request->body);
    }
    return curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method);
}

CURLcode caw__http_request_apply(const struct request *request, CURL *easy) {
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, request->headers);
    CURLcode code = curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    if (!code)
        code = curl_easy_setopt(easy, CURLOPT_URL, request->url);
    if (!code)
        code = curl_easy_setopt(easy, CURLOPT_PROXY, request->proxy);
    if (!code)
        code = caw__http_set_trust(easy, request->ca_file);
    return code ? code : set_method(request, easy);
}
#endif
