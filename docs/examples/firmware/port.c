/* The port for an nRF51. TIMER0 counts microseconds, and interrupts only when the loop is due. */
#include "board.h"

#define TIMER(offset) (((volatile uint32_t *)0x40008000)[(offset) / 4])
enum { START = 0x000, CAPTURE = 0x044, ALARMED = 0x140, INTERRUPT_ON = 0x304, WIDTH = 0x508 };
enum { PRESCALER = 0x510, ALARM = 0x540, CAPTURED = 0x544, ON_ALARM = 1 << 16, BITS_32 = 3 };

static struct {
    caw_ns now;
    uint32_t count; /* the timer's, at that time */
    bool is_woken;
} port;

void board_start_clock(void) {
    TIMER(WIDTH) = BITS_32;
    TIMER(PRESCALER) = 4; /* 16 MHz over 2 to the 4th */
    TIMER(INTERRUPT_ON) = ON_ALARM;
    TIMER(START) = 1;
}

void board_on_alarm(void) {
    TIMER(ALARMED) = 0;
}

uintptr_t caw_port_lock(const void *object) {
    uintptr_t were_masked;
    (void)object;
    __asm__ volatile("mrs %0, primask\n cpsid i" : "=r"(were_masked) : : "memory");
    return were_masked;
}

void caw_port_unlock(uintptr_t were_masked) {
    __asm__ volatile("msr primask, %0" : : "r"(were_masked) : "memory");
}

/* It adds a second at most at a time, since a Cortex-M0 multiplies only 32 bits. */
caw_ns caw_port_now(void) {
    TIMER(CAPTURE) = 1;
    for (uint32_t passed; (passed = TIMER(CAPTURED) - port.count); port.count += passed) {
        passed = passed < 1 << 20 ? passed : 1 << 20;
        port.now += passed * 1000;
    }
    return port.now;
}

void caw_port_idle(caw_thread_state *self, caw_ns deadline) {
    caw_ns left = deadline - caw_port_now();
    /* Dividing by 1024 errs on the early side, and is only a shift. */
    uint32_t alarm = port.count + (left >> 32 ? UINT32_MAX : (uint32_t)left) / 1024 + 1;
    TIMER(ALARM) = alarm;
    /* An interrupt ends `wfi` even while it is masked, so none can slip in after these tests. */
    uintptr_t lock = caw_port_lock(self);
    if (!port.is_woken && caw_port_now() < deadline && (int32_t)(alarm - port.count) > 0)
        __asm__ volatile("wfi");
    port.is_woken = false;
    caw_port_unlock(lock);
}

void caw_port_wake(caw_thread_state *thread) {
    (void)thread;
    port.is_woken = true;
}
