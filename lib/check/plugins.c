/* Which plugin each part of a policy needs. */
#include "lib/check/plugins.h"

#include "lib/lua/hooks.h"
#include "lib/util/text.h"

struct feature {
    const char *name;
    bool used;
};

/* `features` ends with one that has no name. */
static void report(const struct feature *features, const char *plugin, const char *line,
                   GPtrArray *errors)
{
    g_autoptr(GString) used = g_string_new(NULL);
    for (; features->name; features++)
        if (features->used)
            append_separated(used, ", ", features->name);
    if (used->len)
        g_ptr_array_add(errors, g_strdup_printf("%s is not loaded, and the policy needs it for: "
                                                "%s. Put %s in slurm.conf, and restart slurmctld.",
                                                plugin, used->str, line));
}

void site_missing_plugins(const struct site *site, struct loaded_plugins loaded, GPtrArray *errors)
{
    const struct policy *policy = site->policy;
    const struct feature caps = {"caps", policy->caps->len};
    const struct feature allocations = {"allocations", policy->allocations->len};
    /* The priority plugin meters jobs too. */
    const struct feature units = {"units",
                                  policy->units.count > UNITS_BUILT_IN && !loaded.priority};
    const struct feature on_submit = {"on_submit hooks",
                                      site->hooks && hooks_names(site->hooks, false)->len};
    const struct feature on_priority = {"on_priority hooks",
                                        site->hooks && hooks_names(site->hooks, true)->len};
    if (!loaded.job_submit)
        report((struct feature[]){{"rules", policy->rules->len},
                                  on_submit,
                                  caps,
                                  {"accounts", policy->has_accounts || policy->accounts_from_slurm},
                                  allocations,
                                  {"decision_log", policy->decision_log},
                                  {0}},
               "job_submit/sitepolicy", "JobSubmitPlugins=sitepolicy", errors);
    if (!loaded.gate)
        report((struct feature[]){caps, allocations, units, {0}}, "burst_buffer/sitepolicy",
               "BurstBufferType=burst_buffer/sitepolicy", errors);
    if (!loaded.priority)
        report((struct feature[]){{"priority", policy->priority.present}, on_priority, {0}},
               "priority/sitepolicy", "PriorityType=priority/sitepolicy", errors);
}
