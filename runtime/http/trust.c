/* Parsing a CA store once, and off the loop.
 *
 * libcurl parses the store in the middle of a handshake, and keeps it in the multi handle. It has
 * no call that only loads one. So before an engine's first transfer, a thread of the default pool
 * begins a handshake on it with a socket of our own, which never answers. */
#include "backend/system.h"

#if CAW__POSIX
#include <sys/un.h>

#include "http.h"

#include <cawait/keywords.h>

CURLcode caw__http_set_trust(CURL *easy, const char *ca_file) {
    char *bundle = NULL;
    curl_easy_getinfo(easy, CURLINFO_CAINFO, &bundle);
    /* libcurl keeps a store only if it comes from a file alone, with no directory beside it. */
    if (bundle || ca_file)
        curl_easy_setopt(easy, CURLOPT_CAPATH, (char *)NULL);
    curl_easy_setopt(easy, CURLOPT_CA_CACHE_TIMEOUT, -1L);
    return ca_file ? curl_easy_setopt(easy, CURLOPT_CAINFO, ca_file) : CURLE_OK;
}

union address {
    struct sockaddr any;
    struct sockaddr_un local;
    struct sockaddr_in v4;
};

/* Listens where the kernel picks: under an abstract name on Linux, and else on a loopback port. */
static int listen_anywhere(union address *address) {
    *address = (union address){.local = {.sun_family = AF_UNIX}};
    socklen_t given = sizeof address->local.sun_family, size = sizeof *address;
    if (!CAW__LINUX) {
        address->v4 =
            (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        given = sizeof address->v4;
    }
    int fd = caw__open_socket(address->any.sa_family, SOCK_STREAM, 0);
    if (fd < 0)
        return fd;
    if (bind(fd, &address->any, given) == 0 && listen(fd, 1) == 0 &&
        getsockname(fd, &address->any, &size) == 0)
        return fd;
    int error = -errno;
    close(fd);
    return error;
}

static bool aim_at(CURL *easy, const union address *address) {
    if (CAW__LINUX)
        return !curl_easy_setopt(easy, CURLOPT_ABSTRACT_UNIX_SOCKET, address->local.sun_path + 1) &&
               !curl_easy_setopt(easy, CURLOPT_URL, "https://localhost/");
    return !curl_easy_setopt(easy, CURLOPT_PORT, (long)ntohs(address->v4.sin_port)) &&
           !curl_easy_setopt(easy, CURLOPT_URL, "https://127.0.0.1/");
}

/* Closes the listener. The connection is broken off once the handshake has begun. */
static int shake_hands(CURLM *multi, CURL *easy, int listener) {
    int running = 1, fd = listener;
    CURLMcode code = curl_multi_add_handle(multi, easy);
    while (!code && !(code = curl_multi_perform(multi, &running)) && running) {
        if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 0) == 1) {
            int connection = fd == listener ? caw__accept_socket(listener) : -1;
            close(fd);
            fd = connection;
        }
        code = curl_multi_poll(multi, NULL, 0, 1, NULL);
    }
    curl_multi_remove_handle(multi, easy);
    if (fd >= 0)
        close(fd);
    return code ? -ENOMEM : 0;
}

/* A store that cannot be read is left for the real transfer to report. */
static int load(const struct engine *engine) {
    union address address;
    int error = caw__http_descriptor_shortage();
    int listener = error ? error : listen_anywhere(&address);
    if (listener < 0) /* where that is forbidden, the first handshake parses the store */
        return listener == -EMFILE || listener == -ENFILE ? listener : 0;
    CURL *easy = curl_easy_init();
    if (!easy || caw__http_set_trust(easy, engine->ca_file) ||
        curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L) || curl_easy_setopt(easy, CURLOPT_PROXY, "") ||
        !aim_at(easy, &address)) {
        close(listener);
        error = -ENOMEM;
    } else {
        error = shake_hands(engine->multi, easy, listener);
    }
    curl_easy_cleanup(easy);
    return error;
}

async int caw__http_load_trust(struct engine *engine) {
    if (engine->is_loaded)
        return 0;
    int error = await caw_mutex_lock(&engine->loading);
    if (error)
        return error;
    defer caw_mutex_unlock(&engine->loading);
    if (engine->is_loaded)
        return 0;
    int result = 0;
    caw__reserve_stdio();
    error = await caw_offload(NULL, result = load(engine));
    caw__release_stdio();
    if (error == -EAGAIN) /* with no thread to be had, the first handshake parses the store */
        error = 0;
    engine->is_loaded = !error && !result;
    return error ? error : result;
}
#endif
