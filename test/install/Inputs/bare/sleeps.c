/* Needs the scheduler, and no heap. */
#include <cawait.h>

async int main(void) {
    caw_ns start = caw_now();
    return await caw_wait_for(CAW_MS, caw_sleep(CAW_SEC)) != -ETIMEDOUT ||
           caw_now() - start < CAW_MS;
}
