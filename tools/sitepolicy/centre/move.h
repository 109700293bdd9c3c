/* One cluster's transactions with the centre, each on one question to its controller. */
#ifndef TOOLS_SITEPOLICY_CENTRE_MOVE_H
#define TOOLS_SITEPOLICY_CENTRE_MOVE_H

#include "lib/centre/plan.h"
#include "tools/sitepolicy/centre/database.h"

struct move_input {
    struct centre *centre;
    const struct policy *policy;
    const char *cluster; /* interned */
    time_t now;
    const struct ledger_sync *question;
    const struct ledger_answer *answer; /* NULL if the controller gave none */
    const GPtrArray *grants;            /* of struct ledger_grant: all of the ledger's */
    bool keeps_sizes;                   /* as in struct plan_input */
};

struct move_result {
    struct plan plan;
    GArray *clusters; /* of struct centre_cluster: all of them, as they were before */
};

/* Plans, and records the cluster's rows. The slices are the caller's to put in the ledger, and only
 * after success. `result` must be cleared afterwards, also after a failure. */
bool move_at_centre(const struct move_input *input, struct move_result *result, GError **error);
void move_result_clear(struct move_result *result);
typedef struct move_result move_result_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(move_result_t, move_result_clear)

/* Has the centre accept the ledger as the cluster's, and sets `serial` to the number that its
 * questions must be above. Adds a line (char *) to `losses` for all that the centre has had from
 * the cluster, and the ledger lacks. If there are any, it fails unless it is `forced`. */
bool recover_at_centre(const struct move_input *input, bool forced, GPtrArray *losses,
                       int64_t *serial, GError **error);

#endif
