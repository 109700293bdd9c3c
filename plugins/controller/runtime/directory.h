/* Looks users up in the system's directory, which may be slow, hang or fail. Only the thread of the
 * names cache does that. */
#ifndef PLUGINS_CONTROLLER_RUNTIME_DIRECTORY_H
#define PLUGINS_CONTROLLER_RUNTIME_DIRECTORY_H

#include <glib.h>
#include <stdint.h>

struct directory_answer {
    const char *name;  /* interned; NULL if the user was not found */
    GPtrArray *groups; /* of interned names; the caller frees it */
    int failure;       /* an errno if any part of the look-up failed, so that some may be missing */
};

/* `old_groups` are those that the user had before, or NULL. */
struct directory_answer directory_look_up(uint32_t uid, const char *const *old_groups);

#endif
