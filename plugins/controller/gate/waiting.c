/* A pending job, as the gate sees it: what it claims, what it waits for, and parking it. */
#include "plugins/controller/gate/waiting.h"

#include "lib/rules/judge.h"
#include "lib/util/text.h"
#include "plugins/controller/gate/recheck.h"
#include "plugins/controller/runtime/state.h"
#include "plugins/controller/slurm/choices.h"
#include "plugins/controller/slurm/notes.h"
#include "plugins/controller/slurm/record.h"

/* With more choices than this, a job is not parked: Slurm's scheduler tries each in its turn. */
#define CHOICES_MAX 256

static void replace_text(char **text, const char *value)
{
    char *copy = g_strdup(value);
    g_free(*text);
    *text = copy;
}

struct job *waiting_job(const struct context *context, const job_record_t *record,
                        const struct identity *owner)
{
    struct job *job = job_from_record(context, record, owner);
    /* A job from before the policy may have had no need to choose among its owner's accounts. */
    if (!job->account) {
        g_autoptr(GPtrArray) own = policy_accounts_of(context->policy, owner->name, owner->groups);
        job->account = g_ascii_strdown(own->len ? own->pdata[0] : owner->name, -1);
    }
    /* Of several reservations, this is the one that Slurm is trying, or has picked. */
    if (record->resv_list && record->resv_ptr)
        replace_text(&job->reservation, record->resv_ptr->name);
    time_limit_read(record, job);
    return job;
}

static slurm_list *components_of(const job_record_t *record)
{
    const job_record_t *leader = record->het_job_id ? find_job_record(record->het_job_id) : NULL;
    return leader ? leader->het_job_list : NULL;
}

/* Slurm may be going through the components itself, and list_for_each would lock them. */
bool waiting_is_under_way(const job_record_t *record)
{
    slurm_list *components = components_of(record);
    if (!components)
        return false;
    slurm_iterator *each = list_iterator_create(components);
    const job_record_t *other = list_next(each);
    while (other && !IS_JOB_RUNNING(other))
        other = list_next(each);
    list_iterator_destroy(each);
    return other != NULL;
}

/* Reads a component in a partition, at the most nodes that the caps will let it start on. */
static void place(const struct context *context, const job_record_t *record,
                  const struct partition *partition, struct component *component,
                  struct claim *claim)
{
    struct job *job = component->job;
    struct estimate *estimate = &component->estimate;
    const struct cap *cap;
    job_estimate(job, context->cluster, partition, context->policy, estimate);
    /* No rule has trimmed the range of a job that job_submit never saw. */
    bool unjudged = !note_get(record, NOTE_REWRITES);
    component->node_limit = caps_node_limit(context, estimate, unjudged, &cap);
    if (component->node_limit != UNSET) {
        component->limited = *job;
        component->limited.max_nodes = component->node_limit;
        job_estimate(&component->limited, context->cluster, partition, context->policy, estimate);
    }
    *claim = (struct claim){.facts = &estimate->facts,
                            .estimate = estimate,
                            .size = &estimate->most,
                            .nodes = job->nodelist,
                            .under_way = waiting_is_under_way(record),
                            .minutes = job_least_time(job, &estimate->facts)};
}

struct gathering {
    const struct context *context;
    const struct identity *owner;
    struct waiting *waiting;
    size_t room;
};

static int add_component(void *item, void *user_data)
{
    job_record_t *record = item;
    struct gathering *gathering = user_data;
    struct waiting *waiting = gathering->waiting;
    const struct partition *partition =
        record->part_ptr ? cluster_partition(gathering->context->cluster, record->part_ptr->name)
                         : NULL;
    if (record == waiting->record || !IS_JOB_PENDING(record) || !record->details || !partition ||
        waiting->count == gathering->room)
        return 0;
    struct component *component = &waiting->components[waiting->count];
    component->job = waiting_job(gathering->context, record, gathering->owner);
    place(gathering->context, record, partition, component, &waiting->claims[waiting->count++]);
    return 0;
}

