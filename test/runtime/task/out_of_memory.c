// Fails the Nth allocation, for every N, in programs that check every result. Each run ends with an
// error code and nothing leaked, or with the panic for a callee's frame.
// RUN: %build %asan %s -o %t && %t
#include <unistd.h>

#include "cases.h"

#if CAW__POSIX
#include <sys/wait.h>
#endif

#include <cawait.h>

enum { SUCCEEDED = 10, GAVE_ENOMEM, PANICKED, JOBS = 10 };

static int entered;

void caw_panic(const char *message) {
    CHECK(strcmp(message, "out of memory for a coroutine's frame") == 0);
    _exit(PANICKED);
}

static async int fetch(int seconds) {
    entered++;
    defer await caw_sleep(10 * CAW_MS);
    int result = await caw_sleep(seconds * CAW_SEC);
    return result < 0 ? result : seconds;
}

/* A combinator starts all of its calls or none. */
static int all_or_none(int result, int calls) {
    CHECK_EQ(entered, result == -ENOMEM ? 0 : calls);
    entered = 0;
    return result;
}

static async int cancels(void) {
    {
        caw_with_group(group);
        for (int i = 1; i <= 3; i++)
            if (caw_group_spawn(&group, fetch(i)) < 0)
                return -ENOMEM;
        CHECK_EQ(await caw_sleep(1500 * CAW_MS), 0);
        caw_group_cancel(&group);
        CHECK_EQ(await caw_group_wait(&group), 0);
    }
    caw_with_timeout(limit, 250 * CAW_MS);
    CHECK_EQ(await fetch(1), -ECANCELED);
    return 0;
}

static async generator(int) void ticks(void) {
    defer await caw_sleep(5 * CAW_MS);
    for (int i = 1; await caw_sleep(100 * CAW_MS) == 0; i++)
        yield(i);
}

static async int combines(void) {
    caw_coro *jobs[JOBS];
    int results[JOBS], result = 0, slow = 0, quick = 0;
    for (int i = 0; i < 3; i++)
        jobs[i] = caw_new(results[i] = fetch(3 - i));
    await_foreach (size_t i, result = caw_as_completed(jobs, 3))
        CHECK_EQ(results[i], 3 - i);
    if (all_or_none(result, 3))
        return result;

    for (int i = 0; i < JOBS; i++)
        jobs[i] = caw_new(results[i] = fetch(2));
    if ((result = all_or_none(await caw_gather(jobs, JOBS), JOBS)))
        return result;
    if ((result = all_or_none(await caw_race(slow = fetch(9), quick = fetch(1)), 2)) < 0)
        return result;
    CHECK(result == 1 && quick == 1 && slow == -ECANCELED);
    if ((result = all_or_none(await caw_wait_for(500 * CAW_MS, fetch(9)), 1)) != -ETIMEDOUT)
        return result;

    int inner = 0;
    result = await caw_wait_for(CAW_FOREVER, inner = caw_all(fetch(1), fetch(2)));
    if ((result = all_or_none(result ? result : inner, 2)))
        return result;

    caw_agen(int) source = caw_new(ticks());
    if (!source)
        return -ENOMEM;
    defer await caw_agen_close(source);
    CHECK_EQ(await caw_agen_next(source, NULL), 1);
    return 0;
}

static caw_mutex lock;

static async void locker(void) {
    CHECK_EQ(await caw_mutex_lock(&lock), 0);
    defer caw_mutex_unlock(&lock);
    await fetch(1);
}

static async void produce(caw_channel(int) channel) {
    defer caw_channel_close(channel);
    for (int i = 1; i <= 10; i++)
        CHECK_EQ(await caw_channel_send(channel, &i), 0);
}

static async int consume(caw_channel(int) channel) {
    int sum = 0;
    for (int item = 0; await caw_channel_recv(channel, &item) == 0;)
        sum += item;
    return sum;
}

#if CAW__HAS_IO
static int square(int n) {
    return n * n;
}

static async int offloads(void) {
    caw_pool *pool = caw_pool_new(3);
    if (!pool)
        return -ENOMEM;
    defer caw_pool_free(pool);
    caw_coro *jobs[JOBS];
    int squares[JOBS], results[JOBS];
    for (int i = 0; i < JOBS; i++)
        jobs[i] = caw_new(results[i] = caw_offload(pool, squares[i] = square(i)));
    int result = await caw_gather(jobs, JOBS);
    for (int i = 0; i < JOBS && !result; i++) {
        result = results[i];
        CHECK(result || squares[i] == i * i);
    }
    return result;
}
#endif

static async int synchronises(void) {
    caw_future answer = {0};
    caw_task *timer = caw_spawn_after(CAW_SEC, caw_future_resolve(&answer, 42));
    if (!timer)
        return -ENOMEM;
    CHECK_EQ(await caw_future_wait(&answer, NULL), 0);
    CHECK_EQ(await caw_join(timer), 0);
    int result = all_or_none(await caw_all(locker(), locker()), 2), sum = 0;
    if (result)
        return result;

    caw_channel(int) channel = caw_channel_new(int, 2);
    if (!channel)
        return -ENOMEM;
    defer caw_channel_free(channel);
    if ((result = await caw_all(produce(channel), sum = consume(channel))))
        return result;
    CHECK_EQ(sum, 55);
#if CAW__HAS_IO
    result = await offloads();
#endif
    return result;
}

static async int has_locals(void) {
    static caw_local key;
    if (caw_local_set(&key, &key) < 0 || caw_task_set_name(caw_current_task(), "name") < 0)
        return -ENOMEM;
    int result = all_or_none(await caw_all(fetch(1), fetch(1), fetch(1)), 3);
    return result ? result : await caw_join(caw_spawn(fetch(1)));
}

typedef async int program(void);

static int run_failing(program *run, long failing) {
    int result = 0;
    entered = 0;
    blocks.made = 0;
    blocks.failing = failing;
    int error = caw_run(result = run());
    check_no_block_is_left();
    CHECK_EQ(error ? error : result, blocks.made >= failing ? -ENOMEM : 0);
    return error || result ? GAVE_ENOMEM : SUCCEEDED;
}

/* Only a child process can panic and leave the test to go on. */
static int outcome_of(program *run, long failing) {
#if CAW__POSIX
    int status = 0;
    pid_t child = fork();
    if (!child)
        _exit(run_failing(run, failing));
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
#else
    return run_failing(run, failing);
#endif
}

static void fail_each_allocation(program *run, long most_panics) {
    long failing = 1, panics = 0;
    for (int outcome = 0; (outcome = outcome_of(run, failing)) != SUCCEEDED; failing++) {
        CHECK(outcome == GAVE_ENOMEM || outcome == PANICKED);
        panics += outcome == PANICKED;
    }
    printf("%ld allocations, %ld panics\n", failing - 1, panics);
    fflush(stdout);
    CHECK(failing > 3 && panics <= most_panics);
}

int main(void) {
    count_blocks();
    CHECK_EQ(caw_set_clock("virtual"), 0);
    fail_each_allocation(cancels, 0);
    if (CAW__POSIX)
        fail_each_allocation(combines, 1); /* the frame of caw_as_completed */
    fail_each_allocation(synchronises, 0);
    fail_each_allocation(has_locals, 0);
}
