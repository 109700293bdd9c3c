/* Keeps track of the locks that each thread holds. */
#include "plugins/controller/runtime/lock_check.h"

#include <glib.h>

static _Thread_local struct {
    bool is_ours;
    unsigned held; /* enum lock */
} thread;

static bool check(bool sound, const char *function, const char *fault)
{
    if (!sound)
        g_printerr("sitepolicy: lock check failed: %s %s\n", function, fault);
    return sound;
}

void lock_check_own_thread(void)
{
    thread.is_ours = true;
}

bool lock_check_taken(enum lock lock, const char *function)
{
    /* Each lock has a higher bit than those that come before it. */
    bool in_order = thread.held < lock;
    thread.held |= lock;
    return check(in_order, function, "takes a lock out of order, or twice");
}

bool lock_check_released(enum lock lock, const char *function)
{
    bool was_held = thread.held & lock;
    thread.held &= ~lock;
    return check(was_held, function, "releases a lock that it does not hold");
}

bool lock_check_held(enum lock lock, const char *function)
{
    if (lock == LOCK_SLURM && !thread.is_ours)
        return true;
    return check(thread.held & lock, function, "lacks a lock that it needs");
}

bool lock_check_free(unsigned locks, const char *function)
{
    return check(!(thread.held & locks), function, "may wait, and holds a lock");
}
