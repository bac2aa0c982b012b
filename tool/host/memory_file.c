#include "host/memory_file.h"

#include "host/report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct memory_file memory_file_new(const char *text) {
    /* It must not take the number of a standard stream that we were started without. */
    int first = memfd_create("cawait", 0);
    struct memory_file file = {.descriptor =
                                   first < 0 ? first : fcntl(first, F_DUPFD, STDERR_FILENO + 1)};
    size_t size = strlen(text);
    if (file.descriptor < 0 || write(file.descriptor, text, size) != (ssize_t)size) {
        report_error("cannot make a file in memory: %s", g_strerror(errno));
        exit(STATUS_ERROR);
    }
    close(first);
    g_snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.descriptor);
    return file;
}
