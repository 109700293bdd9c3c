/* The profiles that have been read from the file so far; private to this folder. */
#ifndef LIB_LEDGER_PROFILES_H
#define LIB_LEDGER_PROFILES_H

#include "lib/ledger/database.h"

#define GROUP_SEPARATOR ":" /* no group's name can hold one */

struct profile {
    const char *user, *account, *partition, *qos, *reservation, *gpu_types;
    GStrv groups;
    bool judged, wanted; /* by a scan's filter */
    void *note;
};

struct profiles *profiles_create(struct ledger *ledger);
void profiles_destroy(struct profiles *profiles);

/* Within a transaction. NULL if that has failed, or the profile is missing, which fails it. */
struct profile *profile_with_id(struct profiles *profiles, int64_t id);

/* Sets the facts that a profile has. They last as long as it does. */
void profile_describe(const struct profile *profile, struct job_facts *facts);

void profiles_clear_notes(struct profiles *profiles);

#endif
