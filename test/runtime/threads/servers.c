/* What servers need beside their loops: an orderly stop, peeking, and abandoned offloads. */
// RUN: %build %asan %s -o %t && %t
// RUN: %build %tsan %s -o %t && %t
#include <setjmp.h>
#include <stdatomic.h>
#include <stdio.h>

#include <cawait.h>

#include "connected.h"

static atomic_int errors, greeted_elsewhere;
static caw_loop *home;

static void count_error(int error, void *context) {
    CHECK(error == *(int *)context && caw_current_loop() == home);
    errors++;
}

static async void greet_until_stopped(int fd, void *context) {
    (void)context;
    greeted_elsewhere += caw_current_loop() != home;
    await caw_write_all(fd, "hi", 2, NULL);
    CHECK_EQ(await caw_event_wait(caw_serve_stopped()), 0);
    char byte;
    if (await caw_read(fd, &byte, 1) == 1)
        await caw_write_all(fd, "bye", 3, NULL);
}

static async void visit_and_stop(int port, caw_event *stop) {
    int clients[4];
    char text[8];
    for (int i = 0; i < 4; i++) {
        clients[i] = await caw_tcp_connect("127.0.0.1", port);
        CHECK_EQ(await caw_read(clients[i], text, sizeof text), 2);
    }
    caw_event_set(stop);
    for (int i = 0; i < 4; i++) {
        await caw_write(clients[i], "x", 1);
        CHECK_EQ(await caw_read(clients[i], text, sizeof text), 3);
        if (i == 0) /* the others are still being served */
            CHECK_EQ(await caw_tcp_connect("127.0.0.1", port), -ECONNREFUSED);
        caw_close(clients[i]);
    }
}

static async void drains(size_t loop_count) {
    home = caw_current_loop();
    greeted_elsewhere = 0;
    caw_event stop = {0};
    int listener = await caw_tcp_listen("127.0.0.1", 0), outcome = 1;
    caw_serve_options options = {
        .grace = CAW_FOREVER, .stop = &stop, .loop_count = loop_count, .closes_listener = true};
    CHECK_EQ(await caw_all(outcome = caw_serve(listener, greet_until_stopped, NULL, &options),
                           visit_and_stop(caw_local_port(listener), &stop)),
             0);
    CHECK(outcome == 0 && greeted_elsewhere == (loop_count ? 3 : 0) && !caw_serve_stopped());
}

static async void expect_end(int port) {
    int client = await caw_tcp_connect("127.0.0.1", port);
    CHECK_EQ(await caw_read(client, &(char){0}, 1), 0);
    caw_close(client);
}

static async void reports_errors(void) {
    home = caw_current_loop();
    errors = 0;
    int expected = -EBADF;
    caw_serve_options options = {.on_error = count_error};
    CHECK_EQ(await caw_serve(-1, greet_until_stopped, &expected, &options), -EBADF);
    CHECK_EQ(errors, 1);

    caw_loop *gone;
    CHECK_EQ(await caw_serve(-1, greet_until_stopped, NULL, &(caw_serve_options){.loops = &home}),
             -EINVAL);
    CHECK_EQ(caw_loop_start(&gone), 0);
    CHECK_EQ(await caw_loop_stop(gone), 0);
    options = (caw_serve_options){
        .on_error = count_error, .loops = &gone, .loop_count = 1, .closes_listener = true};
    expected = -EPIPE;
    int listener = await caw_tcp_listen("127.0.0.1", 0);
    CHECK_EQ(await caw_race(caw_serve(listener, greet_until_stopped, &expected, &options),
                            expect_end(caw_local_port(listener))),
             1);
    CHECK_EQ(errors, 2);
}

