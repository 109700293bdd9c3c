/* How a run ended. */
#include "lib/job/end_state.h"

#include <glib.h>
#include <string.h>

const char *const end_state_names[END_STATES + 1] = {
    [END_UNKNOWN] = "UNKNOWN",     [END_COMPLETED] = "COMPLETED",
    [END_FAILED] = "FAILED",       [END_CANCELLED] = "CANCELLED",
    [END_TIMEOUT] = "TIMEOUT",     [END_NODE_FAIL] = "NODE_FAIL",
    [END_PREEMPTED] = "PREEMPTED", [END_BOOT_FAIL] = "BOOT_FAIL",
    [END_DEADLINE] = "DEADLINE",   [END_OUT_OF_MEMORY] = "OUT_OF_MEMORY",
    [END_REQUEUED] = "REQUEUED",
};

enum end_state end_state_named(const char *name)
{
    if (!name)
        return END_UNKNOWN;
    size_t length = strcspn(name, " +");
    for (enum end_state state = 0; state < END_STATES; state++)
        if (strlen(end_state_names[state]) == length &&
            !g_ascii_strncasecmp(end_state_names[state], name, length))
            return state;
    return END_UNKNOWN;
}

bool end_state_ran(enum end_state state, int64_t seconds)
{
    return seconds > 0 || state == END_COMPLETED || state == END_FAILED ||
           state == END_OUT_OF_MEMORY;
}
