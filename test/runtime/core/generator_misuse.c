// Resuming a NULL generator, or closing one twice, is a panic that says so.
// RUN: %build -O2 %s -o %t
// RUN: for n in 0 1 2 3 4 5 6; do not --crash %t $n 2>&1 | grep 'resuming a NULL gen' || exit; done
// RUN: for n in 7 8 9; do not --crash %t $n 2>&1 | grep 'closed already' || exit; done
#include <stdlib.h>

#include <cawait.h>

static generator(int, int) void plain(void) {
    yield(1);
}

static async generator(int, int) void awaiting(void) {
    yield(1);
}

static caw_gen(int, int) no_plain;
static caw_agen(int, int) no_awaiting;

static async void close_twice(void) {
    caw_agen(int, int) handle = caw_new(awaiting());
    await caw_agen_next(handle, NULL);
    await caw_agen_close(handle);
    await caw_agen_close(handle);
}

async int main(int argc, char **argv) {
    caw_frame(plain) frame;
    caw_gen(int, int) handle = NULL;
    switch (argc > 1 ? strtol(argv[1], NULL, 10) : -1) {
    case 0:
        return caw_gen_next(no_plain, NULL);
    case 1:
        return caw_gen_send(no_plain, 1, NULL);
    case 2:
        return caw_gen_throw(no_plain, -1, NULL);
    case 3:
        foreach (int x, no_plain)
            return x;
        break;
    case 4:
        return await caw_agen_next(no_awaiting, NULL);
    case 5:
        return await caw_agen_send(no_awaiting, 1, NULL);
    case 6:
        await_foreach (int x, no_awaiting)
            return x;
        break;
    case 7:
        handle = caw_new(plain());
        break;
    case 8:
        handle = caw_init(&frame, plain());
        caw_gen_next(handle, NULL);
        break;
    case 9:
        await close_twice();
    }
    caw_gen_close(handle);
    caw_gen_close(handle);
}
