/* Serving a listener. Part of <cawait/runtime.h>. */
#ifndef CAWAIT_IO_SERVE_H
#define CAWAIT_IO_SERVE_H

/* Serves one connection. The server closes `fd` when it returns. */
typedef caw_async void (*caw_handler)(int fd, void *context);

/* Zero is the default of every field, and NULL stands for all zeros. */
typedef struct caw_serve_options {
    size_t limit; /* connections at once, beyond which they stay in the backlog; 0 is any number */
    caw_ns grace; /* how long handlers may go on after the stop before they are cancelled */
    caw_event *stop; /* set it to stop; it is also set for handlers to see, whatever the cause */
    /* The connections are dealt out to this many loops. If `loops` is NULL, those are the caller's
     * and as many more as the server starts for itself. */
    size_t loop_count;
    caw_loop *const *loops;
    /* The server closes the listener as soon as it stops accepting, so that clients are refused. */
    bool closes_listener;
    /* Is told why a connection could not be accepted or served, on the caller's loop. */
    void (*on_error)(int error, void *context);
} caw_serve_options;

/* Accepts connections and runs `handler` for each as a child. Short of descriptors or memory, it
 * pauses and tries again. It stops accepting when `stop` is set (0), when it is cancelled
 * (-ECANCELED) or when the listener fails (that error), and returns once every handler has. */
caw_async int caw_serve(int listener, caw_handler handler, void *context,
                        const caw_serve_options *options);

/* For a handler, and the tasks that it spawns: an event of its own loop that is set once its server
 * has stopped accepting. NULL elsewhere. */
CAW__API caw_event *caw_serve_stopped(void);

#endif
