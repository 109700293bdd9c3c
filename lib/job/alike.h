/* Whether two jobs, as a rule tasks of one array, can share a verdict or their points. */
#ifndef LIB_JOB_ALIKE_H
#define LIB_JOB_ALIKE_H

#include "lib/job/job.h"

/* They may differ only in their ids, and in begin times that have both passed. */
static inline bool jobs_alike(const struct job *a, const struct job *b, time_t now)
{
    struct job same_begin = *a;
    if (a->begin <= now && b->begin <= now)
        same_begin.begin = b->begin;
    return a->user == b->user && a->groups == b->groups && a->started == b->started &&
           a->interactive == b->interactive && a->het_offset == b->het_offset &&
           a->account_implied == b->account_implied && job_equal(&same_begin, b);
}

#endif
