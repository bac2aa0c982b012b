// Each allocation of a look-up or an HTTP call fails in turn: frames, the runtime's own and
// libcurl's.
// REQUIRES: http
// RUN: sh %root/test/support/certificates.sh %t.dir
// RUN: %build %asan %s -o %t -lcurl -Wl,--wrap={malloc,calloc,realloc,strdup,asprintf}
// RUN: cd %t.dir && %python %S/Inputs/server.py server.pem %t
#define _GNU_SOURCE
#include <cawait/http.h>
#include <curl/curl.h>
#include <stdarg.h>
#include <sys/wait.h>
#include "io.h"
#include "resolver.h"
#include <cawait.h>

static atomic_long countdown; /* the allocation that brings it to 0 fails */
static atomic_bool ours_failed;
static long frame_countdown;

static bool fails(bool is_ours) {
    if (--countdown != 0)
        return false;
    ours_failed = is_ours;
    errno = ENOMEM;
    return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
#define INTERPOSE(type, name, parameters, arguments)                                               \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters {                                                                \
        return fails(true) ? NULL : __real_##name arguments;                                       \
    }                                                                                              \
    static type name##_for_curl parameters {                                                       \
        return fails(false) ? NULL : __real_##name arguments;                                      \
    }

INTERPOSE(void *, malloc, (size_t size), (size))
INTERPOSE(void *, calloc, (size_t count, size_t size), (count, size))
INTERPOSE(void *, realloc, (void *old, size_t size), (old, size))
INTERPOSE(char *, strdup, (const char *text), (text))

int __wrap_asprintf(char **text, const char *format, ...);
int __wrap_asprintf(char **text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = fails(true) ? -1 : vasprintf(text, format, arguments);
    va_end(arguments);
    return length;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void *allocate_frame(void *unused, size_t size, size_t align) {
    (void)unused;
    void *block;
    return --frame_countdown == 0 || posix_memalign(&block, align < 16 ? 16 : align, size) ? NULL
                                                                                           : block;
}

static void release_frame(void *unused, void *block, size_t size, size_t align) {
    (void)unused;
    (void)size;
    (void)align;
    free(block);
}

static async int resolve(void) {
    caw_address address;
    int count = await caw_resolve("name.test", 1, &address, 1);
    return count == 1 ? 0 : count;
}

/* 0 if the whole body came, and was right. */
static async int request(const caw_http_request *request, bool streamed, const char *expected) {
    caw_http *http;
    int status = caw_http_new(&http);
    CHECK_EQ(!http, status < 0);
    if (status < 0)
        return status;
    defer caw_http_free(http);
    caw_http_response *response;
    status = streamed ? await caw_http_open(http, request, &response)
                      : await caw_http_fetch(http, request, &response);
    defer caw_http_close(response);
    CHECK_EQ(!response, status < 0);
    if (status < 0) {
        CHECK(*caw_http_error(http));
        return status;
    }
    char body[100];
    size_t size = 0;
    for (ssize_t n; (n = await caw_http_read(response, body + size, 9)) != 0; size += (size_t)n)
        if (n < 0)
            return (int)n;
    CHECK_EQ(status, 200);
    CHECK(size == strlen(expected) && memcmp(body, expected, size) == 0);
    return 0;
}

static async int redirected_post(void) {
    char url[80];
    snprintf(url, sizeof url, "http://u:p@name.test:%s/see/303//echo", getenv("HTTP_PORT"));
    caw_http_request post = {.url = url,
                             .body = "hi",
                             .body_size = 2,
                             .redirects = 1,
                             .proxy = "",
                             .headers = (const char *[]){"X-Test:", NULL}};
    return await request(&post, false, "GET [''] None ");
}

static async int secure_stream(void) {
    char url[80];
    snprintf(url, sizeof url, "https://127.0.0.1:%s/echo", getenv("HTTPS_PORT"));
    return await request(&(caw_http_request){.url = url, .ca_file = "ca.crt"}, true,
                         "GET None None ");
}

static async int run(int scenario) {
    if (scenario == 0)
        return await resolve();
    return scenario == 1 ? await redirected_post() : await secure_stream();
}

/* libcurl 7.88 closes descriptor 0 when it cannot allocate the mutex of a look-up. */
static int fds_but_stdin(void) {
    return open_fds() - (fcntl(STDIN_FILENO, F_GETFD) >= 0);
}

/* libcurl does without some of its allocations, and reports others as the step that failed. */
static async void fail_each(int scenario) {
    long failures = 0, named = 0, turn = 1;
    int fds = fds_but_stdin();
    for (;; turn++) {
        caw_with_timeout(bound, 20 * CAW_SEC);
        ours_failed = false;
        countdown = turn;
        int result = await run(scenario);
        bool has_failed = atomic_exchange(&countdown, 0) <= 0;
        if (result != 0 && result != -ENOMEM)
            fprintf(stderr, "allocation %ld: %s\n", turn, strerror(-result));
        CHECK(result <= 0 && result != -ECANCELED);
        CHECK(!ours_failed || result == -ENOMEM);
        failures += result < 0;
        named += result == -ENOMEM;
        if (!has_failed) {
            CHECK_EQ(result, 0);
            break;
        }
    }
    fprintf(stderr, "%ld allocations, %ld errors, %ld of them ENOMEM\n", turn - 1, failures, named);
    CHECK(named > 0);
    for (int i = 0; i < 5000 && fds_but_stdin() != fds; i++)
        await caw_sleep(MOMENT);
    CHECK_EQ(fds_but_stdin(), fds);
}

static async int run_without_frame(int scenario, long turn) {
    frame_countdown = turn;
    int result = await run(scenario);
    bool has_failed = frame_countdown <= 0;
    frame_countdown = 0;
    CHECK_EQ(result, has_failed ? -ENOMEM : 0);
    return has_failed;
}

/* The lack of an awaited call's frame is a panic, so each turn has a process of its own. */
static void fail_each_frame(int scenario) {
    enum { GAVE_ERROR = 10, NONE_FAILED };
    int status = 0;
    long turn = 0;
    while (!WIFEXITED(status) || WEXITSTATUS(status) != NONE_FAILED) {
        int ends[2], has_failed = 0;
        CHECK_EQ(pipe(ends), 0);
        turn++;
        if (fork() == 0) {
            dup2(ends[1], STDERR_FILENO);
            CHECK_EQ(caw_run(has_failed = run_without_frame(scenario, turn)), 0);
            exit(has_failed ? GAVE_ERROR : NONE_FAILED);
        }
        CHECK(wait(&status) > 0);
        close(ends[1]);
        char said[500] = "";
        CHECK(read(ends[0], said, sizeof said - 1) >= 0);
        close(ends[0]);
        CHECK(WIFEXITED(status) ? WEXITSTATUS(status) >= GAVE_ERROR
                                : strstr(said, "out of memory for a coroutine's frame") != NULL);
    }
    fprintf(stderr, "%ld frames\n", turn - 1);
    CHECK(turn > 1);
}

int main(void) {
    CHECK_EQ(caw_set_allocator(&(caw_allocator){allocate_frame, release_frame, NULL}), 0);
    CHECK_EQ(curl_global_init_mem(CURL_GLOBAL_DEFAULT, malloc_for_curl, free, realloc_for_curl,
                                  strdup_for_curl, calloc_for_curl),
             CURLE_OK);
    for (int scenario = 0; scenario < 3; scenario++)
        fail_each_frame(scenario);
    for (int scenario = 0; scenario < 3; scenario++)
        CHECK_EQ(caw_run(fail_each(scenario)), 0);
}
