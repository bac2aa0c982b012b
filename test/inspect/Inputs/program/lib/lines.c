/* Plain C, which an adoption makes async. */
#include "lines.h"

static int skip_line(struct input *input) {
    int byte;
    do
        byte = input->next_byte();
    while (byte > 0 && byte != '\n');
    return byte;
}

int count_lines(struct input *input) {
    int count = 0;
    while (skip_line(input) > 0)
        count++;
    return count;
}
