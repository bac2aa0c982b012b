// Files, standard input, signals and subprocesses.
// It needs a real kernel: under qemu, posix_spawn reports no failure of the child's.
// REQUIRES: unemulated
// RUN: %build %asan %s -o %t && rm -rf %t.dir && mkdir %t.dir && cd %t.dir && %t
// RUN: %build %tsan %s -o %t.tsan && %t.tsan threads
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include "io.h"
#include <cawait.h>

#define COMMAND(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { BIG = 1 << 20 };
static char big[BIG], back[BIG + 1];
static const char *self;

static async size_t read_to_end(int fd) {
    size_t got = 0;
    for (ssize_t count; (count = await caw_read(fd, back + got, BIG + 1 - got)) != 0;) {
        CHECK(count > 0);
        got += (size_t)count;
    }
    back[got] = '\0';
    return got;
}

static async void files(void) {
    CHECK_EQ(await caw_open("missing", O_RDONLY, 0), -ENOENT);
    int fd = await caw_open("data", O_RDWR | O_CREAT | O_TRUNC, 0600);
    CHECK(closes_on_exec(fd) && !(fcntl(fd, F_GETFL) & O_NONBLOCK));
    struct iovec parts[] = {{big + 10, 20}, {big + 30, BIG - 40}};
    size_t written;
    await caw_all(caw_write(fd, big, 10), caw_writev_all(fd, parts, 2, &written),
                  caw_write_all(fd, big + BIG - 10, 10, NULL));
    CHECK_EQ(written, BIG - 20);
    CHECK_EQ(await caw_fsync(fd), 0);
    CHECK_EQ(posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED), 0);
    CHECK_EQ(await caw_pread(fd, back, 100, BIG - 40), 40);
    check_bytes(back, BIG - 40, 40);
    CHECK_EQ(await caw_pread(fd, back, 100, BIG), 0);
    CHECK_EQ(await caw_pread(fd, back, 100, -1), -EINVAL);
    lseek(fd, 0, SEEK_SET);
    CHECK_EQ(await read_to_end(fd), BIG);
    CHECK(memcmp(big, back, BIG) == 0);
    CHECK_EQ(await caw_pwrite(fd, "far", 3, (int64_t)5 << 30), 3);
    CHECK_EQ(await caw_pread(fd, back, 9, (int64_t)5 << 30), 3);
    CHECK_EQ(lseek(fd, 0, SEEK_CUR), BIG);
    CHECK_EQ(await caw_readable(fd), 0);
    CHECK_EQ(caw_close(fd), 0);
    CHECK_EQ(await caw_fsync(fd), -EBADF);
    fd = await caw_open("data", O_RDONLY, 0);
    CHECK_EQ(await caw_write_all(fd, "x", 1, &written), -EBADF);
    CHECK_EQ(written, 0);
    caw_close(fd);
    unlink("data");
    fd = await caw_open(".", O_RDONLY, 0);
    CHECK_EQ(await caw_read(fd, back, 1), -EISDIR);
    caw_close(fd);
}

/* With every thread of the pool held, as by a slow disk, file calls wait and the loop does not. */
static async void slow_files(void) {
    enum { HOLDERS = 200 };
    static sem_t gate;
    sem_init(&gate, 0, 0);
    int fd = await caw_open("slow", O_RDWR | O_CREAT | O_TRUNC, 0600);
    caw_with_group(holders);
    for (int i = 0; i < HOLDERS; i++)
        caw_group_spawn(&holders, caw_offload(NULL, sem_wait(&gate)));
    await caw_sleep(MOMENT);
    CHECK_EQ(await caw_wait_for(MOMENT, caw_write(fd, "lost", 4)), -ETIMEDOUT);
    CHECK_EQ(await caw_wait_for(MOMENT, caw_open("never", O_RDWR | O_CREAT, 0600)), -ETIMEDOUT);

    ssize_t first, second;
    caw_task *writers =
        caw_spawn(caw_all(first = caw_write(fd, "first", 5), second = caw_write(fd, "second", 6)));
    await caw_sleep(MOMENT);
    CHECK_EQ(caw_close(fd), 0);
    CHECK_EQ(caw_close(fd), -EBADF);
    int other = open("other", O_RDWR | O_CREAT | O_TRUNC, 0600);
    for (int i = 0; i < HOLDERS; i++)
        sem_post(&gate);
    await caw_join(writers);
    CHECK(first == 5 && second == -EBADF);
    struct stat status;
    CHECK(fstat(other, &status) == 0 && status.st_size == 0);
    CHECK(stat("slow", &status) == 0 && status.st_size == 5);
    CHECK(access("never", F_OK) < 0);
    close(other);
}

