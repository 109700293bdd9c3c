/* A run keeps the labels that it started with.
 *
 * Slurm lets the owner of a running job change its name and its reservation, and lower its time
 * limit and, from 26.05, its memory. Conditions can see all four, so each could take the job out of
 * a cap, or to a cheaper rate, while it keeps what it holds. So they are noted on the job as it
 * starts, and only an operator's update replaces them. All of this needs the job write lock. */
#ifndef PLUGINS_CONTROLLER_SLURM_LABELS_H
#define PLUGINS_CONTROLLER_SLURM_LABELS_H

#include "lib/job/estimate.h"
#include "plugins/controller/slurm/slurm.h"

/* Gives `facts` the labels of the job's run, which they then borrow from the job. Those that are
 * not noted yet, or with `beginning` all of them, are first taken from `facts`. */
void labels_apply(job_record_t *record, bool beginning, struct job_facts *facts);

/* For an operator's update: the labels that it changes are noted again. */
void labels_release(job_record_t *record, const job_desc_msg_t *request);

/* Whether a label is waiting to be noted. */
bool labels_are_missing(const job_record_t *record);

#endif
