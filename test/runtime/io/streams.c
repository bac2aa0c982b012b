// Buffered streams, over a socket and over a transport that gives its bytes in pieces.
// RUN: %build %asan %s -o %t && %virtual %t
#include "connected.h"
#include <cawait.h>

struct script {
    const char *input;
    size_t size, piece, output_size;
    char output[64];
    int flushes, shutdowns, releases;
};

static async ssize_t script_read(void *state, void *buf, size_t n) {
    struct script *script = state;
    if (await caw_sleep(CAW_US) < 0)
        return -ECANCELED;
    n = n < script->piece ? n : script->piece;
    n = n < script->size ? n : script->size;
    memcpy(buf, script->input, n);
    script->input += n;
    script->size -= n;
    return (ssize_t)n;
}

static async ssize_t script_write(void *state, const void *buf, size_t n) {
    struct script *script = state;
    CHECK(n > 0);
    if (await caw_sleep(CAW_US) < 0)
        return -ECANCELED;
    script->output[script->output_size++] = *(const char *)buf;
    return 1;
}

static async int script_flush(void *state) {
    ((struct script *)state)->flushes++;
    return 0;
}

static async int script_shutdown(void *state) {
    ((struct script *)state)->shutdowns++;
    return 0;
}

static void script_release(void *state) {
    ((struct script *)state)->releases++;
}

static const caw_transport scripted = {script_read, script_write, script_flush, script_shutdown,
                                       script_release};

static caw_stream *play(struct script *script, const char *input, size_t piece) {
    *script = (struct script){.input = input, .size = strlen(input), .piece = piece};
    return caw_stream_over(&scripted, script);
}

static bool is(caw_bytes bytes, const char *text) {
    return bytes.size == strlen(text) && strcmp(bytes.data, text) == 0;
}

static async void records(size_t piece) {
    struct script script;
    caw_stream *stream = play(&script, "12345ab<-<->6 long<-><->tail", piece);
    defer caw_stream_free(stream);
    char buf[16];
    caw_bytes record;
    CHECK_EQ(await caw_stream_read_exactly(stream, buf, 0), 0);
    CHECK_EQ(await caw_stream_read_exactly(stream, buf, 5), 5);
    CHECK(memcmp(buf, "12345", 5) == 0);
    CHECK_EQ(await caw_stream_read_until(stream, "", 0, 9, &record), -EINVAL);
    CHECK(await caw_stream_read_until(stream, "<->", 3, 4, &record) == 1 && is(record, "ab<-"));
    CHECK_EQ(await caw_stream_read_until(stream, "<->", 3, 5, &record), -EMSGSIZE);
    CHECK(await caw_stream_read_until(stream, "<->", 3, 6, &record) == 1 && is(record, "6 long"));
    CHECK(await caw_stream_read_until(stream, "<->", 3, 0, &record) == 1 && is(record, ""));
    CHECK_EQ(await caw_stream_read_until(stream, "<->", 3, SIZE_MAX, &record), -ENODATA);
    CHECK_EQ(await caw_stream_read_exactly(stream, buf, 5), -ENODATA);
    CHECK_EQ(await caw_stream_read(stream, buf, sizeof buf), 4);
    CHECK_EQ(await caw_stream_read(stream, buf, sizeof buf), 0);
    CHECK_EQ(await caw_stream_read_exactly(stream, buf, 1), 0);
    CHECK_EQ(await caw_stream_read_until(stream, "<->", 3, 9, &record), 0);
}

static async void lines(size_t piece) {
    static const char *const expected[] = {"one", "two", "", "", "a\rb", "end"};
    struct script script;
    caw_stream *stream = play(&script, "one\ntwo\r\n\n\r\na\rb\nend", piece);
    int count = 0, status = 1;
    await_foreach (caw_bytes line, status = caw_stream_lines(stream, 3))
        CHECK(count < 6 && is(line, expected[count++]));
    CHECK(count == 6 && status == 0);
    caw_stream_free(stream);

    stream = play(&script, "ok\nfour\nlast", piece);
    await_foreach (caw_bytes line, status = caw_stream_lines(stream, 3))
        CHECK(is(line, "ok"));
    CHECK_EQ(status, -EMSGSIZE);
    caw_bytes line;
    CHECK(await caw_stream_read_line(stream, SIZE_MAX, &line) == 1 && is(line, "four"));
    CHECK_EQ(await caw_stream_read_line(stream, 3, &line), -EMSGSIZE);
    CHECK(await caw_stream_read_line(stream, 4, &line) == 1 && is(line, "last"));
    caw_stream_free(stream);
}

