/* The options of sbatch, and what each sets in a job. */
#ifndef TOOLS_FORMATS_SBATCH_TABLE_H
#define TOOLS_FORMATS_SBATCH_TABLE_H

#include "tools/formats/sbatch_setters.h"

struct sbatch_option {
    const char *name;
    char letter;
    int argument;       /* as for getopt_long */
    sbatch_setter *set; /* NULL for an option that no policy sees */
    size_t offset;      /* in struct job, of the member that it sets */
};

extern const struct sbatch_option sbatch_table[];
extern const size_t sbatch_table_length;

/* Returns the mistake, or NULL. */
char *sbatch_option_apply(struct option_parser *parser, const struct sbatch_option *option,
                          const char *value);

bool sbatch_option_asks_gpus(const struct sbatch_option *option);

#endif
