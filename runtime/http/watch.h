/* An engine's watch over libcurl's sockets and its one timer, which runs on the real clock.
 * watch_epoll.c has it for Linux, and watch_poll.c for other systems. */
#ifndef CAWAIT_HTTP_WATCH_H
#define CAWAIT_HTTP_WATCH_H

#include <curl/curl.h>

#include <cawait/runtime.h>

#ifdef __linux__
struct watch {
    int epoll_fd, timer_fd; /* the first watches the sockets and the second */
    int hangup_fd;          /* an epoll instance that watches idle connections too, for their end */
};
#else
struct watch {
    struct watched *sockets;
    size_t count, capacity;
    size_t first;      /* where the next look begins, so that each socket has its turn */
    caw_ns deadline;   /* or CAW_FOREVER */
    caw_scope *waiter; /* cancelled when what is to be watched changes */
};
#endif

/* The arguments for curl_multi_socket_action. */
struct activity {
    curl_socket_t fd; /* or CURL_SOCKET_TIMEOUT */
    int ready;
};

enum { MOST_ACTIVITIES = 64 };

/* Unless it says otherwise, each int below is 0 or a negative errno. */

/* The watch is to be closed even if this fails. */
int caw__watch_open(struct watch *watch);
void caw__watch_close(struct watch *watch);

/* `what` is one of CURL_POLL_*. */
int caw__watch_socket(struct watch *watch, int fd, int what);
/* A negative time stops the timer. */
int caw__watch_timer(struct watch *watch, long milliseconds);

/* A connection is watched for its end until it is forgotten, which may follow the close. */
int caw__watch_connection(struct watch *watch, int fd);
void caw__watch_forget(struct watch *watch, int fd);
/* Whether a server may have closed a connection that libcurl still holds. */
bool caw__watch_has_hangup(struct watch *watch);

/* Never waits. Returns how many there are. */
int caw__watch_look(struct watch *watch, struct activity activities[MOST_ACTIVITIES]);
/* Waits until a look may find something. For one task at a time. */
caw_async int caw__watch_wait(struct watch *watch);

#endif
