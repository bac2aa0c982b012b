/* costs stall|held|stream|tls: measures one cost of running for long, and fails if it is over its
 * limit. Each needs a fresh process, and `tls` the files of certificates.sh. */
#define _GNU_SOURCE
#include <sys/resource.h>
#include <time.h>
#include <cawait/tls.h>
#include "resident.h"
#include <cawait.h>

enum { KB = 1000, KIB = 1024, MIB = 1024 * KIB, CONNECTIONS = 2400, LARGE = 4 * MIB };

static bool report(const char *what, double figure, const char *unit, double limit) {
    printf("%s: %.2f %s (limit %g)\n", what, figure, unit, limit);
    return figure <= limit;
}

/* Unlike the wall's, this clock does not count what other processes do meanwhile. */
static double thread_milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static async void sleeper(caw_ns delay, int *left) {
    await caw_sleep(delay);
    --*left;
}

/* One task in 5,000 outlives the burst, and light traffic follows it. */
static async bool stall(void) {
    int left = 0, ignored = 0;
    caw_with_group(tasks);
    for (unsigned i = 0; i < 1000000; i++) {
        bool stays = i % 5000 == 0;
        left += !stays;
        caw_ns delay = stays ? CAW_FOREVER : (caw_ns)(i * 2654435761U % 1000000) * CAW_US;
        CHECK_EQ(caw_group_spawn(&tasks, sleeper(delay, stays ? &ignored : &left)), 0);
    }
    while (left)
        await caw_sleep(10 * CAW_MS);
    double longest = 0;
    for (caw_ns end = caw_now() + 5 * CAW_SEC; caw_now() < end;) {
        for (int i = 0; i < 20; i++)
            CHECK_EQ(caw_group_spawn(&tasks, sleeper(1, &ignored)), 0);
        double before = thread_milliseconds();
        await caw_sleep(CAW_MS);
        double spent = thread_milliseconds() - before;
        longest = spent > longest ? spent : longest;
    }
    return report("longest stall after a burst of a million tasks", longest, "ms", 5);
}

/* Each phase fills 32 MiB with blocks of a new size, and one for every 2 MiB survives it. A
 * channel's own bytes are not counted as in use. */
static bool held(void) {
    enum { PHASE = 32 * MIB, SMALLEST = 256 };
    static caw_channel(char) blocks[PHASE / SMALLEST];
    memset((void *)blocks, 1, sizeof blocks);
    long start = resident_bytes(), most = 0;
    for (int size = SMALLEST; size < 1900; size += 64) {
        int count = PHASE / (size + 100);
        for (int i = 0; i < count; i++)
            CHECK(blocks[i] = caw_channel_new(char, size));
        long now = resident_bytes();
        most = now > most ? now : most;
        for (int i = 0; i < count; i++)
            if (i % (count / 16))
                caw_channel_free(blocks[i]);
    }
    return report("memory held, over the peak in use", (double)(most - start) / PHASE, "times",
                  1.5);
}

enum kind { RAW, STREAM, TLS };
struct crowd {
    enum kind kind;
    caw_tls *settings[2]; /* of the end that writes, and of the one that reads */
    char *message;
    int idle;
};

/* One end sends a line to the other, and then both wait for what never comes. */
static async void end(struct crowd *crowd, int fd, bool reads, size_t size) {
    defer caw_close(fd);
    char byte;
    if (crowd->kind == RAW) {
        crowd->idle++;
        await caw_read(fd, &byte, 1);
        return;
    }
    caw_stream *stream = NULL;
    defer caw_stream_free(stream);
    if (crowd->kind == STREAM)
        stream = caw_stream_new(fd);
    else if (reads)
        CHECK_EQ(await caw_tls_accept(crowd->settings[1], fd, &stream), 0);
    else
        CHECK_EQ(await caw_tls_connect(crowd->settings[0], fd, "localhost", &stream), 0);
    caw_bytes line;
    if (reads) {
        CHECK_EQ(await caw_stream_read_line(stream, LARGE, &line), 1);
    } else {
        CHECK_EQ(await caw_stream_write(stream, crowd->message + LARGE - size, size, NULL), 0);
        CHECK_EQ(await caw_stream_flush(stream), 0);
    }
    crowd->idle++;
    await caw_stream_read_line(stream, LARGE, &line);
}

/* Gives the bytes that an end adds to the process. One connection in 100 has had 4 MiB. */
static async double add_crowd(caw_group *tasks, struct crowd *crowd, int listener) {
    long before = resident_bytes();
    for (int i = 0; i < CONNECTIONS; i++) {
        int client = await caw_tcp_connect("127.0.0.1", caw_local_port(listener));
        CHECK(client >= 0);
        int server = await caw_accept(listener);
        size_t size = i % 100 ? 100 : LARGE;
        CHECK_EQ(caw_group_spawn(tasks, end(crowd, client, false, size)), 0);
        CHECK_EQ(caw_group_spawn(tasks, end(crowd, server, true, size)), 0);
        while (crowd->idle < 2 * (i + 1))
            await caw_checkpoint();
    }
    await caw_sleep(3 * CAW_SEC);
    return (double)(resident_bytes() - before) / (2 * CONNECTIONS);
}

static async bool idle(enum kind kind) {
    static char message[LARGE];
    memset(message, 'x', LARGE - 1);
    message[LARGE - 1] = '\n';
    struct crowd raw = {RAW}, crowd = {.kind = kind, .message = message};
    if (kind == TLS) {
        CHECK_EQ(caw_tls_client_new(&(caw_tls_options){.ca_file = "ca.crt"}, crowd.settings), 0);
        caw_tls_options server = {.certificate_file = "server.pem"};
        CHECK_EQ(caw_tls_server_new(&server, crowd.settings + 1), 0);
    }
    int listener = await caw_tcp_listen("127.0.0.1", 0);
    long start = resident_bytes();
    double bytes = 0;
    {
        caw_with_group(tasks);
        if (kind == STREAM)
            bytes -= await add_crowd(&tasks, &raw, listener);
        bytes += await add_crowd(&tasks, &crowd, listener);
    }
    if (kind == STREAM)
        return report("an idle connection with a stream, over a raw one", bytes / KB, "KB", 0.5);
    await caw_sleep(3 * CAW_SEC);
    double kept = (double)(resident_bytes() - start) / (2 * CONNECTIONS);
    bool is_small = report("an idle TLS connection", bytes / KB, "KB", 30);
    return report("what stays of it once closed", kept / KB, "KB", 3) && is_small;
}

async int main(int argc, char **argv) {
    CHECK_EQ(argc, 2);
    struct rlimit files;
    CHECK_EQ(getrlimit(RLIMIT_NOFILE, &files), 0);
    files.rlim_cur = files.rlim_max;
    CHECK_EQ(setrlimit(RLIMIT_NOFILE, &files), 0);
    if (strcmp(argv[1], "stall") == 0)
        return !await stall();
    if (strcmp(argv[1], "held") == 0)
        return !held();
    return !await idle(strcmp(argv[1], "tls") == 0 ? TLS : STREAM);
}
