/* The decision on a queued job. */
#include "lib/gate/queued.h"

#include "lib/accounting/meter.h"
#include "lib/gate/node_limit.h"
#include "lib/gate/order.h"
#include "lib/gate/recheck.h"

void queued_job_init(struct queued_job *queued, struct job *job, bool was_judged, size_t components)
{
    size_t room = CLAMP(components, 1, COMPONENTS_MAX);
    *queued = (struct queued_job){.count = 1,
                                  .room = room,
                                  .components = g_new(struct component, room),
                                  .claims = g_new(struct claim, room)};
    queued->components[0].job = job;
    queued->components[0].was_judged = was_judged;
}

/* Estimates a component in a partition, at the most nodes that the caps will let it start on. */
static void place(const struct context *context, struct queued_job *queued, size_t index,
                  const struct partition *partition)
{
    struct component *component = &queued->components[index];
    struct job *job = component->job;
    struct estimate *estimate = &component->estimate;
    const struct cap *cap;
    context_estimate(context, job, partition, estimate);
    component->node_limit = caps_node_limit(context, estimate, !component->was_judged, &cap);
    if (component->node_limit != UNSET) {
        component->limited = *job;
        component->limited.max_nodes = component->node_limit;
        context_estimate(context, &component->limited, partition, estimate);
    }
    queued->claims[index] = (struct claim){.facts = &estimate->facts,
                                           .estimate = estimate,
                                           .size = &estimate->most,
                                           .nodes = job->nodelist,
                                           .under_way = queued->under_way,
                                           .minutes = job_least_time(job, &estimate->facts)};
}

void queued_job_add(const struct context *context, struct queued_job *queued, struct job *job,
                    bool was_judged, const struct partition *partition)
{
    if (queued->count == queued->room) {
        job_destroy(job);
        return;
    }
    queued->components[queued->count].job = job;
    queued->components[queued->count].was_judged = was_judged;
    place(context, queued, queued->count++, partition);
}

void queued_job_clear(struct queued_job *queued)
{
    for (size_t i = 0; i < queued->count; i++)
        job_destroy(queued->components[i].job);
    g_free(queued->components);
    g_free(queued->claims);
    verdict_destroy(queued->recheck);
}

void job_ensure_account(const struct policy *policy, struct job *job)
{
    if (job->account)
        return;
    g_autoptr(GPtrArray) own = policy_accounts_of(policy, job->user, job->groups);
    const char *account = job->user;
    if (own->len)
        account = own->pdata[0];
    job->account = g_ascii_strdown(account, -1);
}

bool queued_job_passes_recheck(const struct context *context, struct queued_job *queued)
{
    if (!queued->forgiven)
        return true;
    if (!queued->recheck)
        queued->recheck = recheck_job(context, queued->components->job, queued->forgiven);
    return !verdict_refusal(queued->recheck);
}

static bool breaks_a_rule(const struct context *context, struct queued_job *queued,
                          struct obstacle *obstacle)
{
    if (queued_job_passes_recheck(context, queued))
        return false;
    const struct finding *fault = verdict_refusal(queued->recheck);
    *obstacle = (struct obstacle){
        .kind = OBSTACLE_PARTIAL_UPDATE, .name = fault->rule, .fault = fault->text};
    return true;
}

static bool may_not_use_account(const struct context *context, const struct queued_job *queued,
                                struct obstacle *obstacle)
{
    const struct policy *policy = context->policy;
    const struct job *job = queued->components->job;
    if (context->associations || !policy->has_accounts || policy->audit || !job->account ||
        !g_strcmp0(queued->account_given, job->account))
        return false;
    g_autoptr(GPtrArray) own = policy_accounts_of(policy, job->user, job->groups);
    if (g_ptr_array_find_with_equal_func(own, job->account, g_str_equal, NULL))
        return false;
    *obstacle = (struct obstacle){.kind = OBSTACLE_NOT_A_MEMBER,
                                  .name = "accounts",
                                  .holder = job->user,
                                  .account = job->account};
    if (!job->account_implied)
        return true;
    obstacle->kind = OBSTACLE_NO_ACCOUNT;
    return policy_limits_accounts(policy);
}

