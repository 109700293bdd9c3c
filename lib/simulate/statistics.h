/* Waits and utilisation, from the results of a simulation. */
#ifndef LIB_SIMULATE_STATISTICS_H
#define LIB_SIMULATE_STATISTICS_H

#include "lib/simulate/results.h"

/* The waits are in seconds, of the jobs that started; 0 if none did. */
struct wait_summary {
    int64_t jobs, refused, never_started;
    double mean, median, p90;
};

/* Seconds from when the job was eligible. It has started. */
int64_t result_wait(const struct workload *workload, const struct results *results, guint job);

/* Of the jobs whose places (guint) are in `members`, or of all if that is NULL. */
struct wait_summary summarise_waits(const struct workload *workload, const struct results *results,
                                    const GArray *members);

/* The averages over a stretch of time. */
struct activity {
    double cpus, gpus; /* in use */
    double waiting;    /* jobs, of those that start at some time */
};

/* Divides the time from the workload's `first` to its `last` into `count` equal parts. */
void summarise_activity(const struct workload *workload, const struct results *results,
                        struct activity *parts, size_t count);

#endif
