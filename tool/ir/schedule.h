/* The order in which the items go through the passes. A frame is laid out after those that it
 * embeds, so callees come first, wherever the file defines them. */
#ifndef IR_SCHEDULE_H
#define IR_SCHEDULE_H

#include "ir/unit.h"

typedef LIST(struct item) item_list;

/* Gives every item, and fills in the `standing` of each function that the file defines. */
item_list schedule_items(struct unit *unit);

#endif
