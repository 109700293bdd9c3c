/* Slurm's main scheduler. It starts jobs in order. At the first that lacks nodes it stops for that
 * partition, and keeps the partition's nodes from all later jobs. */
#include "lib/simulate/state.h"

struct partition_turn {
    bool blocked;
    int64_t tried;
};

struct main_pass {
    node_word *available, *allowed, *picked;
    struct partition_turn *partitions;
    GPtrArray *blocked_reservations;
    int64_t started;
};

static bool is_blocked(const struct main_pass *pass, const struct shape *shape)
{
    if (shape->reservation)
        return g_ptr_array_find(pass->blocked_reservations, shape->reservation, NULL);
    return pass->partitions[shape->partition->index].blocked;
}

static void block(struct simulation *sim, struct main_pass *pass, const struct shape *shape)
{
    if (shape->reservation) {
        g_ptr_array_add(pass->blocked_reservations, (char *)shape->reservation);
        return;
    }
    pass->partitions[shape->partition->index].blocked = true;
    node_set_subtract(pass->available, shape->partition->nodes, sim->machine->words);
}

/* Whether the job is one for which backfill may keep nodes. Only such a job holds up others. */
static bool holds_its_place(const struct simulation *sim, const struct queue_entry *entry)
{
    const struct scheduler_parameters *parameters = &sim->machine->scheduler;
    return sim->context.now - entry->job->eligible >= parameters->bf_min_age_reserve &&
           entry->priority >= parameters->bf_min_prio_reserve;
}

/* Returns whether the job's next task has started. */
static bool try_task(struct simulation *sim, struct main_pass *pass, struct queue_entry *entry)
{
    const struct shape *shape = &entry->shape;
    size_t words = sim->machine->words;
    if (node_set_overlap(pass->available, shape->partition->nodes, words) < shape->nodes) {
        block(sim, pass, shape);
        return false;
    }
    if (!gating_admits(sim, entry))
        return false;
    closures_allow(sim->closures, shape, sim->context.now, pass->allowed);
    node_set_intersect(pass->allowed, pass->available, words);
    /* A job whose nodes are not merely busy, but out or reserved, holds up no other. */
    if (node_set_count(pass->allowed, words) < shape->nodes)
        return false;
    if (nodes_pick(sim->nodes, shape, pass->allowed, pass->picked))
        return simulation_start(sim, entry, pass->picked);
    if (holds_its_place(sim, entry))
        block(sim, pass, shape);
    return false;
}

static bool is_over(int64_t count, int64_t limit)
{
    return limit && count >= limit;
}

static bool go_through_queue(struct simulation *sim, struct main_pass *pass, bool full)
{
    const struct scheduler_parameters *parameters = &sim->machine->scheduler;
    int64_t depth = 0;
    for (guint i = 0; i < sim->queue->len; i++) {
        struct queue_entry *entry = sim->queue->pdata[i];
        struct waiting_job *job = entry->job;
        struct partition_turn *turn = &pass->partitions[entry->shape.partition->index];
        if (!is_blocked(pass, &entry->shape))
            gating_catch_up(sim, job);
        while (!job->parked && tasks_left(job)) {
            if (is_over(pass->started, parameters->sched_max_job_start))
                return false;
            if (is_over(turn->tried++, parameters->partition_job_depth))
                break;
            if (!full && depth++ > parameters->default_queue_depth)
                return false;
            if (is_blocked(pass, &entry->shape))
                break;
            if (try_task(sim, pass, entry))
                pass->started++;
            else if (!node_set_overlap(pass->available, sim->nodes->open, sim->machine->words))
                return true;
            else
                break;
        }
    }
    return true;
}

bool main_scheduler_run(struct simulation *sim, bool full)
{
    size_t words = sim->machine->words;
    node_word available[words], allowed[words], picked[words];
    g_autofree struct partition_turn *partitions =
        g_new0(struct partition_turn, sim->machine->cluster->partitions->len);
    g_autoptr(GPtrArray) blocked_reservations = g_ptr_array_new();
    node_set_copy(available, sim->closures->up, words);
    struct main_pass pass = {available, allowed, picked, partitions, blocked_reservations, 0};
    return go_through_queue(sim, &pass, full);
}
