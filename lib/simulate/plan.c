/* The plan of one backfill pass. */
#include "lib/simulate/plan.h"

struct plan *plan_create(const struct machine *machine)
{
    struct plan *plan = g_new0(struct plan, 1);
    plan->machine = machine;
    plan->starts = g_array_new(FALSE, FALSE, sizeof(time_t));
    plan->unpromised = g_array_new(FALSE, FALSE, (guint)(machine->words * sizeof(node_word)));
    plan->promised_from = g_new(time_t, machine->node_count);
    return plan;
}

void plan_destroy(struct plan *plan)
{
    g_array_unref(plan->starts);
    g_array_unref(plan->unpromised);
    g_free(plan->promised_from);
    g_free(plan);
}

static time_t round_down(const struct plan *plan, time_t at)
{
    return at - at % plan->machine->scheduler.bf_resolution;
}

static time_t start_of(const struct plan *plan, guint slice)
{
    if (slice == plan->starts->len)
        return plan->end;
    return g_array_index(plan->starts, time_t, slice);
}

static node_word *nodes_of(const struct plan *plan, guint slice)
{
    return &g_array_index(plan->unpromised, node_word, slice * plan->machine->words);
}

void plan_start(struct plan *plan, time_t now)
{
    const struct machine *machine = plan->machine;
    plan->end = round_down(plan, now + machine->scheduler.bf_window);
    plan->records = 1;
    g_array_set_size(plan->starts, 1);
    g_array_set_size(plan->unpromised, 1);
    g_array_index(plan->starts, time_t, 0) = round_down(plan, now);
    node_set_copy(nodes_of(plan, 0), machine->all_nodes, machine->words);
    for (size_t node = 0; node < machine->node_count; node++)
        plan->promised_from[node] = NEVER;
}

/* The slice that holds that time; after the window, the number of slices. */
static guint slice_at(const struct plan *plan, time_t at)
{
    guint low = 0;
    guint high = plan->starts->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (start_of(plan, middle + 1) <= at)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Whether one of `wanted` is unpromised in the slice, and not among `kept`. */
static bool offers_more(const struct plan *plan, guint slice, const node_word *wanted,
                        const node_word *kept)
{
    const node_word *offered = nodes_of(plan, slice);
    for (size_t i = 0; i < plan->machine->words; i++)
        if (offered[i] & wanted[i] & ~kept[i])
            return true;
    return false;
}

time_t plan_narrow(struct plan *plan, time_t from, time_t to, node_word *nodes)
{
    size_t words = plan->machine->words;
    node_word wanted[words];
    node_set_copy(wanted, nodes, words);
    time_t later = NEVER;
    for (guint slice = slice_at(plan, from); slice < plan->starts->len; slice++) {
        bool is_past_job = start_of(plan, slice) > to;
        node_word kept[words];
        node_word *narrowed = nodes;
        /* Slurm looks one slice further for a later start than for the job's nodes. */
        if (is_past_job) {
            node_set_copy(kept, nodes, words);
            narrowed = kept;
        }
        bool any = node_set_intersect(narrowed, nodes_of(plan, slice), words);
        plan->steps += 1 + (int64_t)words / 4;
        if (later == NEVER && slice + 1 < plan->starts->len &&
            offers_more(plan, slice + 1, wanted, narrowed))
            later = start_of(plan, slice + 1);
        if (is_past_job || (!any && later != NEVER))
            break;
    }
    return later;
}

/* Makes a slice start at that time, if it is within the window, and returns that slice. */
static guint split_at(struct plan *plan, time_t at)
{
    guint slice = slice_at(plan, at);
    if (slice == plan->starts->len || start_of(plan, slice) >= at)
        return slice;
    node_word nodes[plan->machine->words];
    node_set_copy(nodes, nodes_of(plan, slice), plan->machine->words);
    g_array_insert_val(plan->starts, slice + 1, at);
    g_array_insert_vals(plan->unpromised, slice + 1, nodes, 1);
    plan->records++;
    return slice + 1;
}

/* Of the slices from `first` up to `end`, the first that is like the next is joined to it. Slurm
 * joins no more than that, and where slices end decides how far plan_narrow looks. */
static void join_one(struct plan *plan, guint first, guint end)
{
    size_t bytes = plan->machine->words * sizeof(node_word);
    for (guint slice = first; slice < end && slice + 1 < plan->starts->len; slice++) {
        if (memcmp(nodes_of(plan, slice), nodes_of(plan, slice + 1), bytes) == 0) {
            g_array_remove_index(plan->starts, slice + 1);
            g_array_remove_index(plan->unpromised, slice + 1);
            return;
        }
    }
}

bool plan_is_full(const struct plan *plan)
{
    const struct scheduler_parameters *parameters = &plan->machine->scheduler;
    if (parameters->bf_node_space_size)
        return plan->records >= parameters->bf_node_space_size;
    return plan->records >= parameters->bf_max_job_test;
}

bool plan_promise(struct plan *plan, time_t from, time_t to, const node_word *nodes)
{
    size_t words = plan->machine->words;
    from = round_down(plan, from);
    to = round_down(plan, to);
    for (guint slice = slice_at(plan, from);
         slice < plan->starts->len && start_of(plan, slice) < to; slice++)
        if (!node_set_includes(nodes_of(plan, slice), nodes, words))
            return false;

    guint first = split_at(plan, from);
    guint end = split_at(plan, MAX(to, from + plan->machine->scheduler.bf_resolution));
    for (guint slice = first; slice < end; slice++)
        node_set_subtract(nodes_of(plan, slice), nodes, words);
    plan->steps += (int64_t)((end - first + 1) * (1 + words / 2));
    struct node_walk walk = node_walk_start(nodes, nodes, words);
    for (size_t node; first < end && node_walk_next(&walk, &node);)
        plan->promised_from[node] = MIN(plan->promised_from[node], from);
    join_one(plan, MAX(first, 2) - 2, end);
    return true;
}
