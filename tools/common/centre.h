/* Prints what an answer says of the centre's clusters. */
#ifndef TOOLS_COMMON_CENTRE_H
#define TOOLS_COMMON_CENTRE_H

#include <jansson.h>

/* For the `centre` of an answer, or one of its `others`: "2027-01-15 09:00, 2 hours ago", or
 * "never". */
char *centre_describe_sync(const json_t *cluster);

/* For `why`: what a job that waits only for a sync lacks, and how old each cluster's figures are.
 */
void centre_print_wait(const json_t *wait);

#endif
