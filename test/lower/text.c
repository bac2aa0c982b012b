// RUN: %cawait --no-line %s | FileCheck %s
// RUN: %cawait %s | FileCheck %s --check-prefix=LINES

/* The output is the source with edits. Patterns start at a line, so none matches its own comment.
 */
#include <cawait/keywords.h>

#define LIMIT 10
#define SQUARE(x) ((x) * (x))

// CHECK: {{^}}int plain(int x) {
// CHECK-NEXT: {{^}}    return SQUARE(x); /* untouched */
int plain(int x) {
    return SQUARE(x); /* untouched */
}

// CHECK: {{^}}    /* A comment of the user's. */
// CHECK-NEXT: {{^}}    for (int i = 0; i < LIMIT; i++) {
// CHECK-NEXT: {{^ *{ int}} caw_item = SQUARE(i);
// LINES: {{^}}#line [[@LINE+4]]
generator(int) void squares(void) {
    /* A comment of the user's. */
    for (int i = 0; i < LIMIT; i++) {
        yield(SQUARE(i));
    }
}
