/* Rebuilds, from a row of sacct's output, the request that the job was submitted with. */
#ifndef TOOLS_FORMATS_SACCT_JOB_H
#define TOOLS_FORMATS_SACCT_JOB_H

#include "lib/job/job.h"
#include "tools/formats/sacct.h"

/* A new job, without groups. It borrows its user's name from the row. */
struct job *sacct_rebuild_job(const struct sacct_row *row, const struct cluster *cluster);

#endif
