#include "../common.h"

static async int step(int n) {
    return n + await nap();
}

async int report(int n) {
    return await retry(n);
}

async int serve(int client) {
    char request[ROOM] = {0};
    await step(client);
    return request[client];
}

int serve_now(void) {
    return caw_run(serve(0));
}
