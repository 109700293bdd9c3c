/* Finds and loads a policy and a slurm.conf for the offline commands. */
#include "tools/sitepolicy/inputs.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "tools/common/command.h"
#include "tools/common/installation.h"
#include "tools/sitepolicy/child.h"
#include "tools/sitepolicy/slurm_accounts.h"

bool is_missing(const char *path)
{
    return access(path, F_OK) != 0 && errno == ENOENT;
}

char *choose_policy(const char *named, const char *conf_option)
{
    if (named && g_file_test(named, G_FILE_TEST_IS_DIR))
        return g_build_filename(named, POLICY_FILE, NULL);
    if (named)
        return g_strdup(named);
    const char *conf_path = conf_option;
    if (!conf_path || !strcmp(conf_path, "none"))
        conf_path = installation_local_conf();
    char *path = policy_path_beside(conf_path);
    if (is_missing(path))
        notice("found no policy. Name its file, or run this on the controller.");
    return path;
}

char *choose_slurm_conf(const char *option, const char *neighbour)
{
    if (!g_strcmp0(option, "none"))
        return NULL;
    if (option)
        return g_strdup(option);
    g_autofree char *folder = g_path_get_dirname(neighbour);
    g_autofree char *beside = g_build_filename(folder, "slurm.conf", NULL);
    if (g_file_test(beside, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&beside);
    return g_strdup(installation_local_conf());
}

struct site *site_with_tree(struct site *site, const struct sources *sources, GPtrArray *errors)
{
    if (!sources->slurm_tree)
        return site;
    site_destroy(site);
    return site_create(sources, errors);
}

void warn_if_tree_is_missing(const struct site *site)
{
    if (site && !site->policy->has_slurms_tree && policy_uses_tree(site->policy))
        notice("warning: Slurm's accounts cannot be read from here, so each account has only the "
               "parent and the members that the policy gives it. Run this as root on the "
               "controller to go by Slurm's.");
}

static bool takes_tree(const struct site *site, const struct slurm_conf *conf)
{
    return site && conf && conf->slurmdbd && policy_takes_tree(site->policy, conf->associations);
}

static struct site *create_quietly_on(const struct slurm_conf *conf, struct sources *sources,
                                      GPtrArray *errors)
{
    struct site *site = site_create(sources, errors);
    if (takes_tree(site, conf) && is_local_cluster(conf)) {
        sources->slurm_tree = slurm_accounts_ask(conf->associations);
        if (!sources->slurm_tree)
            sources->slurm_tree = slurm_accounts_saved(conf->associations);
        site = site_with_tree(site, sources, errors);
    }
    return site;
}

struct site *site_create_on(const struct slurm_conf *conf, struct sources *sources,
                            GPtrArray *errors)
{
    struct site *site = create_quietly_on(conf, sources, errors);
    if (takes_tree(site, conf))
        warn_if_tree_is_missing(site);
    return site;
}

struct site *load_site_quietly_on(const struct slurm_conf *conf, const char *path,
                                  GPtrArray *errors)
{
    struct sources *sources = sources_read(path, errors);
    if (!sources)
        return NULL;
    struct site *site = create_quietly_on(conf, sources, errors);
    sources_destroy(sources);
    return site;
}

struct site *load_site_on(const struct slurm_conf *conf, const char *path, GPtrArray *errors)
{
    struct site *site = load_site_quietly_on(conf, path, errors);
    if (takes_tree(site, conf))
        warn_if_tree_is_missing(site);
    return site;
}

struct site *load_site(const char *path, GPtrArray *errors)
{
    return load_site_quietly_on(NULL, path, errors);
}

struct slurm_conf *load_slurm_conf(const char *path, GPtrArray *errors)
{
    if (!path)
        return NULL;
    return slurm_conf_load(path, errors);
}

FILE *open_input(const char *path)
{
    if (!strcmp(path, "-"))
        return stdin;
    return fopen(path, "re");
}

const char *input_name(const char *path)
{
    if (!strcmp(path, "-"))
        return "standard input";
    return path;
}