static async void write_named_pipe(void) {
    int fd = await caw_open("fifo", O_WRONLY, 0);
    CHECK_EQ(await caw_write_all(fd, "piped", 5, NULL), 0);
    caw_close(fd);
}

static async void named_pipes(void) {
    CHECK_EQ(mkfifo("fifo", 0600), 0);
    CHECK_EQ(await caw_wait_for(MOMENT, caw_open("fifo", O_WRONLY, 0)), -ETIMEDOUT);
    caw_task *writer = caw_spawn_after(MOMENT, write_named_pipe());
    int fd = await caw_open("fifo", O_RDONLY, 0);
    CHECK_EQ(await read_to_end(fd), 5);
    await caw_join(writer);
    caw_close(fd);
    unlink("fifo");
}

static async void signals(void) {
    int results[3];
    await caw_all(results[0] = caw_signal_wait(SIGUSR1), results[1] = caw_signal_wait(SIGUSR1),
                  results[2] = caw_signal_release(SIGUSR1), raise(SIGUSR1));
    CHECK(results[0] == 0 && results[1] == 0 && results[2] == -EBUSY);
    CHECK_EQ(await caw_wait_for(MOMENT, caw_signal_wait(SIGUSR1)), -ETIMEDOUT);
    for (int i = 0; i < 1000; i++)
        raise(SIGUSR1);
    CHECK_EQ(await caw_wait_for(0, caw_signal_wait(SIGUSR1)), -ETIMEDOUT);
    CHECK_EQ(await caw_signal_wait(SIGUSR1), 0);
    CHECK_EQ(await caw_wait_for(MOMENT, caw_signal_wait(SIGUSR1)), -ETIMEDOUT);
    CHECK_EQ(caw_signal_release(SIGUSR1), 0);
    CHECK(signal(SIGUSR1, SIG_DFL) == SIG_DFL);
    CHECK_EQ(await caw_signal_wait(SIGKILL), -EINVAL);
    CHECK_EQ(await caw_signal_wait(SIGSEGV), -EINVAL);
    CHECK_EQ(caw_signal_watch(0), -EINVAL);
    CHECK_EQ(caw_signal_watch(NSIG), -EINVAL);
}

static async void announce_soon(caw_future *waiting) {
    await caw_sleep(MOMENT);
    caw_future_resolve(waiting, 0);
}

static void *wait_in_thread(void *waiting) {
    int status = 1;
    CHECK_EQ(caw_run(caw_all(status = caw_signal_wait(SIGUSR2), announce_soon(waiting))), 0);
    CHECK_EQ(status, 0);
    return NULL;
}

static async void signals_reach_every_loop(void) {
    caw_future waiting[2] = {0};
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        CHECK_EQ(pthread_create(&threads[i], NULL, wait_in_thread, &waiting[i]), 0);
        await caw_future_wait(&waiting[i], NULL);
    }
    raise(SIGUSR2);
    for (int i = 0; i < 2; i++)
        CHECK_EQ(await caw_offload(NULL, pthread_join(threads[i], NULL)), 0);
    CHECK_EQ(caw_signal_release(SIGUSR2), 0);
}

