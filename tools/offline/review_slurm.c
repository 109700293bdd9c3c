/* Finds what in Slurm's own configuration keeps a policy from working. */
#include <dlfcn.h>
#include <slurm/slurm.h>
#include <string.h>

#include "lib/policy/features.h"
#include "lib/util/text.h"
#include "tools/offline/plugin_version.h"
#include "tools/offline/review.h"

/* Slurm ships this plugin in every release, so its version is that of the Slurm installed now. */
#define STOCK_PLUGIN "priority_multifactor.so"

static bool is_ours(const char *plugin)
{
    return !strcmp(plugin, "sitepolicy") || g_str_has_suffix(plugin, "/sitepolicy");
}

static bool review_job_submit(struct review *review)
{
    g_auto(GStrv) plugins =
        g_strsplit(slurm_conf_setting(review->conf, "jobsubmitplugins"), ",", -1);
    GStrv ours = plugins;
    while (*ours && !is_ours(*ours))
        ours++;
    if (*ours && ours[1])
        add_line(review->warnings,
                 "%s: JobSubmitPlugins has %s after sitepolicy, so it can change a job that has "
                 "been judged. Put sitepolicy last.",
                 review->conf->path, ours[1]);
    return *ours != NULL;
}

static bool review_burst_buffer(struct review *review)
{
    const struct policy *policy = review->site->policy;
    g_auto(GStrv) plugins =
        g_strsplit(slurm_conf_setting(review->conf, "burstbuffertype"), ",", -1);
    bool loaded = false;
    const char *other = NULL;
    for (GStrv plugin = plugins; *plugin; plugin++) {
        if (is_ours(*plugin))
            loaded = true;
        else if (!strstr(*plugin, "none"))
            other = *plugin;
    }
    if (other && (loaded || policy->caps->len || policy->allocations->len))
        add_line(review->errors,
                 "%s: BurstBufferType has %s. Caps and allocations need Slurm's burst buffer slot "
                 "to themselves: give up one or the other.",
                 review->conf->path, other);
    return loaded;
}

static bool review_priority(struct review *review)
{
    bool loaded = is_ours(slurm_conf_setting(review->conf, "prioritytype"));
    const char *factor = slurm_conf_setting(review->conf, "prioritysitefactorplugin");
    if (*factor && !strstr(factor, "none") && (loaded || review->site->policy->priority.present))
        add_line(review->errors,
                 "%s: PrioritySiteFactorPlugin=%s and priority/sitepolicy would overwrite each "
                 "other's site factor. Remove it, and move its logic to an on_priority hook.",
                 review->conf->path, factor);
    return loaded;
}

/* Without PluginDir, Slurm looks in a folder beside libslurm, which Debian names slurm-wlm. */
static GStrv plugin_folders(const struct slurm_conf *conf)
{
    const char *named = slurm_conf_setting(conf, "plugindir");
    Dl_info library;
    if (*named || !dladdr((void *)slurm_api_version, &library))
        return g_strsplit(named, ":", -1);
    g_autofree char *folder = g_path_get_dirname(library.dli_fname);
    g_autofree char *both = g_strdup_printf("%s/slurm:%s/slurm-wlm", folder, folder);
    return g_strsplit(both, ":", -1);
}

static char *find_plugin(GStrv folders, const char *file)
{
    for (; *folders; folders++) {
        g_autofree char *path = g_build_filename(*folders, file, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static struct shown show_version(uint32_t version)
{
    struct shown shown;
    g_snprintf(shown.text, sizeof shown.text, "%u.%02u.%u", version >> 16, version >> 8 & 0xff,
               version & 0xff);
    return shown;
}

static void review_plugin_file(struct review *review, const char *file)
{
    g_auto(GStrv) folders = plugin_folders(review->conf);
    g_autofree char *path = find_plugin(folders, file);
    if (!path) {
        add_line(review->warnings,
                 "%s: %s is not in this machine's PluginDir. slurmctld cannot start without it.",
                 review->conf->path, file);
        return;
    }
    g_autofree char *stock = find_plugin(folders, STOCK_PLUGIN);
    uint32_t installed = stock ? plugin_file_version(stock) : 0;
    uint32_t built = plugin_file_version(path);
    if (!built)
        add_line(review->errors, "%s: this is not a Slurm plugin. Install it again.", path);
    else if (installed && built != installed)
        add_line(review->errors,
                 "%s: built for Slurm %s, but Slurm %s is installed. Rebuild slurm-sitepolicy "
                 "before you restart slurmctld.",
                 path, show_version(built).text, show_version(installed).text);
}

static void review_mix(struct review *review, const struct partition *partition)
{
    const char *seen[2] = {NULL, NULL}; /* a whole GPU, and a slice */
    for (guint i = 0; i < partition->groups->len; i++) {
        const struct gpu_list *gpus =
            &g_array_index(partition->groups, struct node_group, i).kind->gpus;
        for (size_t j = 0; j < gpus->length; j++)
            seen[policy_is_slice(review->site->policy, gpus->of[j].type)] = gpus->of[j].type;
    }
    if (seen[0] && seen[1])
        add_line(review->warnings,
                 "%s: the partition %s mixes whole GPUs with MIG slices (%s), so a job that names "
                 "no type may get a slice. Give the slices a partition of their own.",
                 review->conf->path, partition->name, seen[1]);
}

void review_slurm(struct review *review)
{
    const struct slurm_conf *conf = review->conf;
    struct loaded_plugins loaded;
    loaded.job_submit = review_job_submit(review);
    loaded.gate = review_burst_buffer(review);
    loaded.priority = review_priority(review);
    g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);
    site_missing_plugins(review->site, loaded, missing);
    for (guint i = 0; i < missing->len; i++)
        add_line(review->errors, "%s: %s", conf->path, (char *)missing->pdata[i]);

    /* A part of a slurm.conf, such as an example, says nothing of what is installed. */
    if (*slurm_conf_setting(conf, "slurmctldhost") || *slurm_conf_setting(conf, "controlmachine") ||
        *slurm_conf_setting(conf, "plugindir")) {
        if (loaded.job_submit)
            review_plugin_file(review, "job_submit_sitepolicy.so");
        if (loaded.gate)
            review_plugin_file(review, "burst_buffer_sitepolicy.so");
        if (loaded.priority)
            review_plugin_file(review, "priority_sitepolicy.so");
    }
    if (conf->associations && review->site->policy->has_accounts)
        add_line(review->warnings,
                 "%s: accounts: is ignored, as AccountingStorageEnforce leaves accounts to Slurm.",
                 review->file);
    for (guint i = 0; i < conf->cluster->partitions->len; i++)
        review_mix(review, conf->cluster->partitions->pdata[i]);
}
