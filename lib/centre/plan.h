/* One cluster's move in a round of sync: from all that the centre and its own controller have said,
 * its new slices and its new rows in the centre. It reads and writes nothing itself.
 *
 * What keeps the centre from overspending is `held`. A cluster's row holds at least its slice
 * before the move, its slice after it, and its draw. So the row is safe whether or not the new
 * slice ever reaches the controller, and hours come free only in a later move, once the controller
 * has answered for the smaller slice. */
#ifndef LIB_CENTRE_PLAN_H
#define LIB_CENTRE_PLAN_H

#include "lib/ledger/slices.h"

/* What one cluster's policy says of a figure. */
struct terms {
    bool stated; /* if not, it has no such budget, and the rest means nothing */
    bool takes;  /* it keeps a slice */
    bool is_share;
    bool limits_members;
    double figure;     /* INFINITY for no limit; a member's may be a share of the account's */
    const char *above; /* interned: the account whose figure also binds this one, or "" */
};

/* A cluster's row in the centre, for one figure. */
struct stake {
    struct figure_id id; /* under this cluster's name for the allocation */
    const char *cluster; /* interned */
    /* The period's dates by that cluster's clock, as 20270121. They, and not its instants, say
     * which rows are about one figure, as clusters may be in different time zones. */
    int first_day, last_day;
    struct terms terms;
    double held, used, committed, wanted;
};

/* One unit of a grant that was made on any cluster. */
struct shared_grant {
    const char *allocation, *account, *unit; /* interned */
    const char *id;                          /* likewise; "" if it has none */
    const char *cluster;                     /* likewise */
    struct period period;                    /* that it is for */
    int day;                                 /* one in that period */
    double hours;
};

struct plan_input {
    const struct policy *policy;
    const char *cluster; /* interned */
    time_t now;
    const GArray *slices;               /* of struct ledger_slice: those in force */
    const struct ledger_answer *answer; /* about those slices; NULL if the controller gave none */
    bool may_grow;                      /* the centre knows what each other cluster holds */
    bool keeps_sizes;                   /* it only frees the hours that an earlier move gave back */
    const GArray *stakes;               /* of all clusters, from plan_first_day on */
    const GArray *grants;               /* of struct shared_grant, the earliest made first */
};

struct plan {
    GArray *slices; /* of struct ledger_slice: all of them */
    GArray *changed,
        *gone; /* of struct stake: this cluster's rows to write, after those to delete */
    GPtrArray *disagreements; /* lines (char *) */
    GPtrArray *losses; /* lines on figures of which the ledger has less use than the centre */
    bool gives_back;   /* another cluster may lack hours that come free once the controller has
                          answered for `slices` */
    int64_t jobs_served, jobs_waiting; /* of the answer's, that the centre can pay for */
};

/* The day of `at` in that zone, as 20270121. */
int day_number(GTimeZone *zone, time_t at);

/* No row or grant of the allocation whose last day is before this one bears on the plan. */
int plan_first_day(const struct allocation *allocation, time_t now);

void plan_make(const struct plan_input *input, struct plan *plan);
void plan_clear(struct plan *plan);
typedef struct plan plan_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(plan_t, plan_clear)

#endif
