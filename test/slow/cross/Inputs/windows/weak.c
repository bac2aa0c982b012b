// What rests on weak symbols, which PE objects hardly have: the stand-in for a plain function that
// two files make, and a caw_panic that the program calls or replaces.
#include <stdlib.h>

#include <cawait.h>

typedef async int (*callback)(int);
int twice(int n);
callback other_pointer(void);

#ifdef OTHER
int twice(int n) {
    return 2 * n;
}

callback other_pointer(void) {
    return twice;
}
#else
#ifdef OWN_PANIC
void caw_panic(const char *message) {
    exit(message ? 7 : 1);
}
#endif

async int main(void) {
    callback own = twice;
    if (own != other_pointer() || await own(4) != 8)
        return 1;
#ifdef OWN_PANIC
    caw_mutex_unlock(&(caw_mutex){0});
#else
    caw_panic("on purpose");
#endif
    return 0;
}
#endif
