/* The figures that a plan is about, each with all that is known of it; private to this folder. */
#ifndef LIB_CENTRE_TALLIES_H
#define LIB_CENTRE_TALLIES_H

#include "lib/centre/plan.h"
#include "lib/centre/portion.h"

struct tally {
    struct stake own; /* as it is to be; its id comes first, as the key */
    const struct allocation *allocation;
    const struct stake *before; /* this cluster's row, or NULL */
    struct elsewhere elsewhere;
    struct portion portion;
};

struct known_period {
    const struct allocation *allocation;
    struct period period;
};

struct tallies {
    const struct plan_input *input;
    GPtrArray *all;     /* of struct tally; an account's comes before its members' */
    GHashTable *by_id;  /* a set of the same */
    GHashTable *stakes; /* a figure_id with no period -> GPtrArray of the other clusters' rows */
    GHashTable *grants; /* likewise -> GPtrArray of struct shared_grant */
    GHashTable *days;   /* an instant -> its day_number */
    GArray *periods;    /* of struct known_period */
    const char *nobody; /* the interned "" */
};

/* Has a tally for each figure that has not ended and that the policy, the controller or the centre
 * knows of. Each has its terms, its slice and its draw. */
void tallies_gather(struct tallies *tallies, const struct plan_input *input);
void tallies_clear(struct tallies *tallies);

/* What `index`, one of the two above, has for that figure in any period; or NULL. */
const GPtrArray *tallies_related(GHashTable *index, const struct figure_id *id);

/* pool.c: fills in the tally's `elsewhere` and the rest of its portion, and adds to
 * `disagreements`. For a member, the account's tally must have had its turn. */
void tally_pool(const struct tallies *tallies, struct tally *tally, GPtrArray *disagreements);

/* pool.c: adds a line for each unit in which another cluster has figures, and that this policy
 * lacks. Those figures have no tally. */
void tallies_find_unknown_units(const struct tallies *tallies, GPtrArray *disagreements);

/* "the su of physics in 'projects' from 2027-01-21" */
char *tally_name(const struct tally *tally);

#endif
