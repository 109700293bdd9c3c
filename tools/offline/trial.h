/* Judges jobs offline, as the controller would. */
#ifndef TOOLS_OFFLINE_TRIAL_H
#define TOOLS_OFFLINE_TRIAL_H

#include "lib/policy/site.h"
#include "lib/rules/judge.h"
#include "tools/offline/slurm_conf.h"

struct trial {
    struct setting setting; /* the caller keeps `now` and `standing` up to date */
    /* Where slurm.conf is missing or has no partition: a cluster with no nodes, which gains each
     * partition that is named. Jobs are then read as they ask. Otherwise NULL. */
    struct cluster *stand_in;
};

/* Borrows both. `conf` may be NULL. */
struct trial trial_begin(const struct site *site, const struct slurm_conf *conf);
void trial_end(struct trial *trial);

/* Judges `asked`, and puts a rewritten copy in `job`. With `previous`, it is an update. */
struct verdict *trial_judge(struct trial *trial, const struct submission *submission,
                            const struct job *previous, const struct job *asked, struct job **job);

/* Reads the job in the first of its partitions. False if the cluster has none of them. */
bool trial_read(const struct trial *trial, const struct job *job, struct reading *reading);

#endif
