// A longjmp that abandons an open scope or group is a panic that names it.
// RUN: %build -Wno-skipped-defer %s -o %t
// RUN: for n in 0 1 %if glibc %{ 2 %} 3; do not --crash %t $n || exit 1; done 2>%t.log
// RUN: FileCheck %s %if glibc %{ --check-prefixes=CHECK,GLIBC %} <%t.log
#include <setjmp.h>
#include <stdlib.h>

#include <cawait.h>

static jmp_buf back;

static async void in_scope(void) {
    caw_with_timeout(limit, CAW_SEC);
    await caw_sleep(1);
    longjmp(back, 1);
}

static async void in_group(int depth) {
    if (depth)
        return await in_group(depth - 1);
    caw_with_group(group);
    await caw_checkpoint();
    longjmp(back, 1);
}

static async void catcher(long way) {
    if (setjmp(back))
        return;
    switch (way) {
    case 0: // CHECK: panic: a longjmp to 'catcher' abandons the open caw_scope at 0x
        await in_scope();
        break;
    case 1: // CHECK: to 'catcher' abandons the open caw_group at {{.*}}, in the frame of 'in_group'
        await in_group(2);
        break;
    case 2: // GLIBC: a longjmp out of an inline run or a poll abandons the open caw_group
        caw_run_inline(in_group(0));
        break;
    default: { // CHECK: panic: a longjmp to 'catcher' abandons the open caw_scope
        caw_with_scope(own);
        await caw_sleep(1);
        longjmp(back, 1);
    }
    }
}

async int main(int argc, char **argv) {
    await catcher(strtol(argv[argc - 1], NULL, 10));
}
