/* What the tests use of a Cortex-M0. The devices are QEMU's micro:bit's, which has a SysTick. */
#ifndef TEST_CORTEX_M_BOARD_H
#define TEST_CORTEX_M_BOARD_H

#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

/* A test defines those that it needs. */
void on_systick(void);
void on_pendsv(void);

/* The next SysTick comes after so many cycles. */
static inline void systick_start(uint32_t cycles) {
    REGISTER(0xe000e014) = cycles;
    REGISTER(0xe000e018) = 0;
    REGISTER(0xe000e010) = 7;
}

static inline void systick_stop(void) {
    REGISTER(0xe000e010) = 0;
    REGISTER(0xe000ed04) = 1 << 25; /* one may be pending */
}

#endif
