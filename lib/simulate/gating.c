/* Puts simulated jobs to the real gate, as the controller's hook and its sweep do. */
#include "lib/gate/census.h"
#include "lib/gate/demote.h"
#include "lib/gate/order.h"
#include "lib/rules/judge.h"
#include "lib/simulate/state.h"

#define REVIEW_SECONDS_AT_LEAST 60

struct gating {
    bool needed;
    GSequence *reviews;     /* of struct waiting_job, by `review_at` */
    struct choices choices; /* a simulated job has one QOS and one reservation */
};

struct gating *gating_create(struct simulation *sim)
{
    struct gating *gating = g_new0(struct gating, 1);
    gating->needed = gate_is_needed(sim->context.policy);
    gating->reviews = g_sequence_new(NULL);
    gating->choices = (struct choices){g_ptr_array_new(), g_ptr_array_new()};
    g_ptr_array_set_size(gating->choices.qos, 1);
    g_ptr_array_set_size(gating->choices.reservations, 1);
    return gating;
}

void gating_destroy(struct simulation *sim)
{
    struct gating *gating = sim->gating;
    g_sequence_free(gating->reviews);
    g_ptr_array_unref(gating->choices.qos);
    g_ptr_array_unref(gating->choices.reservations);
    g_free(gating);
}

/* Adds the time for which the job has been parked to the results. */
static void count_delay(struct simulation *sim, struct waiting_job *job)
{
    int64_t seconds = sim->context.now - job->parked_since;
    if (!job->parked || !seconds)
        return;
    job->delay->seconds += seconds * tasks_left(job);
    if (!g_slist_find(job->past_delays, job->delay)) {
        job->past_delays = g_slist_prepend(job->past_delays, job->delay);
        job->delay->jobs += tasks_left(job);
    }
}

static void unpark(struct simulation *sim, struct waiting_job *job)
{
    if (!job->parked)
        return;
    count_delay(sim, job);
    g_clear_pointer(&job->in_reviews, g_sequence_remove);
    job->parked = false;
    sim->changed = true;
}

/* As a period nears its end, less of a job falls into it, and so the job may come to fit. This only
 * says when to ask the gate again. */
static time_t review_time(const struct simulation *sim, const struct waiting_job *job,
                          const struct shortfall *shortfall)
{
    double available = shortfall->balance.available.of[shortfall->unit];
    if (shortfall->cover != COVER_SHORT || shortfall->later || available <= 0 ||
        available >= shortfall->needed)
        return NEVER;
    time_t now = sim->context.now;
    time_t end = shortfall->balance.period.end;
    double affordable =
        (double)MIN(job->entries->shape.limit, end - now) * available / shortfall->needed;
    return MAX(end - (time_t)affordable, now + REVIEW_SECONDS_AT_LEAST);
}

static int by_review(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    const struct waiting_job *a = left;
    const struct waiting_job *b = right;
    if (a->review_at != b->review_at)
        return COMPARE(a->review_at, b->review_at);
    return COMPARE(a->first, b->first);
}

static void set_review(struct gating *gating, struct waiting_job *job, time_t at)
{
    if (job->in_reviews && job->review_at == at)
        return;
    g_clear_pointer(&job->in_reviews, g_sequence_remove);
    job->review_at = at;
    if (at != NEVER)
        job->in_reviews = g_sequence_insert_sorted(gating->reviews, job, by_review, NULL);
}

static const char *kind_of(const struct obstacle *obstacle)
{
    if (obstacle->kind == OBSTACLE_CAP)
        return "cap";
    if (obstacle->kind == OBSTACLE_ALLOCATION)
        return "allocation";
    return "other";
}

void gating_park(struct simulation *sim, struct waiting_job *job, const struct obstacle *obstacle)
{
    struct delay *delay = results_delay(sim->results, obstacle->name, kind_of(obstacle));
    time_t review = NEVER;
    if (obstacle->kind == OBSTACLE_ALLOCATION && !obstacle->kept) {
        review = review_time(sim, job, &obstacle->shortfall);
        /* A job that still waits when a period begins makes that one short too. */
        if (!job->parked || job->delay != delay ||
            job->parked_since < obstacle->shortfall.balance.period.start)
            runs_note_shortage(sim, obstacle->allocation, &obstacle->shortfall);
    }
    set_review(sim->gating, job, review);
    count_delay(sim, job);
    /* The jobs behind it may now be able to start. */
    if (!job->parked)
        sim->changed = true;
    job->parked = true;
    job->stale = false;
    job->delay = delay;
    job->parked_since = sim->context.now;
}

static struct rank rank_of(const struct waiting_job *job)
{
    struct rank rank = {.submitted = job->submit, .id = job->job->id};
    for (guint i = 0; i < job->entry_count; i++) {
        rank.tier = MAX(rank.tier, (uint32_t)job->entries[i].shape.partition->tier);
        rank.priority = MAX(rank.priority, (uint32_t)job->entries[i].priority);
    }
    return rank;
}

void gating_rerank(struct simulation *sim, const struct waiting_job *job)
{
    if (!sim->context.order)
        return;
    struct rank rank = rank_of(job);
    order_rerank(sim->context.order, job->job->id, &rank);
}

static void queued_init(struct queued_job *queued, const struct waiting_job *job)
{
    queued_job_init(queued, job->job, true, 1);
    queued->id = job->job->id;
    queued->rank = rank_of(job);
}

