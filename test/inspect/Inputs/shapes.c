/* Each reason for a field, and each way to hold a callee. Tests rely on the line numbers. */
#include <cawait/keywords.h>
#include <cawait/core.h>

void use(const void *);
async int elsewhere(void);
static async int later(void);

static generator(int) void count(int limit) {
    for (int i = 0; i < limit; i++)
        yield(i);
}

static async int small(char tag) {
    return tag + await elsewhere();
}

async long shapes(int depth, async int (*callback)(void)) {
    long total = 0;
    int unkept = depth * 2;
    use(&(int){unkept} + await small('a'));
    if (depth > 1) {
        char buffer[300];
        use(buffer);
        total += await later();
    } else {
        struct {
            double x;
            char y;
        } pair = {1, 2};
        await callback();
        total += pair.y;
    }
    foreach (int i, count(3))
        total += await shapes(i - 2, callback);
    return total;
}

static async int later(void) {
    _Alignas(64) char line[3];
    long long wide = 1;
    long double wider = 2;
    use(line);
    await elsewhere();
    return (int)(wide + wider);
}

generator(int, long) void twins(void) {
    for (int i = 0; i < 2; i++)
        yield(i);
    for (short i = 0; i < 2; i++)
        (void)yield_recv(long, i);
    yield_from(twins());
}
