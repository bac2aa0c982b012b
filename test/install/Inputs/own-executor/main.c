/* Two tasks without a heap: one blinks an LED, and one parses sentences from the UART until the
 * line has been quiet for too long. */
#include "board.h"
#include "executor.h"

#include <cawait/keywords.h>

enum { QUIET_LIMIT = 500, BLINKS = 3, BLINK_TIME = 50 };

static void print(const char *text) {
    while (*text)
        board_write(*text++);
}

static int hex_value(char digit) {
    return digit <= '9' ? digit - '0' : digit - 'A' + 10;
}

/* Is sent bytes, and prints each sentence of the form $TEXT*HH, where HH is the XOR of TEXT. The
 * parser's state is simply where it is in this function. */
static generator(void, char) void parse(void) {
    for (;;) {
        while (yield_recv(char) != '$') {
        }
        char text[16], byte;
        size_t length = 0;
        int sum = 0;
        while ((byte = yield_recv(char)) != '*' && length < sizeof text - 1) {
            text[length++] = byte;
            sum ^= byte;
        }
        text[length] = '\0';
        if (byte != '*') {
            print("too long\n");
            continue;
        }
        int expected = hex_value(yield_recv(char)) * 16;
        expected += hex_value(yield_recv(char));
        print(sum == expected ? "sentence: " : "corrupt: ");
        print(text);
        print("\n");
    }
}

/* A byte, or CAW_CANCELED. */
static async int read_byte(void) {
    int byte;
    while ((byte = board_try_read(caw_current_waker())) < 0)
        if (await caw_suspend() == CAW_CANCELED)
            return CAW_CANCELED;
    return byte;
}

static async void delay(uint32_t milliseconds) {
    task_set_alarm(milliseconds);
    while (task_alarm_is_set() && await caw_suspend() != CAW_CANCELED) {
    }
}

static async void receive(void) {
    caw_frame(parse) frame;
    caw_gen(void, char) parser = caw_init(&frame, parse());
    defer caw_gen_close(parser);
    for (;;) {
        task_set_timeout(QUIET_LIMIT);
        int byte = await read_byte();
        if (byte == CAW_CANCELED)
            break;
        caw_gen_send(parser, (char)byte, NULL);
    }
    print("the receiver timed out\n");
}

static async int blink(void) {
    int blinks = 0;
    for (; blinks < BLINKS; blinks++) {
        board_set_led(true);
        await delay(BLINK_TIME);
        board_set_led(false);
        await delay(BLINK_TIME);
    }
    return blinks;
}

int main(void) {
    static caw_frame(receive) receiver;
    static caw_frame(blink) blinker;
    static struct task tasks[2];
    int blinks = 0;
    tasks[0].coro = caw_init(&receiver, receive());
    tasks[1].coro = caw_init(&blinker, blinks = blink());
    executor_run(tasks, 2);
    board_write((char)('0' + blinks));
    print(" blinks\n");
    return 0;
}
