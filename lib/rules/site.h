/* A site's whole policy: sitepolicy.json with its Lua rules, loaded as a whole or not at all.
 * Loading runs Lua, and may take a second: never call it under Slurm's locks. */
#ifndef LIB_RULES_SITE_H
#define LIB_RULES_SITE_H

#include "lib/policy/sources.h"

struct site {
    struct policy *policy;
    struct hooks *hooks; /* NULL if there is no Lua file */
};

/* Keeps nothing of `sources`. On failure returns NULL, and adds lines (char *) to `errors`. */
struct site *site_create(const struct sources *sources, GPtrArray *errors);
void site_destroy(struct site *site);

#endif
