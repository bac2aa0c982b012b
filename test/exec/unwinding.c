// REQUIRES: native
// RUN: %four_ways(-fexceptions -pthread %s)

/* What runs when pthread_exit unwinds the stack, and that a normal exit runs it just once. */
#include <pthread.h>
#include "twice.h"

DEFINE_ID

static int exit_at;

static void note_at(const char *letter) {
    note(*letter);
}

static void handler(void *letter) {
    note_at(letter);
}

static void may_exit(int place) {
    if (place == exit_at)
        pthread_exit(NULL);
}

#define NOTED(name) char name __attribute__((cleanup(note_at))) = #name[0]

static generator(int) void twice(void) {
    NOTED(g);
    yield(1);
    may_exit(3);
    yield(2);
}

static void *plain(void *unused) {
    NOTED(a);
    {
        defer note('1');
        NOTED(b);
        defer note('2');
        pthread_cleanup_push(handler, "h");
        may_exit(1);
        pthread_cleanup_pop(1);
    }
    foreach (int x, twice()) {
        NOTED(c);
        may_exit(x + 1);
        if (!exit_at)
            break;
    }
    return unused;
}

static generator(int) void inner(void) {
    NOTED(i);
    yield(0);
    yield(0);
    may_exit(3);
}

static generator(int) void outer(void) {
    NOTED(a);
    may_exit(1);
    {
        NOTED(b);
        yield(0);
        NOTED(c);
        may_exit(2);
    }
    NOTED(d);
    yield_from(inner());
}

static void *drives(void *unused) {
    foreach (int x, outer())
        (void)x;
    return unused;
}

static void expect(void *(*start)(void *), int place, const char *letters) {
    pthread_t thread;
    exit_at = place;
    CHECK(!pthread_create(&thread, NULL, start, NULL) && !pthread_join(thread, NULL));
    CHECK_NOTES(letters);
}

static async void split_declaration(void) {
    int lent[1] = {await id(0)};
    char a __attribute__((cleanup(note_at))) = 'a', b = ({
                                                        NOTED(s);
                                                        (char)(s + lent[0]);
                                                    });
    defer note(b);
}

int main(void) {
    RUN(split_declaration());
    CHECK_NOTES("ssassa");
    expect(plain, 0, "h2b1cga");
    expect(plain, 1, "hba");
    expect(plain, 2, "h2b1cga");
    expect(plain, 3, "h2b1cga");
    expect(drives, 0, "cbida");
    expect(drives, 1, "a");
    expect(drives, 2, "cba");
    expect(drives, 3, "cbida");
}
