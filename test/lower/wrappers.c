// The library's wrappers are expanded without clang, and constants among their arguments stay.
// RUN: env CAWAIT_CLANG=false %cawait --no-line %s | FileCheck %s
// RUN: %build %asan %s -o %t && %t | FileCheck %s --check-prefix=OUTPUT
#include <stdio.h>
#include <string.h>
#include <cawait.h>

#define PATIENCE (5 * CAW_SEC)

struct pair {
    int left, right;
};

static async int total(struct pair pair, const char *text) {
    await caw_checkpoint();
    return pair.left + pair.right + (int)strlen(text);
}

// CHECK: {{^}}    {{.*}}caw_scope_enter(&co->limit, PATIENCE);
async int main(void) {
    int first = 0, second = 0, third = 0;
    caw_with_timeout(limit, PATIENCE);
    caw_with_group(group);
    caw_group_spawn(&group, // a comment, with a comma and a (
                    first = total((struct pair){1, 2}, "a, b)"));
    await caw_all(second = total((struct pair){3, - -4}, "spl\
iced"),
                  /* ) */ third = total((struct pair){',', ')'}, "group"));
    await caw_group_wait(&group);
    // OUTPUT: 8 14 90 at line [[@LINE+1]]
    printf("%d %d %d at line %d\n", first, second, third, __LINE__);
}
