/* Moves a job to lower partitions when its allocation is used up, and back when it has hours again.
 */
#include "lib/gate/demote.h"

#include "lib/accounting/shortfall.h"

/* The partition to which `allocation` sends the job, or NULL if it stays. Sets `holder` to whose
 * hours are used up. */
static const struct partition *lower_partition(const struct context *context,
                                               const struct allocation *allocation,
                                               const struct estimate *estimate,
                                               struct figure_holder *holder)
{
    const struct partition *lower = cluster_partition(
        context->cluster, g_hash_table_lookup(allocation->demote_to, estimate->partition->name));
    if (allocation->exhausted != EXHAUSTED_DEMOTE || !lower ||
        !allocation_applies(allocation, &estimate->facts))
        return NULL;
    struct spending spending = spending_of(context, estimate);
    struct shortfall shortfall = allocation_shortfall(context, allocation, &spending, 1,
                                                      MAX(context->now, estimate->job->begin));
    *holder = shortfall.holder;
    if (shortfall.cover == COVER_SHORT && !balance_has_none(&shortfall.balance, shortfall.unit))
        return lower;
    return NULL;
}

/* Returns the partition in which the job is to queue in place of the estimate's. */
static const struct partition *demote(const struct context *context,
                                      const struct estimate *estimate, int64_t *time,
                                      struct verdict *verdict)
{
    for (guint i = 0; i < context->policy->allocations->len; i++) {
        const struct allocation *allocation = context->policy->allocations->pdata[i];
        struct figure_holder holder;
        const struct partition *lower = lower_partition(context, allocation, estimate, &holder);
        if (!lower)
            continue;
        if (lower->max_time != UNSET && estimate->facts.time > lower->max_time) {
            struct shown most = show_time(lower->max_time);
            g_autofree char *subject = figure_holder_name(&holder, "Account ");
            const char *whose = figure_holder_pronoun(&holder);
            g_autofree char *text = g_strdup_printf(
                "%s has used up %s hours, so %s jobs run in %s, which allows %s at most.", subject,
                whose, whose, lower->name, most.text);
            g_autofree char *advice = g_strdup_printf("Use --time=%s or less.", most.text);
            allocation_add_fault(allocation, FIELD_TIME, (double)estimate->facts.time, text, advice,
                                 verdict);
            continue;
        }
        g_autofree char *who = figure_holder_name(&holder, "account ");
        verdict_add(verdict, FINDING_REWRITE, allocation->name, allocation->audit,
                    "Moved the job from %s to %s: %s has used up %s hours.",
                    estimate->partition->name, lower->name, who, figure_holder_pronoun(&holder));
        if (allocation->audit)
            continue;
        /* The lower partition's default must not shorten it either. */
        if (*time == UNSET && lower->default_time != UNSET &&
            lower->default_time < estimate->facts.time)
            *time = estimate->facts.time;
        return lower;
    }
    return estimate->partition;
}

bool allocations_can_demote(const struct policy *policy)
{
    for (guint i = 0; i < policy->allocations->len; i++)
        if (((struct allocation *)policy->allocations->pdata[i])->exhausted == EXHAUSTED_DEMOTE)
            return true;
    return false;
}

void allocations_demote(const struct context *context, struct job *job, struct estimates *estimates,
                        struct verdict *verdict)
{
    if (!allocations_can_demote(context->policy))
        return;
    estimates_refresh(estimates, job, context->cluster, context->policy->gpu_types);
    g_autoptr(GPtrArray) from = g_ptr_array_new();
    g_autoptr(GPtrArray) to = g_ptr_array_new();
    int64_t time = job->time;
    bool moved = false;
    for (guint i = 0; i < estimates_partition_count(estimates); i++) {
        const struct estimate *estimate = &estimates->of[i];
        const struct partition *target = demote(context, estimate, &time, verdict);
        if (target != estimate->partition)
            moved = true;
        g_ptr_array_add(from, estimate->partition->name);
        if (!g_ptr_array_find(to, target->name, NULL))
            g_ptr_array_add(to, target->name);
    }
    if (!moved)
        return;
    g_ptr_array_add(from, NULL);
    g_ptr_array_add(to, NULL);
    g_free(verdict->demoted_from);
    verdict->demoted_from = g_strjoinv(",", (char **)from->pdata);
    g_free(job->partition);
    job->partition = g_strjoinv(",", (char **)to->pdata);
    job->time = time;
    estimates->fresh = false;
}

bool partitions_alike(const char *left, const char *right)
{
    g_auto(GStrv) a = g_strsplit(left, ",", 0);
    g_auto(GStrv) b = g_strsplit(right, ",", 0);
    bool alike = g_strv_length(a) == g_strv_length(b);
    for (char **name = a; alike && *name; name++)
        alike = g_strv_contains((const char *const *)b, *name);
    return alike;
}

/* Until the ledger has been read, nobody knows where a job belongs. */
static bool balances_known(const struct context *context, const struct job *job)
{
    for (guint i = 0; i < context->policy->allocations->len; i++) {
        const struct allocation *allocation = context->policy->allocations->pdata[i];
        if (account_is_unplaced(context->policy, allocation, job->account))
            return false;
        struct payer payers[TREE_DEPTH_MAX];
        struct balance balance;
        if (allocation_payers(allocation, job->account, payers) &&
            budget_figures(payers[0].budget, context->now) &&
            !allocation_balance(context->usage_source, allocation, payers[0].account, context->now,
                                &balance))
            return false;
    }
    return true;
}

struct move *move_plan(const struct context *context, const struct job *job, const char *home,
                       move_judge *allows)
{
    if ((!home && !allocations_can_demote(context->policy)) || !job->partition ||
        !balances_known(context, job))
        return NULL;
    g_autoptr(job_t) placed = job_copy(job);
    if (home)
        field_set(placed, &(struct field_value){FIELD_PARTITION, (char *)home, UNSET});
    g_autoptr(verdict_t) verdict = verdict_create();
    struct estimates estimates = {0};
    allocations_demote(context, placed, &estimates, verdict);
    estimates_clear(&estimates);
    if (partitions_alike(placed->partition, job->partition))
        return NULL;
    if (home && !allows(context, job, placed))
        return NULL;

    struct move *move = g_new(struct move, 1);
    *move = (struct move){.job_id = job->id,
                          .from = g_strdup(job->partition),
                          .to = g_strdup(placed->partition),
                          .home = g_strdup(verdict->demoted_from),
                          .time = UNSET};
    if (placed->time != job->time)
        move->time = placed->time;
    return move;
}

void move_destroy(struct move *move)
{
    g_free(move->from);
    g_free(move->to);
    g_free(move->home);
    g_free(move);
}
