/* Loads the runs in sacct's output into the ledger.
 *
 * A run cannot be taken out of the ledger again, so the file is read twice: the first pass
 * checks all of it, and only the second writes. The ledger adds only the seconds of a run
 * that it lacks, so a file can safely be imported again. */
#ifndef TOOLS_SITEPOLICY_IMPORT_IMPORT_H
#define TOOLS_SITEPOLICY_IMPORT_IMPORT_H

#include "lib/ledger/ledger.h"
#include "tools/formats/sacct.h"
#include "tools/sitepolicy/import/outcome.h"

struct import_request {
    FILE *file;       /* not a pipe */
    const char *name; /* of the file, for messages */
    GTimeZone *zone;  /* in which sacct ran */
    const char *cluster_name;
    const struct cluster *cluster;
    const struct policy *policy;
    bool dry_run;
};

/* Returns an exit code; a failure is told on stderr. */
int import_file(const struct import_request *request, struct ledger *ledger,
                struct import_outcome *outcome);

#endif
