/* Finds settings in slurm.conf that fight our plugins, or that our plugins make void. */
#include <string.h>

#include "lib/check/parts.h"
#include "lib/priority/formula.h"
#include "lib/util/text.h"

static bool is_ours(const char *plugin)
{
    return !strcmp(plugin, "sitepolicy") || g_str_has_suffix(plugin, "/sitepolicy");
}

static bool lists_ours(const struct cluster_facts *facts, const char *key)
{
    g_auto(GStrv) plugins = g_strsplit(facts_setting(facts, key), ",", -1);
    for (GStrv plugin = plugins; *plugin; plugin++)
        if (is_ours(*plugin))
            return true;
    return false;
}

struct loaded_plugins check_configured_plugins(const struct cluster_facts *facts)
{
    return (struct loaded_plugins){.job_submit = lists_ours(facts, "jobsubmitplugins"),
                                   .priority = lists_ours(facts, "prioritytype"),
                                   .gate = lists_ours(facts, "burstbuffertype")};
}

static void check_job_submit(struct check *check)
{
    g_auto(GStrv) plugins = g_strsplit(facts_setting(check->facts, "jobsubmitplugins"), ",", -1);
    GStrv ours = plugins;
    while (*ours && !is_ours(*ours))
        ours++;
    if (*ours && ours[1])
        add_line(check->warnings,
                 "%s: JobSubmitPlugins has %s after sitepolicy, so it can change a job that has "
                 "been judged. Put sitepolicy last.",
                 check->facts->conf_path, ours[1]);
}

static void check_burst_buffer(struct check *check, bool loaded)
{
    if (!loaded && !check->policy->caps->len && !check->policy->allocations->len)
        return;
    g_auto(GStrv) plugins = g_strsplit(facts_setting(check->facts, "burstbuffertype"), ",", -1);
    for (GStrv plugin = plugins; *plugin; plugin++)
        if (!is_ours(*plugin) && !strstr(*plugin, "none"))
            add_line(check->errors,
                     "%s: BurstBufferType has %s. Caps and allocations need Slurm's burst buffer "
                     "slot to themselves: give up one or the other.",
                     check->facts->conf_path, *plugin);
}

/* `option` sets a threshold of priority, within the setting `key`. */
static void check_threshold(struct check *check, const char *key, const char *option,
                            const char *effect)
{
    const char *found = strcasestr(facts_setting(check->facts, key), option);
    if (!found)
        return;
    guint64 threshold = g_ascii_strtoull(found + strlen(option), NULL, 10);
    if (threshold && threshold < POINTS_BASE)
        add_line(check->warnings,
                 "%s: %s%" G_GUINT64_FORMAT
                 " is under the %d points that priority/sitepolicy gives "
                 "every job, so %s. Add %d to it.",
                 check->facts->conf_path, option, threshold, POINTS_BASE, effect, POINTS_BASE);
}

static void check_priority(struct check *check, bool loaded)
{
    const char *factor = facts_setting(check->facts, "prioritysitefactorplugin");
    if (*factor && !strstr(factor, "none") && (loaded || check->policy->priority.present))
        add_line(check->errors,
                 "%s: PrioritySiteFactorPlugin=%s and priority/sitepolicy would overwrite each "
                 "other's site factor. Remove it, and move its logic to an on_priority hook.",
                 check->facts->conf_path, factor);
    if (!loaded || check->policy->audit)
        return;
    check_threshold(check, "schedulerparameters",
                    "bf_min_prio_reserve=", "backfill reserves nodes for all of them");
    check_threshold(check, "preemptparameters", "min_exempt_priority=", "none can be preempted");
}

void check_settings(struct check *check)
{
    struct loaded_plugins loaded = check_configured_plugins(check->facts);
    check_job_submit(check);
    check_burst_buffer(check, loaded.gate);
    check_priority(check, loaded.priority);
}
