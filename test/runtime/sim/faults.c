/* The simulator's hosts and faults. Each case holds under every seed. */
// RUN: %build %asan %s -o %t && for seed in 1 2 3 4 5; do env CAW_SEED=$seed %t || exit; done
// RUN: env CAW_SEED=1 %t 2>&1 | FileCheck %s
// RUN: not %t deadlock 2>&1 | FileCheck %s --check-prefix=DEADLOCK
// RUN: %build %tsan %s -o %t && env CAW_SEED=6 CAW_TRACE=1 %t &>%t.first
// RUN: env CAW_SEED=6 CAW_TRACE=1 %t 2>&1 | diff - %t.first
// RUN: env CAW_SEED=7 CAW_TRACE=1 %t &>%t.other && not cmp -s %t.other %t.first
#include <cawait.h>
#include <cawait/sim.h>

#include "io.h"

enum { PORT = 80, TOTAL = 100000 };

static async void echo(int fd, void *context) {
    (void)context;
    char buf[512];
    for (ssize_t n; (n = await caw_read(fd, buf, sizeof buf)) > 0;)
        if (await caw_write_all(fd, buf, (size_t)n, NULL) < 0)
            return;
}

static async void run_server(size_t loops) {
    caw_sim_enter_host("server");
    int listener = await caw_tcp_listen(NULL, PORT);
    CHECK(listener >= 0);
    caw_serve_options options = {.loop_count = loops, .closes_listener = true};
    await caw_serve(listener, echo, NULL, &options);
}

static async int dial(void) {
    await caw_sim_settle();
    return await caw_tcp_connect("server", PORT);
}

static async void send_all(int fd) {
    static char bytes[TOTAL];
    fill_bytes(bytes, 0, TOTAL);
    CHECK_EQ(await caw_write_all(fd, bytes, TOTAL, NULL), 0);
    caw_shutdown(fd);
}

static async void receive_all(int fd) {
    char buf[700];
    size_t got = 0;
    for (ssize_t n; (n = await caw_read(fd, buf, sizeof buf)) > 0; got += (size_t)n)
        check_bytes(buf, got, (size_t)n);
    CHECK_EQ(got, TOTAL);
}

static async void streams_stay_whole(void) {
    caw_sim_set_faults(&(caw_sim_faults){.latency = CAW_MS, .short_transfer = 0.5});
    caw_with_group(group);
    caw_group_spawn(&group, run_server(2));
    for (int i = 0; i < 2; i++) {
        int fd = await dial();
        await caw_all(send_all(fd), receive_all(fd));
        caw_close(fd);
    }
    CHECK(caw_now() > 0);
}

static async ssize_t ping(int fd) {
    char byte = 'x';
    caw_with_timeout(limit, 10 * CAW_SEC);
    ssize_t count = await caw_write(fd, &byte, 1);
    return count < 0 ? count : await caw_read(fd, &byte, 1);
}

static async void partitions_and_crashes(void) {
    CHECK_EQ(await caw_tcp_connect("server", PORT), -ENXIO);
    caw_task *server = caw_spawn(run_server(0));
    int fd = await dial();
    CHECK_EQ(await caw_tcp_connect("127.0.0.1", PORT), -ECONNREFUSED);
    caw_sim_partition("server", NULL);
    CHECK_EQ(await ping(fd), -ECANCELED);
    CHECK_EQ(await caw_wait_for(CAW_SEC, caw_tcp_connect("server", PORT)), -ETIMEDOUT);
    CHECK_EQ(await caw_tcp_connect("server", PORT), -ETIMEDOUT);
    caw_sim_heal("main", "server");
    CHECK_EQ(await caw_read(fd, &(char){0}, 1), 1);

    caw_sim_crash("server");
    CHECK_EQ(await caw_read(fd, &(char){0}, 1), -ECONNRESET);
    CHECK_EQ(await caw_tcp_connect("server", PORT), -ECONNREFUSED);
    CHECK_EQ(await caw_join(server), 0);
    caw_close(fd);

    caw_detach(caw_spawn(run_server(0)));
    fd = await dial();
    CHECK_EQ(await ping(fd), 1);
    caw_sim_set_faults(&(caw_sim_faults){.reset = 1});
    CHECK_EQ(await ping(fd), -ECONNRESET);
    caw_close(fd);
}

static async void small_buffers(void) {
    caw_sim_set_faults(&(caw_sim_faults){.full_buffer = 1});
    int ends[2];
    CHECK_EQ(caw_pipe(ends), 0);
    CHECK(await caw_write(ends[1], (char[100]){0}, 100) <= 16);
    CHECK_EQ(await caw_wait_for(CAW_SEC, caw_writable(ends[1])), -ETIMEDOUT);
    close_both(ends);
}