void waiting_read(const struct context *context, job_record_t *record, const struct identity *owner,
                  struct waiting *waiting)
{
    waiting_unpin(record);
    slurm_list *others = components_of(record);
    size_t room = others ? CLAMP((size_t)list_count(others), 1, COMPONENTS_MAX) : 1;
    *waiting =
        (struct waiting){record, 1, g_new(struct component, room), g_new(struct claim, room)};
    waiting->components[0].job = waiting_job(context, record, owner);
    if (!others)
        return;
    struct gathering gathering = {context, owner, waiting, room};
    slurm_iterator *each = list_iterator_create(others);
    for (job_record_t *other; (other = list_next(each));)
        add_component(other, &gathering);
    list_iterator_destroy(each);
}

void waiting_clear(struct waiting *waiting)
{
    for (size_t i = 0; i < waiting->count; i++)
        job_destroy(waiting->components[i].job);
    g_free(waiting->components);
    g_free(waiting->claims);
}

bool waiting_blocked_in(const struct context *context, struct waiting *waiting,
                        const struct partition *partition, struct obstacle *obstacle)
{
    place(context, waiting->record, partition, waiting->components, waiting->claims);
    return gate_blocks(context, state.meter->holdings, waiting->claims, waiting->count, false,
                       obstacle);
}

/* One way in which Slurm may start a job. */
struct choice {
    const struct partition *partition;
    const char *qos, *reservation;
};

static bool blocked_with(const struct context *context, struct waiting *waiting,
                         struct choice choice, struct obstacle *obstacle)
{
    struct job *job = waiting->components->job;
    if (g_strcmp0(job->qos, choice.qos) != 0)
        replace_text(&job->qos, choice.qos);
    if (g_strcmp0(job->reservation, choice.reservation) != 0)
        replace_text(&job->reservation, choice.reservation);
    return waiting_blocked_in(context, waiting, choice.partition, obstacle);
}

bool waiting_blocked(const struct context *context, struct waiting *waiting,
                     struct obstacle *obstacle)
{
    const struct job *job = waiting->components->job;
    g_autoptr(GPtrArray) partitions = job_partitions(job, context->cluster);
    g_autoptr(GPtrArray) qoss = choices_of_qos(waiting->record, job);
    g_autoptr(GPtrArray) reservations = choices_of_reservation(waiting->record, job, context->now);
    guint count = partitions->len * qoss->len * reservations->len;
    if (count > MAX(CHOICES_MAX, partitions->len))
        return false;
    struct choice hopeful = {0};
    guint hopeful_place = 0;
    for (guint i = 0; i < count; i++) {
        struct choice choice = {partitions->pdata[i % partitions->len],
                                qoss->pdata[i / partitions->len % qoss->len],
                                reservations->pdata[i / partitions->len / qoss->len]};
        if (!blocked_with(context, waiting, choice, obstacle))
            return false;
        if (!hopeful.partition && !obstacle->never) {
            hopeful = choice;
            hopeful_place = i;
        }
    }
    if (hopeful.partition && hopeful_place != count - 1)
        blocked_with(context, waiting, hopeful, obstacle);
    return count > 0;
}

bool gate_is_needed(const struct policy *policy)
{
    bool gates = policy->has_accounts && !policy->audit;
    for (guint i = 0; !gates && i < policy->caps->len; i++)
        gates = !((struct cap *)policy->caps->pdata[i])->audit;
    for (guint i = 0; !gates && i < policy->allocations->len; i++)
        gates = !((struct allocation *)policy->allocations->pdata[i])->audit;
    return gates;
}

void waiting_pin(job_record_t *record, int64_t nodes)
{
    if (nodes == UNSET || nodes < record->details->min_nodes)
        return;
    note_set_number(record, NOTE_RANGE, record->details->max_nodes);
    note_set_number(record, NOTE_PINNED, nodes);
    record->details->max_nodes = (uint32_t)nodes;
}

