// Descriptors, idle connections and the CA store.
// REQUIRES: http
// RUN: sh %root/test/support/certificates.sh %t.dir
// RUN: %build %asan %s -o %t -lcurl
// RUN: cd %t.dir && %python %S/Inputs/server.py server.pem %t
#define _GNU_SOURCE
#include <cawait/http.h>
#include <curl/curl.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include "io.h"
#include <cawait.h>

static caw_http *http;
static char plain[60], secure[60], gated[60];
static atomic_int parses_on_loop, parses_off_loop;

/* What libcurl calls to parse a store, if it uses OpenSSL 3. */
int X509_STORE_load_file(void *store, const char *file);
int X509_STORE_load_file(void *store, const char *file) {
    int (*real)(void *, const char *) =
        (int (*)(void *, const char *))dlsym(RTLD_NEXT, "X509_STORE_load_file");
    ++*(gettid() == getpid() ? &parses_on_loop : &parses_off_loop);
    return real(store, file);
}

static async int fetch(const char *url, const char *ca_file) {
    caw_http_response *response;
    caw_http_request request = {.url = url, .ca_file = ca_file};
    int status = await caw_http_fetch(http, &request, &response);
    caw_http_close(response);
    return status;
}

static async void expect(const char *url, const char *ca_file, int status) {
    CHECK_EQ(await fetch(url, ca_file), status);
}

/* With each number of free descriptors, a fetch either works or names the cause. */
static async void short_of_descriptors(const char *url) {
    struct rlimit usual;
    CHECK_EQ(getrlimit(RLIMIT_NOFILE, &usual), 0);
    int status = -EMFILE, spare = 0;
    for (; status == -EMFILE; spare++) {
        CHECK(spare < 20);
        CHECK_EQ(caw_http_new(&http), 0);
        CHECK_EQ(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, usual.rlim_max}), 0);
        int fillers[64], count = 0;
        while ((fillers[count] = dup(2)) >= 0)
            count++;
        for (int i = 0; i < spare; i++)
            close(fillers[--count]);
        status = await fetch(url, "ca.crt");
        while (count > 0)
            close(fillers[--count]);
        CHECK_EQ(setrlimit(RLIMIT_NOFILE, &usual), 0);
        caw_http_free(http);
    }
    CHECK(status == 200 && spare > 1);
}

static async void stores(void) {
    CHECK_EQ(caw_http_new(&http), 0);
    defer caw_http_free(http);
    parses_on_loop = parses_off_loop = 0;
    caw_with_group(all);
    for (int i = 0; i < 3; i++) {
        caw_group_spawn(&all, expect(secure, NULL, -EKEYREJECTED));
        caw_group_spawn(&all, expect(secure, "stranger.crt", -EKEYREJECTED));
        caw_group_spawn(&all, expect(secure, "ca.crt", 200));
    }
    await caw_group_wait(&all);
    await expect(secure, NULL, -EKEYREJECTED);
    const char *library = curl_version_info(CURLVERSION_NOW)->ssl_version;
    if (strncmp(library, "OpenSSL/3", 9) == 0) {
        CHECK_EQ(parses_on_loop, 0);
        CHECK_EQ(parses_off_loop, 3);
    }
    await expect(secure, "no such file", -EINVAL);

    /* Stores that nothing uses do not pile up. */
    char name[60];
    int fds = 0;
    for (int i = 0; i < 12; i++) {
        snprintf(name, sizeof name, ".%.*sca.crt", i + 1, "////////////");
        await expect(secure, name, 200);
        if (i == 8)
            fds = open_fds();
    }
    CHECK_EQ(open_fds(), fds);
}

/* The gated fetch stays under way among the connections that fall idle. */
static async void idle_connections(void) {
    CHECK_EQ(caw_http_new(&http), 0);
    defer caw_http_free(http);
    int before = open_fds();
    caw_with_group(lasting);
    caw_group_spawn(&lasting, expect(gated, NULL, -ECANCELED));
    caw_with_group(burst);
    for (int i = 0; i < 100; i++)
        caw_group_spawn(&burst, expect(plain, NULL, 200));
    await caw_group_wait(&burst);
    CHECK(open_fds() > before + 64);
    for (int i = 0; i < 600 && open_fds() > before + 1; i++)
        await caw_sleep(100 * CAW_MS);
    CHECK_EQ(open_fds(), before + 1);
    await expect(plain, NULL, 200);
    caw_group_cancel(&lasting);
}

async int main(void) {
    snprintf(plain, sizeof plain, "http://127.0.0.1:%s/echo", getenv("HTTP_PORT"));
    snprintf(gated, sizeof gated, "http://127.0.0.1:%s/gated/never", getenv("HTTP_PORT"));
    snprintf(secure, sizeof secure, "https://127.0.0.1:%s/echo", getenv("HTTPS_PORT"));
    await stores();
    await short_of_descriptors(plain);
    await short_of_descriptors(secure);
    await idle_connections();
}
