/* The driver's hold on slurmctld: it steps the controller's clock, and answers for every slurmd. */
#ifndef TEST_ORACLE_CONTROLLER_H
#define TEST_ORACLE_CONTROLLER_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define NO_TASK UINT32_MAX

/* Told of each job that slurmctld sends to a node. A task of an array comes with the array's id. */
typedef void launch_listener(uint32_t submitted_id, uint32_t task, uint32_t job_id);

/* Makes the clock's file, before slurmctld starts. */
void controller_create_clock(time_t second);

/* With no clock in the environment, slurmctld runs in real time. */
void controller_attach(pid_t pid, launch_listener *listener);
time_t controller_now(void);

/* Registers each node that has GPUs. Until then, slurmctld does not know one GPU from another, and
 * backfill never expects a job that named no type to give its GPUs back. */
void controller_register_gpus(void);

/* Returns once slurmctld has nothing more to do in this second. */
void controller_settle(void);

/* Moves on to `second`, or to the next backfill pass if that comes first, and settles. */
void controller_advance(time_t second);

#endif
