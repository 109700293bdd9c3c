/* A node's GPUs, and the shards and MPS shares on them, from Slurm's record of the node. */
#ifndef PLUGINS_CONTROLLER_SLURM_NODE_GRES_H
#define PLUGINS_CONTROLLER_SLURM_NODE_GRES_H

#include "lib/job/cluster.h"
#include "plugins/controller/slurm/slurm.h"

/* The kind of sharing that a generic resource is; SHARINGS if it is none. */
enum sharing sharing_named(const char *name);

/* Fills in the kind's GPUs and their shares. */
void node_gres_read(const node_record_t *node, struct node_kind *kind);

/* One of a node's GPUs. */
struct gpu_device {
    const char *type; /* may be NULL */
    int64_t shares;   /* 0 if the node has not said how many it has */
};

/* The GPU with that index in the bitmaps of shares. */
struct gpu_device node_gres_device(const node_record_t *node, enum sharing sharing, int index);

#endif
