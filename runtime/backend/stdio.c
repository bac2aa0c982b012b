/* Keeping our descriptors off the numbers of closed standard streams.
 *
 * If one took such a number, a read of stdin would wait for ever, and a line for stderr would wake
 * a loop or go to a peer. So stand-ins, which can be neither read nor written, fill those numbers
 * for as long as any thread is making descriptors. */
#include "system.h"

#if CAW__POSIX
#include <pthread.h>

#include <cawait/runtime.h>

static pthread_mutex_t stdio_lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned reservations;
static bool is_filled[STDERR_FILENO + 1];

static void fill(void) {
    for (int number = 0; number <= STDERR_FILENO; number++) {
        int fd = fcntl(number, F_GETFD) < 0 ? caw__open_stand_in() : -1;
        if (fd > STDERR_FILENO)
            close(fd);
        else if (fd >= 0)
            is_filled[fd] = true;
    }
}

/* Another thread may have put a real stream in a stand-in's place, with dup2. */
static void vacate(void) {
    for (int fd = 0; fd <= STDERR_FILENO; fd++) {
        if (is_filled[fd] && caw__is_stand_in(fd))
            close(fd);
        is_filled[fd] = false;
    }
}

void caw__reserve_stdio(void) {
    pthread_mutex_lock(&stdio_lock);
    reservations++;
    fill();
    pthread_mutex_unlock(&stdio_lock);
}

void caw__release_stdio(void) {
    int saved = errno;
    pthread_mutex_lock(&stdio_lock);
    if (!--reservations)
        vacate();
    pthread_mutex_unlock(&stdio_lock);
    errno = saved;
}

static void release_in_child(void) {
    pthread_mutex_init(&stdio_lock, NULL);
    reservations = 0;
    vacate();
}

static __attribute__((constructor)) void watch_forks(void) {
    pthread_atfork(NULL, NULL, release_in_child);
}
#endif
