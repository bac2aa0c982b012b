/* The runtime plus the short words. Include it after other libraries' headers. */
#ifndef CAWAIT_H
#define CAWAIT_H

#include "cawait/runtime.h"

#include "cawait/keywords.h"

#endif
