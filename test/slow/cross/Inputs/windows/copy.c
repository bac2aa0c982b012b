// Copies standard input to standard output, byte for byte, although both are in text mode.
#include <cawait.h>

async int main(void) {
    char buf[5000];
    ssize_t count;
    while ((count = await caw_read(0, buf, sizeof buf)) > 0)
        if (await caw_write_all(1, buf, (size_t)count, NULL) < 0)
            return 1;
    return count < 0;
}
