/* What is free on each node, now and as the running jobs reach their time limits, and which nodes a
 * job gets. This stands for select/cons_tres with no topology. */
#ifndef LIB_SIMULATE_NODES_H
#define LIB_SIMULATE_NODES_H

#include "lib/simulate/shape.h"

#define NEVER INT64_MAX /* as a time */

/* What a running job holds. */
struct tenancy {
    time_t due; /* its time limit ends then */
    size_t count;
    struct tenancy_part {
        size_t node;
        struct resources held;
    } parts[];
};

/* The nodes as they will be once the first `ended` tenancies are over. */
struct prospect {
    guint ended;
    node_word *changed; /* only these nodes have an entry in `free` */
    struct resources *free;
    node_word *fitting; /* the nodes on which a job then fits */
};

struct nodes {
    const struct machine *machine;
    struct resources *free;
    node_word *open;   /* the nodes with a free CPU */
    GArray *tenancies; /* of struct due_tenancy, the first to be due first */
    int64_t steps;     /* a measure of the work done so far */

    /* Room to work in. */
    struct prospect trial;
    GArray *stretches;
};

struct nodes *nodes_create(const struct machine *machine);
void nodes_destroy(struct nodes *nodes);

static inline bool nodes_fit(const struct nodes *nodes, const struct shape *shape, size_t node)
{
    return resources_cover(&nodes->free[node], &shape->needs[nodes->machine->nodes[node].kind]);
}

/* In these, `allowed` has only nodes that are suitable for the shape. */

/* Puts the nodes that the job would get now in `picked`. False if it does not fit. */
bool nodes_pick(struct nodes *nodes, const struct shape *shape, const node_word *allowed,
                node_word *picked);

/* When Slurm expects the job to fit, and on which nodes. NEVER if that is after `latest`. */
time_t nodes_forecast(struct nodes *nodes, const struct shape *shape, const node_word *allowed,
                      time_t now, time_t latest, node_word *picked);

void prospect_init(struct prospect *prospect, const struct machine *machine);
void prospect_clear(struct prospect *prospect);

/* Starts a prospect for a job from the present, and moves it on to a later time. */
void prospect_start(struct prospect *prospect, struct nodes *nodes, const struct shape *shape,
                    const node_word *allowed);
void prospect_advance(struct prospect *prospect, struct nodes *nodes, const struct shape *shape,
                      time_t until);

/* What the job would hold of the picked nodes. Sets `size` too. Free it with g_free. */
struct tenancy *nodes_divide(const struct nodes *nodes, const struct estimate *estimate,
                             const node_word *picked, struct job_size *size);

/* The tenancy must last from the one until the other. */
void nodes_occupy(struct nodes *nodes, const struct tenancy *tenancy);
void nodes_vacate(struct nodes *nodes, const struct tenancy *tenancy);

#endif
