/* Stops with a chain of embedded and allocated frames, beside a task that waits. */
#include <cawait.h>

struct point {
    int x, y;
};

static caw_event never;

static async void idle(const char *name, int number) {
    caw_task_set_name(caw_current_task(), name);
    await caw_event_wait(&never);
    printf("%d\n", number);
}

static async int leaf(int scale) {
    struct point kept = {3, 4};
    int saved = 10 * scale;
    await caw_sleep(CAW_MS);
    int fresh = saved + 1;
    {
        int kept[2] = {7, 8};
        await caw_sleep(CAW_MS);
        fresh += kept[1]; // break: inner
    }
    return fresh + kept.x; // break: outer
}

static async int middle(int dropped) {
    int before = dropped + 3;
    int got = await leaf(dropped); // break: call
    return before + got;
}

static async int descend(int depth) {
    int got = depth ? await descend(depth - 1) : await middle(2);
    return got + depth;
}

async int main(void) {
    caw_with_group(group);
    caw_group_spawn(&group, idle("the \"idler\"", 42));
    return await descend(2) != 40;
}
