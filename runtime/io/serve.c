/* Serving a listener.
 *
 * The caller's cancellation must stop the accepting at once, but reach the handlers only after the
 * grace. So two calls run side by side: one accepts, and one holds the handlers' group under a
 * shield. */
#include <cawait/core.h>

#if CAW__HAS_IO
#include <errno.h>
#include <stdlib.h>

#include <cawait.h>

/* A connection that cannot be accepted stays queued, so trying again at once would spin. */
#define SHORTAGE_PAUSE (25 * CAW_MS)

/* A loop that gets connections. An event serves one loop, so each has a stop of its own. */
struct branch {
    caw_loop *loop; /* NULL for the caller's */
    caw_event stop;
};

struct server {
    int listener;
    caw_handler handler;
    void *context;
    caw_serve_options options;
    caw_group *handlers;
    caw_semaphore places; /* used only with a limit */
    caw_event has_group, done_accepting;
    struct branch *branches;
    size_t next_branch;
};

static caw_local stop_event;

caw_event *caw_serve_stopped(void) {
    return caw_local_get(&stop_event);
}

static void report(const struct server *server, int error) {
    if (error && error != -ECANCELED && server->options.on_error)
        server->options.on_error(error, server->context);
}

static void end_connection(struct server *server, int error) {
    report(server, error);
    if (server->options.limit)
        caw_semaphore_release(&server->places);
}

static async void serve_here(struct server *server, int fd) {
    int error = await caw_coro_await(caw_new(server->handler(fd, server->context)));
    caw_close(fd);
    end_connection(server, error);
}

static async int run_handler(const struct server *server, int fd, caw_event *stop) {
    int error = caw_local_set(&stop_event, stop);
    if (!error)
        error = await caw_coro_await(caw_new(server->handler(fd, server->context)));
    caw_close(fd);
    return error;
}

static async void serve_there(struct server *server, int fd, struct branch *branch) {
    int outcome = 0;
    int error = await caw_on(branch->loop, outcome = run_handler(server, fd, &branch->stop));
    if (error && error != -ECANCELED)
        caw_close(fd);
    end_connection(server, outcome ? outcome : error);
}

static int hand_over(struct server *server, int fd) {
    size_t count = server->options.loop_count;
    struct branch *branch = count ? &server->branches[server->next_branch++ % count] : NULL;
    int error = branch && branch->loop
                    ? caw_group_spawn(server->handlers, serve_there(server, fd, branch))
                    : caw_group_spawn(server->handlers, serve_here(server, fd));
    if (error)
        caw_close(fd);
    return error;
}

static async int accept_one(struct server *server) {
    int error = server->options.limit ? await caw_semaphore_acquire(&server->places) : 0;
    if (error)
        return error;
    int fd = await caw_accept(server->listener);
    error = fd < 0 ? fd : hand_over(server, fd);
    if (error)
        end_connection(server, error);
    return error;
}

static void stop_accepting(struct server *server) {
    if (server->options.closes_listener)
        caw_close(server->listener);
    server->options.closes_listener = false;
    caw_event_set(server->options.stop);
    caw_event_set(&server->done_accepting);
}

static async int accept_until_stopped(struct server *server) {
    defer stop_accepting(server);
    caw_with_event(accepting, server->options.stop);
    int error = caw_local_set(&stop_event, server->options.stop);
    if (!error)
        error = await caw_event_wait(&server->has_group);
    while (!error) {
        error = await accept_one(server);
        if (error == -EMFILE || error == -ENFILE || error == -ENOBUFS || error == -ENOMEM)
            error = await caw_sleep(SHORTAGE_PAUSE);
    }
    bool is_stopped =
        caw_scope_interrupted(&accepting) && !caw_scope_interrupted_from_outside(&accepting);
    return is_stopped ? 0 : error;
}

static async void hold_handlers(struct server *server) {
    caw_with_shield();
    caw_with_group(handlers);
    server->handlers = &handlers;
    caw_event_set(&server->has_group);
    await caw_event_wait(&server->done_accepting);
    caw_with_timeout(grace, server->options.grace);
    for (size_t i = 0; i < server->options.loop_count; i++) {
        struct branch *branch = &server->branches[i];
        if (branch->loop) /* side by side, since one loop may be slow to answer */
            caw_group_spawn(&handlers, caw_on(branch->loop, caw_event_set(&branch->stop)));
    }
    await caw_group_wait(&handlers);
}

static int open_branches(struct server *server) {
    const caw_serve_options *options = &server->options;
    if (!options->loop_count)
        return options->loops ? -EINVAL : 0;
    server->branches = calloc(options->loop_count, sizeof *server->branches);
    int error = server->branches ? 0 : -ENOMEM;
    for (size_t i = 0; !error && i < options->loop_count; i++) {
        if (!options->loops)
            error = i ? caw_loop_start(&server->branches[i].loop) : 0;
        else if (!options->loops[i])
            error = -EINVAL;
        else if (options->loops[i] != caw_current_loop())
            server->branches[i].loop = options->loops[i];
    }
    return error;
}

async int caw_serve(int listener, caw_handler handler, void *context,
                    const caw_serve_options *options) {
    caw_event own_stop = {0};
    struct server server = {.listener = listener, .handler = handler, .context = context};
    if (options)
        server.options = *options;
    if (!server.options.stop)
        server.options.stop = &own_stop;
    caw_semaphore_init(&server.places, server.options.limit);
    int error = handler ? open_branches(&server) : -EINVAL;
    if (!error) {
        error = -ENOMEM;
        await caw_all(hold_handlers(&server), error = accept_until_stopped(&server));
    }
    stop_accepting(&server);
    for (size_t i = 0; server.branches && !server.options.loops && i < server.options.loop_count;
         i++)
        await caw_loop_stop(server.branches[i].loop);
    free(server.branches);
    return error;
}
#endif
