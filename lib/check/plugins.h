/* Which plugin each part of a policy needs. */
#ifndef LIB_CHECK_PLUGINS_H
#define LIB_CHECK_PLUGINS_H

#include "lib/rules/site.h"

struct loaded_plugins {
    bool job_submit, priority, gate;
};

/* Adds a line (char *) to `errors` for each plugin that the site needs and that is not loaded. */
void site_missing_plugins(const struct site *site, struct loaded_plugins loaded, GPtrArray *errors);

#endif
