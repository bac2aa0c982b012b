#include <assert.h>
#include <stdio.h>
#include <cawait.h>

#define TEST(name, ...)                                                                            \
    static async void test_##name(void) {                                                          \
        puts(#name);                                                                               \
        __VA_ARGS__                                                                                \
    }
#define PAUSE() await caw_checkpoint()
#define SWAPPED(first, second)                                                                     \
    second;                                                                                        \
    first
#define QUOTED(...) (puts(#__VA_ARGS__), __VA_ARGS__)

static async int dump(int value) {
    await caw_checkpoint();
    if (!value)
        caw_dump_tasks(stdout);
    return value;
}

static async int nap(void) {
    return await caw_sleep(CAW_SEC);
}

/* clang-format off */
TEST(lines,
     PAUSE();
     int head = await dump(1); head += await dump(2);
     assert(head == 3);
     await caw_race(dump(0),
                    caw_sleep(CAW_SEC),
                    caw_coro_await(caw_new(nap())));
     PAUSE();
     printf("%d %d\n", __LINE__, head);
)

async int main(void) {
    await test_lines();
    SWAPPED(await dump(3),
            await dump(4));
    QUOTED(await dump(5) +
           await dump(6));
    caw_detach(caw_spawn(nap()));
#include "macros.inc"
#line 100
    return await dump(8) - 8;
}
/* clang-format on */
