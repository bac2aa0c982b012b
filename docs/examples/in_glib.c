/* cawait inside GLib's loop: a task sets a GLib timer, which writes to it through a socket.
 * Build it with `cawait cc in_glib.c $(pkg-config --cflags --libs glib-2.0)`. */
#include <glib.h>
#include <stdio.h>
#include <sys/socket.h>
#include <cawait.h>

/* The bridge: a source that is ready when our descriptor is readable or our timeout has passed. */
static gint64 due; /* in GLib's microseconds */

static gboolean prepare(GSource *source, gint *milliseconds) {
    caw_ns timeout = caw_loop_timeout();
    due = g_source_get_time(source) + timeout / CAW_US;
    *milliseconds = (gint)MIN(timeout / CAW_MS + 1, G_MAXINT);
    return timeout == 0;
}

static gboolean check(GSource *source) {
    return g_source_get_time(source) >= due;
}

static gboolean dispatch(GSource *source, GSourceFunc callback, gpointer main_loop) {
    (void)source, (void)callback;
    if (!caw_loop_step())
        g_main_loop_quit(main_loop);
    return G_SOURCE_CONTINUE;
}

static GSource *bridge(GMainLoop *main_loop) {
    static GSourceFuncs functions = {.prepare = prepare, .check = check, .dispatch = dispatch};
    GSource *source = g_source_new(&functions, sizeof(GSource));
    g_source_add_unix_fd(source, caw_loop_fd(), G_IO_IN);
    g_source_set_callback(source, NULL, main_loop, NULL);
    g_source_attach(source, NULL);
    return source;
}

/* The program: one half for each loop. */
static int ends[2];

static gboolean on_tick(gpointer unused) {
    static char digit = '0';
    (void)unused;
    printf("GLib sends %c\n", ++digit);
    send(ends[0], &digit, 1, 0);
    return G_SOURCE_REMOVE;
}

static async void converse(void) {
    for (char digit = 0; digit != '3';) {
        g_timeout_add(30, on_tick, NULL);
        if (await caw_read(ends[1], &digit, 1) <= 0 || await caw_sleep(10 * CAW_MS) < 0)
            return;
        printf("cawait got %c\n", digit);
    }
}

int main(void) {
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0 || caw_loop_open() < 0)
        return 1;
    GMainLoop *main_loop = g_main_loop_new(NULL, FALSE);
    GSource *source = bridge(main_loop);
    caw_detach(caw_spawn(converse()));
    g_main_loop_run(main_loop);

    g_source_destroy(source);
    g_source_unref(source);
    g_main_loop_unref(main_loop);
    caw_loop_close();
    return 0;
}
