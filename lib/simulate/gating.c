/* Puts simulated jobs to the real gate, as the controller's hook and its sweep do.
 *
 * The controller looks again at all of a holder's jobs whenever one of them starts or ends. That
 * would take too long here. An end can only free a job, so only the parked ones are looked at. A
 * start can only park one, so the others are marked stale, and looked at when a scheduler gets to
 * them. */
#include "lib/gate/demote.h"
#include "lib/gate/queued.h"
#include "lib/rules/judge.h"
#include "lib/simulate/state.h"

#define REVIEW_SECONDS_AT_LEAST 60

/* The waiting jobs of one user or account. */
struct holder_jobs {
    GQueue jobs;
    bool gained, lost; /* room, since the last sweep */
};

struct gating {
    bool needed, moves_jobs;
    bool limits[HOLDER_KINDS];         /* whether the policy gives each such holder room of its own */
    GHashTable *holders[HOLDER_KINDS]; /* name -> struct holder_jobs */
    GPtrArray *changed;                /* of those */
    GSequence *reviews;                /* of struct waiting_job, by `review_at` */
    unsigned sweeps;
    struct choices choices; /* a simulated job has one QOS and one reservation */
};

struct gating *gating_create(struct simulation *sim)
{
    const struct policy *policy = sim->context.policy;
    struct gating *gating = g_new0(struct gating, 1);
    gating->needed = gate_is_needed(policy);
    gating->moves_jobs = gating->needed && allocations_can_demote(policy);
    gating->limits[HOLDER_USER] = policy->caps->len > 0;
    gating->limits[HOLDER_ACCOUNT] = policy_limits_accounts(policy);
    for (enum holder_kind kind = 0; kind < HOLDER_KINDS; kind++)
        gating->holders[kind] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    gating->changed = g_ptr_array_new();
    gating->reviews = g_sequence_new(NULL);
    gating->choices = (struct choices){g_ptr_array_new(), g_ptr_array_new()};
    g_ptr_array_set_size(gating->choices.qos, 1);
    g_ptr_array_set_size(gating->choices.reservations, 1);
    return gating;
}

void gating_destroy(struct simulation *sim)
{
    struct gating *gating = sim->gating;
    for (enum holder_kind kind = 0; kind < HOLDER_KINDS; kind++)
        g_hash_table_unref(gating->holders[kind]);
    g_ptr_array_unref(gating->changed);
    g_sequence_free(gating->reviews);
    g_ptr_array_unref(gating->choices.qos);
    g_ptr_array_unref(gating->choices.reservations);
    g_free(gating);
}

static struct holder_jobs *holder_of(struct gating *gating, enum holder_kind kind, const char *user,
                                     const char *account)
{
    const char *name = user;
    if (kind == HOLDER_ACCOUNT)
        name = account;
    struct holder_jobs *holder = g_hash_table_lookup(gating->holders[kind], name);
    if (!holder) {
        holder = g_new0(struct holder_jobs, 1);
        g_hash_table_insert(gating->holders[kind], g_strdup(name), holder);
    }
    return holder;
}

