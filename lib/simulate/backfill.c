/* Slurm's backfill scheduler. It goes through the queue, and either starts a job or promises it
 * nodes at the time that it expects the job to start. Later jobs must keep clear of those.
 *
 * The plan is thrown away after each pass, so a promise matters only if a later job could otherwise
 * start. The pass therefore ends once none of the remaining jobs fits, which changes no result. */
#include "lib/simulate/plan.h"
#include "lib/simulate/state.h"

/* Unless the simulation is exact, planning is paid for in steps, of a few nanoseconds each. Every
 * job that arrives brings some, and one pass may spend a small part of what has been saved. After
 * that it promises nothing more, and only starts what fits now. */
#define STEPS_AT_FIRST INT64_C(200000000)
#define STEPS_IN_ALL INT64_C(4000000000) /* shared among the jobs of a small workload */
#define STEPS_PER_JOB 40000
#define PASSES_SAVED_FOR 100
#define PROMISES_AT_LEAST 4

/* What bf_max_job_user and its like count, in one pass. */
struct tally {
    int64_t tested, started, promised;
    bool overflowed;
    GHashTable *of_user, *of_association, **of_user_in; /* the last for each partition */
    int64_t *tested_in, *promised_in;                   /* for each partition */
};

struct backfill {
    struct plan *plan;
    GPtrArray *entries; /* those that the pass may reach */
    struct prospect prospect;
    int32_t *most_free; /* for each partition: the CPUs of its emptiest node, as the pass began */
    node_word *allowed, *picked;
    int64_t savings, steps_per_job;
};

enum attempt {
    ATTEMPT_FAILED,
    ATTEMPT_PROMISED,
    ATTEMPT_STARTED,
    ATTEMPT_OVERFLOWED, /* the plan has no place for its promise, and that ends the pass */
};

struct backfill *backfill_create(const struct simulation *sim)
{
    const struct machine *machine = sim->machine;
    struct backfill *backfill = g_new0(struct backfill, 1);
    backfill->plan = plan_create(machine);
    backfill->entries = g_ptr_array_new();
    prospect_init(&backfill->prospect, machine);
    backfill->most_free = g_new(int32_t, machine->cluster->partitions->len);
    backfill->allowed = node_set_create(machine->words);
    backfill->picked = node_set_create(machine->words);
    backfill->savings = STEPS_AT_FIRST;
    backfill->steps_per_job =
        MAX(STEPS_PER_JOB, STEPS_IN_ALL / MAX(sim->input->workload->jobs->len, 1));
    return backfill;
}

void backfill_destroy(struct backfill *backfill)
{
    plan_destroy(backfill->plan);
    g_ptr_array_unref(backfill->entries);
    prospect_clear(&backfill->prospect);
    g_free(backfill->most_free);
    g_free(backfill->allowed);
    g_free(backfill->picked);
    g_free(backfill);
}

void backfill_note_arrivals(struct backfill *backfill, guint jobs)
{
    backfill->savings += jobs * backfill->steps_per_job;
}

static void find_most_free(struct simulation *sim)
{
    const struct machine *machine = sim->machine;
    for (guint i = 0; i < machine->cluster->partitions->len; i++) {
        int32_t most = 0;
        struct node_walk walk =
            node_walk_start(machine->partitions[i].nodes, sim->nodes->open, machine->words);
        for (size_t node; node_walk_next(&walk, &node);)
            most = MAX(most, sim->nodes->free[node].cpus);
        sim->backfill->most_free[i] = most;
    }
}

/* Whether enough nodes are free, and not promised before the job would end. */
static bool could_start(struct simulation *sim, const struct queue_entry *entry)
{
    const struct shape *shape = &entry->shape;
    struct backfill *backfill = sim->backfill;
    if (shape->fewest_cpus > backfill->most_free[shape->partition->index] ||
        !tasks_left(entry->job))
        return false;
    time_t end = sim->context.now + shape->limit;
    int64_t wanted = shape->nodes;
    closures_allow(sim->closures, shape, sim->context.now, backfill->allowed);
    struct node_walk walk =
        node_walk_start(backfill->allowed, sim->nodes->open, sim->machine->words);
    for (size_t node; wanted && node_walk_next(&walk, &node); sim->nodes->steps++)
        if (backfill->plan->promised_from[node] > end && nodes_fit(sim->nodes, shape, node))
            wanted--;
    return !wanted;
}

