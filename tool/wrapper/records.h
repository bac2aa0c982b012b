/* What the compiler writes about a translation is mended to speak of the source. Each function
 * returns false after an error. */
#ifndef WRAPPER_RECORDS_H
#define WRAPPER_RECORDS_H

#include "wrapper/job.h"

bool records_publish_rule(const struct job *job, const struct step *step, const char *path);
bool records_publish_preprocessed(const struct job *job, const struct step *step);

/* The file that -MJ names. */
bool records_mend_database(const struct job *job);

#endif
