/* Tells what a correction did. */
#ifndef TOOLS_SITEPOLICY_CORRECT_RESULT_H
#define TOOLS_SITEPOLICY_CORRECT_RESULT_H

#include <jansson.h>

#include "lib/ledger/correct.h"

/* What it added to the usage of all its accounts, so many times. */
struct amounts result_sum(const struct ledger_result *result, double times);

/* "12.0 core-hours and 3.0 SU", without the units of which there is none; or "nothing". */
char *amounts_phrase(const struct units *units, const struct amounts *amounts);

/* The keys that all corrections have. `amounts` is what was refunded, moved, charged or added. */
json_t *result_to_json(const struct policy *policy, const struct ledger_request *request,
                       enum span_kind kind, const struct ledger_result *result,
                       const struct amounts *amounts);

/* Adds an entry to its `accounts`. */
void result_json_add_account(json_t *object, const struct units *units,
                             const struct ledger_change *change);

/* Prints a line for each of the first accounts, with the change in its usage. */
void result_print_accounts(const struct units *units, const struct ledger_result *result);

/* Tells of a correction that stopped, and returns the exit code. */
int fail_midway(const GError *error, const struct ledger_request *request);

#endif