/* Unlike the controller's, this queued job only borrows its job. */
static void queued_clear(struct queued_job *queued)
{
    queued->components->job = NULL;
    queued_job_clear(queued);
}

static bool has_nodes_in(const struct simulation *sim, const struct waiting_job *job,
                         const struct partition *partition)
{
    for (guint i = 0; i < job->entry_count; i++) {
        const struct shape *shape = &job->entries[i].shape;
        if (shape->partition->partition == partition)
            return node_set_overlap(shape->suitable, sim->closures->up, sim->machine->words) >=
                   shape->nodes;
    }
    return false;
}

/* Puts the job in line for the ordered limits that it waits for. */
static void line_up(struct simulation *sim, const struct waiting_job *job,
                    struct queued_job *queued)
{
    if (!sim->context.order)
        return;
    g_autoptr(GPtrArray) partitions = job_partitions(job->job, sim->context.cluster);
    g_autoptr(GPtrArray) closed = g_ptr_array_new();
    for (guint i = 0; i < partitions->len; i++) {
        const struct partition *partition = partitions->pdata[i];
        if (!has_nodes_in(sim, job, partition))
            g_ptr_array_add(closed, partition->name);
    }
    order_consider(&sim->context, queued, &sim->gating->choices, closed);
}

void gating_decide(struct simulation *sim, struct waiting_job *job)
{
    const struct context *context = &sim->context;
    struct choices *choices = &sim->gating->choices;
    job->stale = false;
    if (!tasks_left(job))
        return;
    g_autofree char *qos = g_strdup(job->job->qos);
    g_autofree char *reservation = g_strdup(job->job->reservation);
    choices->qos->pdata[0] = qos;
    choices->reservations->pdata[0] = reservation;
    struct queued_job queued;
    struct obstacle obstacle;
    queued_init(&queued, job);
    bool barred = queued_job_is_barred(context, &queued, &obstacle);
    if (barred || queued_job_lacks_room(context, &queued, choices, &obstacle))
        gating_park(sim, job, &obstacle);
    else
        unpark(sim, job);
    if (!barred)
        line_up(sim, job, &queued);
    queued_clear(&queued);
}

bool gating_admits(struct simulation *sim, struct queue_entry *entry)
{
    if (!sim->gating->needed)
        return true;
    struct queued_job queued;
    struct obstacle obstacle;
    queued_init(&queued, entry->job);
    bool waits =
        queued_job_waits_in(&sim->context, &queued, entry->shape.partition->partition, &obstacle);
    queued_clear(&queued);
    if (waits)
        gating_decide(sim, entry->job);
    return !waits;
}

static void count_queued(struct simulation *sim, const struct waiting_job *job)
{
    if (!sim->context.census)
        return;
    g_autoptr(GArray) caps = census_caps_of(&sim->context, job->job);
    census_enter(sim->context.census, job->job->id, caps, job->job->user, job->job->account,
                 tasks_left(job));
}

void gating_follow(struct simulation *sim, struct waiting_job *job)
{
    count_queued(sim, job);
    if (sim->gating->needed)
        gating_decide(sim, job);
}

void gating_note_start(struct simulation *sim, struct waiting_job *job)
{
    order_withdraw(sim->context.order, job->job->id);
    if (sim->context.census)
        census_update(sim->context.census, job->job->id, tasks_left(job));
}

/* The last wait of a job that never starts has no length, and is not counted. */
void gating_forget(struct simulation *sim, struct waiting_job *job)
{
    order_withdraw(sim->context.order, job->job->id);
    if (sim->context.census)
        census_update(sim->context.census, job->job->id, 0);
    g_clear_pointer(&job->in_reviews, g_sequence_remove);
    g_slist_free(job->past_delays);
}

static void set_partitions(struct waiting_job *job, const char *partitions, int64_t time)
{
    g_free(job->job->partition);
    job->job->partition = g_strdup(partitions);
    job->job->time = time;
}

bool gating_move(struct simulation *sim, struct waiting_job *job)
{
    struct move *move = move_plan(&sim->context, job->job, job->home, judge_move);
    if (!move)
        return false;
    int64_t time = job->job->time;
    queue_leave(sim, job);
    set_partitions(job, move->to, time);
    if (move->time != UNSET)
        job->job->time = move->time;
    bool moved = queue_enter(sim, job) == NULL;
    if (moved) {
        g_free(job->home);
        job->home = g_strdup(move->home);
        count_queued(sim, job);
    } else {
        /* Slurm will not move a job to where it could never run. */
        queue_leave(sim, job);
        set_partitions(job, move->from, time);
        queue_enter(sim, job);
    }
    if (moved && job->home)
        runs_note_demotion(sim, job);
    move_destroy(move);
    return moved;
}

time_t gating_due(const struct simulation *sim)
{
    GSequenceIter *first = g_sequence_get_begin_iter(sim->gating->reviews);
    if (g_sequence_iter_is_end(first))
        return NEVER;
    return ((const struct waiting_job *)g_sequence_get(first))->review_at;
}

void gating_review(struct simulation *sim)
{
    while (gating_due(sim) <= sim->context.now)
        gating_decide(sim, g_sequence_get(g_sequence_get_begin_iter(sim->gating->reviews)));
}
