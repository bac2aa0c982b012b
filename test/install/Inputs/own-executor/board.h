/* What the firmware needs of the hardware. */
#ifndef BOARD_H
#define BOARD_H

#include <stdbool.h>
#include <stdint.h>

#include <cawait/core.h>

uint32_t board_milliseconds(void);
void board_idle(void); /* until the next interrupt, which is at most a millisecond away */
void board_set_led(bool on);
void board_write(char byte);

/* A received byte; or -1, and then `waker` is woken when there is one. */
int board_try_read(caw_waker *waker);

#endif
