/* Memory for frames in a JavaScript host, which has no malloc. */
#ifndef CAWAIT_JS_MEMORY_H
#define CAWAIT_JS_MEMORY_H

#include <cawait/core.h>

extern const caw_allocator caw__js_allocator;

#endif
