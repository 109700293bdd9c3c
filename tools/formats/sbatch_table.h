/* The options of sbatch, and what each sets in the plain job. */
#ifndef TOOLS_FORMATS_SBATCH_TABLE_H
#define TOOLS_FORMATS_SBATCH_TABLE_H

#include "lib/job/job.h"

struct option_parser {
    struct job *job;
    GTimeZone *zone;
    time_t now;
    const char *folder;    /* where sbatch is run; may be NULL */
    const int64_t *memory; /* the form in which these options have given it */
    bool spread;
};

struct sbatch_option {
    const char *name;
    char letter;
    int argument; /* as for getopt_long */
    /* Returns whether the value is valid. `at` is the member of the job that the option sets. NULL
     * for an option that no policy sees. */
    bool (*set)(struct option_parser *parser, void *at, const char *value);
    size_t offset;
};

extern const struct sbatch_option sbatch_table[];
extern const size_t sbatch_table_length;

/* Returns the mistake, or NULL. */
char *sbatch_option_apply(struct option_parser *parser, const struct sbatch_option *option,
                          const char *value);

bool sbatch_option_asks_gpus(const struct sbatch_option *option);

#endif
