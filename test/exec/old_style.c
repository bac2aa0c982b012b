// RUN: %four_ways(-std=gnu17 -Wno-deprecated-non-prototype %s)

/* An old-style definition takes its arguments promoted, in a deferred call too. */
#include "twice.h"

DEFINE_ID

#if __STDC_VERSION__ <= 201710L
static double add(first, second)
float first;
char second;
#else /* the linter reads C23, which has none */
static double add(double first, int second)
#endif
{ return first + (float)second; }

int main(void) {
    double sum = 0;
    drive(caw_new(sum = add(5.0F, 2)));
    CHECK_EQ(sum, 7);
    RUN(id(0));
}
