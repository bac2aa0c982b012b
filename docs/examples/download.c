/* Fetches URLs, eight at a time, and reports each as it completes.
 * Run it with `cawait run download.c URL...`. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <cawait/http.h>
#include <cawait.h>

struct download {
    const char *url;
    int status; /* HTTP's, or a negative errno */
    size_t size;
};

/* The body is streamed, so its size does not matter. */
static async int measure(caw_http *http, struct download *download) {
    caw_http_request request = {.url = download->url, .redirects = 5};
    caw_http_response *response;
    int status = await caw_http_open(http, &request, &response);
    if (status < 0)
        return status;
    defer caw_http_close(response);
    char buf[16384];
    ssize_t n;
    while ((n = await caw_http_read(response, buf, sizeof buf)) > 0)
        download->size += (size_t)n;
    return n < 0 ? (int)n : status;
}

static async void fetch(caw_http *http, caw_semaphore *places, struct download *download) {
    download->status = await caw_semaphore_acquire(places);
    if (download->status < 0)
        return;
    defer caw_semaphore_release(places);
    int error = await caw_wait_for(60 * CAW_SEC, download->status = measure(http, download));
    if (error)
        download->status = error;
}

static bool report(const struct download *download) {
    if (download->status < 0)
        printf("%s: %s\n", download->url, strerror(-download->status));
    else
        printf("%s: status %d, %zu bytes\n", download->url, download->status, download->size);
    fflush(stdout);
    return download->status / 100 == 2;
}

async int main(int argc, char **argv) {
    size_t count = (size_t)argc - 1, succeeded = 0;
    if (count == 0) {
        fprintf(stderr, "usage: download URL...\n");
        return 2;
    }
    struct download *downloads = calloc(count, sizeof *downloads);
    defer free(downloads);
    caw_coro **jobs = calloc(count, sizeof(caw_coro *));
    defer free(jobs);
    caw_http *http;
    if (!downloads || !jobs || caw_http_new(&http) < 0) {
        fprintf(stderr, "out of memory or descriptors\n");
        return 1;
    }
    defer caw_http_free(http);

    caw_semaphore places;
    caw_semaphore_init(&places, 8);
    for (size_t i = 0; i < count; i++) {
        downloads[i].url = argv[i + 1];
        jobs[i] = caw_new(fetch(http, &places, &downloads[i]));
    }
    await_foreach (size_t i, caw_as_completed(jobs, count))
        succeeded += report(&downloads[i]);
    return succeeded == count ? 0 : 1;
}
