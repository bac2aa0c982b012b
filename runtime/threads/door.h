/* A loop's door is where other threads leave calls for it.
 *
 * Doors are never freed, and a caw_loop pointer is the number of one with a count of its uses. So a
 * handle stays safe after its loop has gone. */
#ifndef CAWAIT_THREADS_DOOR_H
#define CAWAIT_THREADS_DOOR_H

#include "hosted/hosted.h"

#if CAW__HAS_IO
/* All is under the critical section for the door. */
struct caw__door {
    caw_loop *handle;       /* the latest */
    struct caw__loop *loop; /* NULL if the door is free */
    bool is_open;           /* to new calls */
    struct caw__link calls; /* tasks to start */
    struct caw__link cancels;
    struct caw__started *started; /* NULL unless the loop has yet to be given to caw_loop_stop */
};

/* Gives the door that the handle once named. */
struct caw__door *caw__door_of(const caw_loop *handle);
/* Gives this thread's loop a door if it has none. NULL if there is none left. */
struct caw__door *caw__own_door(void);
/* The caller is in the door's critical section. */
void caw__knock(struct caw__door *door);

/* on.c */
void caw__cancel_visit(struct caw__link *link);
#endif

#endif
