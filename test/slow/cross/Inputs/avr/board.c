/* Runs a test on an ATmega under simavr, which prints what goes to the UART. Linked with
 * --wrap=main. */
#include <avr/io.h>
#include <stdio.h>
#include <stdlib.h>

static int transmit(char byte, FILE *stream) {
    (void)stream;
    while (!(UCSR0A & 1 << UDRE0)) {
    }
    UDR0 = (uint8_t)byte;
    return 0;
}

static FILE uart = FDEV_SETUP_STREAM(transmit, NULL, _FDEV_SETUP_WRITE);

/* simavr ends when the processor sleeps with its interrupts off. */
static __attribute__((noreturn)) void stop(const char *verdict) {
    printf("verdict: %s\n", verdict);
    for (;;)
        __asm__ volatile("cli\n sleep");
}

void abort(void) {
    stop("aborted");
}

/* For the tests' allocator. Nothing needs alignment here. */
int posix_memalign(void **block, size_t align, size_t size) {
    (void)align;
    return !(*block = malloc(size));
}

int __real_main(void);

int __wrap_main(void) {
    UCSR0B = 1 << TXEN0;
    stdout = stderr = &uart;
    stop(__real_main() == 0 ? "passed" : "failed");
}
