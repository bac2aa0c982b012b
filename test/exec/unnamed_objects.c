// Objects with no name last as long as C says, wherever lowering moves the code that makes them.
// RUN: %build %asan %s -o %t && env ASAN_OPTIONS=detect_stack_use_after_return=1 %t
// RUN: %build_clang -O2 %s -o %t && %t
#include <stdlib.h>
#include <string.h>
#include <cawait.h>
#include "check.h"

typedef struct {
    char text[24];
} name;

static name make(const char *text) {
    name made = {{0}};
    memcpy(made.text, text, strlen(text));
    return made;
}

static async size_t length_later(const char *text) {
    await caw_checkpoint();
    return strlen(text);
}

static async name make_later(const char *text) {
    await caw_checkpoint();
    return make(text);
}

static generator(char) void letters(const char *text) {
    for (; *text; text++)
        yield(*text);
}

#ifdef __CAWAIT__ /* linters see a stand-in for the frame */
_Static_assert(sizeof(caw_frame(letters)) > sizeof(caw_coro), "a frame holds its parameter");
#endif

static async void arrays_in_values(int yes) {
    CHECK_EQ(await length_later(make("four").text), 4);
    CHECK_EQ(await length_later(yes ? strchr(make("a.bc").text, '.') : make("no").text), 3);
    CHECK_EQ(await length_later((await make_later("sixsix")).text), 6);
    int count = 0;
    foreach (char letter, letters(make("three").text))
        count += letter && await caw_checkpoint() == 0;
    CHECK_EQ(count, 5);
}

static async void literal_in_a_condition(int yes) {
    const int *pair = NULL;
    if (yes && await caw_checkpoint() == 0 && (pair = (int[]){3, 4}))
        CHECK_EQ(pair[0] + pair[1], 7);
    else
        CHECK(!"reached");
}

static async void variable_hides_its_type(void) {
    name name = make("a");
    name = await make_later("bc");
    CHECK_EQ(strlen(name.text), 2);
}

static async void receive_pair(caw_channel(div_t) channel) {
    div_t pair = {0, 0};
    CHECK_EQ(await caw_channel_recv(channel, &pair), 0);
    CHECK_EQ(pair.quot * pair.rem, 12);
}

static async void literal_waits_in_a_send(void) {
    caw_channel(div_t) channel = caw_channel_new(div_t, 0);
    defer caw_channel_free(channel);
    caw_task *receiver = caw_spawn(receive_pair(channel));
    CHECK_EQ(await caw_channel_send(channel, &(div_t){3, 4}), 0);
    await caw_join(receiver);
}

async int main(void) {
    await literal_waits_in_a_send();
    await arrays_in_values(1);
    await literal_in_a_condition(1);
    await variable_hides_its_type();
}