/* Looks for the job's first start, from now on, that keeps clear of all promises. */
static enum attempt attempt(struct simulation *sim, struct queue_entry *entry, bool may_promise)
{
    struct backfill *backfill = sim->backfill;
    const struct shape *shape = &entry->shape;
    size_t words = sim->machine->words;
    time_t now = sim->context.now;
    time_t last = now + sim->machine->scheduler.bf_window;
    if (!may_promise)
        last = now;
    prospect_start(&backfill->prospect, sim->nodes, shape, shape->suitable);
    for (time_t from = now, later; from <= last; from = later) {
        later = closures_allow(sim->closures, shape, from, backfill->allowed);
        time_t freed = plan_narrow(backfill->plan, from, from + shape->limit, backfill->allowed);
        later = MIN(later, freed);
        /* Most tries fail, and this tells so without a forecast. */
        time_t latest = MIN(later, last);
        if (node_set_count(backfill->allowed, words) < shape->nodes)
            continue;
        prospect_advance(&backfill->prospect, sim->nodes, shape, latest);
        if (node_set_overlap(backfill->prospect.fitting, backfill->allowed, words) < shape->nodes)
            continue;

        time_t start =
            nodes_forecast(sim->nodes, shape, backfill->allowed, now, latest, backfill->picked);
        if (start > latest)
            continue;
        start = MAX(start, from);
        if (start == now && gating_admits(sim, entry) &&
            simulation_start(sim, entry, backfill->picked))
            return ATTEMPT_STARTED;
        /* Slurm also keeps nodes, for this pass, for a job that the gate has just turned away. */
        if (!may_promise)
            break;
        if (plan_is_full(backfill->plan))
            return ATTEMPT_OVERFLOWED;
        if (plan_promise(backfill->plan, start, start + shape->limit, backfill->picked))
            return ATTEMPT_PROMISED;
        if (start > from)
            later = start;
    }
    return ATTEMPT_FAILED;
}

static int64_t count_of(GHashTable *counts, const void *key)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(counts, key));
}

static void count_one(GHashTable *counts, const void *key)
{
    g_hash_table_insert(counts, (void *)key, GINT_TO_POINTER(count_of(counts, key) + 1));
}

static guint association_hash(const void *job)
{
    return g_direct_hash(((const struct job *)job)->user);
}

static gboolean associations_equal(const void *left, const void *right)
{
    const struct job *a = left;
    const struct job *b = right;
    return a->user == b->user && !g_strcmp0(a->account, b->account);
}

/* A table is made only where a limit needs it. */
static void tally_init(struct tally *tally, const struct machine *machine)
{
    const struct scheduler_parameters *parameters = &machine->scheduler;
    guint partitions = machine->cluster->partitions->len;
    *tally = (struct tally){.of_user_in = g_new0(GHashTable *, partitions),
                            .tested_in = g_new0(int64_t, partitions),
                            .promised_in = g_new0(int64_t, partitions)};
    if (parameters->bf_max_job_user)
        tally->of_user = g_hash_table_new(NULL, NULL);
    if (parameters->bf_max_job_assoc)
        tally->of_association = g_hash_table_new(association_hash, associations_equal);
    for (guint i = 0; parameters->bf_max_job_user_part && i < partitions; i++)
        tally->of_user_in[i] = g_hash_table_new(NULL, NULL);
}

static void tally_clear(struct tally *tally, const struct machine *machine)
{
    for (guint i = 0; i < machine->cluster->partitions->len; i++)
        g_clear_pointer(&tally->of_user_in[i], g_hash_table_unref);
    g_clear_pointer(&tally->of_user, g_hash_table_unref);
    g_clear_pointer(&tally->of_association, g_hash_table_unref);
    g_free(tally->of_user_in);
    g_free(tally->tested_in);
    g_free(tally->promised_in);
}

/* Counts a test of the job. False if one of the limits forbids it. */
static bool tally_test(struct tally *tally, const struct scheduler_parameters *parameters,
                       const struct queue_entry *entry)
{
    guint partition = entry->shape.partition->index;
    const struct {
        GHashTable *counts;
        const void *key;
        int64_t limit;
    } limits[] = {
        {tally->of_user, entry->job->owner, parameters->bf_max_job_user},
        {tally->of_user_in[partition], entry->job->owner, parameters->bf_max_job_user_part},
        {tally->of_association, entry->job->job, parameters->bf_max_job_assoc},
    };
    if (parameters->bf_max_job_part && tally->tested_in[partition] >= parameters->bf_max_job_part)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++)
        if (limits[i].counts && count_of(limits[i].counts, limits[i].key) >= limits[i].limit)
            return false;
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++)
        if (limits[i].counts)
            count_one(limits[i].counts, limits[i].key);
    tally->tested_in[partition]++;
    tally->tested++;
    return true;
}

