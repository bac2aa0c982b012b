// Timers fire in order of deadline and then in the order set, never early, and on the virtual clock
// at their very nanosecond. The loop is driven from outside, as a host loop would.
// RUN: %build %asan %s -o %t && %t
#include <cawait/runtime.h>

#include "check.h"
#include "random.h"

#if CAW__POSIX
#include <poll.h>
#else
#include <unistd.h>
#endif

enum { PROBES = 500 };

static struct probe {
    caw_timer timer;
    caw_ns deadline;
    long order;
    bool is_set;
} probes[PROBES];

static uint64_t seed = 1;
static long set_so_far, restarts_left, pending;
static caw_ns last_deadline;
static long last_order;
static bool is_virtual;

static void fire(caw_timer *timer);

static void set(struct probe *probe) {
    int bits = next_random(&seed) % (is_virtual ? 56 : 23);
    caw_ns random = (caw_ns)next_random(&seed) << 31 | next_random(&seed);
    caw_ns delay = next_random(&seed) % 2 ? random % ((caw_ns)1 << bits) : (caw_ns)1 << bits / 4;
    pending += !probe->is_set;
    caw_timer_stop(&probe->timer);
    probe->deadline = caw_now() + delay;
    probe->order = ++set_so_far;
    probe->is_set = true;
    caw_timer_start(&probe->timer, delay, fire);
}

static void fire(caw_timer *timer) {
    struct probe *probe = caw_container_of(timer, struct probe, timer);
    CHECK(probe->is_set);
    CHECK(is_virtual ? caw_now() == probe->deadline : caw_now() >= probe->deadline);
    CHECK(timer->deadline > last_deadline ||
          (timer->deadline == last_deadline && probe->order > last_order));
    last_deadline = timer->deadline;
    last_order = probe->order;
    probe->is_set = false;
    pending--;
    for (int i = 0; i < 2 && restarts_left > 0; i++, restarts_left--)
        set(&probes[next_random(&seed) % PROBES]);
}

static void sleep_as_host(int milliseconds) {
#if CAW__POSIX
    struct pollfd watched = {.fd = caw_loop_fd(), .events = POLLIN};
    CHECK(poll(&watched, 1, milliseconds) >= 0);
#else
    if (milliseconds)
        CHECK_EQ(usleep((unsigned)milliseconds * 1000), 0);
#endif
}

static void run(const char *clock, long restarts) {
    is_virtual = clock[0] == 'v';
    restarts_left = restarts;
    last_deadline = -1;
    CHECK_EQ(caw_set_clock(clock), 0);
    CHECK_EQ(caw_loop_open(), 0);
    CHECK_EQ(caw_loop_timeout(), CAW_FOREVER);
    for (int i = 0; i < PROBES; i++)
        set(&probes[i]);
    while (pending) {
        caw_ns timeout = caw_loop_timeout();
        CHECK(is_virtual ? timeout == 0 : timeout < CAW_SEC);
        sleep_as_host((int)((timeout + CAW_MS - 1) / CAW_MS));
        CHECK(!caw_loop_step());
    }
    caw_loop_close();
}

int main(void) {
    CHECK_EQ(caw_set_clock("sundial"), -EINVAL);
    CHECK_EQ(caw_set_backend("abacus"), -EINVAL);
    CHECK(!caw_backend_name());
    for (int i = 0; i < 10; i++)
        run("virtual", 1500);
    run("real", 1000);
}
