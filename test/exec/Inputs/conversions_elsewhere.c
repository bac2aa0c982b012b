#include <stdlib.h>

#include <cawait/keywords.h>

typedef async int (*step)(int);
int doubled(int value);
step far_step(int which);

step far_step(int which) {
    return which ? abs : doubled;
}
