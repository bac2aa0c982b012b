#include <cawait/keywords.h>

void use(const void *address);

static async int leaf(int value) {
    return value;
}

async int sample(int fixed, int changing) {
    int pointed_at = 0;
    use(&pointed_at);
    {
        int first = changing++;
        await leaf(0);
        changing += first;
    }
    {
        char second[8];
        use(second);
        await leaf(1);
    }
    return fixed + changing;
}
