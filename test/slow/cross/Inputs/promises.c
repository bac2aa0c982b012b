/* The C side of promises.mjs. */
#include <cawait/js.h>

#include <cawait.h>

#define IMPORT(name) __attribute__((import_name(#name)))
#define EXPORT(name) __attribute__((export_name(#name)))

IMPORT(work) caw_promise work(int argument);
IMPORT(note) void note(double value);

static int constructions;
static caw_event event;
static char buffer[8];

static __attribute__((constructor)) void construct(void) {
    note(++constructions);
}

static async double get(int argument) {
    double value = -1000;
    int error = await caw_promise_wait(work(argument), &value);
    return error ? error : value;
}

EXPORT(get) void start_get(int argument) {
    caw_promise_return(get(argument));
}

/* Gives the length or the error. */
static async int read_within(int milliseconds, size_t n) {
    int length = 0;
    for (size_t i = 0; i + 1 < sizeof buffer; i++)
        buffer[i] = '.';
    await caw_wait_for(milliseconds * CAW_MS, length = caw_promise_read(work(0), buffer, n));
    return length;
}

EXPORT(read) void start_read(int milliseconds, size_t n) {
    caw_promise_return(read_within(milliseconds, n));
}

EXPORT(buffer) char *get_buffer(void) {
    return buffer;
}

static async int wait_late(bool is_cancelled) {
    caw_promise promise = work(0);
    await caw_sleep(20 * CAW_MS);
    caw_with_timeout(limit, is_cancelled ? 0 : CAW_FOREVER);
    return await caw_promise_wait(promise, NULL);
}

EXPORT(waitLate) void start_wait_late(bool is_cancelled) {
    caw_promise_return(wait_late(is_cancelled));
}

static async int wait_twice(void) {
    caw_promise promise = work(0);
    await caw_promise_wait(promise, NULL);
    return await caw_promise_wait(promise, NULL);
}

EXPORT(waitTwice) void start_wait_twice(void) {
    caw_promise_return(wait_twice());
}

static async int sleep_and_clean_up(double milliseconds) {
    defer {
        await caw_sleep(5 * CAW_MS);
        note(77);
    }
    return await caw_sleep((caw_ns)(milliseconds * CAW_MS));
}

EXPORT(sleep) void start_sleep(double milliseconds) {
    caw_promise_return(sleep_and_clean_up(milliseconds));
}

static async int spin(bool on_promises) {
    int error = 0;
    while (!error)
        error = on_promises ? await caw_promise_wait(work(0), NULL) : await caw_checkpoint();
    return error;
}

EXPORT(spin) void start_spin(bool on_promises) {
    caw_promise_return(spin(on_promises));
}

EXPORT(waitForEvent) void start_wait_for_event(void) {
    caw_promise_return(caw_event_wait(&event));
}

EXPORT(setEvent) int set_event(void) {
    caw_event_set(&event);
    return constructions;
}

/* Whether a channel of this size and an over-aligned frame keep what is put in them. */
static async int keep(size_t capacity) {
    _Alignas(256) size_t last = capacity - 1;
    caw_channel(size_t) channel = caw_channel_new(size_t, capacity);
    if (!channel)
        return -ENOMEM;
    defer caw_channel_free(channel);
    for (size_t i = 0; i < capacity; i++)
        caw_channel_try_send(channel, &i);
    await caw_sleep(CAW_MS);
    const size_t *volatile address = &last;
    for (size_t i = 0, item = 0; i <= *address; i++)
        if (caw_channel_try_recv(channel, &item) || item != i)
            return 0;
    return (uintptr_t)address % 256 == 0;
}

EXPORT(keep) void start_keep(size_t capacity) {
    caw_promise_return(keep(capacity));
}

static long blocks_left, live_blocks;

static void *allocate(void *data, size_t size, size_t align) {
    static _Alignas(16) char arena[4096];
    static size_t used;
    (void)data;
    (void)align;
    if (blocks_left-- <= 0)
        return NULL;
    live_blocks++;
    used += (size + 15) / 16 * 16;
    return arena + sizeof arena - used;
}

static void release(void *data, void *block, size_t size, size_t align) {
    (void)data;
    (void)block;
    (void)size;
    (void)align;
    live_blocks--;
}

/* Gives how many blocks of this allocator are in use. */
EXPORT(allowBlocks) long allow_blocks(long count) {
    blocks_left = count;
    caw_set_allocator(&(caw_allocator){allocate, release, NULL});
    return live_blocks;
}

static async void stubborn(void) {
    caw_with_shield();
    await caw_sleep(CAW_SEC);
}

EXPORT(block) void block(void) {
    caw_detach(caw_spawn(stubborn()));
    caw_loop_close();
}

EXPORT(returnTwice) void return_twice(void) {
    caw_promise_return(caw_checkpoint());
    caw_promise_return(caw_checkpoint());
}
