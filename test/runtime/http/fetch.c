// Fetches from Python's http.server.
// REQUIRES: http
// RUN: sh %root/test/support/certificates.sh %t.dir
// RUN: %build %asan %s -o %t
// RUN: cd %t.dir && %python %S/Inputs/server.py server.pem %t
#include <cawait/http.h>
#include "io.h"
#include <cawait.h>

#define HEADERS(...) ((const char *const[]){__VA_ARGS__, NULL})

static caw_http *http;

/* Valid for the next 63 calls. */
static const char *url(const char *path) {
    static char texts[64][100];
    static unsigned next;
    char *text = texts[next++ % 64];
    snprintf(text, sizeof texts[0], "http://127.0.0.1:%s/%s", getenv("HTTP_PORT"), path);
    return text;
}

static const char *url_of_own(const char *route) {
    char path[40];
    snprintf(path, sizeof path, "%s/%s", route, caw_backend_name());
    return url(path);
}

static async void expect(caw_http_request request, int status, const char *text) {
    caw_http_response *response;
    CHECK_EQ(await caw_http_fetch(http, &request, &response), status);
    CHECK_EQ(!response, status < 0);
    const char *found = status < 0 ? caw_http_error(http) : caw_http_body(response, NULL);
    fprintf(stderr, "%d %.100s\n", status, found);
    CHECK(status < 0 ? *found && strstr(found, text) : !text || strcmp(found, text) == 0);
    caw_http_close(response);
}

#define EXPECT(status, text, ...) await expect((caw_http_request){__VA_ARGS__}, status, text)

static async long fetch_number(const char *from) {
    caw_http_response *response;
    CHECK_EQ(await caw_http_fetch(http, &(caw_http_request){.url = from}, &response), 200);
    defer caw_http_close(response);
    return strtol(caw_http_body(response, NULL), NULL, 10);
}

static async void requests(void) {
    EXPECT(200, "GET None None ", .url = url("echo"));
    EXPECT(200, "POST None None hi", .url = url("echo"), .body = "hi there", .body_size = 2);
    EXPECT(200, "POST None None ", .url = url("echo"), .method = "POST");
    EXPECT(200, "PUT ['a b', ''] ['text/x'] 1", .url = url("echo"), .method = "PUT", .body = "1",
           .body_size = 1, .headers = HEADERS("X-Test: a b", "X-Test:", "Content-Type: text/x"));
    EXPECT(200, "DELETE None None ", .url = url("echo"), .method = "DELETE");
    EXPECT(200, "", .url = url("echo"), .method = "HEAD", .limit = 1);
    EXPECT(404, "no such page", .url = url("nothing"));
    EXPECT(302, "moved", .url = url("hop/2"));
    EXPECT(200, "GET None None ", .url = url("hop/2"), .redirects = 3);
    EXPECT(-ELOOP, "redirects", .url = url("hop/2"), .redirects = 2);
    EXPECT(-EPROTO, "file", .url = url("astray"), .redirects = 2);
    EXPECT(-ECONNRESET, "", .url = url("cut"));
    EXPECT(200, NULL, .url = url("bytes/100000"), .limit = 100000);
    EXPECT(-EMSGSIZE, "limit", .url = url("bytes/100001"), .limit = 100000);
    CHECK_EQ(await fetch_number(url("peer")), await fetch_number(url("peer")));

    enum { SIZE = 3 << 20 };
    char *body = malloc(SIZE);
    fill_bytes(body, 0, SIZE);
    caw_http_response *response;
    caw_http_request upload = {.url = url("echo"), .body = body, .body_size = SIZE};
    CHECK_EQ(await caw_http_fetch(http, &upload, &response), 200);
    size_t size, prefix = strlen("POST None None ");
    CHECK(memcmp(caw_http_body(response, &size) + prefix, body, SIZE) == 0);
    CHECK_EQ(size, prefix + SIZE);
    CHECK(strcmp(caw_http_header(response, "x-twice", 1), "two") == 0);
    CHECK(!caw_http_header(response, "X-Twice", 2) && !caw_http_header(response, "X-None", 0));
    caw_http_close(response);
    free(body);
}

#define SEND(verb)                                                                                 \
    .method = verb, .body = "hi", .body_size = 2, .redirects = 2,                                  \
    .headers = HEADERS("Content-Type: text/x", "X-Test: a")

