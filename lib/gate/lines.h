/* The lines in which jobs wait for ordered caps and allocations. Private to the order: order.h has
 * the decisions, and this is only the book-keeping.
 *
 * There is a line for each holder of each limit. A waiter has a stake in the line of each limit
 * that it will count against, and waits in those where it lacks room. It is a keeper, for which
 * room is kept, while it is the first to wait in some line, or is `promised`. */
#ifndef LIB_GATE_LINES_H
#define LIB_GATE_LINES_H

#include "lib/gate/dirty.h"
#include "lib/gate/kept_hours.h"
#include "lib/gate/rank.h"
#include "lib/gate/timeline.h"

/* One holder of a cap, or of a figure in an allocation. */
struct line_key {
    const struct cap *cap;               /* or NULL */
    const struct allocation *allocation; /* or NULL */
    const char *holder;
    const char *member; /* of that account, if the figure is a member's; else NULL */
};

struct line {
    struct line_key key;
    guint cap_number;   /* in the policy */
    guint stakes;       /* how many waiters have one here */
    GSequence *waiting; /* of struct waiter, by rank */
    GSequence *keepers; /* likewise, those that have a stake here; only if the limit is ordered */
    struct timeline timeline; /* of a cap */
};

struct stake {
    struct line *line;
    struct load load; /* under a cap */
    bool waits;
    GSequenceIter *in_waiting, *in_keepers; /* or NULL */
};

struct waiter {
    uint32_t job_id;
    struct rank rank;
    unsigned seen;
    guint choice;       /* of partition, QOS and reservation, for which it has its stakes */
    bool promised;      /* it was a keeper when room came, and has yet to start */
    time_t not_before;  /* until then it may lack hours, or room is kept for another job */
    GArray *stakes;     /* of struct stake */
    GPtrArray *outlays; /* of struct outlay, in each ordered allocation */
    uint64_t asked;     /* the last of the order's `questions` that it was considered for */
    guint leads;        /* lines in which it is the first to wait */
    bool is_keeper;
};

struct order {
    const struct policy *policy;
    GHashTable *lines;   /* struct line_key -> struct line */
    GHashTable *waiters; /* job id -> struct waiter */
    guint keepers;
    uint64_t questions;
    unsigned pass;      /* what a new waiter has as `seen` */
    struct dirty dirty; /* the holders whose keepers have changed */
};

void lines_init(struct order *order);
void lines_clear(struct order *order);

/* May be NULL if no waiter has a stake in it. */
struct line *line_find(const struct order *order, const struct line_key *key);

/* NULL if nobody waits in it. */
struct waiter *line_first(const struct line *line);

/* Whether its cap or allocation is ordered. */
bool line_is_ordered(const struct line *line);

/* Fills `keys` with the lines of all the figures that a job with these facts draws on. They borrow
 * from the facts. Returns how many there are. */
#define FIGURE_KEYS_MAX (2 * TREE_DEPTH_MAX)
int line_keys_of_figures(const struct allocation *allocation, const struct job_facts *facts,
                         struct line_key keys[FIGURE_KEYS_MAX]);

/* A waiter with no stakes, which is in no line. */
struct waiter *waiter_create(uint32_t job_id, const struct rank *rank);

/* The stake that it has in a line, which is added if it is new. Only before lines_add. */
struct stake *waiter_stake(struct order *order, struct waiter *waiter, const struct line_key *key);

/* For one that was never added. */
void waiter_destroy(struct waiter *waiter);

/* A line outlasts its last stake until this is called. Else each job of a long queue that weighs a
 * choice, and takes another, would have that line's timeline made afresh. */
void lines_drop_unused(struct order *order);

/* Takes `waiter`, in place of an earlier one for the job. */
void lines_add(struct order *order, struct waiter *waiter);
void lines_remove(struct order *order, struct waiter *waiter);
void lines_rerank(struct order *order, struct waiter *waiter, const struct rank *rank);

#endif
