/* The one way to say that something has changed. */
#include "plugins/controller/runtime/invalidate.h"

#include "plugins/controller/runtime/lock_check.h"

/* Guarded by the state. Everyone is dirty while there is no sweep, so no names pile up. */
static struct {
    unsigned generation;
    struct dirty dirty;
} changes = {.dirty.everyone = true};

void invalidate(struct state_change change)
{
    NEEDS_STATE();
    switch (change.kind) {
    case CHANGE_CONFIGURATION:
        changes.generation++;
        changes.dirty.everyone = true;
        break;
    case CHANGE_EVERYONE:
        changes.dirty.everyone = true;
        break;
    case CHANGE_OWNER:
        dirty_mark(&changes.dirty, change.user, change.account);
        break;
    }
}

unsigned invalidate_generation(void)
{
    NEEDS_STATE();
    return changes.generation;
}

struct dirty invalidate_take_dirty(void)
{
    NEEDS_STATE();
    struct dirty taken = changes.dirty;
    changes.dirty = (struct dirty){0};
    return taken;
}
