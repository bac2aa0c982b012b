#include "lib/lines.h"

#include <cawait.h>

static async int slow_byte(void) {
    return await caw_sleep(CAW_MS);
}

async int main(void) {
    struct input input = {slow_byte};
    return count_lines(&input);
}
