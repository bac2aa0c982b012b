/* The watch on Linux. All sits in an epoll instance, so the loop sees a single descriptor and none
 * of those that libcurl closes. */
#include "backend/system.h"

#if CAW__LINUX
#include <sys/epoll.h>
#include <sys/timerfd.h>

#include "watch.h"

#include <cawait/keywords.h>

int caw__watch_open(struct watch *watch) {
    *watch = (struct watch){-1, -1, -1};
    if ((watch->epoll_fd = epoll_create1(EPOLL_CLOEXEC)) < 0 ||
        (watch->hangup_fd = epoll_create1(EPOLL_CLOEXEC)) < 0 ||
        (watch->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK)) < 0)
        return -errno;
    struct epoll_event tick = {EPOLLIN, {.fd = CURL_SOCKET_TIMEOUT}};
    return (int)caw__or_errno(epoll_ctl(watch->epoll_fd, EPOLL_CTL_ADD, watch->timer_fd, &tick));
}

void caw__watch_close(struct watch *watch) {
    caw_close(watch->timer_fd);
    caw_close(watch->hangup_fd);
    caw_close(watch->epoll_fd);
}

int caw__watch_socket(struct watch *watch, int fd, int what) {
    if (what == CURL_POLL_REMOVE) {
        epoll_ctl(watch->epoll_fd, EPOLL_CTL_DEL, fd, NULL);
        return 0;
    }
    struct epoll_event event = {
        (what & CURL_POLL_IN ? EPOLLIN : 0) | (what & CURL_POLL_OUT ? EPOLLOUT : 0), {.fd = fd}};
    if (epoll_ctl(watch->epoll_fd, EPOLL_CTL_MOD, fd, &event) == 0)
        return 0;
    return (int)caw__or_errno(epoll_ctl(watch->epoll_fd, EPOLL_CTL_ADD, fd, &event));
}

/* A time of all zeros disarms, so "now" is a nanosecond away. */
int caw__watch_timer(struct watch *watch, long milliseconds) {
    struct itimerspec when = {0};
    if (milliseconds >= 0) {
        when.it_value.tv_sec = milliseconds / 1000;
        when.it_value.tv_nsec = milliseconds % 1000 * 1000000 + 1;
    }
    return (int)caw__or_errno(timerfd_settime(watch->timer_fd, 0, &when, NULL));
}

int caw__watch_connection(struct watch *watch, int fd) {
    struct epoll_event hangup = {EPOLLRDHUP, {.fd = fd}};
    return epoll_ctl(watch->hangup_fd, EPOLL_CTL_ADD, fd, &hangup) < 0 ? -ENOMEM : 0;
}

/* Closing the socket does it. */
void caw__watch_forget(struct watch *watch, int fd) {
    (void)watch;
    (void)fd;
}

bool caw__watch_has_hangup(struct watch *watch) {
    struct epoll_event hangup;
    return epoll_wait(watch->hangup_fd, &hangup, 1, 0) > 0;
}

int caw__watch_look(struct watch *watch, struct activity activities[MOST_ACTIVITIES]) {
    struct epoll_event events[MOST_ACTIVITIES];
    int count = epoll_wait(watch->epoll_fd, events, MOST_ACTIVITIES, 0);
    for (int i = 0; i < count; i++) {
        uint32_t ready = events[i].events;
        activities[i] = (struct activity){events[i].data.fd,
                                          (ready & (EPOLLIN | EPOLLHUP) ? CURL_CSELECT_IN : 0) |
                                              (ready & EPOLLOUT ? CURL_CSELECT_OUT : 0) |
                                              (ready & EPOLLERR ? CURL_CSELECT_ERR : 0)};
    }
    return count < 0 ? 0 : count;
}

async int caw__watch_wait(struct watch *watch) {
    return await caw_readable(watch->epoll_fd);
}
#endif
