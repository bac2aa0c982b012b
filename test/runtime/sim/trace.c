// REQUIRES: native
// RUN: %build %s -o %t && env CAW_BACKEND=sim CAW_SEED=1 CAW_TRACE=1 %t 2>&1 | FileCheck %s
// CHECK: task {{[0-9]}} "ann" waits for a timer in visit ({{.*}}trace.c:10)
// CHECK: 1.000000000 task {{[0-9]}} "ann" ends

/* The trace gives a task its name. */
#include <cawait.h>

static async void visit(void) {
    await caw_sleep(CAW_SEC);
}

async int main(void) {
    caw_task *task = caw_spawn(visit());
    caw_task_set_name(task, "ann");
    return await caw_join(task);
}
