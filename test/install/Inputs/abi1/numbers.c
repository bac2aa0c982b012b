#include <cawait/keywords.h>

generator(int) void numbers(int first) {
    yield(first);
}
