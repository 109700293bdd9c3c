/* The cluster that a slurm.conf describes, read with no controller. A part of one will do. */
#ifndef TOOLS_FORMATS_SLURM_CONF_H
#define TOOLS_FORMATS_SLURM_CONF_H

#include "lib/job/cluster.h"

/* A NodeName or PartitionName line, for the values that struct cluster has no place for. */
struct conf_entry {
    char *place;        /* file:line */
    GHashTable *values; /* key in lower case -> value, with those of the DEFAULT lines before it */
    GPtrArray *nodes;   /* the names (char *) of the nodes that it defines, or has */
};

struct slurm_conf {
    char *path;
    GHashTable *settings;    /* key in lower case -> value, for lines about no node or partition */
    struct cluster *cluster; /* has no partition if the file names none */
    GPtrArray *listed;       /* its partitions (struct partition), but for those with Hidden=YES */
    GHashTable *billing_weights;  /* partition -> its TRESBillingWeights, if it has any */
    GHashTable *partition_qos;    /* partition -> its QOS, if it has one */
    GPtrArray *node_entries;      /* of struct conf_entry */
    GPtrArray *partition_entries; /* likewise, in the order of the cluster's partitions */
    /* It names a controller, so what it leaves out has Slurm's default. A part of a file is taken
     * to go with select/cons_tres, and with the GresTypes and the slurmdbd that its lines need. */
    bool whole;
    bool slurmdbd;
    bool associations;             /* Slurm enforces them */
    bool ignores_gpus;             /* nodes have GPUs, but GresTypes does not list them */
    GHashTable *ignored_gpu_types; /* a type that only gres.conf gives -> the first such node */
    GPtrArray *caveats;            /* lines (char *) on what could not be read as Slurm would */
};

/* Also reads the gres.conf beside it. On failure returns NULL, and adds lines (char *) to `errors`.
 */
struct slurm_conf *slurm_conf_load(const char *path, GPtrArray *errors);
void slurm_conf_free(struct slurm_conf *conf);

typedef struct slurm_conf conf_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(conf_t, slurm_conf_free)

/* The value of `key`, given in lower case; "" if it is not set. */
const char *slurm_conf_setting(const struct slurm_conf *conf, const char *key);

#endif
