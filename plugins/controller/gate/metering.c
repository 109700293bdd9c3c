/* The controller's meter. */
#include "plugins/controller/gate/metering.h"

#include "plugins/controller/gate/lineup.h"
#include "plugins/controller/runtime/invalidate.h"
#include "plugins/controller/runtime/lock_check.h"

/* Guarded by the state. */
static struct {
    struct meter *meter;
    bool recovered;
} metering;

void metering_start(const struct policy *policy)
{
    metering_stop(false);
    metering.meter = meter_create(policy);
    lineup_follow(policy);
}

void metering_follow(const struct policy *policy)
{
    NEEDS_STATE();
    if (!metering.meter)
        return;
    meter_follow(metering.meter, policy);
    lineup_follow(policy);
}

void metering_stop(bool in_use)
{
    NEEDS_STATE();
    lineup_follow(NULL);
    if (!in_use)
        g_clear_pointer(&metering.meter, meter_destroy);
    metering.recovered = false;
    invalidate((struct state_change){.kind = CHANGE_EVERYONE});
}

struct meter *metering_meter(void)
{
    NEEDS_STATE();
    return metering.meter;
}

bool metering_has_recovered(void)
{
    NEEDS_STATE();
    return metering.recovered;
}

void metering_note_recovered(void)
{
    NEEDS_STATE();
    metering.recovered = true;
}
