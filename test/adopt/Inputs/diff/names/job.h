#pragma once
struct job {
    int async;
    int (*yield)(int);
};
int job_run(struct job *);
