// RUN: %expect %s

/* What caw_select takes, and where it may stand. */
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
    // error: 'caw_read' cannot take part => use caw_race
    await caw_select(caw_read(fd, &byte, 1));
    // error: 'caw_join' cannot take part => use caw_race
    await caw_select(caw_join(task));
    // error: caw_select cannot run as a task => await it in an async function
    caw_detach(caw_spawn(caw_select(caw_sleep(1))));
}
