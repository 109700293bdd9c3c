/* What is known of the cluster that a policy is checked against. `sitepolicy check` fills it in
 * from slurm.conf and Slurm's API, and the controller from its own records. */
#ifndef LIB_CHECK_FACTS_H
#define LIB_CHECK_FACTS_H

#include "lib/rules/site.h"

/* Each pointer is NULL where that is not known. */
struct cluster_facts {
    /* These are borrowed. */
    const char *conf_path;
    const struct cluster *cluster;
    GHashTable *settings; /* slurm.conf's key in lower case -> value; comes with `cluster` */
    GHashTable *ignored_gpu_types; /* a type that only gres.conf gives -> a node */

    bool accounting_known; /* false if the next three are guessed from a part of a slurm.conf */
    bool slurmdbd, associations, qos_enforced;
    bool dynamic_nodes; /* nodes may come that `cluster` does not have */
    time_t now;

    /* These are owned. */
    GPtrArray *qos;            /* names */
    GPtrArray *reservations;   /* names */
    GPtrArray *live_gpu_types; /* names, from the nodes that the controller has now */
    GPtrArray *grants;         /* struct ledger_grant, read in the policy's units */
    json_t *earlier; /* the file of the policy that this one replaces, without its tables */
};

void facts_read_earlier_policy(struct cluster_facts *facts, const struct source *file);

/* That policy's entry for the allocation, or NULL. */
const json_t *facts_earlier_allocation(const struct cluster_facts *facts, const char *name);

/* The value of `key`, given in lower case; "" if it is not set. */
const char *facts_setting(const struct cluster_facts *facts, const char *key);

/* Frees what is owned. */
void facts_clear(struct cluster_facts *facts);

#endif
