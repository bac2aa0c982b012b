/* The `cawait-passes` program: the commands of `cawait` that need libclang. */
#include "runner/adopt.h"
#include "runner/inspect.h"
#include "runner/transform.h"

#include <string.h>

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "inspect") == 0)
        return inspect_command((const char *const *)argv + 2);
    if (argc > 1 && strcmp(argv[1], "adopt") == 0)
        return adopt_command((const char *const *)argv + 2);
    return transform_command((const char *const *)argv + (argc > 0));
}
