// A file beyond 2 GiB and dated after 2038 works, whichever off_t and time_t the program chooses.
// It needs a real kernel: qemu checks the buffers that /dev/null ignores.
// REQUIRES: unemulated
// RUN: rm -f %t.big && truncate -s 5G %t.big && printf tail >> %t.big && touch -d 2040-01-01 %t.big
// RUN: %build %s -o %t && %t %t.big
// RUN: %build -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64 %s -o %t && %t %t.big
// RUN: rm %t.big
#include <sys/uio.h>
#include "io.h"
#include <cawait.h>

static async void reads(const char *path) {
    char got[8];
    int fd = await caw_open(path, O_RDONLY, 0);
    CHECK(fd >= 0);
    CHECK_EQ(await caw_read(fd, got, 4), 4);
    for (int i = 0; i < 2; i++) { /* the second finds it cached */
        CHECK_EQ(await caw_pread(fd, got, sizeof got, (int64_t)5 << 30), 4);
        CHECK(memcmp(got, "tail", 4) == 0);
    }
    caw_stream *stream = caw_stream_new(fd);
    CHECK_EQ(await caw_stream_read(stream, got, 4), 4);
    caw_stream_free(stream);
    caw_close(fd);
}

/* /dev/null does not look at the bytes. */
static async void counts_fit_an_int(void) {
    static char byte;
    const size_t gibibyte = (size_t)1 << 30;
    struct iovec parts[] = {
        {&byte, 0}, {&byte, 3 * gibibyte}, {&byte, gibibyte}, {&byte, gibibyte}};
    int null = open("/dev/null", O_WRONLY);
    CHECK(await caw_writev(null, parts, 4) > (ssize_t)gibibyte);
    CHECK_EQ(await caw_writev(null, parts + 2, 2), gibibyte);
    size_t written;
    CHECK_EQ(await caw_writev_all(null, parts, 4, &written), 0);
    CHECK(written == 5 * gibibyte);
    caw_close(null);
}

int main(int argc, char **argv) {
    CHECK_EQ(argc, 2);
    ON_EACH_BACKEND(reads(argv[1]));
    if (sizeof(size_t) > 4)
        ON_EACH_BACKEND(counts_fit_an_int());
}