static async void redirects(void) {
    const char *methods[] = {"POST", "PUT", "PATCH", "DELETE"};
    for (int i = 0; i < 4; i++) {
        const char *as_get = "GET ['a'] None ";
        char same[40];
        snprintf(same, sizeof same, "%s ['a'] ['text/x'] hi", methods[i]);
        EXPECT(200, i == 0 ? as_get : same, .url = url("see/301//echo"), SEND(methods[i]));
        EXPECT(200, i == 0 ? as_get : same, .url = url("see/302//echo"), SEND(methods[i]));
        EXPECT(200, as_get, .url = url("see/303//echo"), SEND(methods[i]));
        EXPECT(200, same, .url = url("see/307//echo"), SEND(methods[i]));
        EXPECT(200, same, .url = url("see/308//echo"), SEND(methods[i]));
        EXPECT(200, as_get, .url = url("see/303//see/307//echo"), SEND(methods[i]));
    }
    EXPECT(200, "", .url = url("see/303//echo"), .method = "HEAD", .redirects = 1);
    EXPECT(305, "moved", .url = url("see/305//echo"), .redirects = 1);
    EXPECT(302, "moved", .url = url("see/302"), .redirects = 1);
    EXPECT(-EPROTO, "Location", .url = url("see/302/http://127.0.0.1:99999/"), .redirects = 1);
    EXPECT(200, "GET None None ", .url = url("rambling"), .redirects = 1, .limit = 14);

    caw_http_response *response;
    caw_http_request streamed = {.url = url("hop/1"), .redirects = 2};
    char text[20];
    CHECK_EQ(await caw_http_open(http, &streamed, &response), 200);
    CHECK(await caw_http_read(response, text, sizeof text) == 14 && memcmp(text, "GET", 3) == 0);
    CHECK(!caw_http_header(response, "Location", 0));
    caw_http_close(response);
}

static async void credentials(void) {
    const char *const *secrets = HEADERS("Authorization: a", "Cookie: b");
    const char *port = getenv("HTTP_PORT");
    char from[200];
    EXPECT(200, "a b", .url = url("see/302//secrets"), .headers = secrets, .redirects = 1);
    snprintf(from, sizeof from, "%shttp://localhost:%s/secrets", url("see/302/"), port);
    EXPECT(200, "None None", .url = from, .headers = secrets, .redirects = 1);
    snprintf(from, sizeof from, "%shttps://127.0.0.1:%s/secrets", url("see/302/"),
             getenv("HTTPS_PORT"));
    EXPECT(200, "None None", .url = from, .headers = secrets, .redirects = 1, .ca_file = "ca.crt");
    snprintf(from, sizeof from, "http://u:p@127.0.0.1:%s/see/302/%s", port, url("secrets"));
    EXPECT(200, "Basic dTpw None", .url = from, .redirects = 1);
    snprintf(from, sizeof from, "http://u:p@127.0.0.1:%s/see/302///localhost:%s/secrets", port,
             port);
    EXPECT(200, "None None", .url = from, .redirects = 1);
}

/* The server reads a request on a reused connection, and hangs up. */
static async long times_sent(const char *method) {
    long before = await fetch_number(url("dropped"));
    EXPECT(-ECONNRESET, "", .url = url("drop"), .method = method);
    return await fetch_number(url("dropped")) - before;
}

static async void repeats(void) {
    CHECK_EQ(await times_sent("POST"), 1);
    CHECK_EQ(await times_sent("PATCH"), 1);
    CHECK(await times_sent("GET") > 1);
    CHECK(await times_sent("PUT") > 1);
    caw_http_response *response;
    long peer = await fetch_number(url("peer"));
    caw_http_request post = {.url = url("peer"), .method = "POST"};
    CHECK_EQ(await caw_http_fetch(http, &post, &response), 200);
    CHECK_EQ(strtol(caw_http_body(response, NULL), NULL, 10), peer);
    caw_http_close(response);
}

static async void refusals(void) {
    int listener = await caw_tcp_listen("127.0.0.1", 0);
    char idle[40];
    snprintf(idle, sizeof idle, "http://127.0.0.1:%d/", caw_local_port(listener));
    EXPECT(-EINVAL, "CR or LF", .url = idle, .headers = HEADERS("X-Test: a\r\nX-Other: b"));
    EXPECT(-EINVAL, "CR or LF", .url = idle, .headers = HEADERS("X-Fine: a", "X-Test: a\n"));
    EXPECT(-EINVAL, "CR or LF", .url = idle, .headers = HEADERS("X-Test: a\rb"));
    EXPECT(-EINVAL, "Name: value", .url = idle, .headers = HEADERS("X Test: a"));
    EXPECT(-EINVAL, "method", .url = idle, .method = "GET / HTTP/1.1\r\n");
    EXPECT(-EINVAL, "CR or LF", .url = url("a\r\nb"));
    EXPECT(-EINVAL, "http://", .url = "file:///dev/null");
    EXPECT(-EINVAL, "http://", .url = NULL);
    EXPECT(-EINVAL, "", .url = "http://127.0.0.1:99999/");
    EXPECT(-EINVAL, "NULL", .url = idle, .body_size = 1);
    CHECK_EQ(await caw_wait_for(MOMENT, caw_accept(listener)), -ETIMEDOUT);

    caw_http_response *response;
    caw_http_request unanswered = {.url = idle};
    CHECK_EQ(await caw_wait_for(10 * CAW_MS, caw_http_fetch(http, &unanswered, &response)),
             -ETIMEDOUT);
    CHECK(!response);
    caw_close(listener);
    EXPECT(-ECONNREFUSED, "", .url = idle);
}

