/* Asks the running cluster in a child process, since libslurm exits on a slurm.conf that it does
 * not like, and waits long for a controller that is down. */
#ifndef TOOLS_SITEPOLICY_CHILD_H
#define TOOLS_SITEPOLICY_CHILD_H

#include <slurm/slurm.h>

#include "lib/util/text.h"
#include "tools/formats/slurm_conf.h"

#define FIRST_ANSWER_SECONDS 3

/* Only this machine's own cluster is ever asked, whatever hosts another slurm.conf names. */
bool is_local_cluster(const struct slurm_conf *conf);

/* What `ask` returns in a child; NULL if that fails or takes over a minute. The child prints
 * nothing, and ends at once, so `ask` need free nothing. */
json_t *ask_in_child(json_t *(*ask)(const void *user_data), const void *user_data);

/* The same, once the controller has sent its configuration. One that has not answered within
 * FIRST_ANSWER_SECONDS is not asked again. */
json_t *ask_controller_in_child(json_t *(*ask)(const slurm_conf_t *running, const void *user_data),
                                const void *user_data);

#endif
