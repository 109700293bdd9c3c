/* Gives rows to the units that the policy no longer has. */
#include "lib/ledger/old_units.h"

#include "lib/ledger/database.h"

void ledger_take_old_units(struct ledger *ledger)
{
    ledger->takes_old_units = true;
}

int unit_row(struct ledger *ledger, const char *key)
{
    struct units *units = &ledger->units;
    int row = unit_with_key(units, key);
    if (row >= 0 || !ledger->takes_old_units)
        return row;
    if (units->count == UNITS_MAX) {
        ledger->unit_left_out = g_intern_string(key);
        return -1;
    }
    units->of[units->count].key = g_intern_string(key);
    return units->count++;
}

const char *ledger_old_units(const struct ledger *ledger, struct units *units)
{
    for (; units->count < ledger->units.count; units->count++) {
        const char *key = ledger->units.of[units->count].key;
        units->of[units->count] = (struct unit){.key = key, .label = key, .heading = key};
    }
    return ledger->unit_left_out;
}
