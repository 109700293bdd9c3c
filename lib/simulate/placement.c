/* Which nodes a job gets, now or later, by the same steps as select/cons_tres. Backfill's results
 * turn on these details: a simpler choice of nodes moves the mean wait by a fifth. */
#include "lib/simulate/placement.h"

#define FIRST_BATCH_SECONDS 30

void prospect_init(struct prospect *prospect, const struct machine *machine)
{
    prospect->changed = node_set_create(machine->words);
    prospect->free = g_new(struct resources, machine->node_count);
    prospect->fitting = node_set_create(machine->words);
}

void prospect_clear(struct prospect *prospect)
{
    g_free(prospect->changed);
    g_free(prospect->free);
    g_free(prospect->fitting);
}

void prospect_start(struct prospect *prospect, struct nodes *nodes, const struct shape *shape,
                    const node_word *allowed)
{
    size_t words = nodes->machine->words;
    prospect->ended = 0;
    node_set_empty(prospect->changed, words);
    node_set_empty(prospect->fitting, words);
    struct node_walk walk = node_walk_start(allowed, nodes->open, words);
    for (size_t node; node_walk_next(&walk, &node); nodes->steps++)
        if (nodes_fit(nodes, shape, node))
            node_set_add(prospect->fitting, node);
}

/* Ends the prospect's next tenancy on the allowed nodes. False if it has none of them. */
static bool end_next(struct prospect *prospect, struct nodes *nodes, const struct shape *shape,
                     const node_word *allowed)
{
    const struct due_tenancy *next =
        &g_array_index(nodes->tenancies, struct due_tenancy, prospect->ended++);
    nodes->steps += next->count;
    if (next->count == 1 && !node_set_has(allowed, next->first_node))
        return false;
    bool any = false;
    for (size_t i = 0; i < next->count; i++) {
        const struct tenancy_part *part = &next->tenancy->parts[i];
        size_t node = part->node;
        if (!node_set_has(allowed, node))
            continue;
        any = true;
        nodes->steps += 2;
        if (!node_set_has(prospect->changed, node)) {
            node_set_add(prospect->changed, node);
            prospect->free[node] = nodes->free[node];
        }
        resources_add(&prospect->free[node], &part->held, 1);
        if (resources_cover(&prospect->free[node], &shape->needs[nodes->machine->nodes[node].kind]))
            node_set_add(prospect->fitting, node);
    }
    return any;
}

static time_t next_due(const struct prospect *prospect, const struct nodes *nodes)
{
    if (prospect->ended == nodes->tenancies->len)
        return NEVER;
    return g_array_index(nodes->tenancies, struct due_tenancy, prospect->ended).due;
}

void prospect_advance(struct prospect *prospect, struct nodes *nodes, const struct shape *shape,
                      time_t until)
{
    while (next_due(prospect, nodes) <= until)
        end_next(prospect, nodes, shape, shape->suitable);
}

/* Nodes are compared by their free CPUs. For a job with GPUs, only those that it needs count. */
static int64_t room_on(const struct nodes *nodes, const struct shape *shape, size_t node)
{
    if (shape->has_gpus)
        return shape->needs[nodes->machine->nodes[node].kind].cpus;
    if (node_set_has(nodes->trial.changed, node))
        return nodes->trial.free[node].cpus;
    return nodes->free[node].cpus;
}

/* Divides the trial's fitting nodes into stretches, and returns how many there are. */
static size_t find_stretches(struct nodes *nodes, const struct shape *shape,
                             struct stretch *stretches)
{
    size_t count = 0;
    struct stretch *last = NULL;
    const node_word *fitting = nodes->trial.fitting;
    struct node_walk walk = node_walk_start(fitting, fitting, nodes->machine->words);
    for (size_t node; node_walk_next(&walk, &node); nodes->steps++) {
        int64_t weight = nodes->machine->nodes[node].weight;
        if (!last || last->first + (size_t)last->count != node || last->weight != weight) {
            last = &stretches[count++];
            *last = (struct stretch){.first = node, .weight = weight};
        }
        last->count++;
        last->room += room_on(nodes, shape, node);
    }
    return count;
}

/* Of those with the lowest weight, the smallest that has enough nodes, or else the largest. */
static bool is_better(const struct stretch *stretch, const struct stretch *best, int64_t wanted)
{
    if (stretch->weight != best->weight)
        return stretch->weight < best->weight;
    if (stretch->count < wanted)
        return best->count < wanted && stretch->room > best->room;
    return best->count < wanted || stretch->room < best->room;
}

static size_t tightest_node(const struct nodes *nodes, const struct shape *shape,
                            const struct stretch *stretch)
{
    size_t best = stretch->first;
    for (size_t node = best + 1; node < stretch->first + (size_t)stretch->count; node++)
        if (room_on(nodes, shape, node) < room_on(nodes, shape, best))
            best = node;
    return best;
}

/* Picks from the trial's fitting nodes. False if there are too few. */
static bool pick_from_trial(struct nodes *nodes, const struct shape *shape, node_word *picked)
{
    if (node_set_count(nodes->trial.fitting, nodes->machine->words) < shape->nodes)
        return false;
    struct stretch *stretches = &g_array_index(nodes->stretches, struct stretch, 0);
    size_t count = find_stretches(nodes, shape, stretches);
    node_set_empty(picked, nodes->machine->words);
    for (int64_t wanted = shape->nodes; wanted > 0;) {
        size_t best = 0;
        for (size_t i = 1; i < count; i++)
            if (stretches[i].count &&
                (!stretches[best].count || is_better(&stretches[i], &stretches[best], wanted)))
                best = i;
        nodes->steps += (int64_t)count;
        size_t node = stretches[best].first;
        if (wanted == 1)
            node = tightest_node(nodes, shape, &stretches[best]);
        for (; wanted > 0 && stretches[best].count > 0; wanted--, stretches[best].count--)
            node_set_add(picked, node++);
    }
    return true;
}

bool nodes_pick(struct nodes *nodes, const struct shape *shape, const node_word *allowed,
                node_word *picked)
{
    prospect_start(&nodes->trial, nodes, shape, allowed);
    return pick_from_trial(nodes, shape, picked);
}

/* Slurm does not try the job after each end, but after batches of them that grow ever longer. So it
 * often expects a job to start later than it could. */
time_t nodes_forecast(struct nodes *nodes, const struct shape *shape, const node_word *allowed,
                      time_t now, time_t latest, node_word *picked)
{
    if (nodes_pick(nodes, shape, allowed, picked))
        return now;
    struct prospect *trial = &nodes->trial;
    int64_t linear = nodes->machine->scheduler.bf_window_linear;
    int64_t batch = FIRST_BATCH_SECONDS;
    time_t origin = 0;
    time_t last = NEVER; /* the latest end on the allowed nodes, unless it has been tried */
    for (time_t due; (due = next_due(trial, nodes)) != NEVER;) {
        if (!end_next(trial, nodes, shape, allowed))
            continue;
        if (due > latest)
            return NEVER;
        last = due;
        if (!origin)
            origin = due - due % batch + batch;
        time_t next = next_due(trial, nodes);
        if (next <= origin + batch)
            continue;
        if (pick_from_trial(nodes, shape, picked))
            return MAX(last, now + 1);
        last = NEVER;
        if (next != NEVER && linear)
            batch += (next - origin - batch + linear - 1) / linear * linear;
        while (next != NEVER && next > origin + batch)
            batch *= 2;
    }
    if (last != NEVER && pick_from_trial(nodes, shape, picked))
        return MAX(last, now + 1);
    return NEVER;
}