void waiting_unpin(job_record_t *record)
{
    int64_t range = note_get_number(record, NOTE_RANGE);
    if (range == UNSET)
        return;
    /* Unless an update has set it since. */
    if (record->details->max_nodes == note_get_number(record, NOTE_PINNED))
        record->details->max_nodes = (uint32_t)range;
    note_set(record, NOTE_RANGE, NULL);
    note_set(record, NOTE_PINNED, NULL);
}

void waiting_turn_back(job_record_t *record, time_t now)
{
    note_set_number(record, NOTE_TURNED_BACK, now);
    note_set_number(record, NOTE_PRIORITY,
                    (int64_t)record->priority << 1 | (record->direct_set_prio != 0));
}

void waiting_lift_hold(job_record_t *record)
{
    int64_t noted = note_get_number(record, NOTE_PRIORITY);
    if (noted == UNSET)
        return;
    note_set(record, NOTE_PRIORITY, NULL);
    /* Unless a person has released it, or held it: that sets direct_set_prio. */
    if (record->priority || (record->direct_set_prio && !(noted & 1)))
        return;
    record->priority = (uint32_t)(noted >> 1);
    record->state_reason = FAIL_BURST_BUFFER_OP;
    last_job_update = time(NULL);
}

bool is_parked(const job_record_t *record)
{
    return IS_JOB_PENDING(record) && record->state_reason == FAIL_BURST_BUFFER_OP;
}

static void park_with(job_record_t *record, const char *reason)
{
    if (is_parked(record) && !record->start_time && !xstrcmp(record->state_desc, reason))
        return;
    g_autofree char *text = printable(reason);
    xfree(record->state_desc);
    record->state_desc = xstrdup(text);
    record->state_reason = FAIL_BURST_BUFFER_OP;
    record->start_time = 0;
    last_job_update = time(NULL);
}

void park(job_record_t *record, const struct obstacle *obstacle, const struct policy *policy)
{
    /* Anyone who can see the job sees its reason. */
    bool is_private = obstacle->allocation && obstacle->shortfall.cover == COVER_SHORT &&
                      (slurm_conf.private_data & PRIVATE_DATA_USAGE) &&
                      !(slurm_conf.private_data & PRIVATE_DATA_JOBS);
    g_autofree char *reason = NULL;
    if (is_private)
        reason = g_strdup_printf("%s: %s has too few hours available for this job", obstacle->name,
                                 obstacle->holder);
    else
        reason = obstacle_describe(obstacle, policy);
    park_with(record, reason);
}

/* With permit_job_expansion, a job can hand its nodes to a running one. They then count as that
 * job's, so both must be of one kind. */
static char *expansion_problem(const struct context *context, const struct waiting *waiting)
{
    uint32_t target = waiting->record->details->expanding_jobid;
    const struct run *run = target ? meter_run(state.meter, target) : NULL;
    const struct partition *partition =
        run && run->spec ? cluster_partition(context->cluster, run->spec->facts.partition) : NULL;
    if (!partition)
        return NULL;
    struct estimate estimate;
    job_estimate(waiting->components->job, context->cluster, partition, context->policy, &estimate);
    if (gate_treats_alike(context->policy, &estimate.facts, &run->spec->facts))
        return NULL;
    return g_strdup_printf("expand: job %u has another account, cap, allocation or rate than this "
                           "job. Give both the same options",
                           target);
}

char *waiting_problem(const struct context *context, const struct waiting *waiting)
{
    struct job *job = waiting->components->job;
    char *problem = recheck_run(context, waiting->record, job);
    if (!problem && g_strcmp0(note_get(waiting->record, NOTE_ACCOUNT_GIVEN), job->account) != 0)
        problem = judge_membership(context, job);
    if (!problem)
        problem = expansion_problem(context, waiting);
    return problem;
}

bool park_if_unsound(const struct context *context, const struct waiting *waiting)
{
    g_autofree char *reason = waiting_problem(context, waiting);
    if (reason)
        park_with(waiting->record, reason);
    return reason != NULL;
}

void unpark(job_record_t *record)
{
    xfree(record->state_desc);
    record->state_reason = WAIT_NO_REASON;
    note_set(record, NOTE_TURNED_BACK, NULL);
    last_job_update = time(NULL);
}
