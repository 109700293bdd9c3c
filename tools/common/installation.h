/* Finds the cluster as Slurm's own commands do, and the suite's files in it. */
#ifndef TOOLS_COMMON_INSTALLATION_H
#define TOOLS_COMMON_INSTALLATION_H

#include <stdbool.h>
#include <sys/types.h>

/* Bits of accounting_storage_enforce, which Slurm's public header does not name. */
#define ENFORCES_ASSOCIATIONS 0x1
#define ENFORCES_QOS 0x8

/* Lives as long as the process. */
struct installation {
    const char *cluster_name;
    const char *conf_path;  /* on a configless node, a copy that Slurm has just fetched */
    const char *state_path; /* StateSaveLocation */
    uid_t slurm_user;
    bool slurmdbd;
    bool associations; /* Slurm enforces them */
};

/* For commands that need a cluster, and before any other call to libslurm. The controller need
 * not be up, unless the node is configless. Exits with code 1 and a message if there is none. */
const struct installation *installation_require(void);

/* For commands that can do without: $SLURM_CONF (even if there is no such file), or else the
 * slurm.conf in one of its usual places, or NULL. Asks no server and never exits. */
const char *installation_local_conf(void);

/* The path of sitepolicy.json beside that slurm.conf; in the working directory for NULL. */
char *policy_path_beside(const char *conf_path);

#endif