static async void https(void) {
    char right[60], wrong[60];
    snprintf(right, sizeof right, "https://localhost:%s/echo", getenv("HTTPS_PORT"));
    /* libcurl takes every name under localhost for the loopback address, without a look-up. */
    snprintf(wrong, sizeof wrong, "https://other.localhost:%s/echo", getenv("HTTPS_PORT"));
    EXPECT(-EKEYREJECTED, "certificate", .url = right, .ca_file = "stranger.crt");
    EXPECT(-EKEYREJECTED, "other.localhost", .url = wrong, .ca_file = "ca.crt");
    EXPECT(200, "GET None None ", .url = right, .ca_file = "ca.crt");
}

static async void streaming(void) {
    caw_http_response *response;
    static unsigned char buf[50000];
    CHECK_EQ(await caw_http_open(http, &(caw_http_request){.url = url_of_own("gated")}, &response),
             200);
    ssize_t first, second;
    await caw_wait_for(MOMENT, caw_all(first = caw_http_read(response, buf, 9),
                                       second = caw_http_read(response, buf, 9)));
    CHECK(first == -ECANCELED && (second == -EBUSY || second == -ECANCELED));
    await caw_all(first = caw_http_read(response, buf, 9), fetch_number(url_of_own("open")));
    CHECK(first == 4 && memcmp(buf, "late", 4) == 0);
    CHECK_EQ(await caw_http_read(response, buf, 9), 0);
    caw_http_close(response);

    CHECK_EQ(await caw_http_open(http, &(caw_http_request){.url = url("cut")}, &response), 200);
    CHECK_EQ(await caw_http_read(response, buf, 9), 5);
    CHECK_EQ(await caw_http_read(response, buf, 9), -ECONNRESET);
    caw_http_close(response);

    /* While other transfers run and nobody reads this one, the server comes to a halt. */
    caw_http_request endless = {.url = url_of_own("endless"), .limit = 20 << 20};
    CHECK_EQ(await caw_http_open(http, &endless, &response), 200);
    for (long before = -1, poured; (poured = await fetch_number(url_of_own("poured"))) != before;)
        before = poured + await caw_sleep(10 * CAW_MS);
    size_t got;
    caw_http_body(response, &got);
    CHECK(got < 256 << 10);
    for (got = 0; (first = await caw_http_read(response, buf, sizeof buf)) > 0;
         got += (size_t)first)
        CHECK(buf[0] == got % 251 && buf[first - 1] == (got + (size_t)first - 1) % 251);
    CHECK(first == -EMSGSIZE && got > 19 << 20 && got <= 20 << 20);
    caw_http_close(response);
}

/* The waiting passes from task to task as those that held it finish or are cancelled. */
static async void many_at_once(void) {
    caw_with_group(stuck);
    caw_http_request never = {.url = url("gated/never")};
    caw_http_response *responses[2];
    for (int i = 0; i < 2; i++)
        caw_group_spawn(
            &stuck, caw_wait_for(i * MOMENT + MOMENT, caw_http_fetch(http, &never, &responses[i])));
    caw_coro *jobs[20];
    for (int i = 0; i < 20; i++)
        jobs[i] = caw_new(expect((caw_http_request){.url = url("bytes/300000")}, 200, NULL));
    CHECK_EQ(await caw_gather(jobs, 20), 0);
    await caw_group_wait(&stuck);
    CHECK(!responses[0] && !responses[1]);
}

static async void everything(void) {
    CHECK_EQ(caw_http_new(&http), 0);
    await requests();
    await redirects();
    await credentials();
    await repeats();
    await refusals();
    await https();
    await streaming();
    await many_at_once();
    caw_http_free(http);
}

int main(void) {
    ON_EACH_BACKEND(everything());

    /* A client that has idle connections may be freed after its loop has ended. */
    CHECK_EQ(caw_http_new(&http), 0);
    CHECK_EQ(caw_run(fetch_number(url("peer"))), 0);
    caw_http_free(http);
}
