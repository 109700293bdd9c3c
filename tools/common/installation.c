/* Finds the cluster as Slurm's own commands do, and the suite's files in it. */
#include "tools/common/installation.h"

#include <errno.h>
#include <slurm/slurm.h>
#include <string.h>
#include <unistd.h>

#include "lib/rules/site.h"
#include "tools/common/command.h"

/* libslurm exports the slurm.conf that it has read, though only a private header says so. Asking
 * the controller for it instead would fail just when an admin most needs the ledger. */
extern slurm_conf_t *slurm_conf_lock(void);
extern void slurm_conf_unlock(void);

static bool searching;

/* slurm_init exits when it finds no configuration, with a message that gives no fix. */
static void explain_exit(void)
{
    if (searching)
        notice("cannot load Slurm's configuration. Run this on one of the cluster's machines, or "
               "set SLURM_CONF to the path of a valid slurm.conf.");
}

const struct installation *installation_require(void)
{
    static struct installation found;
    if (found.conf_path)
        return &found;

    /* Slurm would wait a minute for the file to appear. */
    const char *named = getenv("SLURM_CONF");
    if (named && access(named, R_OK) != 0)
        exit(fail("cannot read %s, which SLURM_CONF names: %s", named, g_strerror(errno)));

    atexit(explain_exit);
    searching = true;
    slurm_init(NULL);
    const slurm_conf_t *conf = slurm_conf_lock();
    found = (struct installation){
        .cluster_name = g_strdup(conf->cluster_name),
        .conf_path = g_strdup(conf->slurm_conf),
        .state_path = g_strdup(conf->state_save_location),
        .slurm_user = conf->slurm_user_id,
        .slurmdbd = strstr(or_empty(conf->accounting_storage_type), "slurmdbd") != NULL,
        .associations = conf->accounting_storage_enforce & ENFORCES_ASSOCIATIONS,
    };
    slurm_conf_unlock();
    if (!found.cluster_name || !found.conf_path || !found.state_path)
        exit(EXIT_FAILURE);
    searching = false;
    return &found;
}

const char *installation_local_conf(void)
{
    /* Packages, a build with Slurm's default prefix, and slurmd's copy on a configless node. */
    static const char *const places[] = {"/etc/slurm/slurm.conf", "/usr/local/etc/slurm.conf",
                                         "/run/slurm/conf/slurm.conf"};
    const char *named = getenv("SLURM_CONF");
    for (size_t i = 0; !named && i < G_N_ELEMENTS(places); i++)
        if (access(places[i], F_OK) == 0)
            named = places[i];
    return named;
}

char *policy_path_beside(const char *conf_path)
{
    if (!conf_path)
        return g_strdup(POLICY_FILE);
    g_autofree char *folder = g_path_get_dirname(conf_path);
    return g_build_filename(folder, POLICY_FILE, NULL);
}
