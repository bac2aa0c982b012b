#include "job.h"
#define _GNU_SOURCE
#include <string.h>

int late(struct job *job) {
    return job_run(job) + *strchrnul("", 'x');
}
