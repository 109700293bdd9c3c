/* Finds what is valid in a policy, and yet wrong. */
#ifndef TOOLS_OFFLINE_REVIEW_H
#define TOOLS_OFFLINE_REVIEW_H

#include "lib/policy/site.h"
#include "tools/offline/slurm_conf.h"

struct review {
    const char *file; /* the policy's, for messages */
    const struct site *site;
    const struct slurm_conf *conf; /* may be NULL */
    GPtrArray *errors, *warnings;  /* get lines (char *) */
};

/* Conditions that no job can meet, and rules that contradict each other or a partition. */
void review_logic(struct review *review);

/* Partitions, GPU types, users, groups and accounts that do not exist. Asks the name service. */
void review_names(struct review *review);

/* Plugins that are missing or that fight ours, and partitions that mix slices with whole GPUs. */
void review_slurm(struct review *review);

/* Calls `visit` for each selector in the policy, with the path of its owner, as in "caps[0]". */
void review_selectors(struct review *review,
                      void (*visit)(struct review *, const char *path, const struct selector *));

#endif
