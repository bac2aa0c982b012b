/* What the firmware needs of the hardware. port.c has what the scheduler needs. */
#ifndef BOARD_H
#define BOARD_H

#include <cawait/port.h>

void board_start_clock(void);
void board_on_alarm(void); /* the handler of the clock's interrupt */

void board_set_led(bool on);
void board_write(char byte);

/* A received byte; or -1, and then `waker` is woken when there is one. */
int board_try_read(caw_waker *waker);

#endif
