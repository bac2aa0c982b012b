// Nested deadlines that fall due together cost a constant each, in whatever order they fire. A cost
// that grew with the depth would take these many minutes, and the process is given one.
// RUN: %build -O1 %s -o %t && %t
#include "cases.h"

#if CAW__POSIX
#include <sys/resource.h>
#endif

#include <cawait.h>

enum { DEPTH = 300000, SHIELDED = DEPTH / 2 };
enum order { OUTER_FIRST, INNER_FIRST, SCATTERED };

static caw_scope *scopes[DEPTH];

static async int nest(int level, bool has_shield);

static async int shield_and_nest(int level) {
    {
        caw_with_shield();
        CHECK_EQ(await nest(level, true), -ECANCELED);
        CHECK_EQ(await caw_checkpoint(), 0);
    }
    return await caw_checkpoint();
}

static async int nest(int level, bool has_shield) {
    if (level == DEPTH)
        return await caw_sleep(CAW_FOREVER);
    caw_with_scope(scope);
    scopes[level] = &scope;
    int result = has_shield && level + 1 == SHIELDED ? await shield_and_nest(level + 1)
                                                     : await nest(level + 1, has_shield);
    CHECK(caw_scope_expired(&scope));
    CHECK_EQ(await caw_checkpoint(), -ECANCELED);
    return result;
}

static async void fall_due_together(enum order order, bool has_shield) {
    int result = 0;
    caw_with_group(group);
    caw_group_spawn(&group, result = nest(0, has_shield));
    await caw_sleep(CAW_SEC);
    for (long long i = 0; i < DEPTH; i++)
        caw_scope_reset(scopes[order == OUTER_FIRST   ? i
                               : order == INNER_FIRST ? DEPTH - 1 - i
                                                      : (DEPTH / 3 + i * 7919) % DEPTH],
                        CAW_SEC);
    await caw_group_wait(&group);
    CHECK_EQ(result, -ECANCELED);
}

int main(void) {
#if CAW__POSIX
    CHECK_EQ(setrlimit(RLIMIT_CPU, &(struct rlimit){60, 60}), 0);
#endif
    for (enum order order = OUTER_FIRST; order <= SCATTERED; order++) {
        RUN_CASE(fall_due_together(order, false));
        RUN_CASE(fall_due_together(order, true));
    }
}
