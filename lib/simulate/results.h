/* What became of each job of a workload in one simulation, and why. */
#ifndef LIB_SIMULATE_RESULTS_H
#define LIB_SIMULATE_RESULTS_H

#include "lib/simulate/workload.h"

enum fate {
    FATE_NEVER_STARTED,
    FATE_REFUSED, /* by the policy, at submission */
    FATE_STARTED,
};

struct job_result {
    time_t start;
    int32_t seconds, cpus, gpus;
    enum fate fate;
};

/* One reason for which jobs did not run. */
struct setback {
    enum fate fate;
    char *rule;   /* the rule, cap or allocation; NULL for what is built in */
    char *text;   /* as it was put for the first such job */
    GArray *jobs; /* of guint: their places in the workload */
};

/* The time that jobs spent waiting for one cap or allocation. */
struct delay {
    char *name;
    const char *kind; /* "cap", "allocation" or "other" */
    int64_t jobs, seconds;
};

/* The first time in a period that a job was held, refused or demoted for want of hours. */
struct shortage {
    const char *allocation, *account;
    const char *member; /* NULL unless the figure is one member's */
    time_t at, period_end;
};

/* Where the model saved time; see struct simulation_input. */
struct shortcuts {
    int64_t backfill_passes, sweeps; /* that were cut short */
    int64_t longest_refresh; /* seconds between two refreshes of priorities, if over the site's */
};

struct results {
    struct job_result *jobs; /* in the workload's order */
    GPtrArray *setbacks, *delays, *shortages;
    GHashTable *known;   /* finds a setback or a shortage */
    GStringChunk *names; /* of the shortages */

    int64_t cut_short; /* jobs that the policy gave less time than they ran for */
    struct shortcuts shortcuts;
};

/* In which no job has started. */
struct results *results_create(const struct workload *workload);

/* What really happened. NULL unless the workload has every job's start. */
struct results *results_recorded(const struct workload *workload);
void results_destroy(struct results *results);

/* For the jobs from `first` up to, and not including, `end`. Refusals by one rule are counted
 * together; those by no rule, if their texts differ only in figures. */
void results_add_setback(struct results *results, enum fate fate, const char *rule,
                         const char *text, guint first, guint end);

/* The entry of that name, which is added if it is new. */
struct delay *results_delay(struct results *results, const char *name, const char *kind);

/* Copies it. Does nothing if that figure has been short in that period before. */
void results_add_shortage(struct results *results, const struct shortage *shortage);

#endif
