/* The part of a cluster that a job's --exclude and --constraint leave to it. */
#ifndef LIB_JOB_USABLE_H
#define LIB_JOB_USABLE_H

#include "lib/job/job.h"

/* Whether a node with `features` (a comma list, or NULL) could be one of a job's that has this
 * constraint. One that counts nodes, with * or brackets, rules out no node. */
bool constraint_allows(const char *constraint, const char *features);

/* A copy of `cluster` whose partitions have only the nodes that the job may get, going by the kinds
 * of node. NULL if the job may get any node. Takes time for each node. */
struct cluster *cluster_usable_by(const struct cluster *cluster, const struct job *job);

#endif
