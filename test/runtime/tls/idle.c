// What idle connections cost in resident memory: with a stream, over a raw one, and with TLS.
// REQUIRES: tls, unemulated
// RUN: sh %root/test/support/certificates.sh %t.dir
// RUN: %build -O2 %s -o %t && cd %t.dir
// RUN: %t line && %t lines && %t exactly && %t keeps && %t tls
#define _GNU_SOURCE
#include <cawait/tls.h>
#include "io.h"
#include "resident.h"
#include <cawait.h>

enum { LARGE = 4 << 20, MOST_PAIRS = 2000 };
static char message[LARGE];
static int ends[MOST_PAIRS][2], idle_count;
static caw_tls *settings[2];

static async void raw_end(int fd) {
    char byte;
    idle_count++;
    await caw_read(fd, &byte, 1);
}

static async void go_idle(caw_stream *stream, const char *how) {
    caw_bytes line;
    char byte;
    if (strcmp(how, "keeps") == 0) {
        CHECK_EQ(await caw_stream_write(stream, "kept\n", 5, NULL), 0);
        CHECK_EQ(await caw_stream_flush(stream), 0);
        CHECK_EQ(await caw_stream_read_line(stream, LARGE, &line), 1);
        idle_count++;
        await caw_sleep(CAW_FOREVER);
        CHECK(strcmp(line.data, "kept") == 0);
        return;
    }
    idle_count++;
    if (strcmp(how, "exactly") == 0)
        await caw_stream_read_exactly(stream, &byte, 1);
    else if (strcmp(how, "lines") == 0)
        await_foreach (caw_bytes each, caw_stream_lines(stream, LARGE))
            CHECK(!each.data);
    else
        await caw_stream_read_line(stream, LARGE, &line);
}

/* Each side sends the other a line, and then idles. */
static async void stream_end(int fd, int side, size_t size, const char *how) {
    caw_stream *stream = NULL;
    defer caw_stream_free(stream);
    if (!settings[0])
        stream = caw_stream_new(fd);
    else if (side)
        CHECK_EQ(await caw_tls_accept(settings[1], fd, &stream), 0);
    else
        CHECK_EQ(await caw_tls_connect(settings[0], fd, "localhost", &stream), 0);
    for (int writer = 0; writer < 2; writer++) {
        caw_bytes line;
        if (writer == side) {
            CHECK_EQ(await caw_stream_write(stream, message + LARGE - size, size, NULL), 0);
            CHECK_EQ(await caw_stream_flush(stream), 0);
        } else {
            CHECK(await caw_stream_read_line(stream, LARGE, &line) == 1 && line.size == size - 1);
        }
    }
    await go_idle(stream, how);
}

/* The bytes that each end adds. They come in waves, and a few have had a large message. */
static async long cost(int pairs, const char *how) {
    caw_with_group(tasks);
    long before = resident_bytes();
    idle_count = 0;
    for (int i = 0; i < pairs; i++) {
        size_t size = i % 500 == 7 ? LARGE : 100 + (size_t)i % 3 * 1000;
        for (int side = 0; side < 2; side++)
            CHECK_EQ(caw_group_spawn(&tasks, stream_end(ends[i][side], side, size, how)), 0);
        while ((i % 20 == 19 || i == pairs - 1) && idle_count < 2 * (i + 1))
            await caw_checkpoint();
    }
    return (resident_bytes() - before) / (2L * pairs);
}

/* These tasks stay, so that no later one takes over their memory. */
static async long raw_cost(caw_group *tasks, int pairs) {
    int quiet[2];
    make_sockets(quiet);
    long before = resident_bytes();
    for (int i = 0; i < 2 * pairs; i++)
        CHECK_EQ(caw_group_spawn(tasks, raw_end(quiet[0])), 0);
    await caw_sleep(MOMENT);
    return (resident_bytes() - before) / (2L * pairs);
}

static int make_ends(int pairs) {
    struct rlimit files;
    CHECK_EQ(getrlimit(RLIMIT_NOFILE, &files), 0);
    files.rlim_cur = files.rlim_max;
    CHECK_EQ(setrlimit(RLIMIT_NOFILE, &files), 0);
    CHECK(files.rlim_max >= 2 * (rlim_t)pairs + 50);
    for (int i = 0; i < pairs; i++)
        make_sockets(ends[i]);
    return pairs;
}

async int main(int argc, char **argv) {
    CHECK_EQ(argc, 2);
    bool is_tls = strcmp(argv[1], "tls") == 0;
    memset(message, 'x', LARGE - 1);
    message[LARGE - 1] = '\n';
    int pairs = make_ends(is_tls ? MOST_PAIRS / 2 : MOST_PAIRS);
    if (is_tls) {
        CHECK_EQ(caw_tls_client_new(&(caw_tls_options){.ca_file = "ca.crt"}, settings), 0);
        caw_tls_options server = {.certificate_file = "server.pem"};
        CHECK_EQ(caw_tls_server_new(&server, settings + 1), 0);
    }
    /* What is paid once is paid here: pages of code, and the loop's table of descriptors. */
    await caw_writable(ends[pairs - 1][1]);
    await cost(20, argv[1]);
    caw_with_group(raw_tasks);
    long raw = await raw_cost(&raw_tasks, pairs);
    long before = resident_bytes(), each = await cost(pairs, argv[1]);
    long kept = (resident_bytes() - before) / (2L * pairs);
    printf("%s: %ld bytes, against %ld raw; %ld stay\n", argv[1], each, raw, kept);
    CHECK(is_tls ? each <= 30000 && kept <= 2000 : each - raw <= 500);
    caw_tls_free(settings[0]);
    caw_tls_free(settings[1]);
    return 0;
}
