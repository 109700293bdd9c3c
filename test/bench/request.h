/* A batch job, from a line of numbers: UID MINUTES NODES CPUS-PER-TASK MEGABYTES GPUS-PER-NODE
 * NICE. A 0 leaves the option out. */
#ifndef TEST_BENCH_REQUEST_H
#define TEST_BENCH_REQUEST_H

#include <slurm/slurm.h>
#include <stdbool.h>

/* False if a number is missing. The request's strings are never to be freed. */
bool request_from_line(char *line, job_desc_msg_t *request);

#endif
