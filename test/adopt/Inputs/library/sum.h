#ifndef SUM_H
#define SUM_H

/* -1 after an error. */
long sum_all(int (*next)(void *), void (*report)(const char *), void *context);
const char *sum_version(void);

#endif
