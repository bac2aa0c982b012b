// RUN: %expect %s

/* What caw_select takes, where it may stand, and what an abandoned call may not use. */
#include <cawait.h>

async int fetch(void);
int plain(void);
async int own(void);
struct own_co_wait {
    caw_wait wait;
};
int own_co_wait_start(struct own_co_wait *, caw_context *, int *);
CAW_WAIT_STEP(own, wait)
CAW_SELECTABLE(own)

async void arms(int fd, async int (*pointer)(void), caw_task *task) {
    char byte;
    // error: 'fetch' cannot take part in caw_select => use caw_race
    await caw_select(caw_sleep(1), fetch());
    // error: 'plain' cannot take part => use caw_race
    await caw_select(plain());
    // error: 'pointer' cannot take part => use caw_race
    await caw_select(pointer());
    // error: 'caw_read' cannot take part => or select on caw_readable
    await caw_select(caw_read(fd, &byte, 1));
    // error: 'caw_join' cannot take part => use caw_race
    await caw_select(caw_join(task));
    // error: 'fetch' cannot take part => use caw_race
    caw_detach(caw_spawn(caw_select(caw_sleep(1), fetch())));
    // error: a caw_select with a wait of your own, 'own', cannot run as a task => await it
    caw_detach(caw_spawn(caw_select(own())));
}

async void abandoned(void) {
    // note: it is declared here
    int result;
    // warning: a call that may be abandoned is given 'result' => keep it on the heap
    await caw_offload_or_abandon(NULL, result = plain(), plain());
}