/* Sizes around those at which the buffer is full. */
static async void long_lines(void) {
    static char text[70000];
    for (size_t size = 16382; size < 66000; size += size % 16384 == 2 ? 16380 : 1) {
        memset(text, 'x', size);
        text[size] = '\0';
        text[0] = size % 2 ? '\n' : 'x';
        struct script script;
        caw_stream *stream = play(&script, text, 5000);
        caw_bytes line;
        if (size % 2)
            CHECK(await caw_stream_read_line(stream, 0, &line) == 1 && line.size == 0);
        CHECK_EQ(await caw_stream_read_line(stream, 100, &line), -EMSGSIZE);
        CHECK(script.size >= size - 5000); /* the limit also bounds what is read */
        CHECK(await caw_stream_read_line(stream, size, &line) == 1 && is(line, text + size % 2));
        caw_stream_free(stream);
    }
}

static async void own_transport(void) {
    struct script script;
    caw_stream *stream = play(&script, "", 1);
    CHECK(caw_stream_state(stream, &scripted) == &script);
    CHECK(caw_stream_state(stream, &(caw_transport){0}) == NULL);
    CHECK_EQ(await caw_stream_write(stream, "hello", 5, NULL), 0);
    CHECK_EQ(script.output_size, 0);
    CHECK_EQ(await caw_wait_for(2 * CAW_US + 1, caw_stream_flush(stream)), -ETIMEDOUT);
    CHECK_EQ(script.output_size, 2);
    CHECK_EQ(await caw_stream_write(stream, "!", 1, NULL), 0);
    CHECK_EQ(await caw_stream_shutdown(stream), 0);
    CHECK(strcmp(script.output, "hello!") == 0);
    caw_stream_free(stream);
    CHECK(script.flushes == 1 && script.shutdowns == 1 && script.releases == 1);
}

static async void timeouts_keep_progress(void) {
    int ends[2];
    make_sockets(ends);
    caw_stream *stream = caw_stream_new(ends[0]);
    caw_bytes line;
    char buf[4];
    CHECK_EQ(write_now(ends[1], "ab", 2), 2);
    CHECK_EQ(await caw_wait_for(CAW_SEC, caw_stream_read_line(stream, 99, &line)), -ETIMEDOUT);
    CHECK_EQ(write_now(ends[1], "c\n12", 4), 4);
    CHECK(await caw_stream_read_line(stream, 99, &line) == 1 && is(line, "abc"));
    CHECK_EQ(await caw_wait_for(CAW_SEC, caw_stream_read_exactly(stream, buf, 4)), -ETIMEDOUT);
    CHECK_EQ(await caw_wait_for(0, caw_stream_read(stream, buf, 4)), -ETIMEDOUT);
    CHECK_EQ(write_now(ends[1], "34", 2), 2);
    CHECK(await caw_stream_read_exactly(stream, buf, 4) == 4 && memcmp(buf, "1234", 4) == 0);
    caw_stream_free(stream);
    close_both(ends);
}

static async void check_until_end(int fd, size_t size) {
    caw_stream *stream = caw_stream_new(fd);
    static char buf[40000];
    size_t got = 0;
    for (ssize_t n; (n = await caw_stream_read(stream, buf, got % 2 ? 999 : sizeof buf)) > 0;) {
        check_bytes(buf, got, (size_t)n);
        got += (size_t)n;
    }
    CHECK_EQ(got, size);
    caw_stream_free(stream);
}

static async void back_pressure(size_t piece) {
    static char buf[50000];
    int ends[2];
    make_sockets(ends);
    caw_stream *stream = caw_stream_new(ends[1]);
    size_t total = 0, accepted;
    for (int status = 0; status == 0; total += accepted) {
        fill_bytes(buf, total, piece);
        await caw_wait_for(CAW_SEC, status = caw_stream_write(stream, buf, piece, &accepted));
        CHECK(total < 8 << 20 && (status == 0 || status == -ECANCELED));
    }
    await caw_all(caw_stream_shutdown(stream), check_until_end(ends[0], total));
    caw_stream_free(stream);
    close_both(ends);
}

