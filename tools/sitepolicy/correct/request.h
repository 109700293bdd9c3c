/* What the commands that change the books share: who asks and why, amounts, times and accounts.
 * Each function that returns an int returns an exit code, and tells of a failure on stderr. */
#ifndef TOOLS_SITEPOLICY_CORRECT_REQUEST_H
#define TOOLS_SITEPOLICY_CORRECT_REQUEST_H

#include "lib/ledger/correct.h"

struct request_options {
    char *reason, *id;
    gboolean dry_run, json;
};

/* clang-format off */
#define REQUEST_OPTIONS(given)                                                                     \
    {"reason", 0, 0, G_OPTION_ARG_STRING, &(given).reason, "Why; it is kept on record", "TEXT"},   \
    {"dry-run", 'n', 0, G_OPTION_ARG_NONE, &(given).dry_run,                                       \
     "Say what would be done; change nothing", NULL},                                              \
    {"json", 0, 0, G_OPTION_ARG_NONE, &(given).json, "Print the outcome as JSON", NULL}

#define ID_OPTION(given)                                                                           \
    {"id", 0, 0, G_OPTION_ARG_STRING, &(given).id,                                                 \
     "A name for it, such as a ticket's: a repeat with that name changes nothing", "TEXT"}
/* clang-format on */

/* Fills in the request as made now, by whoever runs this. It borrows from `given`. */
int request_read(const struct request_options *given, struct ledger_request *request);

/* Has the request show its progress on a terminal, until request_hide_progress. */
void request_show_progress(struct ledger_request *request, const char *label);
void request_hide_progress(void);

/* Reads the number of one unit, which must not have been given before: `amounts` starts as NAN. */
int read_amount(const struct units *units, int unit, const char *text, struct amounts *amounts);

/* Reads each KEY=N of `texts`, which may be NULL. Then sets the units that were not given to 0. */
int read_amounts(const struct units *units, GStrv texts, struct amounts *amounts);

bool amounts_are_zero(const struct amounts *amounts);
bool amounts_are_alike(const struct amounts *a, const struct amounts *b);

/* Leaves `at` as it is if `text` is NULL. */
int read_instant_option(const struct policy *policy, const char *option, const char *text,
                        time_t *at);

/* Reads --start and --end, either of which may be NULL for no bound. */
int read_window(const struct policy *policy, const char *start, const char *end,
                struct period *window);

/* Fails with "the account 'NAME' FAULT.", and the name that may have been meant. */
int fail_account(const struct policy *policy, const char *account, const char *fault);

/* Refuses an account that the policy's list of accounts lacks. With no such list any word passes
 * for an account, and so would a typo: one that is new to the ledger gets a notice, with `undo`. */
int check_account(const struct policy *policy, struct ledger *ledger, const char *account,
                  const char *undo);

#endif