/* Leaves the child's output in `back`. */
static async int run(const char *const *argv, caw_process_options options) {
    caw_process child;
    options.out = CAW_PIPE;
    CHECK_EQ(caw_process_start(&child, argv, &options), 0);
    CHECK(closes_on_exec(child.out));
    await read_to_end(child.out);
    int status = await caw_process_wait(&child);
    CHECK_EQ(caw_process_kill(&child, SIGTERM), -ESRCH);
    CHECK_EQ(await caw_process_close(&child), status);
    return status;
}

static async void feed(caw_process *child) {
    CHECK_EQ(await caw_write_all(child->in, big, BIG, NULL), 0);
    caw_close(child->in);
    child->in = -1;
}

static async void process_output(void) {
    caw_process_options plain = {0};
    CHECK_EQ(await run(COMMAND("echo", "$HOME; `date` *"), plain), 0);
    CHECK(strcmp(back, "$HOME; `date` *\n") == 0);
    caw_process_options full = {.in = CAW_DEV_NULL,
                                .err = CAW_TO_STDOUT,
                                .directory = "/",
                                .environment = COMMAND("WORD=hi")};
    CHECK_EQ(await run(COMMAND("sh", "-c", "read x; echo $WORD $PWD $HOME >&2; exit 7"), full), 7);
    CHECK(strcmp(back, "hi /\n") == 0);

    sigset_t blocked, before;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGHUP);
    sigprocmask(SIG_BLOCK, &blocked, &before);
    signal(SIGPIPE, SIG_IGN);
    CHECK_EQ(await run(COMMAND("sh", "-c", "kill -HUP $$"), plain), CAW_SIGNALED + SIGHUP);
    CHECK_EQ(await run(COMMAND("sh", "-c", "kill -PIPE $$"), plain), CAW_SIGNALED + SIGPIPE);
    signal(SIGPIPE, SIG_DFL);
    sigprocmask(SIG_SETMASK, &before, NULL);

    caw_process cat;
    caw_process_options piped = {.in = CAW_PIPE, .out = CAW_PIPE, .err = CAW_PIPE};
    CHECK_EQ(caw_process_start(&cat, COMMAND("cat"), &piped), 0);
    size_t size;
    await caw_all(feed(&cat), size = read_to_end(cat.out));
    CHECK(size == BIG && memcmp(big, back, BIG) == 0);
    CHECK_EQ(await read_to_end(cat.err), 0);
    CHECK_EQ(await caw_process_wait(&cat), 0);
    CHECK_EQ(await caw_process_close(&cat), 0);
}

/* Where posix_spawn cannot change the directory, these go through fork. */
static async void process_elsewhere(void) {
    caw_process child;
    caw_process_options options = {.directory = "missing"};
    CHECK_EQ(caw_process_start(&child, COMMAND("true"), &options), -ENOENT);
    options = (caw_process_options){.directory = "/", .environment = COMMAND("PATH=/missing")};
    CHECK_EQ(caw_process_start(&child, COMMAND("no such program"), &options), -ENOENT);
    CHECK_EQ(caw_process_start(&child, COMMAND("./dev/null"), &options), -EACCES);
    CHECK(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);

    signal(SIGPIPE, SIG_IGN);
    CHECK_EQ(await run(COMMAND("sh", "-c", "kill -PIPE $$"), options), CAW_SIGNALED + SIGPIPE);
    signal(SIGPIPE, SIG_DFL);
    options.own_group = true;
    CHECK_EQ(caw_process_start(&child, COMMAND("sleep", "60"), &options), 0);
    CHECK_EQ(getpgid(child.pid), child.pid);
    CHECK_EQ(await caw_process_close(&child), CAW_SIGNALED + SIGKILL);
}