/* A record stays put until the next read, whatever is written or arrives meanwhile. */
static async void records_stay(void) {
    int ends[2];
    make_sockets(ends);
    caw_stream *stream = caw_stream_new(ends[0]);
    caw_bytes line;
    CHECK_EQ(write_now(ends[1], "one\ntwo\n", 8), 8);
    for (int i = 0; i < 2; i++) {
        CHECK_EQ(await caw_stream_read_line(stream, 9, &line), 1);
        CHECK_EQ(await caw_stream_write(stream, line.data, line.size, NULL), 0);
        CHECK_EQ(await caw_stream_flush(stream), 0);
        await caw_sleep(10 * CAW_SEC);
        CHECK(is(line, i ? "two" : "one"));
    }
    caw_stream_free(stream);
    close_both(ends);
}

static async void wrong_end_of_a_pipe(void) {
    int ends[2];
    CHECK_EQ(caw_pipe(ends), 0);
    caw_stream *stream = caw_stream_new(ends[1]);
    CHECK_EQ(await caw_stream_read(stream, &(char){0}, 1), -EBADF);
    caw_stream_free(stream);
    close_both(ends);
}

static async void read_a_line(caw_stream *stream, caw_ns timeout, int *result) {
    caw_with_timeout(limit, timeout);
    caw_bytes line;
    *result = await caw_stream_read_line(stream, 100, &line);
}

static async void pipe_read_after_a_slow_turn(void) {
    int ends[2], result = 0;
    CHECK_EQ(caw_pipe(ends), 0);
    caw_stream *stream = caw_stream_new(ends[0]);
    caw_task *reader = caw_spawn(read_a_line(stream, 50 * MOMENT, &result));
    await caw_checkpoint();
    CHECK_EQ(write_now(ends[1], "in time\n", 8), 8);
    hold_the_loop(55 * MOMENT);
    await caw_join(reader);
    CHECK_EQ(result, 1);
    caw_stream_free(stream);
    close_both(ends);
}

#if CAW__POSIX /* which gives out the lowest free number */
/* Both waits end in one turn, and the earlier task gives the number to a new connection. */
static async void replace_when_ready(int fd, int ends[2]) {
    CHECK_EQ(await caw_readable(fd), 0);
    caw_close(fd);
    make_sockets(ends);
    CHECK_EQ(ends[0], fd);
    CHECK_EQ(write_now(ends[1], "new\n", 4), 4);
}

static async void number_is_reused_before_the_reader_runs(void) {
    int old[2], fresh[2], result = 0;
    make_sockets(old);
    caw_stream *stream = caw_stream_new(old[0]);
    await caw_all(replace_when_ready(old[0], fresh), read_a_line(stream, CAW_FOREVER, &result),
                  caw_write(old[1], "old\n", 4));
    CHECK_EQ(result, -EBADF);
    CHECK_EQ(await caw_read(fresh[0], (char[8]){0}, 8), 4);
    caw_stream_free(stream);
    close_both(fresh);
    caw_close(old[1]);
}
#endif

static async void in_pieces(void) {
    for (size_t piece = 1; piece < 30; piece++) {
        await records(piece);
        await lines(piece);
    }
}

int main(void) {
    CHECK_EQ(caw_run(caw_all(in_pieces(), long_lines(), own_transport())), 0);
    SIMULATED_TOO(timeouts_keep_progress());
    SIMULATED_TOO(records_stay());
    SIMULATED_TOO(pipe_read_after_a_slow_turn());
#if CAW__POSIX
    if (!getenv("CAW_SEED")) /* it stages its race by the order of ready tasks */
        SIMULATED_TOO(number_is_reused_before_the_reader_runs());
#endif
    SIMULATED_TOO(wrong_end_of_a_pipe());
    SIMULATED_TOO(back_pressure(777));
    SIMULATED_TOO(back_pressure(50000));
}
