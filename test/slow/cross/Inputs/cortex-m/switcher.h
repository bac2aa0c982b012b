/* Two preemptive threads, and a port for them. */
#ifndef TEST_CORTEX_M_SWITCHER_H
#define TEST_CORTEX_M_SWITCHER_H

/* The caller becomes the first thread, and `second` runs beside it. */
void switcher_start(void (*second)(void));

extern volatile unsigned long switcher_preemptions;

#endif
