/* For `sitepolicy why`: what a job waits for, who is in its way, and until when at the latest. */
#ifndef PLUGINS_CONTROLLER_QUERY_OBSTACLE_H
#define PLUGINS_CONTROLLER_QUERY_OBSTACLE_H

#include <jansson.h>

#include "plugins/controller/gate/waiting.h"

/* Lists only `only_user`'s jobs, unless that is NULL. Needs the state, with a meter. */
json_t *obstacle_to_json(const struct context *context, const struct waiting *waiting,
                         const struct obstacle *obstacle, const char *only_user);

#endif
