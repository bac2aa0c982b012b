/* Parsing a CA store once, and off the loop.
 *
 * libcurl parses the store in the middle of a handshake, and keeps it in the multi handle. It has
 * no call that only loads one. So before an engine's first transfer, a thread of the default pool
 * begins a handshake on it with a Unix socket of our own, which never answers. */
#define _GNU_SOURCE
#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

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

/* Listens under an abstract name that the kernel picks. */
static int listen_anywhere(struct sockaddr_un *address) {
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    socklen_t size = sizeof *address;
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -errno;
    if (bind(fd, (struct sockaddr *)address, sizeof address->sun_family) == 0 &&
        listen(fd, 1) == 0 && getsockname(fd, (struct sockaddr *)address, &size) == 0)
        return fd;
    int error = -errno;
    close(fd);
    return error;
}

/* Closing the listener, which this does, breaks the connection that waits to be accepted. */
static int shake_hands(CURLM *multi, CURL *easy, int listener) {
    int running = 1;
    CURLMcode code = curl_multi_add_handle(multi, easy);
    while (!code && !(code = curl_multi_perform(multi, &running)) && running) {
        if (poll(&(struct pollfd){.fd = listener, .events = POLLIN}, 1, 0) == 1) {
            close(listener);
            listener = -1;
        }
        code = curl_multi_poll(multi, NULL, 0, 1, NULL);
    }
    curl_multi_remove_handle(multi, easy);
    if (listener >= 0)
        close(listener);
    return code ? -ENOMEM : 0;
}

/* A store that cannot be read is left for the real transfer to report. */
static int load(const struct engine *engine) {
    struct sockaddr_un address;
    int error = caw__http_descriptor_shortage();
    int listener = error ? error : listen_anywhere(&address);
    if (listener < 0) /* where Unix sockets are forbidden, the first handshake parses the store */
        return listener == -EMFILE || listener == -ENFILE ? listener : 0;
    CURL *easy = curl_easy_init();
    if (!easy || caw__http_set_trust(easy, engine->ca_file) ||
        curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L) || curl_easy_setopt(easy, CURLOPT_PROXY, "") ||
        curl_easy_setopt(easy, CURLOPT_ABSTRACT_UNIX_SOCKET, address.sun_path + 1) ||
        curl_easy_setopt(easy, CURLOPT_URL, "https://localhost/")) {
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