void gating_note_run(struct simulation *sim, const struct job_facts *facts, bool ended)
{
    struct gating *gating = sim->gating;
    for (enum holder_kind kind = 0; gating->needed && kind < HOLDER_KINDS; kind++) {
        if (!gating->limits[kind])
            continue;
        struct holder_jobs *holder = holder_of(gating, kind, facts->user, facts->account);
        if (!holder->gained && !holder->lost)
            g_ptr_array_add(gating->changed, holder);
        if (ended)
            holder->gained = true;
        else
            holder->lost = true;
    }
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
    double affordable = (double)MIN(job->entries->shape.limit, end - now) * available / shortfall->needed;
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
    if (obstacle->kind == OBSTACLE_ALLOCATION) {
        review = review_time(sim, job, &obstacle->shortfall);
        if (!job->parked || job->delay != delay)
            runs_note_shortage(sim, obstacle->allocation, obstacle->holder);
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

/* Unlike the controller's, this queued job only borrows its job. */
static void queued_clear(struct queued_job *queued)
{
    queued->components->job = NULL;
    queued_job_clear(queued);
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
    queued_job_init(&queued, job->job, true, 1);
    if (queued_job_is_barred(context, &queued, &obstacle) ||
        queued_job_lacks_room(context, &queued, choices, &obstacle))
        gating_park(sim, job, &obstacle);
    else
        unpark(sim, job);
    queued_clear(&queued);
}

bool gating_admits(struct simulation *sim, struct queue_entry *entry)
{
    if (!sim->gating->needed)
        return true;
    struct queued_job queued;
    struct obstacle obstacle;
    queued_job_init(&queued, entry->job->job, true, 1);
    bool waits =
        queued_job_waits_in(&sim->context, &queued, entry->shape.partition->partition, &obstacle);
    queued_clear(&queued);
    if (waits)
        gating_decide(sim, entry->job);
    return !waits;
}

void gating_follow(struct simulation *sim, struct waiting_job *job)
{
    if (!sim->gating->needed)
        return;
    for (enum holder_kind kind = 0; kind < HOLDER_KINDS; kind++) {
        job->holders[kind] = holder_of(sim->gating, kind, job->job->user, job->job->account);
        job->in_holders[kind].data = job;
        g_queue_push_tail_link(&job->holders[kind]->jobs, &job->in_holders[kind]);
    }
    gating_decide(sim, job);
}

/* The last wait of a job that never starts has no length, and is not counted. */
void gating_forget(struct simulation *sim G_GNUC_UNUSED, struct waiting_job *job)
{
    for (enum holder_kind kind = 0; kind < HOLDER_KINDS && job->holders[kind]; kind++)
        g_queue_unlink(&job->holders[kind]->jobs, &job->in_holders[kind]);
    g_clear_pointer(&job->in_reviews, g_sequence_remove);
    g_slist_free(job->past_delays);
}

static void set_partitions(struct waiting_job *job, const char *partitions, int64_t time)
{
    g_free(job->job->partition);
    job->job->partition = g_strdup(partitions);
    job->job->time = time;
}

/* Demotes the job, or takes it back home, if that is due. Returns whether it did. */
static bool move(struct simulation *sim, struct waiting_job *job)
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
    } else {
        /* Slurm will not move a job to where it could never run. */
        queue_leave(sim, job);
        set_partitions(job, move->from, time);
        queue_enter(sim, job);
    }
    if (move->home)
        runs_note_demotion(sim, move->home, job->job->account);
    move_destroy(move);
    return moved;
}

static void look_at(struct simulation *sim, struct waiting_job *job, bool gained, bool lost)
{
    struct gating *gating = sim->gating;
    if (job->decided == gating->sweeps)
        return;
    bool moved = gating->moves_jobs && move(sim, job);
    if (moved || (gained && job->parked)) {
        job->decided = gating->sweeps;
        gating_decide(sim, job);
    } else if (lost && !job->parked) {
        job->stale = true;
    }
}

time_t gating_due(const struct simulation *sim)
{
    GSequenceIter *first = g_sequence_get_begin_iter(sim->gating->reviews);
    if (g_sequence_iter_is_end(first))
        return NEVER;
    return ((const struct waiting_job *)g_sequence_get(first))->review_at;
}

void gating_sweep(struct simulation *sim, bool all)
{
    struct gating *gating = sim->gating;
    if (!gating->needed)
        return;
    gating->sweeps++;
    for (const GList *each = sim->waiting.head; all && each; each = each->next) {
        look_at(sim, each->data, true, true);
        gating_catch_up(sim, each->data);
    }
    for (guint i = 0; i < gating->changed->len; i++) {
        struct holder_jobs *holder = gating->changed->pdata[i];
        for (const GList *each = holder->jobs.head; each; each = each->next)
            look_at(sim, each->data, holder->gained, holder->lost);
        holder->gained = holder->lost = false;
    }
    g_ptr_array_set_size(gating->changed, 0);
    while (gating_due(sim) <= sim->context.now)
        gating_decide(sim, g_sequence_get(g_sequence_get_begin_iter(gating->reviews)));
}
