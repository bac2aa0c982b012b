/* Fills in the unit's landmarks, once its bodies have been read. */
#ifndef FRONT_LANDMARKS_H
#define FRONT_LANDMARKS_H

#include "front/reader.h"

void landmarks_read(struct reader *reader);

#endif
