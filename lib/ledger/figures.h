/* The record of what the policy gave each account in each period, so that a later edit of the
 * policy does not rewrite history. Grants are kept apart from it. */
#ifndef LIB_LEDGER_FIGURES_H
#define LIB_LEDGER_FIGURES_H

#include "lib/ledger/ledger.h"

/* Stands for every account that has no figure of its own, where accounts are not listed. */
#define ANY_ACCOUNT ""

struct ledger_figure {
    const char *allocation, *account;
    struct period period;
    struct amounts figures; /* INFINITY in a unit that has no limit, or did not exist then */
};

/* Records the figures (struct ledger_figure), all or none. One whose period holds `now` replaces
 * those of its allocation and account that start with it, or that overlap it and have not ended.
 * One whose period is over is added only if none of those overlaps it. A figure that the ledger
 * has already is not written again. */
bool ledger_record_figures(struct ledger *ledger, const GArray *figures, time_t now,
                           GError **error);

/* Calls `each` for the figures whose periods overlap `span`, by their start and then in the order
 * of recording. They are those under `allocation`'s name and earlier names, or for NULL all. */
bool ledger_figures(struct ledger *ledger, const struct allocation *allocation, struct period span,
                    void (*each)(const struct ledger_figure *figure, void *user_data),
                    void *user_data, GError **error);

#endif
