/* The watch where no one descriptor can stand for others. A wait has a child for each socket and
 * direction, and ends when one of them does, or when libcurl changes its mind. */
#include "backend/system.h"

#if CAW__POSIX && !CAW__LINUX
#include "watch.h"

#include <cawait/keywords.h>

struct watched {
    int fd;
    short events; /* for poll; 0 in an idle connection */
    bool is_connection;
};

/* The loop's clock may be virtual, and libcurl's is not. */
static caw_ns real_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * CAW_SEC + now.tv_nsec;
}

int caw__watch_open(struct watch *watch) {
    *watch = (struct watch){.deadline = CAW_FOREVER};
    return 0;
}

void caw__watch_close(struct watch *watch) {
    free(watch->sockets);
    caw__watch_open(watch);
}

static struct watched *find(const struct watch *watch, int fd) {
    for (size_t i = 0; i < watch->count; i++)
        if (watch->sockets[i].fd == fd)
            return &watch->sockets[i];
    return NULL;
}

static struct watched *find_or_add(struct watch *watch, int fd) {
    struct watched *found = find(watch, fd);
    if (found)
        return found;
    if (watch->count == watch->capacity) {
        size_t capacity = watch->capacity ? 2 * watch->capacity : 8;
        struct watched *sockets = realloc(watch->sockets, capacity * sizeof *sockets);
        if (!sockets)
            return NULL;
        watch->sockets = sockets;
        watch->capacity = capacity;
    }
    watch->sockets[watch->count] = (struct watched){.fd = fd};
    return &watch->sockets[watch->count++];
}

static void end_wait(const struct watch *watch) {
    if (watch->waiter)
        caw_scope_cancel(watch->waiter);
}

static void drop_if_unused(struct watch *watch, struct watched *socket) {
    if (!socket->events && !socket->is_connection)
        *socket = watch->sockets[--watch->count];
}

int caw__watch_socket(struct watch *watch, int fd, int what) {
    bool removes = what == CURL_POLL_REMOVE;
    struct watched *socket = removes ? find(watch, fd) : find_or_add(watch, fd);
    if (!socket)
        return removes ? 0 : -ENOMEM;
    socket->events =
        (short)((what & CURL_POLL_IN ? POLLIN : 0) | (what & CURL_POLL_OUT ? POLLOUT : 0));
    drop_if_unused(watch, socket);
    end_wait(watch);
    return 0;
}

int caw__watch_timer(struct watch *watch, long milliseconds) {
    watch->deadline = milliseconds < 0 ? CAW_FOREVER : real_now() + milliseconds * CAW_MS;
    end_wait(watch);
    return 0;
}

int caw__watch_connection(struct watch *watch, int fd) {
    struct watched *socket = find_or_add(watch, fd);
    if (socket)
        socket->is_connection = true;
    return socket ? 0 : -ENOMEM;
}

void caw__watch_forget(struct watch *watch, int fd) {
    struct watched *socket = find(watch, fd);
    if (socket) {
        socket->is_connection = false;
        drop_if_unused(watch, socket);
    }
}

/* An end that lies behind unread data does not show, so any input to an idle connection counts. */
bool caw__watch_has_hangup(struct watch *watch) {
    for (size_t i = 0; i < watch->count; i++)
        if (!watch->sockets[i].events &&
            poll(&(struct pollfd){watch->sockets[i].fd, POLLIN, 0}, 1, 0) > 0)
            return true;
    return false;
}

static int readiness(int events) {
    return (events & (POLLIN | POLLHUP) ? CURL_CSELECT_IN : 0) |
           (events & POLLOUT ? CURL_CSELECT_OUT : 0) |
           (events & (POLLERR | POLLNVAL) ? CURL_CSELECT_ERR : 0);
}

int caw__watch_look(struct watch *watch, struct activity activities[MOST_ACTIVITIES]) {
    int found = 0;
    if (watch->deadline <= real_now())
        activities[found++] = (struct activity){CURL_SOCKET_TIMEOUT, 0};
    for (size_t left = watch->count; left > 0 && found < MOST_ACTIVITIES;) {
        struct pollfd entries[MOST_ACTIVITIES];
        int count = 0;
        for (; left > 0 && found + count < MOST_ACTIVITIES; left--) {
            watch->first = (watch->first + 1) % watch->count;
            const struct watched *socket = &watch->sockets[watch->first];
            if (socket->events)
                entries[count++] = (struct pollfd){socket->fd, socket->events, 0};
        }
        if (poll(entries, (nfds_t)count, 0) <= 0)
            continue;
        for (int i = 0; i < count; i++)
            if (entries[i].revents)
                activities[found++] =
                    (struct activity){entries[i].fd, readiness(entries[i].revents)};
    }
    return found;
}

static async void await_socket(int fd, int event, caw_scope *wait, int *error) {
    int result = event == POLLIN ? await caw_readable(fd) : await caw_writable(fd);
    if (result == -ENOMEM)
        *error = result;
    if (result != -ECANCELED)
        caw_scope_cancel(wait);
}

async int caw__watch_wait(struct watch *watch) {
    int error = await caw_pace();
    if (error)
        return error;
    caw_with_scope(wait);
    caw_with_group(children);
    for (size_t i = 0; !error && i < watch->count; i++) {
        struct watched socket = watch->sockets[i];
        if (socket.events & POLLIN)
            error = caw_group_spawn(&children, await_socket(socket.fd, POLLIN, &wait, &error));
        if (!error && socket.events & POLLOUT)
            error = caw_group_spawn(&children, await_socket(socket.fd, POLLOUT, &wait, &error));
    }
    if (error)
        return error;
    watch->waiter = &wait;
    await caw_sleep(watch->deadline == CAW_FOREVER ? CAW_FOREVER : watch->deadline - real_now());
    watch->waiter = NULL;
    return caw_scope_interrupted_from_outside(&wait) ? -ECANCELED : error;
}
#endif
