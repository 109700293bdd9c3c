/* Users' names and groups, from a cache that a thread of its own fills: a slow directory server
 * must not stall the controller. */
#ifndef PLUGINS_CONTROLLER_NAMES_H
#define PLUGINS_CONTROLLER_NAMES_H

#include <stdbool.h>
#include <stdint.h>

/* Lives as long as the process. A uid with no passwd entry is named by its digits. */
struct identity {
    const char *name;
    const char *const *groups; /* NULL-terminated */
    unsigned change;           /* names_changes() once it had replaced another; else 0 */
};

/* NULL if the uid is not in the cache yet; it is then looked up in the background. */
const struct identity *names_peek(uint32_t uid);

/* The same, after a short, bounded wait for the look-up. Do not hold the state. */
const struct identity *names_await(uint32_t uid);

/* How many times a known user's name or groups have changed. */
unsigned names_changes(void);

/* Looks each known user up again, in the background. */
void names_refresh(void);

#endif
