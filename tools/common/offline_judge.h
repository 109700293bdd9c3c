/* Judges jobs with no controller, by the same code that the controller runs. The job that is
 * asked about is never changed: each judgement works on a copy. */
#ifndef TOOLS_COMMON_OFFLINE_JUDGE_H
#define TOOLS_COMMON_OFFLINE_JUDGE_H

#include "lib/rules/judge.h"
#include "lib/rules/site.h"
#include "tools/formats/slurm_conf.h"

struct offline_judge {
    struct context context; /* the caller keeps `now` and `usage_source` up to date */
    /* Where slurm.conf is missing or has no partition: a cluster with no nodes, which gains each
     * partition that is named. A job is then taken to get what it asks for. Otherwise NULL. */
    struct cluster *stand_in;
};

/* Borrows both. `conf` may be NULL. */
struct offline_judge offline_judge_begin(const struct site *site, const struct slurm_conf *conf);
void offline_judge_end(struct offline_judge *judge);

/* Judges `asked`, and puts a rewritten copy in `job`. With `previous`, it is an update. */
struct verdict *offline_judge_job(struct offline_judge *judge, const struct submission *submission,
                                  const struct job *previous, const struct job *asked,
                                  struct job **job);

/* Estimates the job in the first of its partitions. False if the cluster has none of them. */
bool offline_judge_estimate(const struct offline_judge *judge, const struct job *job,
                            struct estimate *estimate);

#endif
