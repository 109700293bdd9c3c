/* Users' names and groups, from a cache that a thread of its own fills: a slow directory server
 * must not stall the controller.
 *
 * An identity that has been handed out is never freed, so a pointer to one may be kept. The cache
 * has a mutex of its own, which is the innermost lock and is not held during a look-up. The thread
 * is never stopped, as it may be stuck in a directory server. */
#ifndef PLUGINS_CONTROLLER_RUNTIME_NAMES_H
#define PLUGINS_CONTROLLER_RUNTIME_NAMES_H

#include <stddef.h>
#include <stdint.h>

#include "lib/job/identity.h"

/* NULL if the uid is not in the cache yet; it is then looked up in the background. */
const struct identity *names_peek(uint32_t uid);

/* An identity that is at most a minute old, after a wait that is charged to the request's budget.
 * NULL if the look-up takes longer: try again in a second. If the directory fails, or has still not
 * answered by then, the user's old identity is given. Do not hold the state. */
const struct identity *names_await(uint32_t uid);

#define NAMES_NEW_JOB UINT32_MAX

/* Takes an identity that came with a job, unless a later job has brought one. From then on the
 * directory is not asked about this user. */
void names_learn(uint32_t uid, const char *name, char *const *groups, size_t group_count,
                 uint32_t job_id);

/* How many times a known user's name or groups have changed. */
unsigned names_changes(void);

/* Looks each known user up again, in the background. */
void names_refresh(void);

#endif
