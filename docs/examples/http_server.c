/* A keep-alive HTTP/1.1 server with timeouts and graceful shutdown.
 * Run it with `cawait run http_server.c [PORT [TIMEOUT_MS]]`. It serves GET /, GET /slow and
 * POST /echo. On Ctrl-C it closes idle connections, and gives begun requests five seconds. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <cawait.h>

enum { LONGEST_LINE = 8192, MOST_HEADERS = 100, LARGEST_BODY = 4096 };

struct site {
    caw_ns timeout; /* for a request to begin, for it to arrive, and for its answer to be taken */
    caw_event stopping;
};

struct request {
    char method[16], path[256], body[LARGEST_BODY];
    size_t body_size;
    bool keep_alive;
};

/* The three parse functions give NULL, or the status line of a refusal. */
static const char *parse_start(const char *line, struct request *request) {
    char version[16];
    if (sscanf(line, "%15s %255s %15s", request->method, request->path, version) != 3 ||
        strncmp(version, "HTTP/1.", 7) != 0)
        return "400 Bad Request";
    request->keep_alive = strcmp(version, "HTTP/1.0") != 0;
    request->body_size = 0;
    return NULL;
}

static const char *parse_length(const char *value, struct request *request) {
    if (!*value || value[strspn(value, "0123456789")] || request->body_size > 0)
        return "400 Bad Request";
    request->body_size = strtoul(value, NULL, 10);
    return request->body_size > LARGEST_BODY ? "413 Content Too Large" : NULL;
}

static const char *parse_header(char *line, struct request *request) {
    char *value = line + strcspn(line, ": \t");
    if (*value != ':')
        return "400 Bad Request";
    *value++ = '\0';
    value += strspn(value, " \t");
    if (strcasecmp(line, "Transfer-Encoding") == 0)
        return "501 Not Implemented";
    if (strcasecmp(line, "Connection") == 0 && strcasecmp(value, "close") == 0)
        request->keep_alive = false;
    return strcasecmp(line, "Content-Length") == 0 ? parse_length(value, request) : NULL;
}

static const char *refusal_for(ssize_t error) {
    return error == -ECANCELED ? "408 Request Timeout" : "400 Bad Request";
}

static async const char *read_rest(struct site *site, caw_stream *stream, struct request *request) {
    caw_with_timeout(arrival, site->timeout);
    for (int count = 0;; count++) {
        caw_bytes line;
        int got = await caw_stream_read_line(stream, LONGEST_LINE, &line);
        if (got <= 0 || count > MOST_HEADERS)
            return refusal_for(got);
        if (line.size == 0)
            break;
        const char *refusal = parse_header(line.data, request);
        if (refusal)
            return refusal;
    }
    ssize_t got = await caw_stream_read_exactly(stream, request->body, request->body_size);
    return got == (ssize_t)request->body_size ? NULL : refusal_for(got);
}

static async bool respond(struct site *site, caw_stream *stream, const char *status,
                          const char *body, size_t size, bool keep_alive) {
    caw_with_timeout(delivery, site->timeout);
    keep_alive = keep_alive && !caw_event_is_set(&site->stopping);
    char head[160];
    int length =
        snprintf(head, sizeof head,
                 "HTTP/1.1 %s\r\nContent-Type: text/plain\r\nContent-Length: %zu\r\n%s\r\n", status,
                 size, keep_alive ? "" : "Connection: close\r\n");
    return await caw_stream_write(stream, head, (size_t)length, NULL) == 0 &&
           await caw_stream_write(stream, body, size, NULL) == 0 &&
           await caw_stream_flush(stream) == 0 && keep_alive;
}

static bool asks(const struct request *request, const char *method, const char *path) {
    return strcmp(request->method, method) == 0 && strcmp(request->path, path) == 0;
}

/* True if the connection is good for another request. */
static async bool answer(struct site *site, caw_stream *stream, const struct request *request) {
    const char *status = "200 OK", *body = "";
    if (asks(request, "POST", "/echo"))
        return await respond(site, stream, status, request->body, request->body_size,
                             request->keep_alive);
    if (asks(request, "GET", "/"))
        body = "Hello from cawait\n";
    else if (!asks(request, "GET", "/slow"))
        status = "404 Not Found";
    else if (await caw_sleep(300 * CAW_MS) == 0)
        body = "Worth the wait\n";
    else
        return false;
    return await respond(site, stream, status, body, strlen(body), request->keep_alive);
}

static async bool await_request(struct site *site, caw_stream *stream, caw_bytes *line) {
    caw_with_timeout(idle, site->timeout);
    int got = 0;
    await caw_race(got = caw_stream_read_line(stream, LONGEST_LINE, line),
                   caw_event_wait(&site->stopping));
    return got > 0;
}

static async void converse(int fd, void *context) {
    struct site *site = context;
    caw_stream *stream = caw_stream_new(fd);
    defer caw_stream_free(stream);
    struct request request;
    for (caw_bytes line; stream && await await_request(site, stream, &line);) {
        const char *refusal = parse_start(line.data, &request);
        if (!refusal)
            refusal = await read_rest(site, stream, &request);
        if (refusal)
            await respond(site, stream, refusal, "", 0, false);
        if (refusal || !await answer(site, stream, &request))
            return;
    }
}

async int main(int argc, char **argv) {
    int port = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
    struct site site = {.timeout = (argc > 2 ? strtol(argv[2], NULL, 10) : 30000) * CAW_MS};
    int listener = await caw_tcp_listen("127.0.0.1", port);
    if (listener < 0) {
        fprintf(stderr, "cannot listen: %s\n", strerror(-listener));
        return 1;
    }
    defer caw_close(listener);
    printf("listening on port %d\n", caw_local_port(listener));
    fflush(stdout);
    caw_serve_options options = {.limit = 10000, .grace = 5 * CAW_SEC, .stop = &site.stopping};
    int error = await caw_serve(listener, converse, &site, &options);
    printf("stopped: %s\n", strerror(-error));
    fflush(stdout);
    return error == -ECANCELED ? 0 : 1;
}
