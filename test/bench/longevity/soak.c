/* soak SECONDS: echoes over TCP and TLS on loopback, with resets, cancels and bursts of tasks.
 * Descriptors and memory must end where they began. It needs the files of certificates.sh. */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <malloc.h>
#include <sys/socket.h>
#include <cawait/tls.h>
#include "resident.h"
#include <cawait.h>

enum { CLIENTS = 100, LONGEST = 256 * 1024, BURST = 200000, SLACK_BYTES = 4 << 20 };
enum fate { FINISHES, RESETS, IS_CANCELLED, FATES };

static caw_tls *client_settings, *server_settings;
static int ports[2]; /* plain, and then TLS */
static char pattern[2 * LONGEST];
static long met[FATES], bursts, bytes_echoed;

static unsigned random_below(unsigned limit) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(state >> 33) % limit;
}

static async void echo(int fd, void *settings) {
    caw_stream *stream = NULL;
    defer caw_stream_free(stream);
    if (!settings)
        CHECK(stream = caw_stream_new(fd));
    else if (await caw_tls_accept(settings, fd, &stream) < 0)
        return;
    char block[1500];
    ssize_t count;
    while ((count = await caw_stream_read(stream, block, sizeof block)) > 0)
        if (await caw_stream_write(stream, block, (size_t)count, NULL) < 0)
            return;
    if (count == 0)
        await caw_stream_shutdown(stream);
}

static async int send_all(caw_stream *stream, const char *data, size_t size) {
    int error = await caw_stream_write(stream, data, size, NULL);
    return error < 0 ? error : await caw_stream_shutdown(stream);
}

/* Gives how many bytes came back before the end or an error. Each must be the one that was sent. */
static async size_t receive_all(caw_stream *stream, const char *data) {
    char block[1500];
    size_t total = 0;
    for (ssize_t count; (count = await caw_stream_read(stream, block, sizeof block)) > 0;) {
        CHECK(memcmp(block, data + total, (size_t)count) == 0);
        total += (size_t)count;
    }
    return total;
}

static async void converse(enum fate fate, bool is_secure) {
    caw_with_timeout(patience, fate == FINISHES ? 60 * CAW_SEC : random_below(20000) * CAW_US);
    int fd = await caw_tcp_connect("127.0.0.1", ports[is_secure]);
    CHECK(fd >= 0 || (fate != FINISHES && fd == -ECANCELED));
    if (fd < 0)
        return;
    defer caw_close(fd);
    if (fate == RESETS)
        setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    caw_stream *stream = NULL;
    defer caw_stream_free(stream);
    if (is_secure)
        await caw_tls_connect(client_settings, fd, "localhost", &stream);
    else
        stream = caw_stream_new(fd);
    CHECK(stream || fate != FINISHES);
    if (!stream)
        return;
    const char *data = pattern + random_below(LONGEST);
    size_t size = 1 + random_below(random_below(10) ? 2000 : LONGEST), received = 0;
    int error = 0;
    await caw_all(error = send_all(stream, data, size), received = receive_all(stream, data));
    CHECK(fate != FINISHES || (!error && received == size));
    bytes_echoed += (long)received;
}

/* The pause keeps the ports that linger in TIME_WAIT below the system's range. */
static async void client(caw_ns end) {
    while (caw_now() < end) {
        enum fate fate = (enum fate)random_below(FATES);
        await converse(fate, random_below(2));
        met[fate]++;
        await caw_sleep(random_below(400) * CAW_MS);
    }
}

static async void burst(caw_ns end) {
    for (; caw_now() < end; bursts++) {
        {
            caw_with_group(sleepers);
            for (int i = 0; i < BURST; i++)
                CHECK_EQ(caw_group_spawn(&sleepers, caw_sleep(random_below(1000) * CAW_MS)), 0);
            await caw_sleep(500 * CAW_MS); /* and the rest are cancelled */
        }
        await caw_sleep(random_below(5000) * CAW_MS);
    }
}

static async void run_for(caw_ns length) {
    caw_with_group(tasks);
    caw_ns end = caw_now() + length;
    for (int i = 0; i < CLIENTS; i++)
        CHECK_EQ(caw_group_spawn(&tasks, client(end)), 0);
    await burst(end);
    CHECK_EQ(await caw_group_wait(&tasks), 0);
    await caw_sleep(5 * CAW_SEC);
}

struct level {
    long descriptors, resident, from_malloc;
};

static struct level show_level(const char *when) {
    struct level level = {0, resident_bytes(), (long)mallinfo2().uordblks};
    DIR *directory = opendir("/proc/self/fd");
    CHECK(directory);
    while (readdir(directory))
        level.descriptors++;
    closedir(directory);
    level.descriptors -= 3; /* ".", ".." and the directory's own */
    printf("%s: %ld descriptors, %ld KiB resident, %ld KiB in use from malloc\n", when,
           level.descriptors, level.resident >> 10, level.from_malloc >> 10);
    return level;
}

async int main(int argc, char **argv) {
    CHECK_EQ(argc, 2);
    for (size_t i = 0; i < sizeof pattern; i++)
        pattern[i] = (char)random_below(256);
    CHECK_EQ(caw_tls_client_new(&(caw_tls_options){.ca_file = "ca.crt"}, &client_settings), 0);
    caw_tls_options options = {.certificate_file = "server.pem"};
    CHECK_EQ(caw_tls_server_new(&options, &server_settings), 0);
    caw_with_group(servers);
    for (int i = 0; i < 2; i++) {
        int listener = await caw_tcp_listen("127.0.0.1", 0);
        ports[i] = caw_local_port(listener);
        caw_group_spawn(&servers, caw_serve(listener, echo, i ? server_settings : NULL, NULL));
    }

    /* The beginning is after a short run, which loads code and fills what is made once. */
    await run_for(3 * CAW_SEC);
    struct level first = show_level("at the beginning");
    await run_for(strtol(argv[1], NULL, 10) * CAW_SEC);
    struct level last = show_level("at the end");
    printf("%ld connections finished, %ld reset, %ld cancelled; %ld MiB echoed; %ld bursts\n",
           met[FINISHES], met[RESETS], met[IS_CANCELLED], bytes_echoed >> 20, bursts);
    CHECK_EQ(last.descriptors, first.descriptors);
    CHECK(last.resident <= first.resident + SLACK_BYTES);
    CHECK(last.from_malloc <= first.from_malloc + SLACK_BYTES / 16);
}
