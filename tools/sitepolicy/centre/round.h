/* A round of sync for one cluster: it asks the controller, makes a move at the centre, and gives
 * the controller its new slices. It may be killed at any point. */
#ifndef TOOLS_SITEPOLICY_CENTRE_ROUND_H
#define TOOLS_SITEPOLICY_CENTRE_ROUND_H

#include "tools/sitepolicy/centre/move.h"

#define ANSWER_SECONDS_MAX 10 /* for which a round waits for the controller */

struct round {
    struct centre *centre;
    struct ledger *ledger;
    const struct policy *policy;
    const char *cluster; /* interned */
};

struct round_result {
    bool answered; /* if the controller has not, no slice has changed */
    struct move_result move;
};

/* `result->move` must be cleared afterwards, also after a failure. */
bool round_run(const struct round *round, struct round_result *result, GError **error);

/* Lets a cluster take part again whose ledger has been replaced, or that was retired or renamed.
 * The arguments are as for recover_at_centre. */
bool round_recover(const struct round *round, bool forced, GPtrArray *losses, GError **error);

#endif
