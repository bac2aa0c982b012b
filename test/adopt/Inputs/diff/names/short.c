/* It has no use for the words as names. */
#include <stdio.h>

int start(void);

int main(void) {
    printf("%d\n", start());
}
