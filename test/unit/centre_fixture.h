/* A centre in memory: clusters with real meters and plans, whose ledgers and database are arrays.
 */
#ifndef TEST_UNIT_CENTRE_FIXTURE_H
#define TEST_UNIT_CENTRE_FIXTURE_H

#include "lib/centre/plan.h"
#include "test/unit/gate_fixture.h"

#define CLUSTERS 3

struct member_cluster {
    const char *name;
    struct context context;
    GArray *slices;   /* of struct ledger_slice: as its ledger has them */
    GPtrArray *queue; /* of words, as for example_job */
    uint32_t last_job;
};

struct test_centre {
    struct member_cluster clusters[CLUSTERS];
    GArray *stakes;           /* of struct stake */
    GPtrArray *disagreements; /* of the last move */
};

/* Each cluster has a policy with those allocations, which are as for example_policy. */
void centre_init(struct test_centre *centre, const char *allocations);
void centre_clear(struct test_centre *centre);
typedef struct test_centre test_centre_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(test_centre_t, centre_clear)

void cluster_set_policy(struct member_cluster *cluster, const char *allocations);

/* The controller puts the ledger's slices in force. */
void cluster_follow(struct member_cluster *cluster);

/* Starts each job in the queue that the gate lets through. Returns how many are left. */
guint cluster_schedule(struct member_cluster *cluster);

/* How far a round gets. */
enum round_end {
    ROUND_UNANSWERED, /* to its end, but the controller does not answer */
    ROUND_AT_CENTRE,  /* it is killed once the centre has its move */
    ROUND_IN_LEDGER,  /* or once the ledger has the slices, which the controller has yet to read */
    ROUND_WHOLE,
};

void cluster_sync(struct test_centre *centre, struct member_cluster *cluster, enum round_end end);

/* A whole round on each cluster, each followed by its scheduler. */
void centre_sync(struct test_centre *centre);

/* The core-hours that all clusters have used and committed. `member` may be NULL. */
double centre_drawn(const struct test_centre *centre, const char *account, const char *member);

#endif
