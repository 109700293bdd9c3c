/* The one way to say that something has changed. Whoever changes the state calls invalidate, and
 * need not know who had relied on the old one. All of this needs the state.
 *
 * Two things follow from a change. A new generation voids whatever was worked out under the old
 * policy or cluster: a cache keeps the context's generation with each entry, and compares. And
 * waiting jobs are marked dirty, so that the next sweep decides on them again. */
#ifndef PLUGINS_CONTROLLER_RUNTIME_INVALIDATE_H
#define PLUGINS_CONTROLLER_RUNTIME_INVALIDATE_H

#include "lib/gate/dirty.h"

enum change_kind {
    CHANGE_CONFIGURATION, /* the policy or the cluster */
    CHANGE_EVERYONE,      /* what anyone may hold or have used */
    CHANGE_OWNER,         /* that, or a queued job, of one user and one account */
};

struct state_change {
    enum change_kind kind;
    const char *user, *account; /* for CHANGE_OWNER; either may be NULL */
};

void invalidate(struct state_change change);

unsigned invalidate_generation(void);

/* For the sweep: hands over the marks, and starts with none. */
struct dirty invalidate_take_dirty(void);

#endif
