/* SysTick ends each time slice, whose length varies, and PendSV switches. A wake switches too, as
 * soon as the critical section ends, as it would to a thread of a higher priority. */
#include "switcher.h"

#include <cawait/port.h>

#include "board.h"

enum { STACK_WORDS = 1024, THUMB_STATE = 1 << 24 };
/* What a switch leaves on the stack: r4 to r11, and then what the processor saves. */
enum { SAVED_WORDS = 16, SAVED_PC = 14, SAVED_STATUS = 15 };

static struct thread {
    caw_thread_state state;
    uint32_t *stack;
    volatile bool is_woken, is_idle;
} threads[2], *volatile running = threads;

static volatile caw_ns now;
static uint32_t slice = 1000, seed;
static void (*second_body)(void);
volatile unsigned long switcher_preemptions;

static void ask_for_switch(void) {
    REGISTER(0xe000ed04) = 1 << 28;
    __asm__ volatile("dsb\n isb" : : : "memory");
}

__attribute__((used)) uint32_t *switcher_swap(uint32_t *stack) {
    running->stack = stack;
    running = &threads[running == threads];
    return running->stack;
}

/* Both threads use the main stack pointer. */
__attribute__((naked)) void on_pendsv(void) {
    __asm__("push {r4-r7}\n mov r4, r8\n mov r5, r9\n mov r6, r10\n mov r7, r11\n push {r4-r7}\n"
            "mov r4, lr\n mov r0, sp\n bl switcher_swap\n mov sp, r0\n mov lr, r4\n"
            "pop {r4-r7}\n mov r8, r4\n mov r9, r5\n mov r10, r6\n mov r11, r7\n pop {r4-r7}\n"
            "bx lr");
}

void on_systick(void) {
    now += slice * 125 / 2;
    seed = seed * 1664525 + 1013904223;
    slice = 200 + (seed >> 22);
    systick_start(slice);
    switcher_preemptions += !running->is_idle;
    ask_for_switch();
}

static void run_second(void) {
    second_body();
    for (;;)
        caw_port_idle(caw_port_thread(), CAW_FOREVER);
}

void switcher_start(void (*second)(void)) {
    static _Alignas(8) uint32_t stack[STACK_WORDS];
    second_body = second;
    threads[1].stack = stack + STACK_WORDS - SAVED_WORDS;
    threads[1].stack[SAVED_PC] = (uintptr_t)run_second & ~1u;
    threads[1].stack[SAVED_STATUS] = THUMB_STATE;
    systick_start(slice);
}

caw_thread_state *caw_port_thread(void) {
    return &running->state;
}

uintptr_t caw_port_lock(const void *object) {
    uintptr_t were_masked;
    (void)object;
    __asm__ volatile("mrs %0, primask\n cpsid i" : "=r"(were_masked) : : "memory");
    return were_masked;
}

void caw_port_unlock(uintptr_t were_masked) {
    __asm__ volatile("msr primask, %0\n isb" : : "r"(were_masked) : "memory");
}

caw_ns caw_port_now(void) {
    uintptr_t lock = caw_port_lock(NULL);
    caw_ns time = now;
    caw_port_unlock(lock);
    return time;
}

/* It never returns early, which could hide a lost wake. */
void caw_port_idle(caw_thread_state *self, caw_ns deadline) {
    struct thread *thread = caw_container_of(self, struct thread, state);
    thread->is_idle = true;
    while (!thread->is_woken && caw_port_now() < deadline)
        ask_for_switch();
    thread->is_woken = thread->is_idle = false;
}

void caw_port_wake(caw_thread_state *state) {
    caw_container_of(state, struct thread, state)->is_woken = true;
    if (state != &running->state)
        ask_for_switch();
}
