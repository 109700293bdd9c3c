/* The table of units, and amounts of them. */
#include "lib/policy/unit.h"

#include <math.h>
#include <string.h>

#include "lib/policy/formula.h"

const struct units built_in_units = {
    .count = UNITS_BUILT_IN,
    .of = {[UNIT_CORE_HOURS] = {.key = "core_hours",
                                .label = "core-hours",
                                .heading = "Core-hours",
                                .resource = "core",
                                .device = "CPU",
                                .every_job = true},
           [UNIT_GPU_HOURS] = {.key = "gpu_hours",
                               .label = "GPU-hours",
                               .heading = "GPU-hours",
                               .resource = "gpu",
                               .device = "GPU"}},
};

int unit_with_key(const struct units *units, const char *key)
{
    for (int unit = 0; unit < units->count; unit++)
        if (!g_strcmp0(units->of[unit].key, key))
            return unit;
    return -1;
}

void unit_keys(const struct units *units, const char *keys[UNITS_MAX + 1])
{
    for (int unit = 0; unit < units->count; unit++)
        keys[unit] = units->of[unit].key;
    keys[units->count] = NULL;
}

bool units_alike(const struct units *a, const struct units *b)
{
    if (a->count != b->count)
        return false;
    for (int unit = UNITS_BUILT_IN; a != b && unit < a->count; unit++)
        if (strcmp(a->of[unit].key, b->of[unit].key) != 0)
            return false;
    return true;
}

bool units_use_total(const struct units *units, enum job_total total)
{
    for (int unit = UNITS_BUILT_IN; unit < units->count; unit++) {
        const GPtrArray *tariffs = units->of[unit].tariffs;
        for (guint i = 0; i < tariffs->len; i++)
            if (formula_uses(((const struct tariff *)tariffs->pdata[i])->per_hour, total))
                return true;
    }
    return false;
}

struct amounts amounts_all(double amount)
{
    struct amounts amounts;
    for (int unit = 0; unit < UNITS_MAX; unit++)
        amounts.of[unit] = amount;
    return amounts;
}

struct amounts amounts_convert(const struct amounts *amounts, const struct units *from,
                               const struct units *to)
{
    return price_convert(&(struct price){.per_hour = *amounts}, from, to).per_hour;
}

char *amounts_describe(const struct units *units, const struct amounts *amounts)
{
    int shown[UNITS_MAX];
    int count = 0;
    for (int unit = 0; unit < units->count; unit++)
        if (amounts->of[unit] != 0 || units->of[unit].every_job)
            shown[count++] = unit;
    GString *text = g_string_new(NULL);
    for (int i = 0; i < count; i++) {
        if (i > 0)
            g_string_append(text, i == count - 1 ? " and " : ", ");
        g_string_append_printf(text, "%s %s", show_hours(amounts->of[shown[i]]).text,
                               units->of[shown[i]].label);
    }
    return g_string_free(text, FALSE);
}

struct price price_convert(const struct price *price, const struct units *from,
                           const struct units *to)
{
    if (units_alike(from, to))
        return *price;
    struct price converted = {0};
    for (int unit = 0; unit < to->count; unit++) {
        int row = unit_with_key(from, to->of[unit].key);
        if (row < 0)
            continue;
        converted.per_hour.of[unit] = price->per_hour.of[row];
        converted.minimum[unit] = price->minimum[row];
    }
    return converted;
}

struct amounts price_top_up(const struct price *price, int64_t seconds)
{
    struct amounts top_up = {0};
    for (int unit = UNITS_BUILT_IN; unit < UNITS_MAX; unit++)
        if (price->minimum[unit] > seconds)
            top_up.of[unit] = price->per_hour.of[unit] * (double)(price->minimum[unit] - seconds);
    return top_up;
}

struct amounts price_cost(const struct price *price, double seconds)
{
    struct amounts cost = {0};
    for (int unit = 0; unit < UNITS_MAX; unit++)
        if (price->per_hour.of[unit] > 0)
            cost.of[unit] = price->per_hour.of[unit] * fmax(seconds, price->minimum[unit]) / 3600;
    return cost;
}
