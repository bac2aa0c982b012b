// RUN: %four_ways(-Wno-deprecated-non-prototype %s)

/* An old-style definition takes its arguments promoted, in a deferred call too. */
#include "twice.h"

DEFINE_ID

static double add(first, second)
float first;
char second;
{
    return first + (float)second;
}

int main(void) {
    double sum = 0;
    drive(caw_new(sum = add(5.0F, 2)));
    CHECK_EQ(sum, 7);
    RUN(id(0));
}