static async void process_endings(void) {
    caw_process child;
    caw_process_options piped = {.in = CAW_PIPE, .out = CAW_PIPE, .own_group = true};
    CHECK_EQ(caw_process_start(&child, COMMAND("./no such program"), &piped), -ENOENT);
    CHECK_EQ(caw_process_kill(&child, SIGTERM), -ESRCH);
    CHECK_EQ(await caw_process_close(&child), -ECHILD);
    CHECK_EQ(
        caw_process_start(&child, COMMAND("true"), &(caw_process_options){.in = CAW_USE_FD(-1)}),
        -EBADF);
    CHECK_EQ(caw_process_start(&child, (const char *[]){NULL}, NULL), -EINVAL);

    /* The pipe ends only when the grandchild has gone too. */
    CHECK_EQ(caw_process_start(&child, COMMAND("sh", "-c", "sleep 60 & echo; wait"), &piped), 0);
    CHECK_EQ(await caw_read(child.out, back, 1), 1);
    CHECK_EQ(await caw_wait_for(MOMENT, caw_process_wait(&child)), -ETIMEDOUT);
    int first, second;
    await caw_all(first = caw_process_wait(&child), second = caw_process_wait(&child),
                  caw_process_kill(&child, SIGTERM));
    CHECK(first == CAW_SIGNALED + SIGTERM && second == first);
    CHECK_EQ(await caw_wait_for(30 * CAW_SEC, read_to_end(child.out)), 0);
    await caw_process_close(&child);

    CHECK_EQ(caw_process_start(&child, COMMAND("sleep", "60"), NULL), 0);
    await caw_all(first = caw_process_wait(&child),
                  caw_wait_for(0, second = caw_process_close(&child)));
    CHECK(first == CAW_SIGNALED + SIGKILL && second == first);
    CHECK_EQ(await caw_process_close(&child), first);
    CHECK(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
}

static async void standard_input(void) {
    char backend[32];
    snprintf(backend, sizeof backend, "CAW_BACKEND=%s", caw_backend_name());
    caw_process_options options = {.in = CAW_DEV_NULL, .environment = COMMAND(backend)};
    CHECK_EQ(await run(COMMAND(self, "count"), options), 0);
    CHECK(strcmp(back, "0") == 0);

    int file = open("input", O_RDWR | O_CREAT, 0600), ends[2];
    CHECK_EQ(pwrite(file, big, 70000, 0), 70000);
    options.in = CAW_USE_FD(file);
    CHECK_EQ(await run(COMMAND(self, "count"), options), 0);
    CHECK(strcmp(back, "70000") == 0);
    close(file);

    CHECK_EQ(caw_pipe(ends), 0);
    options.in = CAW_USE_FD(ends[0]);
    CHECK_EQ(await run(COMMAND(self, "race"), options), 1);
    CHECK(!(fcntl(ends[0], F_GETFL) & O_NONBLOCK));
    close_both(ends);
}

static async int child_main(const char *role) {
    if (strcmp(role, "race") == 0)
        return await caw_race(caw_read(STDIN_FILENO, back, 1), caw_sleep(MOMENT));
    printf("%zu", await read_to_end(STDIN_FILENO));
    return 0;
}

int main(int argc, char **argv) {
    self = argv[0];
    if (argc > 1 && strcmp(argv[1], "threads") != 0) {
        int status = 9;
        caw_run(status = child_main(argv[1]));
        return status;
    }
    fill_bytes(big, 0, BIG);
    ON_EACH_BACKEND(files());
    ON_EACH_BACKEND(signals_reach_every_loop());
    if (argc > 1)
        return 0;
    ON_EACH_BACKEND(slow_files());
    ON_EACH_BACKEND(named_pipes());
    ON_EACH_BACKEND(signals());
    ON_EACH_BACKEND(process_output());
    ON_EACH_BACKEND(process_elsewhere());
    ON_EACH_BACKEND(process_endings());
    ON_EACH_BACKEND(standard_input());
}
