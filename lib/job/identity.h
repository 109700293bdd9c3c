/* Who a job's owner is. An identity never changes: a user whose name or groups do gets a new one.
 */
#ifndef LIB_JOB_IDENTITY_H
#define LIB_JOB_IDENTITY_H

#include <stdatomic.h>
#include <stdbool.h>

/* In the controller it lives as long as the process. A uid with no passwd entry is named by its
 * digits. */
struct identity {
    const char *name;
    const char *const *groups; /* NULL-terminated */
    unsigned change;           /* which replacement in the process it was; else 0 */
    bool named;                /* false if `name` is only the digits */
    unsigned digest;           /* of the name and the groups; the same after a restart */
    atomic_bool replaced;      /* the user has another identity by now */
};

#endif
