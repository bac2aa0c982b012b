/* An echo server on every core: a loop per thread, each with a listener of its own on one port.
 * Run it with `cawait run echo_threads.c [PORT [THREADS]]`, and end it with Ctrl-C. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <cawait.h>

enum { MOST_THREADS = 256 };

struct worker {
    pthread_t thread;
    int listener;
    long served;
};

/* Unlike an event, a future may be shared between loops. */
static caw_future stop;

static async void echo(int fd, void *context) {
    struct worker *worker = context;
    worker->served++;
    char buf[4096];
    for (ssize_t n; (n = await caw_read(fd, buf, sizeof buf)) > 0;)
        if (await caw_write_all(fd, buf, (size_t)n, NULL) < 0)
            return;
}

static void *work(void *argument) {
    struct worker *worker = argument;
    int error = caw_run(
        caw_race(caw_future_wait(&stop, NULL), caw_serve(worker->listener, echo, worker, NULL)));
    if (error)
        fprintf(stderr, "cannot start a loop: %s\n", strerror(-error));
    caw_close(worker->listener);
    return NULL;
}

/* Returns the port, or a negative errno. */
static async int start(struct worker *worker, int port) {
    caw_socket_options options = {.reuse_port = true};
    worker->listener = await caw_tcp_listen_with("127.0.0.1", port, &options);
    if (worker->listener < 0)
        return worker->listener;
    port = caw_local_port(worker->listener);
    int error = pthread_create(&worker->thread, NULL, work, worker);
    if (error)
        caw_close(worker->listener);
    return error ? -error : port;
}

async int main(int argc, char **argv) {
    static struct worker workers[MOST_THREADS];
    int port = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0, count = 0;
    long wanted = argc > 2 ? strtol(argv[2], NULL, 10) : sysconf(_SC_NPROCESSORS_ONLN);
    caw_signal_watch(SIGINT);
    while (count < wanted && count < MOST_THREADS &&
           (port = await start(&workers[count], port)) > 0)
        count++;
    if (port > 0) {
        printf("listening on port %d\n", port);
        fflush(stdout);
        await caw_signal_wait(SIGINT);
    } else {
        fprintf(stderr, "cannot start: %s\n", strerror(-port));
    }
    caw_future_resolve(&stop, 0);
    caw_with_shield();
    for (int i = 0; i < count; i++) {
        await caw_offload(NULL, pthread_join(workers[i].thread, NULL));
        printf("thread %d served %ld\n", i, workers[i].served);
    }
    return port > 0 ? 0 : 1;
}
