/* Both files compile these. The copies of `nap` are alike, and those of the others are not. */
#include <cawait.h>

async int serve(int client);
static async int step(int n);

static inline async int nap(void) {
    return await caw_sleep(CAW_MS);
}

static inline async int attempt(int n) {
    return await step(n);
}

static inline async int retry(int n) {
    return await attempt(n);
}
