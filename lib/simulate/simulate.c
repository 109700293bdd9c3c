/* The simulation's clock. It goes from one event to the next, and runs each of Slurm's schedulers
 * when Slurm would, unless nothing has changed since its last pass. */
#include "lib/simulate/simulate.h"

#include "lib/simulate/state.h"

#define DAY_SECONDS (24 * 3600)

/* When each thing is next due, or NEVER. */
struct agenda {
    guint arrived; /* how many of the workload's jobs */
    time_t main, full_main, backfill, midnight;
    time_t last_main, last_backfill;
    enum backfill_outcome outcome; /* of the last */
};

static void count_progress(const struct simulation *sim, guint jobs)
{
    if (sim->input->progress)
        *sim->input->progress += jobs;
}

static void waiting_job_destroy(struct waiting_job *job)
{
    job_destroy(job->job);
    g_free(job->home);
    g_free(job);
}

static void remove_waiting(struct simulation *sim, struct waiting_job *job)
{
    gating_forget(sim, job);
    holders_forget(job);
    queue_leave(sim, job);
    g_queue_unlink(&sim->waiting, &job->in_waiting);
    waiting_job_destroy(job);
}

void simulation_give_up(struct simulation *sim, struct waiting_job *job, const char *rule,
                        const char *why)
{
    results_add_setback(sim->results, FATE_NEVER_STARTED, rule, why, job->next, job->end);
    count_progress(sim, tasks_left(job));
    remove_waiting(sim, job);
    sim->changed = true;
}

/* A number below `bound`, and 0 with no seed. It is the same for a `subject` whatever the policy,
 * so that two policies meet the same jitter. This is the finaliser of SplitMix64. */
static int64_t jitter(unsigned seed, uint32_t subject, int64_t bound)
{
    if (!seed)
        return 0;
    uint64_t bits = (uint64_t)seed << 32 | subject;
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return (int64_t)((bits ^ bits >> 31) % (uint64_t)bound);
}

/* A job that really ran past its limit does so again, unless the policy has lowered the limit. */
static int64_t run_time(struct simulation *sim, guint index, int64_t minutes)
{
    const struct workload_job *record = workload_job(sim->input->workload, index);
    int64_t seconds = record->seconds;
    int64_t asked = record->request->time;
    if (minutes != UNLIMITED && seconds > minutes * 60 && (asked == UNSET || minutes < asked)) {
        seconds = minutes * 60;
        sim->results->cut_short++;
    }
    return MAX(seconds - jitter(sim->input->seed, index, JITTER_SECONDS + 1), MIN(seconds, 1));
}

static int by_end(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    const struct running_job *a = left;
    const struct running_job *b = right;
    if (a->end != b->end)
        return COMPARE(a->end, b->end);
    return COMPARE(a->index, b->index);
}

bool simulation_start(struct simulation *sim, struct queue_entry *entry, const node_word *picked)
{
    struct waiting_job *job = entry->job;
    time_t now = sim->context.now;
    struct estimate estimate;
    struct job_size size;
    context_estimate(&sim->context, job->job, entry->shape.partition->partition, &estimate);
    struct tenancy *tenancy = nodes_divide(sim->nodes, &estimate, picked, &size);
    if (!runs_begin(sim, job, &estimate, &size, tenancy)) {
        g_free(tenancy);
        return false;
    }
    tenancy->due = now + entry->shape.limit;
    nodes_occupy(sim->nodes, tenancy);

    int64_t seconds = run_time(sim, job->next, estimate.facts.time);
    struct running_job *running = g_new(struct running_job, 1);
    *running = (struct running_job){now + seconds, job->next, tenancy};
    g_sequence_insert_sorted(sim->running, running, by_end, NULL);
    sim->results->jobs[job->next++] =
        (struct job_result){now, (int32_t)seconds, (int32_t)size.cpus,
                            (int32_t)gpu_list_total(&size.gpus), FATE_STARTED};
    gating_note_start(sim, job);
    if (!tasks_left(job))
        g_ptr_array_add(sim->emptied, job);
    count_progress(sim, 1);
    sim->changed = true;
    return true;
}

static time_t next_end(const struct simulation *sim)
{
    if (!sim->nodes->tenancies->len)
        return NEVER;
    return ((struct running_job *)g_sequence_get(g_sequence_get_begin_iter(sim->running)))->end;
}

