/* The reasons for which a queued job waits, and how each is put to its owner. */
#ifndef LIB_GATE_OBSTACLE_H
#define LIB_GATE_OBSTACLE_H

#include "lib/accounting/load.h"
#include "lib/accounting/shortfall.h"

enum obstacle_kind {
    /* There is no room for it. */
    OBSTACLE_CAP,
    OBSTACLE_ALLOCATION,
    /* It may not start, whatever room there is. */
    OBSTACLE_PARTIAL_UPDATE, /* an update has left it breaking a rule */
    OBSTACLE_NOT_A_MEMBER,   /* its owner has left its account */
    OBSTACLE_NO_ACCOUNT,     /* its owner belongs to none */
    OBSTACLE_EXPANSION,      /* it would merge into a job that is counted otherwise */
};

/* It borrows from the policy and from the job. */
struct obstacle {
    enum obstacle_kind kind;
    const char *name;    /* of the cap, allocation or rule; or a word for the kind */
    const char *holder;  /* the user or account */
    const char *message; /* the site's own for the cap or allocation, or NULL */
    bool never;          /* the job alone is over the cap */

    /* With either lack of room: there would be enough, but it is kept for `other_job`, which is 0
     * if it may not be named. That job will have room at `kept_until`, which may be UNLIMITED. Of
     * the figures below, only the shortfall's holder and unit are then set. */
    bool kept;
    time_t kept_until;

    /* OBSTACLE_CAP */
    const struct cap *cap;
    enum cap_resource resource;
    double held, needed;
    const struct allocation *also; /* one that cannot pay for the job either, if that is known */

    /* OBSTACLE_ALLOCATION */
    const struct allocation *allocation;
    struct shortfall shortfall;

    const char *fault;   /* OBSTACLE_PARTIAL_UPDATE: what the rule says */
    const char *account; /* OBSTACLE_NOT_A_MEMBER */
    uint32_t other_job;  /* OBSTACLE_EXPANSION, and kept room */
};

bool obstacle_is_lack_of_room(const struct obstacle *obstacle);

/* In words. They start with the obstacle's name and ": ". */
char *obstacle_describe(const struct obstacle *obstacle, const struct policy *policy);

/* The same with no figure from a balance, for a cluster that keeps usage private. */
char *obstacle_describe_privately(const struct obstacle *obstacle, const struct policy *policy);

#endif
