/* A cap: how much one holder may have at once, and what it can be counted in. */
#ifndef LIB_POLICY_CAP_H
#define LIB_POLICY_CAP_H

#include "lib/policy/condition.h"

enum cap_resource {
    CAP_GPUS,
    CAP_NODES,
    CAP_CPUS,
    CAP_MEMORY, /* megabytes */
    CAP_JOBS,
    CAP_QUEUED, /* jobs that are queued or running. It refuses jobs, and makes none wait. */
    CAP_RESOURCES,
};

struct cap_resource_info {
    const char *key;    /* under `max` */
    const char *noun;   /* for one of them */
    enum field subject; /* of a refusal */
    const char *advice; /* likewise */
};

extern const struct cap_resource_info cap_resources[CAP_RESOURCES];

/* Whose jobs are added up. */
enum cap_per {
    PER_USER,
    PER_ACCOUNT,
    PER_ALL,
};

/* The values of `per`, with a NULL after them. */
extern const char *const cap_per_names[];

/* The one holder of a cap that is per all. */
#define HOLDER_ALL "all"

struct cap {
    char *name;
    struct selector selector;
    bool audit;
    char *message;
    enum cap_per per;
    bool ordered;               /* room is kept for the highest-ranked job that waits for it */
    GStrv gpu_types;            /* globs; NULL for all */
    double max[CAP_RESOURCES];  /* INFINITY where there is none */
    GHashTable *max_for;        /* holder -> its own such figures, merged with `max`; or NULL */
    bool limits[CAP_RESOURCES]; /* whether any holder has a figure for the resource */
};

/* Takes a struct cap, so that it can free the items of a list. */
void cap_destroy(void *data);

/* The holder's figures, by enum cap_resource. */
const double *cap_max(const struct cap *cap, const char *holder);

/* Whether it is ordered, and enforced. */
bool cap_keeps_room(const struct cap *cap);

#endif