static void end_first(struct simulation *sim)
{
    GSequenceIter *first = g_sequence_get_begin_iter(sim->running);
    struct running_job *running = g_sequence_get(first);
    runs_end(sim, running);
    nodes_vacate(sim->nodes, running->tenancy);
    g_free(running->tenancy);
    g_sequence_remove(first);
    sim->changed = true;
}

static time_t next_arrival(const struct simulation *sim, const struct agenda *agenda)
{
    if (agenda->arrived == sim->input->workload->jobs->len)
        return NEVER;
    return workload_job(sim->input->workload, agenda->arrived)->eligible;
}

static bool are_of_one_array(const struct workload_job *a, const struct workload_job *b)
{
    return a->array && a->array == b->array && a->request == b->request &&
           a->eligible == b->eligible;
}

/* The workload's next job arrives, with the other tasks of its array. */
static void arrive(struct simulation *sim, struct agenda *agenda)
{
    const struct workload *workload = sim->input->workload;
    const struct workload_job *record = workload_job(workload, agenda->arrived);
    struct waiting_job *job = g_new0(struct waiting_job, 1);
    job->first = job->next = agenda->arrived++;
    while (agenda->arrived < workload->jobs->len &&
           are_of_one_array(record, workload_job(workload, agenda->arrived)))
        agenda->arrived++;
    job->end = agenda->arrived;
    job->submit = record->submit;
    job->eligible = record->eligible;
    job->owner = record->request->owner;
    job->job = past_request_to_job(record->request);
    if (record->array)
        job->job->array_tasks = tasks_left(job);
    backfill_note_arrivals(sim->backfill, tasks_left(job));

    if (!runs_judge(sim, job, record->request)) {
        count_progress(sim, tasks_left(job));
        waiting_job_destroy(job);
        return;
    }
    job->in_waiting.data = job;
    g_queue_push_tail_link(&sim->waiting, &job->in_waiting);
    const char *why = queue_enter(sim, job);
    if (why) {
        simulation_give_up(sim, job, NULL, why);
        return;
    }
    holders_follow(sim, job);
    gating_follow(sim, job);
}

static void finish_pass(struct simulation *sim)
{
    for (guint i = 0; i < sim->emptied->len; i++)
        remove_waiting(sim, sim->emptied->pdata[i]);
    g_ptr_array_set_size(sim->emptied, 0);
    holders_sweep(sim, false);
}

static time_t next_midnight(const struct simulation *sim)
{
    time_t now = sim->context.now;
    GTimeZone *zone = sim->context.policy->zone;
    int interval = g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, now);
    time_t local = now + g_time_zone_get_offset(zone, interval);
    gint64 midnight = local - (local + DAY_SECONDS) % DAY_SECONDS + DAY_SECONDS;
    interval = g_time_zone_adjust_time(zone, G_TIME_TYPE_DAYLIGHT, &midnight);
    return MAX(midnight - g_time_zone_get_offset(zone, interval), now + 1);
}

/* Every period begins at a midnight, so under an allocation all jobs get a fresh look then. */
static void begin_day(struct simulation *sim)
{
    while (sim->waiting.head) {
        struct waiting_job *oldest = sim->waiting.head->data;
        if (sim->context.now - oldest->eligible < GIVE_UP_DAYS * DAY_SECONDS)
            break;
        const char *rule = NULL;
        if (oldest->parked)
            rule = oldest->delay->name;
        simulation_give_up(sim, oldest, rule,
                           "It was still waiting after " G_STRINGIFY(GIVE_UP_DAYS) " days.");
    }
    ranking_refresh(sim);
    holders_sweep(sim, sim->context.policy->allocations->len > 0);
}

static void run_schedulers(struct simulation *sim, struct agenda *agenda)
{
    const struct scheduler_parameters *parameters = &sim->machine->scheduler;
    time_t now = sim->context.now;
    bool full = agenda->full_main <= now;
    if (full || agenda->main <= now) {
        bool finished = main_scheduler_run(sim, full);
        agenda->last_main = now;
        agenda->main = agenda->full_main = NEVER;
        if (!finished && parameters->sched_interval)
            agenda->full_main = now - now % parameters->sched_interval + parameters->sched_interval;
        finish_pass(sim);
    }
    if (agenda->backfill <= now) {
        agenda->outcome = backfill_run(sim);
        agenda->last_backfill = now;
        agenda->backfill = NEVER;
        finish_pass(sim);
    }
}

/* Slurm's backfill keeps its beat for as long as it has something to plan, so the passes that are
 * skipped here still set the time of the next. With every node full it rests, until the main
 * scheduler's timer wakes it. With no job waiting, it rests until something happens. */
