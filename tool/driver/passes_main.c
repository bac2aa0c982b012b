/* The `cawait-passes` program: the commands of `cawait` that need libclang. */
#include "transform.h"

int main(int argc, char **argv) {
    return transform_command((const char *const *)argv + (argc > 0));
}
