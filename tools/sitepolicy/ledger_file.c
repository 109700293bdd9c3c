/* Opens the cluster's ledger and its policy, acting as SlurmUser where that is needed. */
#include "tools/sitepolicy/ledger_file.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

#include "tools/common/command.h"
#include "tools/common/installation.h"
#include "tools/sitepolicy/child.h"
#include "tools/sitepolicy/inputs.h"
#include "tools/sitepolicy/slurm_accounts.h"

#define PATIENCE 20 /* seconds */

bool act_as_slurm_user(uid_t slurm_user)
{
    if (geteuid() == slurm_user)
        return true;
    const struct passwd *user = getpwuid(slurm_user);
    if (geteuid() != 0 || !user) {
        notice("only root and SlurmUser (%s) may open the ledger. Use sudo; or for your own "
               "balance, run myusage.",
               user ? user->pw_name : "who has no passwd entry here");
        return false;
    }
    if (initgroups(user->pw_name, user->pw_gid) == 0 && setegid(user->pw_gid) == 0 &&
        seteuid(slurm_user) == 0)
        return true;
    notice("cannot act as SlurmUser (%s): %s", user->pw_name, g_strerror(errno));
    return false;
}

/* Takes the sources, which may be NULL. The saved tree is the one in force, so it comes first. */
static struct site *load_clusters_site(struct sources *sources, GPtrArray *errors)
{
    if (!sources)
        return NULL;
    const struct installation *cluster = installation_require();
    struct site *site = site_create(sources, errors);
    if (site && cluster->slurmdbd && policy_takes_tree(site->policy, cluster->associations)) {
        sources->slurm_tree = slurm_accounts_saved(cluster->associations);
        if (!sources->slurm_tree)
            sources->slurm_tree = slurm_accounts_ask(cluster->associations);
        site = site_with_tree(site, sources, errors);
        warn_if_tree_is_missing(site);
    }
    sources_destroy(sources);
    return site;
}

struct site *site_in_force(void)
{
    const struct installation *cluster = installation_require();
    g_autofree char *path = policy_path_beside(cluster->conf_path);
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    struct site *site = load_clusters_site(sources_read(path, errors), errors);
    if (site)
        return site;
    g_autofree char *saved = g_build_filename(cluster->state_path, LAST_GOOD_FILE, NULL);
    if (is_missing(path) && is_missing(saved)) {
        notice("the cluster's policy is not on this machine. Run this on the controller, where "
               "%s lies beside slurm.conf.",
               POLICY_FILE);
        return NULL;
    }
    fail_lines(errors);
    if (!act_as_slurm_user(cluster->slurm_user))
        return NULL;
    struct sources *sources = sources_restore(saved, errors);
    ledger_file_close(NULL);
    site = load_clusters_site(sources, errors);
    if (site)
        notice("warning: going by the last good policy, as the controller does.");
    return site;
}

bool ledger_file_open(const char *path, enum if_missing if_missing, struct ledger **ledger)
{
    g_autofree char *own = NULL;
    if (!path) {
        const struct installation *cluster = installation_require();
        if (!act_as_slurm_user(cluster->slurm_user))
            return false;
        if (!g_file_test(cluster->state_path, G_FILE_TEST_IS_DIR)) {
            notice("StateSaveLocation (%s) is not on this machine. Run this on the controller.",
                   cluster->state_path);
            ledger_file_close(NULL);
            return false;
        }
        own = g_build_filename(cluster->state_path, LEDGER_FILE, NULL);
        path = own;
    }
    bool existed = g_file_test(path, G_FILE_TEST_EXISTS);
    g_autoptr(GError) error = NULL;
    *ledger = ledger_open_waiting(path, if_missing == MISSING_IS_MADE, PATIENCE, &error);
    /* A controller that has lost its ledger takes this one, and every balance starts afresh. */
    if (*ledger && !existed)
        notice("there was no ledger, so a new one is started at %s. If one was lost, put its "
               "backup there.",
               path);
    if (*ledger)
        return true;
    ledger_file_close(NULL);
    bool missing = error->code == LEDGER_ERROR_MISSING;
    if (missing && if_missing == MISSING_IS_NULL)
        return true;
    if (own && missing)
        notice(
            "%s The controller makes it once the plugins are loaded, as does 'sitepolicy import'. "
            "Run this on the controller.",
            error->message);
    else
        notice("%s", error->message);
    return false;
}

/* Either of these plugins keeps the ledger. */
static json_t *ask_for_plugins(const slurm_conf_t *running, G_GNUC_UNUSED const void *user_data)
{
    bool loaded = strstr(or_empty(running->bb_type), "sitepolicy") ||
                  strstr(or_empty(running->priority_type), "sitepolicy");
    return json_pack("{sb}", "loaded", loaded);
}

bool ledger_file_open_to_write(bool dry_run, enum if_missing if_missing, struct ledger **ledger)
{
    if (!ledger_file_open(NULL, if_missing, ledger))
        return false;
    if (dry_run || !*ledger || !ledger_needs_migration(*ledger))
        return true;
    g_autoptr(json_t) plugins = ask_controller_in_child(ask_for_plugins, NULL);
    if (!json_is_true(json_object_get(plugins, "loaded")))
        return true;
    notice("the controller still keeps the ledger in an earlier release's format, and could not "
           "write to it after this. Restart slurmctld, which converts it, and repeat this command. "
           "Nothing was changed.");
    return false;
}

void ledger_file_close(struct ledger *ledger)
{
    ledger_close(ledger);
    if (seteuid(getuid()) != 0 || setegid(getgid()) != 0)
        exit(fail("cannot stop acting as SlurmUser: %s", g_strerror(errno)));
}
