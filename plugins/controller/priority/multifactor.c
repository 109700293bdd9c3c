/* Slurm's own priority plugin, loaded inside ours. */
#include "plugins/controller/priority/multifactor.h"

#include "plugins/controller/slurm/slurm.h"

static const char *names[] = {
    "priority_p_set",
    "priority_p_reconfig",
    "priority_p_set_assoc_usage",
    "priority_p_job_end",
    "priority_p_get_priority_factors_list",
#if !SLURM_SINCE(25, 11)
    "priority_p_calc_fs_factor",
#endif
#if SLURM_SINCE(23, 2)
    "priority_p_recover",
#endif
#if SLURM_SINCE_MICRO(23, 11, 6)
    "priority_p_thread_start",
#endif
};

_Static_assert(sizeof names == sizeof(struct multifactor), "a name for each entry point");

const struct multifactor *_Atomic multifactor;

/* Changed only as Slurm loads and unloads our priority plugin, from one thread at a time. */
static struct {
    struct multifactor entry_points;
    plugin_context_t *context;
} stock;

const struct multifactor *sitepolicy_multifactor_load(void)
{
    stock.context = plugin_context_create("priority", "priority/multifactor",
                                          (void **)&stock.entry_points, names, sizeof names);
    if (!stock.context) {
        error(
            "sitepolicy: cannot load priority/multifactor. Keep Slurm's own folder in PluginDir.");
        multifactor = NULL;
        return NULL;
    }
    multifactor = &stock.entry_points;
    return multifactor;
}

void sitepolicy_multifactor_unload(void)
{
    multifactor = NULL;
    if (stock.context)
        plugin_context_destroy(stock.context);
    stock.context = NULL;
}
