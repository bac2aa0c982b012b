/* Serving a listener.
 *
 * The caller's cancellation must stop the accepting at once, but reach the handlers only after the
 * grace. So two calls run side by side: one accepts, and one holds the handlers' group under a
 * shield. */
#include <cawait/core.h>

#if CAW__HAS_IO
#include <errno.h>

#include <cawait.h>

/* A connection that cannot be accepted stays queued, so trying again at once would spin. */
#define SHORTAGE_PAUSE (25 * CAW_MS)

struct server {
    int listener;
    caw_handler handler;
    void *context;
    caw_serve_options options;
    caw_group *handlers;
    caw_semaphore places; /* used only with a limit */
    caw_event done_accepting;
};

static void release_place(struct server *server) {
    if (server->options.limit)
        caw_semaphore_release(&server->places);
}

static async void serve_connection(struct server *server, int fd) {
    await caw_coro_await(caw_new(server->handler(fd, server->context)));
    caw_close(fd);
    release_place(server);
}

static async int accept_one(struct server *server) {
    int error = server->options.limit ? await caw_semaphore_acquire(&server->places) : 0;
    if (error)
        return error;
    int fd = await caw_accept(server->listener);
    error = fd < 0 ? fd : caw_group_spawn(server->handlers, serve_connection(server, fd));
    if (error >= 0)
        return 0;
    if (fd >= 0)
        caw_close(fd);
    release_place(server);
    return error;
}

static async int accept_all(struct server *server) {
    int error = 0;
    while (!error) {
        error = await accept_one(server);
        if (error == -EMFILE || error == -ENFILE || error == -ENOBUFS || error == -ENOMEM)
            error = await caw_sleep(SHORTAGE_PAUSE);
    }
    return error;
}

static async int accept_until_stopped(struct server *server) {
    int error = -ENOMEM, stopped = -ENOMEM;
    await caw_race(stopped = caw_event_wait(server->options.stop), error = accept_all(server));
    caw_event_set(server->options.stop);
    caw_event_set(&server->done_accepting);
    return stopped == 0 ? 0 : error;
}

static async void hold_handlers(struct server *server) {
    caw_with_shield();
    caw_with_group(handlers);
    server->handlers = &handlers;
    await caw_event_wait(&server->done_accepting);
    caw_with_timeout(grace, server->options.grace);
    await caw_group_wait(&handlers);
}

async int caw_serve(int listener, caw_handler handler, void *context,
                    const caw_serve_options *options) {
    if (!handler)
        return -EINVAL;
    caw_event own_stop = {0};
    struct server server = {.listener = listener, .handler = handler, .context = context};
    if (options)
        server.options = *options;
    if (!server.options.stop)
        server.options.stop = &own_stop;
    caw_semaphore_init(&server.places, server.options.limit);
    int error = -ENOMEM;
    await caw_all(hold_handlers(&server), error = accept_until_stopped(&server));
    caw_event_set(server.options.stop);
    return error;
}
#endif
