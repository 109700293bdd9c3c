/* Finds what in Slurm's own files, or among the installed plugins, keeps a policy from working. */
#include <dlfcn.h>
#include <slurm/slurm.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/check/plugins.h"
#include "lib/util/text.h"
#include "tools/sitepolicy/centre/database.h"
#include "tools/sitepolicy/check/installation.h"
#include "tools/sitepolicy/check/plugin_version.h"

/* Slurm ships this plugin in every release, so its version is that of the Slurm installed now. */
#define STOCK_PLUGIN "priority_multifactor.so"

struct cluster_facts facts_from_conf(const struct slurm_conf *conf)
{
    if (!conf)
        return (struct cluster_facts){.now = time(NULL)};
    const char *enforce = slurm_conf_setting(conf, "accountingstorageenforce");
    guint64 most_nodes = g_ascii_strtoull(slurm_conf_setting(conf, "maxnodecount"), NULL, 10);
    return (struct cluster_facts){
        .conf_path = conf->path,
        .cluster = conf->cluster,
        .settings = conf->settings,
        .ignored_gpu_types = conf->ignored_gpu_types,
        .accounting_known = conf->whole,
        .slurmdbd = conf->slurmdbd,
        .associations = conf->associations,
        .qos_enforced = strcasestr(enforce, "qos") || strcasestr(enforce, "all"),
        .dynamic_nodes = most_nodes > g_hash_table_size(conf->cluster->nodes),
        .now = time(NULL),
    };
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

static void check_plugin_file(const struct slurm_conf *conf, struct check_findings *findings,
                              const char *file)
{
    g_auto(GStrv) folders = plugin_folders(conf);
    g_autofree char *path = find_plugin(folders, file);
    if (!path) {
        add_line(findings->warnings,
                 "%s: %s is not in this machine's PluginDir. slurmctld cannot start without it.",
                 conf->path, file);
        return;
    }
    g_autofree char *stock = find_plugin(folders, STOCK_PLUGIN);
    uint32_t installed = 0;
    if (stock)
        installed = plugin_file_version(stock);
    uint32_t built = plugin_file_version(path);
    if (!built)
        add_line(findings->errors, "%s: this is not a Slurm plugin. Install it again.", path);
    else if (installed && built != installed)
        add_line(findings->errors,
                 "%s: built for Slurm %s, but Slurm %s is installed. Rebuild slurm-sitepolicy "
                 "before you restart slurmctld.",
                 path, show_version(built).text, show_version(installed).text);
}

/* Only the controller needs the library and the option file, and only root need read that. */
static void check_centre(const struct policy *policy, const struct slurm_conf *conf,
                         struct check_findings *findings)
{
    const char *state = slurm_conf_setting(conf, "statesavelocation");
    if (!policy->centre || geteuid() != 0 || !g_file_test(state, G_FILE_TEST_IS_DIR))
        return;
    g_autoptr(GError) error = NULL;
    if (!mariadb_is_usable(&error) || !centre_check_option_file(policy->centre, &error))
        add_line(findings->warnings, "centre: %s Until then, sitepolicy sync cannot run.",
                 error->message);
    struct stat file;
    if (stat(policy->centre, &file) == 0 && (file.st_mode & S_IROTH))
        add_line(findings->warnings, "%s: everyone may read the centre's password. Run chmod 600.",
                 policy->centre);
}

void check_installation(const struct site *site, const struct slurm_conf *conf,
                        struct check_findings *findings)
{
    struct cluster_facts facts = facts_from_conf(conf);
    struct loaded_plugins loaded = check_configured_plugins(&facts);
    g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);
    site_missing_plugins(site, loaded, missing);
    for (guint i = 0; i < missing->len; i++)
        add_line(findings->errors, "%s: %s", conf->path, (char *)missing->pdata[i]);

    /* A part of a slurm.conf, such as an example, says nothing of what is installed. */
    if (conf->whole || *slurm_conf_setting(conf, "plugindir")) {
        if (loaded.job_submit)
            check_plugin_file(conf, findings, "job_submit_sitepolicy.so");
        if (loaded.gate)
            check_plugin_file(conf, findings, "burst_buffer_sitepolicy.so");
        if (loaded.priority)
            check_plugin_file(conf, findings, "priority_sitepolicy.so");
    }
    check_centre(site->policy, conf, findings);
    if (conf->ignores_gpus)
        add_line(findings->warnings,
                 "%s: Slurm ignores the nodes' GPUs, as GresTypes does not list gpu.", conf->path);
    for (guint i = 0; i < conf->caveats->len; i++)
        add_line(findings->notes, "%s", (char *)conf->caveats->pdata[i]);
}
