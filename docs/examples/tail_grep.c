/* `tail -f FILE | grep TEXT` as a pipeline of async generators.
 * Run it with `cawait run tail_grep.c FILE TEXT [COUNT]`; it stops after COUNT matches. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <cawait.h>

/* A transport for which the end of the file only means that there is nothing yet. */
static async ssize_t read_growing(void *state, void *buf, size_t n) {
    const int *fd = state;
    ssize_t count;
    while ((count = await caw_read(*fd, buf, n)) == 0)
        if (await caw_sleep(50 * CAW_MS) < 0)
            return -ECANCELED;
    return count;
}

static async generator(caw_bytes)
int follow(const char *path) {
    static const caw_transport growing = {.read = read_growing};
    int fd = await caw_open(path, O_RDONLY, 0);
    if (fd < 0)
        return fd;
    defer caw_close(fd);
    caw_stream *stream = caw_stream_over(&growing, &fd);
    if (!stream)
        return -ENOMEM;
    defer caw_stream_free(stream);
    return yield_from(caw_stream_lines(stream, 1 << 20));
}

static async generator(caw_bytes) void grep(caw_agen(caw_bytes) lines, const char *text) {
    await_foreach (caw_bytes line, lines)
        if (strstr(line.data, text))
            yield(line);
}

async int main(int argc, char **argv) {
    if (argc < 3) {
        fprintf(stderr, "usage: tail_grep FILE TEXT [COUNT]\n");
        return 2;
    }
    long left = argc > 3 ? strtol(argv[3], NULL, 10) : -1;
    int error = -ENOMEM;
    caw_agen(caw_bytes) lines = caw_new(error = follow(argv[1]));
    defer await caw_agen_close(lines);
    if (lines) {
        await_foreach (caw_bytes line, grep(lines, argv[2])) {
            line.data[line.size] = '\n'; /* in place of the NUL */
            if (await caw_write_all(STDOUT_FILENO, line.data, line.size + 1, NULL) < 0)
                return 1;
            if (--left == 0)
                return 0;
        }
    }
    if (error != -ECANCELED)
        fprintf(stderr, "%s: %s\n", argv[1], strerror(-error));
    return 1;
}
