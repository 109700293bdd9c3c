/* What `usage --centre` can and cannot report. */
#ifndef TOOLS_SITEPOLICY_USAGE_ALL_CLUSTERS_H
#define TOOLS_SITEPOLICY_USAGE_ALL_CLUSTERS_H

#include "tools/sitepolicy/centre/database.h"
#include "tools/sitepolicy/usage/query.h"

/* Points the query at the centre, and says on stderr how old each cluster's figures are. Returns an
 * exit code, after a message if the centre cannot answer it. The caller closes `centre`. */
int all_clusters_open(struct report_query *query, struct centre **centre);

/* For a report of one ledger: says on stderr if its awards are only partly spent there. */
void all_clusters_note_lack(const struct report_query *query);

#endif
