#include "job.h"

int job_run(struct job *job) {
    int defer = job->yield(job->async);
    return defer;
}
