/* Checking a request and handing it to libcurl, which would send any text as it is. */
#define _GNU_SOURCE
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

static const char *find_fault(const caw_http_request *request) {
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

static CURLcode set_headers(caw_http_response *response, const caw_http_request *request) {
    struct curl_slist **list = &response->request_headers;
    for (const char *const *header = request->headers; header && *header; header++)
        if (!add_header(list, *header))
            return CURLE_OUT_OF_MEMORY;
    /* Left alone, libcurl calls any body a form, and waits a second for leave to send a large one.
     */
    if (!append(list, "Content-Type:") || !append(list, "Expect:"))
        return CURLE_OUT_OF_MEMORY;
    return curl_easy_setopt(response->easy, CURLOPT_HTTPHEADER, *list);
}

/* GET and POST are left to libcurl, so that a redirect can turn the second into the first. */
static CURLcode set_method(CURL *easy, const caw_http_request *request) {
    const char *method = request->method ? request->method : request->body ? "POST" : "GET";
    if (strcmp(method, "HEAD") == 0)
        return curl_easy_setopt(easy, CURLOPT_NOBODY, 1L);
    bool has_body = request->body || strcmp(method, "POST") == 0 || strcmp(method, "PUT") == 0;
    CURLcode code = CURLE_OK;
    if (has_body) {
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body_size);
        code = curl_easy_setopt(easy, CURLOPT_COPYPOSTFIELDS, request->body ? request->body : "");
    }
    if (code || strcmp(method, has_body ? "POST" : "GET") == 0)
        return code;
    curl_easy_setopt(easy, CURLOPT_POSTREDIR, (long)CURL_REDIR_POST_ALL);
    return curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, method);
}

static CURLcode set_route(CURL *easy, const caw_http_request *request) {
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L); /* a cancel abandons a slow name look-up */
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    if (request->redirects > 0) {
        curl_easy_setopt(easy, CURLOPT_FOLLOWLOCATION, 1L);
        curl_easy_setopt(easy, CURLOPT_MAXREDIRS, (long)request->redirects);
    }
    CURLcode code = curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    if (!code)
        code = curl_easy_setopt(easy, CURLOPT_PROXY, request->proxy);
    if (!code && request->ca_file) {
        curl_easy_setopt(easy, CURLOPT_CAPATH, (char *)NULL);
        code = curl_easy_setopt(easy, CURLOPT_CAINFO, request->ca_file);
    }
    return code ? code : curl_easy_setopt(easy, CURLOPT_URL, request->url);
}

int caw__http_prepare(caw_http_response *response, const caw_http_request *request) {
    const char *fault = find_fault(request);
    if (fault)
        return caw__http_fail(response->http, -EINVAL, fault);
    CURLcode code = set_route(response->easy, request);
    if (!code)
        code = set_method(response->easy, request);
    if (!code)
        code = set_headers(response, request);
    if (!code)
        return 0;
    return caw__http_fail(response->http, code == CURLE_OUT_OF_MEMORY ? -ENOMEM : -EINVAL,
                          curl_easy_strerror(code));
}
