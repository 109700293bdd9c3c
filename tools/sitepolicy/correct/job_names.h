/* The jobs that an admin names, and their runs in the ledger. Each function that returns an int
 * returns an exit code, and tells of a failure on stderr. */
#ifndef TOOLS_SITEPOLICY_CORRECT_JOB_NAMES_H
#define TOOLS_SITEPOLICY_CORRECT_JOB_NAMES_H

#include "lib/ledger/correct.h"

/* 123, which may be a whole array, or 123_4. */
struct job_name {
    uint32_t id;
    int64_t task; /* or UNSET */
};

/* Which of a job's runs are meant. */
struct run_filter {
    struct period started;
    enum end_state state; /* END_UNKNOWN for any */
};

/* Adds to `names` those in the words, each of which may be a list with commas. */
int job_names_read(char **words, GArray *names);

struct shown job_name_show(const struct job_name *name); /* "124_7" */

/* "123 124_7" */
char *job_names_text(const GArray *names);

/* Sets `targets` to the runs (struct ledger_target) of all the jobs. Fails if a name stands for no
 * run that has ended, or for several jobs, as it may once Slurm has used an id again. */
int job_names_find(const GArray *names, const struct run_filter *filter, GTimeZone *zone,
                   struct ledger *ledger, GArray **targets);

#endif
