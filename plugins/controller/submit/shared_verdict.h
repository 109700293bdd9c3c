/* One update can name thousands of an array's tasks, and Slurm asks us about each in turn. Tasks
 * that are alike share one verdict, so that the rules and hooks run once for them all.
 *
 * Each thread has its own verdicts and drops them at its next update, so they need no lock, and
 * none is ever applied to another request. */
#ifndef PLUGINS_CONTROLLER_SUBMIT_SHARED_VERDICT_H
#define PLUGINS_CONTROLLER_SUBMIT_SHARED_VERDICT_H

#include "lib/policy/verdict.h"
#include "plugins/controller/slurm/slurm.h"

/* What was decided on the update of one job. It owns all that it points to. */
struct shared_verdict {
    struct job *previous, *asked; /* before the update, and with the update merged in */
    struct job *job;              /* after the policy's rewrites */
    struct verdict *verdict;
    char *forgiven; /* what recheck_forgive made of `previous`, or NULL */
    unsigned jobs;  /* how many it has been applied to */
};

/* Call it first for each job. True if this job is the first of its request. */
bool shared_verdicts_open(job_desc_msg_t *request);

/* The verdict on a job of this request that is like this one, or NULL. */
struct shared_verdict *shared_verdict_find(const struct job *previous, const struct job *asked,
                                           time_t now);

/* Makes one whose `verdict` is for the caller to fill in. It lasts at least until the next call. */
struct shared_verdict *shared_verdict_add(const struct job *previous, const struct job *asked);

/* The one verdict for all of this request's jobs that there was no time to judge. Its `verdict` is
 * NULL at first, and its `previous` always is. */
struct shared_verdict *shared_verdict_on_overflow(const struct job *asked);

/* Counts a job of this request as refused, and returns how many have been. */
unsigned shared_verdicts_count_refusal(void);

#endif
