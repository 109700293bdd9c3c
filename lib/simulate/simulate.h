/* Runs a workload through a model of Slurm's schedulers, and through the real rules, gate, meter
 * and priority. The same input always gives the same results. */
#ifndef LIB_SIMULATE_SIMULATE_H
#define LIB_SIMULATE_SIMULATE_H

#include "lib/rules/site.h"
#include "lib/simulate/machine.h"
#include "lib/simulate/results.h"

/* A job that has waited this long is taken never to start. */
#define GIVE_UP_DAYS 400

#define JITTER_SECONDS 5

struct simulation_input {
    const struct workload *workload;
    const struct machine *machine;
    const struct site *site; /* its hooks are used, so no other thread may have it meanwhile */
    bool associations;       /* as in struct context */

    /* Unless it is 0, it shortens each job by up to JITTER_SECONDS, and shifts backfill's passes.
     */
    unsigned seed;

    /* Without this, the model bounds its work for each job, so that a deep queue cannot make it run
     * for days. Backfill then plans for fewer jobs, the gate looks at fewer at a time, and
     * priorities are refreshed less often. A small workload never meets the bound. */
    bool exact;

    atomic_int_fast64_t *progress; /* if not NULL, counts each job whose fate is settled */
};

struct results *simulate(const struct simulation_input *input);

#endif
