/* cawait inside libuv's loop: a task sets a libuv timer, which writes to it through a socket.
 * Build it with `cawait cc in_libuv.c -luv`. */
#include <stdio.h>
#include <sys/socket.h>
#include <uv.h>
#include <cawait.h> /* last, since uv.h uses the name async */

/* The bridge: step whenever our descriptor is readable or our timeout has passed, and renew that
 * timeout just before libuv sleeps. */
static uv_poll_t readable;
static uv_timer_t due;
static uv_prepare_t before_sleep;

static void step(void) {
    if (!caw_loop_step())
        uv_stop(uv_default_loop());
}

static void on_readable(uv_poll_t *handle, int status, int events) {
    (void)handle, (void)status, (void)events;
    step();
}

static void on_due(uv_timer_t *handle) {
    (void)handle;
    step();
}

static void on_before_sleep(uv_prepare_t *handle) {
    (void)handle;
    caw_ns timeout = caw_loop_timeout();
    if (timeout == CAW_FOREVER)
        uv_timer_stop(&due);
    else
        uv_timer_start(&due, on_due, (uint64_t)((timeout + CAW_MS - 1) / CAW_MS), 0);
}

static void bridge(uv_loop_t *loop) {
    uv_poll_init(loop, &readable, caw_loop_fd());
    uv_poll_start(&readable, UV_READABLE, on_readable);
    uv_timer_init(loop, &due);
    uv_prepare_init(loop, &before_sleep);
    uv_prepare_start(&before_sleep, on_before_sleep);
}

/* The program: one half for each loop. */
static int ends[2];
static uv_timer_t ticker;

static void on_tick(uv_timer_t *handle) {
    static char digit = '0';
    (void)handle;
    printf("libuv sends %c\n", ++digit);
    send(ends[0], &digit, 1, 0);
}

static async void converse(void) {
    for (char digit = 0; digit != '3';) {
        uv_timer_start(&ticker, on_tick, 30, 0);
        if (await caw_read(ends[1], &digit, 1) <= 0 || await caw_sleep(10 * CAW_MS) < 0)
            return;
        printf("cawait got %c\n", digit);
    }
}

static void close_handle(uv_handle_t *handle, void *unused) {
    (void)unused;
    uv_close(handle, NULL);
}

int main(void) {
    uv_loop_t *loop = uv_default_loop();
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0 || caw_loop_open() < 0)
        return 1;
    bridge(loop);
    uv_timer_init(loop, &ticker);
    caw_detach(caw_spawn(converse()));
    uv_run(loop, UV_RUN_DEFAULT);

    uv_walk(loop, close_handle, NULL);
    uv_run(loop, UV_RUN_DEFAULT);
    caw_loop_close();
    return uv_loop_close(loop) == 0 ? 0 : 1;
}
