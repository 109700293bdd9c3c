/* Reads a unit's figures from the controller's answer, and names the unit. */
#include "tools/myusage/figures.h"

#include <math.h>

struct units units;

const json_t *figures_of(const json_t *balance, int unit)
{
    const json_t *by_key = json_object_get(balance, "units");
    if (!by_key) /* from a controller that has only the built-in ones */
        by_key = balance;
    return json_object_get(by_key, units.of[unit].key);
}

double figure(const json_t *balance, int unit, const char *key)
{
    return number_at(figures_of(balance, unit), key);
}

static bool has_some(const json_t *balance, int unit, const char *key)
{
    double amount = figure(balance, unit, key);
    return isfinite(amount) && amount != 0;
}

/* A unit that not every job uses is shown only if the account has been granted or charged some. */
bool is_shown(const json_t *balance, int unit)
{
    return units.of[unit].every_job || has_some(balance, unit, "granted") ||
           has_some(balance, unit, "carried") || has_some(balance, unit, "used") ||
           has_some(balance, unit, "committed");
}

const char *name_of(int unit)
{
    if (unit >= UNITS_BUILT_IN)
        return units.of[unit].label;
    return units.of[unit].device;
}

struct shown hours_heading(int unit)
{
    struct shown heading;
    g_snprintf(heading.text, sizeof heading.text, "%s%s", name_of(unit),
               unit < UNITS_BUILT_IN ? "-Hours" : "");
    return heading;
}

const char *suffix_of(int unit)
{
    if (unit >= UNITS_BUILT_IN)
        return "";
    return " hours";
}
