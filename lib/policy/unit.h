/* The table of units: what jobs are charged in. Prices, balances, messages and reports all go
 * through it, and name no unit themselves. */
#ifndef LIB_POLICY_UNIT_H
#define LIB_POLICY_UNIT_H

#include "lib/job/estimate.h"

enum unit {
    UNIT_CORE_HOURS,
    UNIT_GPU_HOURS,
    UNIT_COUNT,
};

/* What a job holds, or at most will. `estimate` is NULL for one that has run. */
struct charged_job {
    const struct job_size *size;
    const struct estimate *estimate;
    const GPtrArray *gpu_types;
};

struct unit_info {
    const char *key;      /* in the policy, JSON, CSV and Lua: "core_hours" */
    const char *label;    /* in a sentence: "core-hours" */
    const char *heading;  /* of a column: "Core-hours" */
    const char *resource; /* the label of its metrics: "core" */
    const char *device;   /* what myusage calls the resource: "CPU" */
    bool every_job;       /* all jobs use some, so it is shown even where its figure is 0 */
    double (*per_hour)(const struct charged_job *job); /* before any rate */
};

extern const struct unit_info units[UNIT_COUNT];

/* UNIT_COUNT if there is none with that key. */
enum unit unit_with_key(const char *key);

/* Fills `keys` with the units' keys and a NULL. */
void unit_keys(const char *keys[UNIT_COUNT + 1]);

/* An amount of each unit; as a price, what one hour of a job costs. */
struct amounts {
    double of[UNIT_COUNT];
};

/* The same amount of each unit. */
struct amounts amounts_all(double amount);

/* Adds `amounts`, so many times, to `sum`. */
static inline void amounts_add(struct amounts *sum, const struct amounts *amounts, double times)
{
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        sum->of[unit] += amounts->of[unit] * times;
}

/* "120.0 core-hours and 4.0 GPU-hours". A unit that is not used is left out, unless every job uses
 * it. */
char *amounts_describe(const struct amounts *amounts);

#endif
