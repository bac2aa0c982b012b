/* Runs a job under limits on its stack, memory and time. */
#ifndef RUNNER_WATCHDOG_H
#define RUNNER_WATCHDOG_H

/* Past a limit, says so of the file at `path` and ends the process with status 1. */
void watchdog_run(const char *path, void (*job)(void *), void *argument);

#endif