/* An array counts once here, so the pass itself may stop sooner. */
static void gather_entries(struct simulation *sim)
{
    const struct scheduler_parameters *parameters = &sim->machine->scheduler;
    struct tally tally;
    tally_init(&tally, sim->machine);
    g_ptr_array_set_size(sim->backfill->entries, 0);
    for (guint i = 0; i < sim->queue->len && tally.tested < parameters->bf_max_job_test; i++) {
        struct queue_entry *entry = sim->queue->pdata[i];
        gating_catch_up(sim, entry->job);
        if (!entry->job->parked && tally_test(&tally, parameters, entry))
            g_ptr_array_add(sim->backfill->entries, entry);
    }
    tally_clear(&tally, sim->machine);
}

static bool may_be_promised(const struct simulation *sim, const struct tally *tally,
                            const struct queue_entry *entry)
{
    const struct scheduler_parameters *parameters = &sim->machine->scheduler;
    int64_t most = parameters->bf_job_part_count_reserve;
    return sim->context.now - entry->job->eligible >= parameters->bf_min_age_reserve &&
           entry->priority >= parameters->bf_min_prio_reserve &&
           (!most || tally->promised_in[entry->shape.partition->index] < most);
}

static bool has_started_enough(const struct simulation *sim, const struct tally *tally)
{
    int64_t most = sim->machine->scheduler.bf_max_job_start;
    return most && tally->started >= most;
}

/* An array's tasks are tried until one fails, or enough of them have been promised nodes. */
static void try_tasks(struct simulation *sim, struct tally *tally, struct queue_entry *entry,
                      bool can_afford_promises)
{
    const struct scheduler_parameters *parameters = &sim->machine->scheduler;
    const struct waiting_job *job = entry->job;
    int64_t promised = 0;
    while (promised < MIN(tasks_left(job), MAX(parameters->bf_max_job_array_resv, 1)) &&
           !job->parked && !has_started_enough(sim, tally) &&
           tally_test(tally, parameters, entry)) {
        bool may_promise = can_afford_promises && may_be_promised(sim, tally, entry);
        if (!may_promise && !could_start(sim, entry))
            return;
        enum attempt outcome = attempt(sim, entry, may_promise);
        tally->overflowed = outcome == ATTEMPT_OVERFLOWED;
        if (outcome == ATTEMPT_FAILED || tally->overflowed)
            return;
        if (outcome == ATTEMPT_STARTED) {
            tally->started++;
            continue;
        }
        promised++;
        tally->promised++;
        tally->promised_in[entry->shape.partition->index]++;
    }
}

static int64_t steps_taken(const struct simulation *sim)
{
    return sim->nodes->steps + sim->backfill->plan->steps;
}

static enum backfill_outcome outcome_of(const struct simulation *sim)
{
    const GPtrArray *entries = sim->backfill->entries;
    enum backfill_outcome outcome = BACKFILL_DONE;
    for (guint i = 0; i < entries->len; i++) {
        const struct queue_entry *entry = entries->pdata[i];
        if (!tasks_left(entry->job) || entry->job->parked)
            continue;
        if (node_set_overlap(entry->shape.suitable, sim->nodes->open, sim->machine->words))
            return BACKFILL_PLANS;
        outcome = BACKFILL_FULL;
    }
    return outcome;
}

enum backfill_outcome backfill_run(struct simulation *sim)
{
    struct backfill *backfill = sim->backfill;
    int64_t steps_before = steps_taken(sim);
    int64_t allowance = backfill->savings / PASSES_SAVED_FOR;
    gather_entries(sim);
    if (!backfill->entries->len)
        return BACKFILL_DONE;
    find_most_free(sim);
    plan_start(backfill->plan, sim->context.now);
    struct tally tally;
    tally_init(&tally, sim->machine);
    bool can_afford_promises = true;
    guint end = backfill->entries->len;
    for (guint i = 0; tally.tested < sim->machine->scheduler.bf_max_job_test; i++) {
        while (end > i && !could_start(sim, backfill->entries->pdata[end - 1]))
            end--;
        if (end <= i || tally.overflowed || has_started_enough(sim, &tally))
            break;
        if (!sim->input->exact && tally.promised >= PROMISES_AT_LEAST &&
            steps_taken(sim) - steps_before > allowance)
            can_afford_promises = false;
        try_tasks(sim, &tally, backfill->entries->pdata[i], can_afford_promises);
    }
    tally_clear(&tally, sim->machine);
    backfill->savings = MAX(backfill->savings - (steps_taken(sim) - steps_before), 0);
    if (!can_afford_promises)
        sim->results->shortcuts.backfill_passes++;
    return outcome_of(sim);
}
