/* Makes plain jobs from options written as for sbatch, with no Slurm to ask. */
#ifndef TOOLS_FORMATS_SBATCH_OPTIONS_H
#define TOOLS_FORMATS_SBATCH_OPTIONS_H

#include "lib/job/job.h"

/* Applies the options in `text` to a copy of `base`. Returns the job, or the components of a
 * heterogeneous one (struct job); or NULL, with a new string in `error`. Not thread-safe. */
GPtrArray *sbatch_options_read(const char *text, const struct job *base, GTimeZone *zone,
                               time_t now, char **error);

#endif
