// RUN: %expect %s

/* What caw_select takes, where it may stand, and what an abandoned call may not use. */
#include <cawait.h>

async int fetch(void);
int plain(void);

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
    // error: caw_select cannot run as a task => await it in an async function
    caw_detach(caw_spawn(caw_select(caw_sleep(1))));
}

async void abandoned(void) {
    // note: it is declared here
    int result;
    // warning: a call that may be abandoned is given 'result' => keep it on the heap
    await caw_offload_or_abandon(NULL, result = plain(), plain());
}
