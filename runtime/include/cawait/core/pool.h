/* Memory for frames that cannot be embedded. Part of <cawait/core.h>. */
#ifndef CAWAIT_CORE_POOL_H
#define CAWAIT_CORE_POOL_H

/* NULL when there is no memory. A block is freed with the size and alignment it was asked with,
 * on any thread. */
CAW__API void *caw__block_alloc(size_t size, size_t align);
CAW__API void caw__block_free(void *block, size_t size, size_t align);

#endif
