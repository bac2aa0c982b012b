/* Start-up for the tests, which report through semihosting. */
#include "board.h"

#include <cawait/core.h>

enum { WRITE = 0x04, EXIT = 0x18, SUCCESS = 0x20026, FAILURE = 0x20023, TIMER_IRQ = 8 };

static void tell_host(uint32_t operation, uintptr_t argument) {
    register uint32_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

void caw_panic(const char *message) {
    tell_host(WRITE, (uintptr_t)message);
    tell_host(WRITE, (uintptr_t)"\n");
    tell_host(EXIT, FAILURE);
}

static void on_fault(void) {
    caw_panic("a fault, or an interrupt with no handler");
}

void on_systick(void) __attribute__((weak, alias("on_fault")));
void on_pendsv(void) __attribute__((weak, alias("on_fault")));
/* The firmware example's port has these two. */
void board_on_alarm(void) __attribute__((weak, alias("on_fault")));
__attribute__((weak)) void board_start_clock(void) {}

extern uint32_t data_image[], data_start[], data_end[], zeroed_end[], stack_top[];
int main(void);

void on_reset(void) {
    const uint32_t *from = data_image;
    for (volatile uint32_t *to = data_start; to < zeroed_end; to++)
        *to = to < data_end ? *from++ : 0;
    board_start_clock();
    REGISTER(0xe000e100) = 1 << TIMER_IRQ;
    tell_host(EXIT, main() == 0 ? SUCCESS : FAILURE);
}

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*system[15])(void), (*device[TIMER_IRQ + 1])(void);
} vectors = {
    stack_top,
    {on_reset, on_fault, on_fault, [13] = on_pendsv, on_systick},
    {[TIMER_IRQ] = board_on_alarm},
};