static async void peeks_and_prints(void) {
    int ends[2];
    make_sockets(ends);
    caw_stream *in = caw_stream_new(ends[0]), *out = caw_stream_new(ends[1]);
    caw_bytes seen;
    CHECK_EQ(await caw_stream_peek(in, 0, &seen), 0);
    CHECK_EQ(await caw_stream_printf(out, "%s=%d", "ab", 12), 0);
    CHECK_EQ(await caw_stream_flush(out), 0);
    CHECK(await caw_stream_peek(in, 2, &seen) == 5 && memcmp(seen.data, "ab=12", 5) == 0);
    CHECK_EQ(await caw_wait_for(MOMENT, caw_stream_peek(in, 6, &seen)), -ETIMEDOUT);
    caw_stream_consume(in, 3);
    CHECK_EQ(await caw_stream_printf(out, "%0*d", 1000, 7), 0);
    CHECK_EQ(await caw_stream_shutdown(out), 0);
    CHECK_EQ(await caw_stream_peek(in, 2000, &seen), -ENODATA);
    CHECK(seen.size == 1002 && memcmp(seen.data, "120", 3) == 0 && seen.data[1001] == '7');
    caw_stream_consume(in, seen.size);
    CHECK_EQ(await caw_stream_peek(in, 1, &seen), 0);
    caw_stream_free(in);
    caw_stream_free(out);
#ifdef __linux__ /* elsewhere a simulated descriptor holds a directory, which can be flushed */
    CHECK_EQ(await caw_fdatasync(ends[0]), is_simulated() ? -EBADF : -EINVAL);
#endif
    close_both(ends);
    FILE *file = tmpfile();
    CHECK_EQ(await caw_fdatasync(fileno(file)), 0);
    fclose(file);
}

static async void take_byte(caw_stream *stream) {
    caw_bytes seen;
    CHECK(await caw_stream_peek(stream, 1, &seen) > 0);
    caw_stream_consume(stream, 1);
}

static async void peekers_take_turns(void) {
    int ends[2];
    make_sockets(ends);
    caw_stream *stream = caw_stream_new(ends[0]);
    await caw_all(take_byte(stream), take_byte(stream), caw_write(ends[1], "ab", 2));
    caw_stream_free(stream);
    close_both(ends);
}

static jmp_buf failure;
static caw_event outlives_loop;

static void fail(void) {
    longjmp(failure, 1);
}

__attribute__((unused)) static async void fails_under_event(void) {
    caw_with_event(scope, &outlives_loop);
    await caw_join(caw_spawn(fail()));
}

static struct job {
    caw_channel(int) gate;
    caw_future has_begun;
    int result;
    atomic_int cleaned_up; /* the result that the cleanup saw */
} jobs[3];

static int work(struct job *job) {
    caw_future_resolve(&job->has_begun, 0);
    caw_channel_recv_blocking(job->gate, NULL);
    return 5;
}

static void clean_up(struct job *job) {
    job->cleaned_up = job->result;
}

static async int offload(caw_pool *pool, struct job *job) {
    return await caw_offload_or_abandon(pool, job->result = work(job), clean_up(job));
}

static async void abandons(void) {
    caw_pool *pool = caw_pool_new(1);
    caw_channel(int) gate = caw_shared_channel_new(int, 0);
    for (int i = 0; i < 3; i++)
        jobs[i] = (struct job){.gate = gate, .result = -1};
    int outcome = 0;
    await caw_race(outcome = offload(pool, &jobs[0]), caw_future_wait(&jobs[0].has_begun, NULL));
    CHECK(outcome == -ECANCELED && jobs[0].cleaned_up == 0);
    CHECK_EQ(await caw_wait_for(MOMENT, offload(pool, &jobs[1])), -ETIMEDOUT);
    CHECK_EQ(jobs[1].cleaned_up, -1);
    caw_channel_close(gate);
    CHECK_EQ(await offload(pool, &jobs[2]), 0);
    caw_pool_free(pool);
    CHECK(jobs[0].cleaned_up == 5 && jobs[2].result == 5 && jobs[2].cleaned_up == 0);
    caw_channel_free(gate);
}

int main(void) {
    SIMULATED_TOO(drains(0));
    SIMULATED_TOO(drains(4));
    SIMULATED_TOO(reports_errors());
    SIMULATED_TOO(peeks_and_prints());
    CHECK_EQ(caw_run(peekers_take_turns()), 0);
    CHECK_EQ(caw_run(abandons()), 0);
#if defined(__GLIBC__) && !defined(__SANITIZE_THREAD__)
    if (!setjmp(failure))
        caw_run(fails_under_event());
#endif
    caw_event_set(&outlives_loop);
}
