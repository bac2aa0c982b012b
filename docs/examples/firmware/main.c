/* Three tasks without a heap. One blinks an LED. One reads the UART until the line has been quiet
 * for too long, and sends the bytes through a channel to one that parses sentences. */
#include "board.h"

#include <cawait.h>

#define QUIET_LIMIT (500 * CAW_MS)
#define BLINK_TIME (50 * CAW_MS)
enum { BLINKS = 3 };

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

/* A byte, or -ECANCELED. */
static async int read_byte(void) {
    int byte;
    while ((byte = board_try_read(caw_current_waker())) < 0)
        if (await caw_suspend() == -ECANCELED)
            return -ECANCELED;
    return byte;
}

static async void receive(caw_channel(char) bytes) {
    defer caw_channel_close(bytes);
    caw_with_timeout(quiet, QUIET_LIMIT);
    for (int byte; (byte = await read_byte()) >= 0; caw_scope_reset(&quiet, QUIET_LIMIT))
        await caw_channel_send(bytes, &(char){(char)byte});
}

static async int blink(void) {
    int blinks = 0;
    for (; blinks < BLINKS; blinks++) {
        board_set_led(true);
        await caw_sleep(BLINK_TIME);
        board_set_led(false);
        await caw_sleep(BLINK_TIME);
    }
    return blinks;
}

async int main(void) {
    static caw_channel_buffer(char, 3) buffer;
    static caw_task_frame(receive) receiver;
    static caw_task_frame(blink) blinker;
    caw_channel(char) bytes = caw_channel_init(&buffer);
    int blinks = 0;
    caw_detach(caw_spawn_in(&receiver, receive(bytes)));
    caw_task *blinking = caw_spawn_in(&blinker, blinks = blink());

    caw_frame(parse) frame;
    caw_gen(void, char) parser = caw_init(&frame, parse());
    for (char byte; await caw_channel_recv(bytes, &byte) == 0;)
        caw_gen_send(parser, byte, NULL);
    caw_gen_close(parser);
    print("the receiver timed out\n");

    await caw_join(blinking);
    board_write((char)('0' + blinks));
    print(" blinks\n");
    return 0;
}
