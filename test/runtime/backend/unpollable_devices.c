// Devices can be awaited where poll calls them invalid, as on macOS.
// UNSUPPORTED: linux
// RUN: %build %s -Wl,--wrap=poll -o %t && %t
#define _GNU_SOURCE
#include <poll.h>
#include <sys/stat.h>
#include "io.h"
#include <cawait.h>

int __real_poll(struct pollfd *entries, nfds_t count, int timeout);

int __wrap_poll(struct pollfd *entries, nfds_t count, int timeout) {
    int devices = 0;
    for (nfds_t i = 0; i < count; i++) {
        struct stat status;
        bool is_device = fstat(entries[i].fd, &status) == 0 && S_ISCHR(status.st_mode);
        entries[i].revents = is_device ? POLLNVAL : 0;
        devices += is_device;
    }
    return devices ? devices : __real_poll(entries, count, timeout);
}

static async void type_soon(int master) {
    await caw_sleep(MOMENT);
    CHECK_EQ(await caw_write(master, "a\n", 2), 2);
}

static async void devices(void) {
    char line[8];
    int null = open("/dev/null", O_RDONLY), master = posix_openpt(O_RDWR | O_NOCTTY);
    CHECK_EQ(await caw_read(null, line, 1), 0);
    CHECK_EQ(unlockpt(master), 0);
    int terminal = open(ptsname(master), O_RDWR | O_NOCTTY);

    caw_ns before = processor_time();
    CHECK_EQ(await caw_wait_for(100 * CAW_MS, caw_read(terminal, line, 1)), -ETIMEDOUT);
    CHECK(processor_time() - before < 20 * CAW_MS);
    ssize_t count;
    await caw_all(count = caw_read(terminal, line, sizeof line), type_soon(master));
    CHECK_EQ(count, 2);

    caw_close(terminal);
    CHECK_EQ(await caw_readable(terminal), -EBADF);
    caw_close(master);
    caw_close(null);
}

int main(void) {
    ON_EACH_BACKEND(devices());
}
