/* Amounts by their units' keys, and the JSON that stores them. */
#include "lib/ledger/keyed.h"

#include <math.h>

#include "lib/util/text.h"

#define ROUNDING 1e-12 /* of an amount */

static double finite_or_zero(double amount)
{
    if (!isfinite(amount))
        return 0;
    return amount;
}

struct keyed keyed_from(const struct amounts *amounts, const struct units *units)
{
    struct keyed keyed = {.core = finite_or_zero(amounts->of[UNIT_CORE_HOURS]),
                          .gpu = finite_or_zero(amounts->of[UNIT_GPU_HOURS])};
    for (int unit = UNITS_BUILT_IN; unit < units->count; unit++) {
        keyed.keys[keyed.count] = g_intern_string(units->of[unit].key);
        keyed.of[keyed.count++] = finite_or_zero(amounts->of[unit]);
    }
    return keyed;
}

struct amounts keyed_amounts(struct ledger *ledger, const struct keyed *keyed)
{
    struct amounts amounts = {{[UNIT_CORE_HOURS] = keyed->core, [UNIT_GPU_HOURS] = keyed->gpu}};
    for (int i = 0; i < keyed->count; i++) {
        int unit = unit_row(ledger, keyed->keys[i]);
        if (unit >= UNITS_BUILT_IN)
            amounts.of[unit] = keyed->of[i];
    }
    return amounts;
}

struct amounts keyed_hours(struct ledger *ledger, const struct keyed *seconds)
{
    struct amounts hours = keyed_amounts(ledger, seconds);
    for (int unit = 0; unit < UNITS_MAX; unit++)
        hours.of[unit] /= 3600;
    return hours;
}

static void add_amount(double *sum, double amount)
{
    *sum = finite_or_zero(*sum + amount);
    if (fabs(*sum) <= fabs(amount) * ROUNDING)
        *sum = 0;
}

static void add_by_key(struct ledger *ledger, struct keyed *sum, const char *key, double amount)
{
    int i = 0;
    while (i < sum->count && sum->keys[i] != key)
        i++;
    if (i == KEYED_MAX) {
        db_fail(ledger, LEDGER_ERROR_STATEMENT,
                "the ledger %s cannot add up more than %d different units at once. Correct fewer "
                "jobs at a time.",
                ledger->path, KEYED_MAX);
        return;
    }
    if (i == sum->count) {
        sum->keys[sum->count] = key;
        sum->of[sum->count++] = 0;
    }
    add_amount(&sum->of[i], amount);
}

void keyed_add(struct ledger *ledger, struct keyed *sum, const struct keyed *keyed, double times)
{
    add_amount(&sum->core, keyed->core * times);
    add_amount(&sum->gpu, keyed->gpu * times);
    for (int i = 0; i < keyed->count; i++)
        add_by_key(ledger, sum, keyed->keys[i], keyed->of[i] * times);
}

bool keyed_is_zero(const struct keyed *keyed)
{
    for (int i = 0; i < keyed->count; i++)
        if (keyed->of[i] != 0)
            return false;
    return keyed->core == 0 && keyed->gpu == 0;
}

char *keyed_json(const struct keyed *keyed)
{
    g_autoptr(json_t) object = NULL;
    for (int i = 0; i < keyed->count; i++) {
        if (keyed->of[i] == 0)
            continue;
        if (!object)
            object = json_object();
        json_object_set_new(object, keyed->keys[i], json_real(keyed->of[i]));
    }
    if (!object)
        return NULL;
    return json_dumps(object, JSON_COMPACT | JSON_SORT_KEYS);
}

void keyed_parse(struct ledger *ledger, const char *json, struct keyed *keyed)
{
    if (!*json)
        return;
    g_autoptr(json_t) object = json_loads(json, 0, NULL);
    if (!json_is_object(object))
        db_fail_damaged(ledger, "an amount cannot be read");
    const char *key;
    json_t *amount;
    json_object_foreach(object, key, amount)
        add_by_key(ledger, keyed, g_intern_string(key), json_number_value(amount));
}

struct keyed db_keyed(struct ledger *ledger, sqlite3_stmt *row, int column)
{
    struct keyed keyed = {.core = sqlite3_column_double(row, column),
                          .gpu = sqlite3_column_double(row, column + 1)};
    keyed_parse(ledger, db_text(row, column + 2), &keyed);
    return keyed;
}

struct amounts db_amounts(struct ledger *ledger, sqlite3_stmt *row, int column)
{
    struct keyed keyed = db_keyed(ledger, row, column);
    return keyed_amounts(ledger, &keyed);
}
