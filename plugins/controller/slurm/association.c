/* What Slurm's associations say of a user and an account. */
#include "plugins/controller/slurm/association.h"

#include "plugins/controller/runtime/lock_check.h"
#include "plugins/controller/slurm/slurm.h"

association_t association_find(uint32_t uid, char *account, char *partition)
{
    NEEDS_NO_STATE();
    association_t association = {0};
    if (!slurm_with_slurmdbd())
        return association;
    assoc_mgr_lock_t locks = {.assoc = READ_LOCK, .qos = READ_LOCK, .user = READ_LOCK};
    assoc_mgr_lock(&locks);
    slurmdb_assoc_rec_t wanted = {.uid = uid, .acct = account, .partition = partition};
    slurmdb_assoc_rec_t *found = NULL;
    association.refused = assoc_mgr_fill_in_assoc(acct_db_conn, &wanted, accounting_enforce, &found,
                                                  true) != SLURM_SUCCESS;
    association.account = g_strdup(wanted.acct);
    association.exists = found && association.account;
    if (found) {
        slurmdb_qos_rec_t qos = {0};
        assoc_mgr_get_default_qos_info(found, &qos);
        assoc_mgr_fill_in_qos(acct_db_conn, &qos, accounting_enforce, NULL, true);
        association.qos = g_strdup(qos.name);
    }
    assoc_mgr_unlock(&locks);
    return association;
}

void association_clear(association_t *association)
{
    g_free(association->account);
    g_free(association->qos);
}
