/* How many jobs were parked for each cap and allocation, and whose they were, when someone last
 * went through the queue. An array counts for as many tasks as it has left. */
#ifndef LIB_GATE_PARKED_H
#define LIB_GATE_PARKED_H

#include "lib/policy/allocation.h"

struct parked_key {
    const char *name; /* of the cap or allocation */
    const char *user, *account;
    /* Only for parked_count: the accounts that are under `account` here match too. May be NULL. */
    const struct allocation *allocation;
};

struct parked_jobs {
    int64_t tasks;
    uint32_t array;      /* the largest array among them, or 0 */
    int64_t array_tasks; /* its size */
};

struct parked *parked_create(void);
void parked_destroy(struct parked *parked);

/* `array` is 0 for a job that is in none. */
void parked_add(struct parked *parked, const struct parked_key *key, uint32_t array, int64_t tasks);

bool parked_is_empty(const struct parked *parked);

/* Adds up those that match. A NULL user or account matches any, and `parked` may be NULL. */
struct parked_jobs parked_count(const struct parked *parked, const struct parked_key *key);

/* How many wait for the allocation, by account (-> int64_t), each with those under it. Only the
 * jobs of `user` count, unless that is NULL. */
GHashTable *parked_by_account(const struct parked *parked, const struct allocation *allocation,
                              const char *user);

#endif
