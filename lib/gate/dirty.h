/* Whose waiting jobs need another look, because something has changed for them. */
#ifndef LIB_GATE_DIRTY_H
#define LIB_GATE_DIRTY_H

#include "lib/policy/policy.h"

/* A zeroed one is empty. */
struct dirty {
    bool everyone;
    GHashTable *users, *accounts; /* sets of names; NULL while they are empty */
};

/* Marks the jobs of a user, and those of an account. Either may be NULL. */
void dirty_mark(struct dirty *dirty, const char *user, const char *account);

/* Moves the marks of `other` to it. */
void dirty_take(struct dirty *dirty, struct dirty *other);

bool dirty_is_empty(const struct dirty *dirty);

/* Whether a job of that user and account, which may be NULL, is marked. */
bool dirty_has(const struct dirty *dirty, const char *user, const char *account);

/* Whether an account above that one is marked. Its figure is shared by all that are under it. */
bool dirty_has_above(const struct dirty *dirty, const struct policy *policy, const char *account);

void dirty_clear(struct dirty *dirty);

#endif
