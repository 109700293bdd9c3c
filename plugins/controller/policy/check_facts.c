/* Copies what a check of the policy needs from slurmctld's own records. */
#include "plugins/controller/policy/check_facts.h"

#include "plugins/controller/runtime/lock_check.h"
#include "plugins/controller/slurm/accounts.h"
#include "plugins/controller/slurm/slurm.h"
#include "plugins/controller/slurm/snapshot.h"

#pragma weak resv_list /* see slurm.h */

static void copy_setting(struct cluster_facts *facts, const char *key, const char *value)
{
    g_hash_table_insert(facts->settings, (char *)key, g_strdup(value));
}

static int copy_reservation(void *item, void *names)
{
    const slurmctld_resv_t *reservation = item;
    if (reservation->name)
        g_ptr_array_add(names, g_strdup(reservation->name));
    return 0;
}

static void copy_cluster(struct cluster_facts *facts)
{
    uint64_t digest;
    facts->cluster = snapshot_take(&digest);
    facts->conf_path = g_strdup(slurm_conf.slurm_conf);
    facts->settings = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    copy_setting(facts, "jobsubmitplugins", slurm_conf.job_submit_plugins);
    copy_setting(facts, "burstbuffertype", slurm_conf.bb_type);
    copy_setting(facts, "prioritytype", slurm_conf.priority_type);
    copy_setting(facts, "prioritysitefactorplugin", slurm_conf.site_factor_plugin);
    copy_setting(facts, "mailprog", slurm_conf.mail_prog);
    copy_setting(facts, "schedulerparameters", slurm_conf.sched_params);
#if SLURM_SINCE(23, 2)
    copy_setting(facts, "preemptparameters", slurm_conf.preempt_params);
#endif
    facts->accounting_known = true;
    facts->slurmdbd = slurm_with_slurmdbd();
    facts->associations = associations_are_enforced();
    facts->qos_enforced = accounting_enforce & ACCOUNTING_ENFORCE_QOS;
    facts->dynamic_nodes = facts->cluster->takes_new_nodes;
    facts->reservations = g_ptr_array_new_with_free_func(g_free);
    if (resv_list)
        list_for_each_ro(resv_list, copy_reservation, facts->reservations);
}

static int copy_qos(void *item, void *names)
{
    const slurmdb_qos_rec_t *qos = item;
    if (qos->name)
        g_ptr_array_add(names, g_strdup(qos->name));
    return 0;
}

static void copy_accounting(struct cluster_facts *facts)
{
    assoc_mgr_lock_t locks = {.qos = READ_LOCK};
    assoc_mgr_lock(&locks);
    if (assoc_mgr_qos_list) {
        facts->qos = g_ptr_array_new_with_free_func(g_free);
        list_for_each_ro(assoc_mgr_qos_list, copy_qos, facts->qos);
    }
    assoc_mgr_unlock(&locks);
}

bool check_facts_gather(struct cluster_facts *facts)
{
    static const slurmctld_lock_t locks = {.conf = READ_LOCK, .node = READ_LOCK, .part = READ_LOCK};
    /* slurmctld makes this list as it begins to read its state, and holds the write locks until it
     * has read it all. */
    if (!part_list || slurmctld_config.shutdown_time)
        return false;
    LOCK_TAKEN(LOCK_SLURM);
    lock_slurmctld(locks);
    bool ready = part_list && !slurmctld_config.shutdown_time && !layout_refused();
    if (ready)
        copy_cluster(facts);
    unlock_slurmctld(locks);
    LOCK_RELEASED(LOCK_SLURM);
    if (ready && facts->slurmdbd)
        copy_accounting(facts);
    facts->now = time(NULL);
    return ready;
}

void check_facts_clear(struct cluster_facts *facts)
{
    facts_clear(facts);
    cluster_destroy((struct cluster *)g_steal_pointer(&facts->cluster));
    g_free((char *)g_steal_pointer(&facts->conf_path));
    g_clear_pointer(&facts->settings, g_hash_table_unref);
}
