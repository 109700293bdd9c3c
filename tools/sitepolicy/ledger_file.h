/* Opens the cluster's ledger for a command, and the policy that goes with it.
 *
 * Root opens the cluster's ledger as SlurmUser. So it leaves no file that the controller
 * cannot write, and NFS's root_squash is no obstacle. */
#ifndef TOOLS_SITEPOLICY_LEDGER_FILE_H
#define TOOLS_SITEPOLICY_LEDGER_FILE_H

#include "lib/ledger/ledger.h"
#include "lib/rules/site.h"

/* The cluster's policy; while that is broken, the last good one, which the controller enforces. It
 * has Slurm's tree if the controller's has. Returns NULL after a message on stderr. */
struct site *site_in_force(void);

/* Until ledger_file_close. Only for root and SlurmUser: returns false after a message on stderr. */
bool act_as_slurm_user(uid_t slurm_user);

enum if_missing {
    MISSING_FAILS,
    MISSING_IS_MADE,
    MISSING_IS_NULL, /* it is no failure, and `ledger` is NULL */
};

/* Opens the file at `path`, or for NULL the one in StateSaveLocation. That one is for root and
 * SlurmUser only, and root acts as SlurmUser until ledger_file_close: so read other files first.
 * Returns false after a message on stderr. */
bool ledger_file_open(const char *path, enum if_missing if_missing, struct ledger **ledger);
void ledger_file_close(struct ledger *ledger);

/* The same for the one in StateSaveLocation. Unless this is a dry run, it refuses a ledger of an
 * earlier format while a controller uses that: a write would convert it, and lock that one out. */
bool ledger_file_open_to_write(bool dry_run, enum if_missing if_missing, struct ledger **ledger);

typedef struct ledger ledger_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ledger_t, ledger_file_close)

#endif
