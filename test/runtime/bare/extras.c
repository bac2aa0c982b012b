// What a bare target has once the program gives it an allocator, and what it has not.
// REQUIRES: native
// RUN: %build -ffreestanding -Os %s %S/Inputs/simulated_port.c -o %t && %t
// RUN: not %t polled 2>&1 | grep 'panic: only a task can wait'
#include <stdlib.h>

#include "Inputs/loops.h"

static int blocks;
static caw_local key;

static void *allocate(void *data, size_t size, size_t align) {
    (void)data;
    blocks++;
    return aligned_alloc(align, (size + align - 1) / align * align);
}

static void release(void *data, void *block, size_t size, size_t align) {
    (void)data, (void)size, (void)align;
    blocks--;
    free(block);
}

static async void without_memory(void) {
    EXPECT(!caw_spawn(nap(1, 'a')) && !caw_channel_new(int, 1));
    EXPECT(caw_local_set(&key, &blocks) == -ENOMEM);
}

static async void *read_local(void) {
    return caw_local_get(&key);
}

static async void with_memory(void) {
    void *inherited = NULL;
    EXPECT(caw_local_set(&key, &blocks) == 0);
    EXPECT(await caw_join(caw_spawn(inherited = read_local())) == 0 && inherited == &blocks);
    await caw_join(caw_spawn_after(2 * TICK, nap(1, 'a')));
    EXPECT(notes_are("a") && ticks_passed() == 3);
}

static async void poll_a_sleeper(void) {
    caw_frame(nap) frame;
    caw_coro_poll(caw_init(&frame, nap(1, 'a')), NULL);
}

int main(int argc, char **argv) {
    (void)argv;
    if (argc > 1)
        RUN_CASE(poll_a_sleeper);
    RUN_CASE(without_memory);
    EXPECT(caw_set_allocator(&(caw_allocator){allocate, release, NULL}) == 0);
    RUN_CASE(with_memory);
    EXPECT(blocks == 0);
    return 0;
}
