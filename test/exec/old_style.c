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

#if __STDC_VERSION__ <= 201710L
static async double add_later(first, second)
float first;
char second;
#else
static async double add_later(double first, int second)
#endif
{ return await id(0) + first + (float)second; }

static async void through_a_prototype(void) {
    async double (*pointer)(double, int) = add_later;
    CHECK_EQ(await pointer(5.0, 2) + await add_later(1.0F, 1), 9);
}

int main(void) {
    double sum = 0;
    drive(caw_new(sum = add(5.0F, 2)));
    CHECK_EQ(sum, 7);
    RUN(through_a_prototype());
}
