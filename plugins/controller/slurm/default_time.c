/* The time limit that Slurm gives a new job which states none: the DefaultTime of the first
 * partition that it names; or else the longest that the limits of its QOSs and its association
 * allow; or else the time up to its deadline. Where the answer is in doubt it errs on the long
 * side, and the gate later goes by the limit that the job really has. */
#include "plugins/controller/slurm/default_time.h"

#include "lib/job/estimate.h"
#include "plugins/controller/slurm/slurm.h"

/* Of each kind of limit, the first that is set counts: a QOS's comes before an association's. */
struct limits {
    int64_t minutes;
    bool max_wall, group_wall;
    bool deny_on_limit; /* only then do limits on TRES-minutes set a time */
    uint64_t *amounts;  /* of each TRES, at the least */
    bool *per_job, *group, *running;
};

static void take_wall(struct limits *limits, uint32_t minutes, bool *taken)
{
    if (*taken || minutes == INFINITE)
        return;
    *taken = true;
    if (minutes)
        limits->minutes = MIN(limits->minutes, minutes);
}

static void take_tres_minutes(struct limits *limits, const uint64_t *minutes, bool *taken)
{
    for (int i = 0; limits->deny_on_limit && minutes && i < slurmctld_tres_cnt; i++) {
        if (taken[i] || minutes[i] == INFINITE64 || !limits->amounts[i])
            continue;
        taken[i] = true;
        uint64_t longest = minutes[i] / limits->amounts[i];
        if (longest && longest < NO_VAL)
            limits->minutes = MIN(limits->minutes, (int64_t)longest);
    }
}

static void take_qos(struct limits *limits, const slurmdb_qos_rec_t *qos)
{
    if (!qos)
        return;
    take_tres_minutes(limits, qos->max_tres_mins_pj_ctld, limits->per_job);
    take_tres_minutes(limits, qos->grp_tres_mins_ctld, limits->group);
    take_tres_minutes(limits, qos->grp_tres_run_mins_ctld, limits->running);
    take_wall(limits, qos->max_wall_pj, &limits->max_wall);
    take_wall(limits, qos->grp_wall, &limits->group_wall);
}

static void take_association(struct limits *limits, const slurmdb_assoc_rec_t *association)
{
    take_tres_minutes(limits, association->max_tres_mins_ctld, limits->per_job);
    take_wall(limits, association->max_wall_pj, &limits->max_wall);
    for (; association; association = association->usage->parent_assoc_ptr) {
        take_tres_minutes(limits, association->grp_tres_mins_ctld, limits->group);
        take_tres_minutes(limits, association->grp_tres_run_mins_ctld, limits->running);
        take_wall(limits, association->grp_wall, &limits->group_wall);
    }
}

static void count_tres(const struct job *job, const part_record_t *partition, uint64_t *amounts)
{
    int64_t nodes = MAX(job->min_nodes, 1);
    amounts[TRES_ARRAY_CPU] = (uint64_t)job_task_cpus(job);
    amounts[TRES_ARRAY_NODE] = (uint64_t)nodes;
    slurmdb_tres_rec_t gpu = {.type = "gres", .name = "gpu"};
    int place = assoc_mgr_find_tres_pos(&gpu, true);
    if (place >= 0)
        amounts[place] = (uint64_t)MAX(gpu_list_total(&job->gpus[GPUS_PER_JOB]),
                                       gpu_list_total(&job->gpus[GPUS_PER_NODE]) * nodes);
    amounts[TRES_ARRAY_BILLING] = (uint64_t)assoc_mgr_tres_weighted(
        amounts, partition->billing_weights, slurm_conf.priority_flags, true);
}

static int64_t longest_allowed(const struct job *job, const part_record_t *partition,
                               const slurmdb_assoc_rec_t *association, const slurmdb_qos_rec_t *own)
{
    const slurmdb_qos_rec_t *first = partition->qos_ptr;
    const slurmdb_qos_rec_t *second = own;
    if (own && (own->flags & QOS_FLAG_OVER_PART_QOS)) {
        first = own;
        second = partition->qos_ptr;
    }
    size_t count = (size_t)slurmctld_tres_cnt;
    g_autofree uint64_t *amounts = g_new0(uint64_t, count);
    g_autofree bool *taken = g_new0(bool, 3 * count);
    count_tres(job, partition, amounts);
    struct limits limits = {
        .minutes = UNLIMITED,
        .deny_on_limit = (!first && !second) || (first && (first->flags & QOS_FLAG_DENY_LIMIT)) ||
                         (second && (second->flags & QOS_FLAG_DENY_LIMIT)),
        .amounts = amounts,
        .per_job = taken,
        .group = taken + count,
        .running = taken + 2 * count,
    };
    take_qos(&limits, first);
    take_qos(&limits, second);
    take_association(&limits, association);
    return limits.minutes;
}

/* UNLIMITED if no limit sets one, or if the job names several QOSs. */
static int64_t from_accounting(const struct job *job, const struct partition *partition)
{
    const part_record_t *record = find_part_record(partition->name);
    if (!record || !(accounting_enforce & ACCOUNTING_ENFORCE_LIMITS))
        return UNLIMITED;
    assoc_mgr_lock_t locks = {
        .assoc = READ_LOCK, .qos = READ_LOCK, .tres = READ_LOCK, .user = READ_LOCK};
    assoc_mgr_lock(&locks);
    slurmdb_assoc_rec_t wanted = {
        .uid = job->uid, .acct = job->account, .partition = partition->name};
    slurmdb_assoc_rec_t *association = NULL;
    assoc_mgr_fill_in_assoc(acct_db_conn, &wanted, accounting_enforce, &association, true);
    int64_t minutes = UNLIMITED;
    if (association) {
        slurmdb_qos_rec_t named = {.name = job->qos};
        slurmdb_qos_rec_t *qos = NULL;
        if (!job->qos)
            assoc_mgr_get_default_qos_info(association, &named);
        assoc_mgr_fill_in_qos(acct_db_conn, &named, accounting_enforce, &qos, true);
        if (qos || !job->qos)
            minutes = longest_allowed(job, record, association, qos);
    }
    assoc_mgr_unlock(&locks);
    return minutes;
}

int64_t default_time_find(const struct job *job, const struct cluster *cluster)
{
    const struct partition *first = job_first_partition(job, cluster);
    if (!first)
        return UNSET;
    int64_t minutes = first->default_time;
    if (minutes == UNSET)
        minutes = from_accounting(job, first);
    if (job->deadline)
        minutes = MIN(minutes, MAX((job->deadline - time(NULL)) / 60, 1));
    if (minutes == UNLIMITED && first->default_time == UNSET)
        return UNSET;
    return minutes;
}
