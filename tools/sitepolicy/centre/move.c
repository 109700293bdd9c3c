/* One cluster's transactions with the centre. */
#include "tools/sitepolicy/centre/move.h"

#include "tools/sitepolicy/centre/names.h"
#include "tools/sitepolicy/centre/shared_grants.h"
#include "tools/sitepolicy/centre/stakes.h"

static bool knows_all_others(const GArray *clusters, const struct centre_cluster *own)
{
    for (guint i = 0; i < clusters->len; i++) {
        const struct centre_cluster *other = &g_array_index(clusters, struct centre_cluster, i);
        if (other != own && other->unheard)
            return false;
    }
    return true;
}

/* If the transaction fails, the plan is made of nothing. */
static void make_plan(const struct move_input *input, GHashTable *names, const GArray *clusters,
                      const struct centre_cluster *own, struct plan *plan)
{
    struct centre *centre = input->centre;
    g_autoptr(GArray) stakes = stakes_read(centre, input->policy, names, clusters, input->now);
    g_autoptr(GArray) grants =
        shared_grants_read(centre, input->policy, names, clusters, input->now);
    plan_make(&(struct plan_input){.policy = input->policy,
                                   .cluster = own->name,
                                   .now = input->now,
                                   .slices = input->question->slices,
                                   .answer = input->answer,
                                   .may_grow = knows_all_others(clusters, own),
                                   .keeps_sizes = input->keeps_sizes,
                                   .stakes = stakes,
                                   .grants = grants},
              plan);
}

static bool are_all_shared(const GArray *slices, const struct policy *policy)
{
    for (guint i = 0; i < slices->len; i++) {
        const struct figure_id *id = &g_array_index(slices, struct ledger_slice, i).id;
        if (!policy_shared_allocation(policy, id->allocation) ||
            unit_with_key(&policy->units, id->unit) < 0)
            return false;
    }
    return true;
}

static void record_move(const struct move_input *input, GHashTable *names,
                        const struct centre_cluster *own)
{
    struct centre *centre = input->centre;
    centre_run(centre, "UPDATE sitepolicy_clusters SET ledger = ?, serial = ? WHERE id = ?", "tii",
               input->question->id, input->question->serial, own->id);
    if (!input->answer)
        return;
    centre_run(centre, "UPDATE sitepolicy_clusters SET synced = ?, unheard = 0 WHERE id = ?", "ii",
               (int64_t)input->now, own->id);
    if (are_all_shared(input->question->slices, input->policy))
        stakes_free_unshared(centre, input->policy, names, own, input->now);
}

static void move(const struct move_input *input, struct move_result *result)
{
    struct centre *centre = input->centre;
    result->clusters = clusters_join(centre, input->cluster, input->question);
    const struct centre_cluster *own = cluster_named(result->clusters, input->cluster);
    if (!own) {
        centre_fail(centre, "this cluster's row is missing from sitepolicy_clusters. Try again.");
        return;
    }
    /* A move on an old question could free hours that a later one has handed to the controller. */
    if (own->serial >= input->question->serial)
        centre_fail(centre, "another sync has run during this round. Try again.");
    if (centre->error ||
        !cluster_may_sync(result->clusters, input->cluster, input->question, &centre->error))
        return;

    g_autoptr(GHashTable) names = names_read(centre, input->policy, true);
    shared_grants_write(centre, input->policy, names, own, input->grants);
    make_plan(input, names, result->clusters, own, &result->plan);
    stakes_write(centre, names, own, &result->plan);
    names_compare(centre, input->policy, names, result->clusters, own, result->plan.disagreements);
    record_move(input, names, own);
}

bool move_at_centre(const struct move_input *input, struct move_result *result, GError **error)
{
    *result = (struct move_result){0};
    centre_begin(input->centre, CENTRE_WRITE);
    move(input, result);
    return centre_end(input->centre, error);
}

void move_result_clear(struct move_result *result)
{
    plan_clear(&result->plan);
    g_clear_pointer(&result->clusters, g_array_unref);
}

static void find_losses(const struct move_input *input, const GArray *clusters,
                        const struct centre_cluster *own, GPtrArray *losses)
{
    g_autoptr(GHashTable) names = names_read(input->centre, input->policy, false);
    g_auto(plan_t) plan = {0};
    make_plan(input, names, clusters, own, &plan);
    for (guint i = 0; i < plan.losses->len; i++)
        g_ptr_array_add(losses, g_strdup(plan.losses->pdata[i]));
    shared_grants_find_lost(input->centre, input->policy, own, input->grants, losses);
}

bool recover_at_centre(const struct move_input *input, bool forced, GPtrArray *losses,
                       int64_t *serial, GError **error)
{
    struct centre *centre = input->centre;
    centre_begin(centre, CENTRE_WRITE);
    g_autoptr(GArray) clusters = clusters_read(centre);
    const struct centre_cluster *own = cluster_named(clusters, input->cluster);
    const struct centre_cluster *owner = cluster_with_ledger(clusters, input->question->id);
    if (own && owner && own != owner)
        centre_fail(centre, "this is the ledger of the cluster %s. Put back that of %s.",
                    owner->name, own->name);
    if (!own)
        own = owner;
    *serial = 0;
    if (own) {
        *serial = own->serial;
        find_losses(input, clusters, own, losses);
        if (losses->len && !forced)
            centre_fail(centre, "the centre would forget all that, and hand the hours out again. "
                                "Import the missing jobs and repeat the grants and charges. Or to "
                                "go by the ledger as it is, add --force.");
        cluster_start_afresh(centre, own, input->cluster, input->question->id);
    }
    return centre_end(centre, error);
}