static time_t next_backfill(const struct simulation *sim, const struct agenda *agenda)
{
    int64_t interval = sim->machine->scheduler.bf_interval;
    int64_t timer = sim->machine->scheduler.sched_interval;
    time_t now = sim->context.now;
    time_t beat = agenda->last_backfill;
    /* On a real cluster, where in its interval backfill stands is a matter of chance. */
    if (sim->input->seed && now - beat > interval)
        return now + 1 + jitter(sim->input->seed, (uint32_t)now, interval);
    if (agenda->outcome == BACKFILL_DONE)
        return MAX(now + 1, beat + interval);
    if (agenda->outcome == BACKFILL_FULL && timer && timer > interval &&
        now - beat >= timer + interval)
        beat = now - now % timer;
    return now + interval - (now - beat) % interval;
}

static void request_passes(struct simulation *sim, struct agenda *agenda)
{
    const struct scheduler_parameters *parameters = &sim->machine->scheduler;
    if (!sim->waiting.length)
        agenda->midnight = NEVER;
    else if (agenda->midnight == NEVER)
        agenda->midnight = next_midnight(sim);
    if (sim->changed && sim->waiting.length && parameters->sched_interval)
        agenda->main = MAX(sim->context.now + 1, agenda->last_main + parameters->batch_sched_delay);
    if (sim->changed && parameters->bf_interval && agenda->backfill == NEVER)
        agenda->backfill = next_backfill(sim, agenda);
    sim->changed = false;
}

static time_t next_event(const struct simulation *sim, const struct agenda *agenda)
{
    const time_t times[] = {
        next_arrival(sim, agenda), next_end(sim),    agenda->main,
        agenda->full_main,         agenda->backfill, agenda->midnight,
        ranking_due(sim),          gating_due(sim),  sim->closures->next_change,
    };
    time_t next = NEVER;
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        next = MIN(next, times[i]);
    return MAX(next, sim->context.now);
}

/* Within a second, the schedulers come before the jobs that end or arrive. */
static void take_step(struct simulation *sim, struct agenda *agenda)
{
    time_t now = sim->context.now;
    if (sim->closures->next_change <= now) {
        closures_advance(sim->closures, now);
        sim->changed = true;
        /* No room is kept for a job whose nodes are out. */
        if (sim->context.order)
            holders_sweep(sim, true);
    }
    if (agenda->midnight <= now) {
        agenda->midnight = NEVER;
        begin_day(sim);
    } else if (ranking_due(sim) <= now) {
        ranking_refresh(sim);
    }
    holders_sweep(sim, false);
    run_schedulers(sim, agenda);
    while (next_end(sim) <= now)
        end_first(sim);
    while (next_arrival(sim, agenda) <= now)
        arrive(sim, agenda);
    holders_sweep(sim, false);
    request_passes(sim, agenda);
}

struct results *simulate(const struct simulation_input *input)
{
    struct simulation sim = {
        .input = input,
        .machine = input->machine,
        .results = results_create(input->workload),
        .nodes = nodes_create(input->machine),
        .closures = closures_create(input->machine),
        .queue = g_ptr_array_new(),
        .emptied = g_ptr_array_new(),
        .running = g_sequence_new(g_free),
    };
    runs_open(&sim);
    sim.gating = gating_create(&sim);
    sim.holders = holders_create(&sim);
    sim.ranking = ranking_create(&sim);
    sim.backfill = backfill_create(&sim);
    sim.context.now = input->workload->first;
    closures_advance(sim.closures, sim.context.now);

    time_t long_ago = sim.context.now - DAY_SECONDS;
    struct agenda agenda = {0, NEVER, NEVER, NEVER, NEVER, long_ago, long_ago, BACKFILL_DONE};
    while (next_arrival(&sim, &agenda) != NEVER || next_end(&sim) != NEVER || sim.waiting.length) {
        sim.context.now = next_event(&sim, &agenda);
        take_step(&sim, &agenda);
    }

    backfill_destroy(sim.backfill);
    ranking_destroy(sim.ranking);
    holders_destroy(sim.holders);
    gating_destroy(&sim);
    runs_close(&sim);
    g_sequence_free(sim.running);
    g_ptr_array_unref(sim.emptied);
    g_ptr_array_unref(sim.queue);
    closures_destroy(sim.closures);
    nodes_destroy(sim.nodes);
    return sim.results;
}
