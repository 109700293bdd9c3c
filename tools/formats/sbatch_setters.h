/* The functions that read the value of one of sbatch's options into a job. sbatch_table.c
 * says which option uses which. */
#ifndef TOOLS_FORMATS_SBATCH_SETTERS_H
#define TOOLS_FORMATS_SBATCH_SETTERS_H

#include "lib/job/job.h"

struct option_parser {
    struct job *job;
    GTimeZone *zone;
    time_t now;
    const char *folder;    /* where sbatch is run; may be NULL */
    const int64_t *memory; /* the form in which these options have given it */
    bool spread;
};

/* Returns whether the value is valid. `at` is the member of the job that the option sets, and
 * `value` is NULL if the option was given without one. */
typedef bool sbatch_setter(struct option_parser *parser, void *at, const char *value);

sbatch_setter sbatch_set_text;
sbatch_setter sbatch_set_account;
sbatch_setter sbatch_set_folder;
sbatch_setter sbatch_set_wrap;
sbatch_setter sbatch_set_flag;
sbatch_setter sbatch_set_exclusive;
sbatch_setter sbatch_set_count;
sbatch_setter sbatch_set_nice;
sbatch_setter sbatch_set_one;
sbatch_setter sbatch_set_zero;
sbatch_setter sbatch_set_hint;
sbatch_setter sbatch_set_time;
sbatch_setter sbatch_set_array;
sbatch_setter sbatch_set_nodes;
sbatch_setter sbatch_set_spread;
sbatch_setter sbatch_set_core_spec;
sbatch_setter sbatch_set_node_info;
sbatch_setter sbatch_set_nodelist;
sbatch_setter sbatch_set_memory;
sbatch_setter sbatch_set_gres;
sbatch_setter sbatch_set_tres_per_task;
sbatch_setter sbatch_set_gpus;
sbatch_setter sbatch_set_begin;

#endif
