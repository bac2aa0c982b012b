/* Something to look at with `cawait inspect`: a crawl of pages that take a while to fetch. */
#include <stdio.h>
#include <cawait.h>

static async int fetch(int page, char *text, size_t size) {
    if (await caw_sleep(page * CAW_MS) < 0)
        return -ECANCELED;
    return snprintf(text, size, "page %d", page);
}

static generator(int) void links(int page) {
    for (int i = 0; i < 2; i++)
        yield(2 * page + i);
}

static async long crawl(int page, int depth) {
    long total = 0;
    {
        char text[512];
        total += await fetch(page, text, sizeof text);
        puts(text);
    }
    if (depth == 0)
        return total;
    foreach (int link, links(page)) {
        await caw_sleep(CAW_MS);
        total += await crawl(link, depth - 1);
    }
    return total;
}

async int main(void) {
    printf("%ld bytes\n", await crawl(1, 1));
}
