/* A centre in memory. */
#include "test/unit/centre_fixture.h"

#include "lib/accounting/draws.h"
#include "lib/accounting/slices.h"
#include "lib/gate/needs.h"

void cluster_set_policy(struct member_cluster *cluster, const char *allocations)
{
    g_autofree char *sections =
        g_strconcat("'centre': {'database': '/centre.cnf'}, ", allocations, NULL);
    if (cluster->context.policy)
        context_clear(&cluster->context);
    cluster->context = context_create(sections);
    cluster_follow(cluster);
}

void centre_init(struct test_centre *centre, const char *allocations)
{
    static const char *const names[CLUSTERS] = {"alpha", "beta", "gamma"};
    *centre = (struct test_centre){.stakes = g_array_new(FALSE, FALSE, sizeof(struct stake)),
                                   .disagreements = g_ptr_array_new()};
    for (int i = 0; i < CLUSTERS; i++) {
        centre->clusters[i] = (struct member_cluster){
            .name = g_intern_string(names[i]),
            .slices = g_array_new(FALSE, FALSE, sizeof(struct ledger_slice)),
            .queue = g_ptr_array_new_with_free_func(g_free),
        };
        cluster_set_policy(&centre->clusters[i], allocations);
    }
}

void centre_clear(struct test_centre *centre)
{
    for (int i = 0; i < CLUSTERS; i++) {
        context_clear(&centre->clusters[i].context);
        g_array_unref(centre->clusters[i].slices);
        g_ptr_array_unref(centre->clusters[i].queue);
    }
    g_array_unref(centre->stakes);
    g_ptr_array_unref(centre->disagreements);
}

void cluster_follow(struct member_cluster *cluster)
{
    g_autoptr(GArray) peers = g_array_new(FALSE, FALSE, sizeof(struct ledger_peer));
    g_assert(cluster->context.meter);
    struct usage_totals *totals = cluster->context.meter->totals;
    slices_unref(totals->slices);
    totals->slices = slices_create(
        cluster->context.policy, &(struct ledger_sync){.peers = peers, .slices = cluster->slices});
}

static bool must_wait(const struct context *context, struct queued_job *queued,
                      struct obstacle *obstacle)
{
    return queued_job_waits_in(context, queued, context->cluster->default_partition, obstacle);
}

guint cluster_schedule(struct member_cluster *cluster)
{
    for (guint i = 0; i < cluster->queue->len;) {
        g_auto(queued_t) queued = queued_of(&cluster->context, cluster->queue->pdata[i]);
        struct obstacle obstacle;
        if (must_wait(&cluster->context, &queued, &obstacle)) {
            i++;
            continue;
        }
        start_run(&cluster->context, ++cluster->last_job, cluster->queue->pdata[i]);
        g_ptr_array_remove_index(cluster->queue, i);
    }
    return cluster->queue->len;
}

static struct ledger_answer answer_of(struct member_cluster *cluster)
{
    const struct context *context = &cluster->context;
    const struct usage_totals *totals = context->meter->totals;
    const struct allocation *allocation = context->policy->allocations->pdata[0];
    cluster_follow(cluster);
    struct ledger_answer answer = ledger_answer_create(shared_scope(context->policy));
    g_autoptr(GList) accounts = usage_table_accounts(usage_totals_table(totals, allocation));
    for (const GList *account = accounts; account; account = account->next)
        draws_of_account(totals, allocation, account->data, context->now, answer.draws);

    struct needs *needs = needs_create();
    for (guint i = 0; i < cluster->queue->len; i++) {
        g_auto(queued_t) queued = queued_of(context, cluster->queue->pdata[i]);
        struct obstacle obstacle;
        bool for_hours =
            must_wait(context, &queued, &obstacle) && obstacle_is_of_shared_hours(&obstacle);
        needs_add(needs, context, &queued, (struct needy_job){i + 1, 1, 1, for_hours});
    }
    g_array_unref(answer.needs);
    answer.needs = needs_finish(needs);
    return answer;
}

static void remove_rows(GArray *stakes, const GArray *rows)
{
    for (guint r = 0; r < rows->len; r++) {
        const struct stake *row = &g_array_index(rows, struct stake, r);
        for (guint i = stakes->len; i-- > 0;) {
            const struct stake *stake = &g_array_index(stakes, struct stake, i);
            if (stake->cluster == row->cluster && figure_id_equal(&stake->id, &row->id))
                g_array_remove_index(stakes, i);
        }
    }
}

/* Returns whether hours are given back. */
static bool move(struct test_centre *centre, struct member_cluster *cluster, enum round_end end,
                 bool keeps_sizes)
{
    g_auto(ledger_answer_t) answer = {0};
    g_autoptr(GArray) grants = g_array_new(FALSE, FALSE, sizeof(struct shared_grant));
    struct plan_input input = {.policy = cluster->context.policy,
                               .cluster = cluster->name,
                               .now = cluster->context.now,
                               .slices = cluster->slices,
                               .may_grow = true,
                               .keeps_sizes = keeps_sizes,
                               .stakes = centre->stakes,
                               .grants = grants};
    if (end != ROUND_UNANSWERED) {
        answer = answer_of(cluster);
        input.answer = &answer;
    }
    g_auto(plan_t) plan = {0};
    plan_make(&input, &plan);
    remove_rows(centre->stakes, plan.gone);
    remove_rows(centre->stakes, plan.changed);
    g_array_append_vals(centre->stakes, plan.changed->data, plan.changed->len);
    g_ptr_array_unref(centre->disagreements);
    centre->disagreements = g_ptr_array_ref(plan.disagreements);
    if (end != ROUND_AT_CENTRE) {
        g_array_unref(cluster->slices);
        cluster->slices = g_array_ref(plan.slices);
    }
    return plan.gives_back;
}

void cluster_sync(struct test_centre *centre, struct member_cluster *cluster, enum round_end end)
{
    bool gives_back = move(centre, cluster, end, false);
    if (end != ROUND_WHOLE)
        return;
    if (gives_back)
        move(centre, cluster, end, true);
    cluster_follow(cluster);
}

void centre_sync(struct test_centre *centre)
{
    for (int i = 0; i < CLUSTERS; i++) {
        cluster_sync(centre, &centre->clusters[i], ROUND_WHOLE);
        cluster_schedule(&centre->clusters[i]);
    }
}

double centre_drawn(const struct test_centre *centre, const char *account, const char *member)
{
    double drawn = 0;
    for (int i = 0; i < CLUSTERS; i++) {
        const struct context *context = &centre->clusters[i].context;
        struct account_totals totals;
        assert_true(usage_table_of_account(context->meter->totals->of_allocation[0], account,
                                           member, context->now, &totals));
        drawn += totals.used.of[UNIT_CORE_HOURS] + totals.committed.of[UNIT_CORE_HOURS];
    }
    return drawn;
}
