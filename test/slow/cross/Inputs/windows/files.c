// Files: their bytes, their positions, their names, and a loop that goes on while they are slow.
#include <fcntl.h>
#include <sys/stat.h>
#include "io.h"
#include <cawait.h>

enum { BIG = 1 << 20, NEW = O_RDWR | O_CREAT | O_TRUNC };
static char big[BIG], back[BIG + 1];

static async size_t read_to_end(int fd) {
    size_t got = 0;
    for (ssize_t count; (count = await caw_read(fd, back + got, BIG + 1 - got)) != 0;) {
        CHECK(count > 0);
        got += (size_t)count;
    }
    back[got] = '\0';
    return got;
}

static async void bytes_and_positions(void) {
    int fd = await caw_open("data", NEW, 0600);
    CHECK(closes_on_exec(fd));
    struct iovec parts[] = {{big + 10, 20}, {big + 30, BIG - 40}};
    size_t written;
    await caw_all(caw_write(fd, big, 10), caw_pread(fd, back, 5, 0),
                  caw_writev_all(fd, parts, 2, &written), caw_pread(fd, back, 5, 3),
                  caw_write_all(fd, big + BIG - 10, 10, NULL));
    CHECK_EQ(written, BIG - 20);
    CHECK_EQ(await caw_fsync(fd), 0);
    CHECK_EQ(await caw_pread(fd, back, 100, BIG - 40), 40);
    check_bytes(back, BIG - 40, 40);
    CHECK_EQ(await caw_pread(fd, back, 100, BIG), 0);
    CHECK_EQ(await caw_pread(fd, back, 100, -1), -EINVAL);
    _lseeki64(fd, 0, SEEK_SET);
    CHECK_EQ(await read_to_end(fd), BIG);
    CHECK(memcmp(big, back, BIG) == 0);
    CHECK_EQ(await caw_pwrite(fd, "far", 3, (int64_t)5 << 30), 3);
    CHECK_EQ(await caw_pread(fd, back, 9, (int64_t)5 << 30), 3);
    CHECK_EQ(_filelengthi64(fd), ((int64_t)5 << 30) + 3);
    CHECK_EQ(_telli64(fd), BIG);
    CHECK_EQ(await caw_readable(fd), 0);
    CHECK_EQ(caw_close(fd), 0);
    CHECK_EQ(await caw_fsync(fd), -EBADF);
    CHECK_EQ(_unlink("data"), 0);
}

static async void modes(void) {
    int fd = await caw_open("log", NEW, 0600);
    CHECK_EQ(await caw_write_all(fd, "a\n", 2, NULL), 0);
    caw_close(fd);
    fd = await caw_open("log", O_WRONLY | O_APPEND, 0);
    CHECK_EQ(await caw_write_all(fd, "b\r\n", 3, NULL), 0);
    CHECK_EQ(await caw_read(fd, back, 1), -EBADF);
    caw_close(fd);

    fd = _open("log", O_WRONLY | O_APPEND | O_TEXT);
    CHECK_EQ(await caw_write_all(fd, "\032c\n", 3, NULL), 0);
    CHECK_EQ(_write(fd, "d\n", 2), 2);
    caw_close(fd);
    fd = _open("log", O_RDONLY | O_TEXT);
    await read_to_end(fd);
    CHECK(strcmp(back, "a\nb\r\n\032c\nd\r\n") == 0);
    CHECK_EQ(await caw_write(fd, "x", 1), -EBADF);
    CHECK_EQ(await caw_fsync(fd), 0);

    _lseeki64(fd, 0, SEEK_SET);
    caw_stream *stream = caw_stream_new(fd);
    int lines = 0;
    await_foreach (caw_bytes line, caw_stream_lines(stream, 9))
        CHECK_EQ(line.data[line.size - 1], 'a' + lines++);
    CHECK_EQ(lines, 4);
    caw_stream_free(stream);
    caw_close(fd);

    caw_close(await caw_open("fixed", NEW, 0444));
    CHECK(GetFileAttributesW(L"fixed") & FILE_ATTRIBUTE_READONLY);
    CHECK(!(GetFileAttributesW(L"log") & FILE_ATTRIBUTE_READONLY));
}

static async void names(void) {
    CHECK_EQ(await caw_open("missing", O_RDONLY, 0), -ENOENT);
    CHECK_EQ(await caw_open(".", O_RDONLY, 0), -EISDIR);
    CHECK_EQ(await caw_open("\xff", NEW, 0600), -EILSEQ);
    CHECK_EQ(caw_close(await caw_open("./\xc3\xa9\xe6\x96\x87\xf0\x9f\x98\x80", NEW, 0600)), 0);
    CHECK_EQ(_waccess(L"\u00e9\u6587\U0001F600", 0), 0);
    CHECK_EQ(await caw_open("\xc3\xa9\xe6\x96\x87\xf0\x9f\x98\x80", NEW | O_EXCL, 0600), -EEXIST);
    int null = await caw_open("NUL", O_RDWR, 0);
    CHECK_EQ(await caw_read(null, back, 1), 0);
    CHECK_EQ(await caw_write_all(null, big, BIG, NULL), 0);
    caw_close(null);
}

/* With every thread of the pool held, as by a slow disk, file calls wait and the loop does not. */
static async void slow_files(void) {
    HANDLE gate = CreateEventW(NULL, TRUE, FALSE, NULL);
    int fd = await caw_open("slow", NEW, 0600);
    caw_with_group(holders);
    for (int i = 0; i < 100; i++)
        caw_group_spawn(&holders, caw_offload(NULL, WaitForSingleObject(gate, INFINITE)));
    await caw_sleep(MOMENT);
    CHECK_EQ(await caw_wait_for(MOMENT, caw_write(fd, "lost", 4)), -ETIMEDOUT);
    CHECK_EQ(await caw_wait_for(MOMENT, caw_open("never", NEW, 0600)), -ETIMEDOUT);

    ssize_t first, second;
    caw_task *writers =
        caw_spawn(caw_all(first = caw_write(fd, "first", 5), second = caw_write(fd, "second", 6)));
    await caw_sleep(50 * CAW_MS);
    CHECK_EQ(caw_close(fd), 0);
    CHECK_EQ(caw_close(fd), -EBADF);
    int other = _open("other", NEW, 0600);
    SetEvent(gate);
    await caw_join(writers);
    CHECK(first == 5 && second == -EBADF);
    struct stat status;
    CHECK(stat("slow", &status) == 0 && status.st_size == 5);
    CHECK(_filelengthi64(other) == 0 && _access("never", 0) < 0);
    _close(other);
}

static async void idle_threads_retire(void) {
    caw_pool *pool = caw_pool_new(4);
    DWORD id = 0;
    CHECK_EQ(await caw_offload(pool, id = GetCurrentThreadId()), 0);
    HANDLE thread = OpenThread(SYNCHRONIZE, FALSE, id);
    CHECK(id != GetCurrentThreadId());
    CHECK(!thread || WaitForSingleObject(thread, 60000) == WAIT_OBJECT_0);
    CHECK_EQ(await caw_offload(pool, id = GetCurrentProcessId()), 0);
    CHECK_EQ(id, GetCurrentProcessId());
    caw_pool_free(pool);
}

int main(void) {
    fill_bytes(big, 0, BIG);
    ON_EACH_BACKEND(bytes_and_positions());
    ON_EACH_BACKEND(modes());
    ON_EACH_BACKEND(names());
    ON_EACH_BACKEND(slow_files());
    ON_EACH_BACKEND(idle_threads_retire());
}
