// With CAW_DUMP_SIGNAL=BREAK, Ctrl-Break prints the tasks and cancels nothing.
// CHECK: cawait: the tasks of one loop
// CHECK: (main) waits for
// CHECK: slept 0
#include <windows.h>

#include <cawait.h>

/* The system starts a thread in this function for each event of the console. */
typedef DWORD(WINAPI *control_routine)(void *event);

async int main(void) {
    control_routine routine = (control_routine)(void (*)(void))GetProcAddress(
        GetModuleHandleW(L"kernelbase"), "CtrlRoutine");
    CreateThread(NULL, 0, routine, (void *)CTRL_BREAK_EVENT, 0, NULL);
    fprintf(stderr, "slept %d\n", await caw_sleep(2 * CAW_SEC));
    return 0;
}
