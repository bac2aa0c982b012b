// RUN: %four_ways(%s)

/* A struct that is no object lasts to the end of its full expression, however that is split, and
 * one in the head of a `foreach` to the end of the loop. */
#include "twice.h"

DEFINE_ID

struct word {
    char text[32];
};

static __attribute__((noinline)) struct word make(void) {
    return (struct word){"hello"};
}

static generator(char) void letters(const char *text) {
    while (*text)
        yield(*text++);
}

static int count_letters(int is_made) {
    int count = 0;
    foreach (char letter, letters(is_made ? make().text : "")) {
        scribble();
        count += letter != 0;
    }
    return count;
}

static async void in_heads(void) {
    foreach (char letter, letters(make().text))
        note(letter);
    foreach (char letter, letters(make().text + await id(3)))
        note(await id(letter));
    CHECK_NOTES("hellolo");
}

static async void after_the_suspension(void) {
    const char *text;
    (void)(await id(0), text = make().text, scribble(), note(text[1]));
    (void)(await id(1) && (await id(0), text = make().text) && note(text[4]));
    static struct word other;
    (void)(text = _Generic(0, int: make(), long: other).text, await id(0), note(text[0]));
    CHECK_NOTES("eoh");
}

int main(void) {
    CHECK_EQ(count_letters(1), 5);
    RUN(in_heads());
    RUN(after_the_suspension());
}