static async void datagrams(void) {
    caw_sim_set_faults(&(caw_sim_faults){.lost = 0.2, .repeated = 0.2, .reordered = 0.2});
    int in = await caw_udp_bind("127.0.0.1", PORT, NULL);
    int out = await caw_udp_connect("127.0.0.1", PORT, NULL);
    for (int i = 0; i < 200; i++)
        CHECK_EQ(await caw_write(out, &i, sizeof i), sizeof i);
    int counts[200] = {0}, outcomes[3] = {0}, overtaken = 0;
    caw_with_timeout(limit, CAW_SEC);
    for (int number, last = 0; await caw_read(in, &number, sizeof number) > 0; last = number) {
        counts[number]++;
        overtaken += number < last;
    }
    for (int i = 0; i < 200; i++)
        outcomes[counts[i]]++;
    CHECK(outcomes[0] && outcomes[1] && outcomes[2] && overtaken);
    caw_close(in);
    caw_close(out);
}

static async int count_steps(void) {
    int steps = 0;
    while (await caw_sleep(CAW_SEC) == 0)
        steps++;
    return steps;
}

static async void cancels_and_allocations(void) {
    int steps = -1, failures = 0;
    caw_task *task = caw_spawn(steps = count_steps());
    caw_sim_cancel_within(task, 10);
    CHECK(await caw_join(task) == 0 && steps >= 0 && steps < 10);
    caw_sim_set_faults(&(caw_sim_faults){.no_memory = 0.5});
    for (int i = 0; i < 64; i++)
        failures += await caw_join(caw_spawn(caw_checkpoint())) == -ENOMEM;
    CHECK(failures > 0 && failures < 64);
}

static async void one_clock(void) {
    caw_loop *other;
    CHECK_EQ(caw_loop_start(&other), 0);
    CHECK_EQ(await caw_wait_for(2 * CAW_SEC, caw_on(other, caw_sleep(CAW_SEC))), 0);
    CHECK_EQ(await caw_wait_for(CAW_SEC, caw_on(other, caw_sleep(9 * CAW_SEC))), -ETIMEDOUT);
    CHECK_EQ(caw_now(), 2 * CAW_SEC);
    CHECK_EQ(await caw_loop_stop(other), 0);

    FILE *file = tmpfile();
    char text[4] = "";
    CHECK_EQ(await caw_write(fileno(file), "abc", 3), 3);
    CHECK(await caw_pread(fileno(file), text, 3, 0) == 3 && strcmp(text, "abc") == 0);
    fclose(file);
}

static uint64_t draw(void) {
    return caw_sim_random(0);
}

static void append_digit(int *number, int digit) {
    *number = 10 * *number + digit;
}

static void run_inner_loop(bool *is_done) {
    *is_done = caw_run(caw_sleep(CAW_SEC)) == 0;
}

static async void threads_as_in_life(void) {
    caw_loop *other;
    CHECK_EQ(caw_loop_start(&other), 0);
    uint64_t theirs = 0, ours[2] = {draw(), draw()};
    await caw_on(other, theirs = draw());
    CHECK(theirs != ours[0] && theirs != ours[1]);
    await caw_loop_stop(other);

    bool is_done = false;
    caw_task *offload = caw_spawn(caw_offload(NULL, run_inner_loop(&is_done)));
    while (!is_done)
        await caw_checkpoint();
    await caw_join(offload);

    caw_pool *pool = caw_pool_new(1);
    int number = 0;
    caw_task *calls[3];
    for (int i = 0; i < 3; i++) {
        calls[i] = caw_spawn(caw_offload(pool, append_digit(&number, i + 1)));
        await caw_sim_settle();
    }
    for (int i = 0; i < 3; i++)
        await caw_join(calls[i]);
    CHECK_EQ(number, 123);
    caw_pool_free(pool);
}

static async void refusals(void) {
    // CHECK: output
    CHECK_EQ(await caw_write_all(STDOUT_FILENO, "output\n", 7, NULL), 0);
    // CHECK: cawait: a subprocess cannot be simulated
    caw_process process;
    CHECK_EQ(caw_process_start(&process, (const char *[]){"true", NULL}, NULL), -ENOTSUP);
    // CHECK: cawait: descriptor {{[0-9]+}}, which cawait has not opened, cannot be simulated
    int ends[2];
    make_sockets(ends);
    CHECK_EQ(await caw_read(ends[0], &(char){0}, 1), -ENOTSUP);
    close_both(ends);
}

// DEADLOCK: deadlock: every task is waiting
// DEADLOCK: waits for event
// DEADLOCK-NEXT: at deadlock
static async void deadlock(void) {
    await caw_event_wait(&(caw_event){0});
}

int main(int argc, char **argv) {
    (void)argv;
    CHECK_EQ(caw_set_backend("sim"), 0);
    if (argc > 1)
        return caw_run(deadlock());
    CHECK_EQ(caw_run(streams_stay_whole()), 0);
    CHECK_EQ(caw_run(partitions_and_crashes()), 0);
    CHECK_EQ(caw_run(small_buffers()), 0);
    CHECK_EQ(caw_run(datagrams()), 0);
    CHECK_EQ(caw_run(cancels_and_allocations()), 0);
    CHECK_EQ(caw_run(one_clock()), 0);
    CHECK_EQ(caw_run(threads_as_in_life()), 0);
    CHECK_EQ(caw_run(refusals()), 0);
}
