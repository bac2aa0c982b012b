#include "common.h"

async int report(int n);

static async int step(int n) {
    return n + await nap();
}

__attribute__((weak)) async int report(int n) {
    return await retry(n);
}

async int main(void) {
    struct {
        async int (*step)(int);
    } hooks = {serve};
    await step(1);
    await serve(2);
    await hooks.step(3);
    return await report(4);
}
