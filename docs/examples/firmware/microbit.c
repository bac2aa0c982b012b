/* The BBC micro:bit, whose nRF51 is a Cortex-M0: start-up, the UART and an LED. */
#include "board.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define UART(offset) REGISTER(0x40002000u + (offset))
#define GPIO(offset) REGISTER(0x50000000u + (offset))
#define ENABLE_INTERRUPTS REGISTER(0xe000e100u)

enum { START = 0x000, INTERRUPT_ON = 0x304, INTERRUPT_OFF = 0x308 };
enum { START_SENDING = 0x008, RECEIVED = 0x108, SENT = 0x11c, ENABLE = 0x500, SEND_PIN = 0x50c };
enum { RECEIVE_PIN = 0x514, RECEIVE_DATA = 0x518, SEND_DATA = 0x51c, BAUD_RATE = 0x524 };
enum { PINS_HIGH = 0x508, PINS_LOW = 0x50c, PINS_OUTPUT = 0x518 };
enum { UART_IRQ = 2, TIMER_IRQ = 8, ON_RECEIVED = 1 << 2 };
enum { LED_ROW = 1 << 13, LED_COLUMN = 1 << 4 };

static caw_waker *volatile reader;

void board_set_led(bool on) {
    GPIO(on ? PINS_HIGH : PINS_LOW) = LED_ROW;
}

void board_write(char byte) {
    UART(SEND_DATA) = (uint8_t)byte;
    while (!UART(SENT)) {
    }
    UART(SENT) = 0;
}

int board_try_read(caw_waker *waker) {
    if (!UART(RECEIVED)) {
        reader = waker;
        UART(INTERRUPT_ON) = ON_RECEIVED;
        return -1;
    }
    UART(RECEIVED) = 0;
    return (uint8_t)UART(RECEIVE_DATA);
}

/* The C library's are several times the size. */
__attribute__((used)) void *memset(void *to, int byte, size_t size) {
    while (size--)
        ((volatile char *)to)[size] = (char)byte;
    return to;
}

__attribute__((used)) void *memmove(void *to, const void *from, size_t size) {
    for (size_t i = 0; i < size; i++) {
        size_t at = to < from ? i : size - 1 - i;
        ((volatile char *)to)[at] = ((const char *)from)[at];
    }
    return to;
}

void *memcpy(void *to, const void *from, size_t size) __attribute__((alias("memmove"), used));

static void on_uart(void) {
    UART(INTERRUPT_OFF) = ON_RECEIVED;
    reader->wake(reader);
}

static void start_devices(void) {
    UART(SEND_PIN) = 24;
    UART(RECEIVE_PIN) = 25;
    UART(BAUD_RATE) = 0x01d7e000; /* 115200 */
    UART(ENABLE) = 4;
    UART(START) = UART(START_SENDING) = 1;
    GPIO(PINS_OUTPUT) = LED_ROW | LED_COLUMN;
    board_start_clock();
    ENABLE_INTERRUPTS = 1 << UART_IRQ | 1 << TIMER_IRQ;
}

/* Semihosting: tells the debugger or the emulator that the program has ended. */
static void stop(bool success) {
    __asm__ volatile("mov r1, %0\n movs r0, #0x18\n bkpt 0xab"
                     :
                     : "r"(success ? 0x20026 : 0x20023)
                     : "memory");
    for (;;) {
    }
}

static void on_fault(void) {
    stop(false);
}

extern uint32_t data_image[], data_start[], data_end[], zeroed_end[], stack_top[];
int main(void);

void on_reset(void) {
    const uint32_t *from = data_image;
    for (uint32_t *to = data_start; to < zeroed_end; to++)
        *to = to < data_end ? *from++ : 0;
    start_devices();
    stop(main() == 0);
}

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*system[15])(void), (*device[TIMER_IRQ + 1])(void);
} vectors = {
    stack_top,
    {on_reset, on_fault, on_fault},
    {[UART_IRQ] = on_uart, [TIMER_IRQ] = board_on_alarm},
};
