// Transfers are cancelled and timed out at random, and what arrives is exactly what was reported
// as written. The arguments are the first seed and how many to run.
// RUN: %build %asan -O1 %s -o %t && %t 1 24
#define _GNU_SOURCE
#ifndef _WIN32
#include <sys/uio.h>
#endif
#include "io.h"
#include <cawait.h>

enum { STEPS = 60, LARGEST = 150000 };

static uint64_t state;
static long interrupted_reads, interrupted_writes, partial_writes, kept_results;

static size_t below(size_t bound) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (size_t)(state >> 33) % bound;
}

static size_t some_size(void) {
    return 1 + below(below(3) ? LARGEST : 100);
}

static async void dawdle(void) {
    for (size_t turns = below(4); turns > 0; turns--)
        await caw_checkpoint();
    if (below(3) == 0)
        await caw_sleep((caw_ns)below(200) * CAW_US);
}

/* Runs the call to its end, having perhaps cancelled it in one of three ways. */
static async void disturb(caw_coro *call) {
    size_t how = below(4);
    if (how == 0) {
        await caw_wait_for((caw_ns)below(150) * CAW_US, caw_coro_await(call));
    } else if (how == 1) {
        await caw_race(caw_coro_await(call), dawdle());
    } else if (how == 2) {
        caw_task *task = caw_spawn(caw_coro_await(call));
        await dawdle();
        caw_cancel(task);
        await caw_join(task);
    } else {
        await caw_coro_await(call);
    }
}

struct side {
    int fd;
    caw_stream *stream; /* used instead of the descriptor, unless NULL */
    size_t moved;
    bool ended;
};

/* The buffers are freed at once, so that ASan sees a system call that comes too late. */
static async void write_once(struct side *side) {
    size_t size = some_size(), cut = below(size), written = 0, how = below(4);
    char *buf = malloc(size);
    fill_bytes(buf, side->moved, size);
    struct iovec parts[] = {{buf, cut}, {buf + cut, size - cut}};
    ssize_t result = side->stream ? await caw_stream_write(side->stream, buf, size, &written)
                     : how == 0   ? await caw_write(side->fd, buf, size)
                     : how == 1   ? await caw_writev(side->fd, parts, 2)
                     : how == 2   ? await caw_write_all(side->fd, buf, size, &written)
                                  : await caw_writev_all(side->fd, parts, 2, &written);
    memset(buf, 0, size);
    free(buf);
    CHECK(result > 0 || result == -ECANCELED || (result == 0 && written == size));
    side->moved += result > 0 ? (size_t)result : written;
    interrupted_writes += result < 0;
    partial_writes += result < 0 && written > 0;
    kept_results += result >= 0 && caw_cancelled();
    if (side->stream && how == 0)
        await caw_stream_flush(side->stream);
}

static async void read_once(struct side *side) {
    size_t size = some_size();
    char *buf = malloc(size);
    ssize_t count = !side->stream ? await caw_read(side->fd, buf, size)
                    : below(2)    ? await caw_stream_read(side->stream, buf, size)
                                  : await caw_stream_read_exactly(side->stream, buf, size);
    CHECK(count >= 0 || count == -ECANCELED || (side->stream && count == -ENODATA));
    if (count > 0) {
        check_bytes(buf, side->moved, (size_t)count);
        side->moved += (size_t)count;
    }
    free(buf);
    side->ended = count == 0;
    interrupted_reads += count == -ECANCELED;
    kept_results += count > 0 && caw_cancelled();
}

static async void writer(struct side *side) {
    for (int step = 0; step < STEPS; step++) {
        await disturb(caw_new(write_once(side)));
        await dawdle();
    }
    if (side->stream)
        CHECK_EQ(await caw_stream_flush(side->stream), 0);
    caw_close(side->fd);
}

static async void reader(struct side *side) {
    while (!side->ended) {
        await disturb(caw_new(read_once(side)));
        await dawdle();
    }
    caw_close(side->fd);
}

static void make_ends(long kind, int listener, int ends[2]) {
#if CAW__WINDOWS
    (void)listener;
    if (kind == 0)
        CHECK_EQ(caw_pipe(ends), 0);
    else
        make_sockets(ends);
#else
    if (kind == 0)
        CHECK_EQ(pipe(ends), 0);
    else if (kind == 1)
        make_sockets(ends);
    else
        make_tcp(listener, ends);
    if (kind == 1)
        setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &(int){16000}, sizeof(int));
    for (int i = 0; i < 2; i++)
        fcntl(ends[i], F_SETFL, below(2) ? O_NONBLOCK : 0);
#endif
}

static async void campaign(long first, long count) {
    int listener = await caw_tcp_listen("127.0.0.1", 0);
    size_t total = 0;
    interrupted_reads = interrupted_writes = partial_writes = kept_results = 0;
    for (long seed = first; seed < first + count; seed++) {
        state = (uint64_t)seed;
        fprintf(stderr, "seed %ld\r", seed);
        int ends[2];
        make_ends(seed % 3, listener, ends);
        struct side in = {.fd = ends[0], .stream = below(3) ? NULL : caw_stream_new(ends[0])};
        struct side out = {.fd = ends[1], .stream = below(3) ? NULL : caw_stream_new(ends[1])};
        CHECK_EQ(await caw_all(reader(&in), writer(&out)), 0);
        CHECK_EQ(in.moved, out.moved);
        total += in.moved;
        caw_stream_free(in.stream);
        caw_stream_free(out.stream);
    }
    caw_close(listener);
    printf("%s: %zu bytes; cancelled %ld reads and %ld writes, %ld of them midway; %ld kept their "
           "result\n",
           caw_backend_name(), total, interrupted_reads, interrupted_writes, partial_writes,
           kept_results);
    CHECK(interrupted_reads > 0 && partial_writes > 0);
}

int main(int argc, char **argv) {
    CHECK_EQ(argc, 3);
    ON_EACH_BACKEND(campaign(strtol(argv[1], NULL, 10), strtol(argv[2], NULL, 10)));
}
