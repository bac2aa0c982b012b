#ifndef SCORES_H
#define SCORES_H

#include <stddef.h>

/* Prints the scores that pass, numbered from 1, and then their total. */
void print_passes(const int *scores, size_t length);

#endif
