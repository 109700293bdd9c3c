/* The members' lines of a balance in `myusage`. An account may have thousands, so their figures are
 * first only copied, which is quick enough to do under a lock, and are made into JSON afterwards.
 */
#ifndef LIB_QUERY_MEMBERS_H
#define LIB_QUERY_MEMBERS_H

#include <jansson.h>

#include "lib/accounting/balance.h"

/* It borrows from a policy, which must outlive it. */
struct members_request {
    const struct units *units;
    const struct budget *limits;  /* has the members' limits; NULL if none are to be shown */
    const struct account *roster; /* its users get a line even if they used nothing; or NULL */
    const char *only_user;        /* whose line alone is wanted; NULL for everyone's */
    const char *caller;           /* whose limit is the balance's `member`; or NULL */
    struct balance whole;
};

/* `users` is as in struct account_usage. `balance` is the object that is to get the lines. */
struct members *members_copy(const struct members_request *request, GHashTable *users,
                             json_t *balance);
void members_destroy(void *data);

/* Sets the balance's `users` and `member`. */
void members_write(struct members *members);

#endif
