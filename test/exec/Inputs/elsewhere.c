#include <cawait/keywords.h>

async int elsewhere(int value) {
    return value;
}
