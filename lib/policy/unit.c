/* The table of units. */
#include "lib/policy/unit.h"

static double cores_held(const struct charged_job *job)
{
    return (double)job->size->cores;
}

static double charge_of(const char *type, const void *gpu_types)
{
    return gpu_type_charge(gpu_types, type);
}

static double gpus_held(const struct charged_job *job)
{
    return job_weigh_gpus(job->estimate, job->size, charge_of, job->gpu_types);
}

const struct unit_info units[UNIT_COUNT] = {
    [UNIT_CORE_HOURS] = {.key = "core_hours",
                         .label = "core-hours",
                         .heading = "Core-hours",
                         .resource = "core",
                         .device = "CPU",
                         .every_job = true,
                         .per_hour = cores_held},
    [UNIT_GPU_HOURS] = {.key = "gpu_hours",
                        .label = "GPU-hours",
                        .heading = "GPU-hours",
                        .resource = "gpu",
                        .device = "GPU",
                        .per_hour = gpus_held},
};

enum unit unit_with_key(const char *key)
{
    enum unit unit = 0;
    while (unit < UNIT_COUNT && g_strcmp0(units[unit].key, key) != 0)
        unit++;
    return unit;
}

void unit_keys(const char *keys[UNIT_COUNT + 1])
{
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        keys[unit] = units[unit].key;
    keys[UNIT_COUNT] = NULL;
}

struct amounts amounts_all(double amount)
{
    struct amounts amounts;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        amounts.of[unit] = amount;
    return amounts;
}

char *amounts_describe(const struct amounts *amounts)
{
    GString *text = g_string_new(NULL);
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        if (amounts->of[unit] == 0 && !units[unit].every_job)
            continue;
        if (text->len)
            g_string_append(text, " and ");
        g_string_append_printf(text, "%s %s", show_hours(amounts->of[unit]).text,
                               units[unit].label);
    }
    return g_string_free(text, FALSE);
}