/* With permit_job_expansion, a job can hand its nodes to a running one. They then count as that
 * job's, so both must be of one kind. */
static bool expands_unlike_job(const struct context *context, const struct queued_job *queued,
                               struct obstacle *obstacle)
{
    if (!queued->expands)
        return false;
    const struct run *run = meter_run(context->meter, queued->expands);
    if (!run || !run->spec)
        return false;
    const struct partition *partition =
        cluster_partition(context->cluster, run->spec->facts.partition);
    if (!partition)
        return false;
    struct estimate estimate;
    context_estimate(context, queued->components->job, partition, &estimate);
    *obstacle = (struct obstacle){
        .kind = OBSTACLE_EXPANSION, .name = "expand", .other_job = queued->expands};
    return !gate_treats_alike(context->policy, &estimate.facts, &run->spec->facts);
}

bool queued_job_is_barred(const struct context *context, struct queued_job *queued,
                          struct obstacle *obstacle)
{
    return breaks_a_rule(context, queued, obstacle) ||
           may_not_use_account(context, queued, obstacle) ||
           expands_unlike_job(context, queued, obstacle);
}

static bool lacks_room_as_placed(const struct context *context, const struct queued_job *queued,
                                 struct obstacle *obstacle)
{
    return gate_blocks(context, context->meter->holdings, queued->claims, queued->count, false,
                       obstacle) ||
           order_blocks(context, queued, obstacle);
}

bool queued_job_waits_in(const struct context *context, struct queued_job *queued,
                         const struct partition *partition, struct obstacle *obstacle)
{
    if (queued_job_is_barred(context, queued, obstacle))
        return true;
    place(context, queued, 0, partition);
    return lacks_room_as_placed(context, queued, obstacle);
}

guint choices_count(const struct choices *choices, const GPtrArray *partitions)
{
    return partitions->len * choices->qos->len * choices->reservations->len;
}

void queued_job_choose(const struct context *context, struct queued_job *queued,
                       const GPtrArray *partitions, const struct choices *choices, guint index)
{
    const struct partition *partition = partitions->pdata[index % partitions->len];
    index /= partitions->len;
    struct job *job = queued->components->job;
    field_set(job, &(struct field_value){FIELD_QOS, choices->qos->pdata[index % choices->qos->len],
                                         UNSET});
    index /= choices->qos->len;
    field_set(job,
              &(struct field_value){FIELD_RESERVATION, choices->reservations->pdata[index], UNSET});
    place(context, queued, 0, partition);
}

static bool lacks_room_with(const struct context *context, struct queued_job *queued,
                            const GPtrArray *partitions, const struct choices *choices, guint index,
                            struct obstacle *obstacle)
{
    queued_job_choose(context, queued, partitions, choices, index);
    return lacks_room_as_placed(context, queued, obstacle);
}

bool queued_job_lacks_room(const struct context *context, struct queued_job *queued,
                           const struct choices *choices, struct obstacle *obstacle)
{
    g_autoptr(GPtrArray) partitions = job_partitions(queued->components->job, context->cluster);
    guint count = choices_count(choices, partitions);
    if (!count)
        return false;
    if (count > MAX(CHOICES_MAX, partitions->len)) {
        place(context, queued, 0, partitions->pdata[0]);
        return false;
    }
    guint last = count - 1;
    guint first_to_pass = last;
    for (guint i = 0; i < count; i++) {
        if (!lacks_room_with(context, queued, partitions, choices, i, obstacle))
            return false;
        if (!obstacle->never)
            first_to_pass = MIN(first_to_pass, i);
    }
    if (first_to_pass != last)
        lacks_room_with(context, queued, partitions, choices, first_to_pass, obstacle);
    if (obstacle->cap && !obstacle->never && !obstacle->kept)
        obstacle->also = gate_short_allocation(context, queued->claims, queued->count);
    return true;
}
