// RUN: %expect %s

/* A resume fills a buffer again, so it has to be there still. */
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <cawait.h>

struct parser {
    jmp_buf buffer;
    struct parser *next;
};

async int id(int value);
async void parser_free(struct parser *parser);
void finish(struct parser *parser);
void parser_destroy(struct parser **parser);

async void may_be_freed(struct parser *parser) {
    if (setjmp(parser->buffer))
        return;
    // error: 'finish' may free the buffer of a 'setjmp' that is still in force => set the pointer to NULL
    finish(parser);
    // note: a resume from here has to fill the buffer again
    await id(0);
}

async void is_cleared(struct parser *parser) {
    if (setjmp(parser->buffer))
        return;
    finish(parser);
    parser = NULL;
    await id(0);
}

async void is_destroyed_later(struct parser *parser) {
    if (setjmp(parser->buffer))
        return;
    finish(parser);
    await id(0);
    parser_destroy(&parser);
    await id(0);
}

async void freed_on_one_path(struct parser *parser, int fails) {
    if (setjmp(parser->buffer))
        return;
    if (fails)
        // error: 'free' may free the buffer => set the pointer to NULL
        free(parser);
    // note: a resume from here
    await id(0);
}

async void freed_by_the_callee(struct parser *parser) {
    if (setjmp(parser->buffer))
        return;
    // error: 'parser_free' may free the buffer => free it in this function
    // note: a resume from here
    await parser_free(parser);
}

async void far_away(struct parser *parser) {
    // error: more than 4 pointers lead to the buffer of this 'setjmp' => in a variable
    if (!setjmp(parser->next->next->next->next->buffer))
        await id(0);
}

static jmp_buf back, series[4];

async void restores_a_copy(void) {
    jmp_buf outer;
    memcpy(outer, back, sizeof back);
    if (!setjmp(back))
        // note: the coroutine suspends here
        await id(0);
    // error: this restores a copy of a 'jmp_buf', which a suspension has made stale => a buffer of its own
    memcpy(back, outer, sizeof back);
}

async void jumps_to_a_copy(void) {
    jmp_buf copy;
    memcpy(copy, back, sizeof back);
    if (!setjmp(back))
        // note: the coroutine suspends here
        await id(0);
    // error: this jumps to a copy of a 'jmp_buf', which a suspension has made stale => a pointer to it
    longjmp(copy, 1);
}

async void fills_a_series(void) {
    for (int i = 0; i < 4; i++)
        // error: this 'setjmp' fills one buffer after another => through a pointer variable
        if (setjmp(series[i]))
            return;
    await id(0);
}

async void pushes_a_cleanup(void *memory) {
    // error: saves is tied to the native stack => into a plain function
    pthread_cleanup_push(free, memory);
    // note: the coroutine suspends here
    await id(0);
    pthread_cleanup_pop(1);
}
