/* The meter follows each run from its start to its end. */
#include "lib/accounting/meter.h"

#define FAR_AHEAD (INT64_C(100) * 365 * 24 * 3600)

/* Longer than a node takes to tell a new controller of a job that has ended. */
#define HEARING_SECONDS 60

/* A run that gains more seconds than this in one step was not being watched: the controller was
 * down or stalled, or its clock jumped. */
#define UNWATCHED_SECONDS 60

/* Longer than Slurm takes to hear of a job's end, or to miss its node. */
#define DOUBT_SECONDS 900

static void run_destroy(void *run)
{
    run_spec_unref(((struct run *)run)->spec);
    run_spec_unref(((struct run *)run)->foreseen);
    g_free(run);
}

struct meter *meter_create(const struct policy *policy)
{
    struct meter *meter = g_new0(struct meter, 1);
    meter->totals = usage_totals_create();
    meter->usage_source = meter_usage_source(meter);
    meter->runs = g_hash_table_new_full(g_int_hash, g_int_equal, NULL, run_destroy);
    meter->segments = g_ptr_array_new_with_free_func(segment_destroy);
    meter_follow(meter, policy);
    return meter;
}

void meter_destroy(struct meter *meter)
{
    if (!meter)
        return;
    holdings_destroy(meter->holdings);
    usage_totals_destroy(meter->totals);
    g_hash_table_unref(meter->runs);
    g_ptr_array_unref(meter->segments);
    g_free(meter);
}

struct run *meter_run(const struct meter *meter, uint32_t job_id)
{
    return g_hash_table_lookup(meter->runs, &job_id);
}

struct run *meter_next_running(GHashTableIter *each)
{
    struct run *run;
    while (g_hash_table_iter_next(each, NULL, (void **)&run))
        if (run->spec)
            return run;
    return NULL;
}

static void hold(struct meter *meter, const struct run *run, int sign)
{
    struct claim claim = run_spec_claim(run->spec);
    claim.run = run;
    holdings_count(meter->holdings, &claim, sign);
    if (run->foreseen) {
        claim = run_spec_claim(run->foreseen);
        claim.run = run;
        holdings_count(meter->holdings, &claim, sign);
    }
}

static struct charged_run charged(const struct run_spec *spec)
{
    return (struct charged_run){&spec->facts, &spec->price, spec->start};
}

static void commit(GPtrArray *tables, const struct run *run, int sign)
{
    const struct run_spec *specs[] = {run->spec, run->foreseen};
    for (size_t s = 0; s < G_N_ELEMENTS(specs) && specs[s]; s++) {
        struct charged_run part = charged(specs[s]);
        for (guint i = 0; i < tables->len; i++)
            usage_table_commit(tables->pdata[i], &part, run->behind, run->ahead, sign);
    }
}

static void count(struct meter *meter, const struct run *run, int sign)
{
    hold(meter, run, sign);
    commit(meter->totals->tables, run, sign);
}

/* Takes `segment`, and drops it if too many are waiting. An import can make up for a run that the
 * ledger lacks, but not for one that it has as open. */
static bool queue(struct meter *meter, struct segment *segment)
{
    if (meter->segments->len < UNWRITTEN_MAX || segment->recovered || segment->closing) {
        g_ptr_array_add(meter->segments, segment);
        return true;
    }
    segment_destroy(segment);
    meter->dropped++;
    return false;
}

static void cut(struct meter *meter, struct run *run, bool recovered)
{
    struct segment *segment = g_new(struct segment, 1);
    g_atomic_int_inc(&run->spec->references);
    *segment = (struct segment){.spec = run->spec,
                                .length = run->unwritten,
                                .progress = run->progress,
                                .first = run->counted && !run->announced,
                                .recovered = recovered,
                                .closing = run->announced && run->progress.ended};
    segment->may_repeat_end = run->recovered && run->progress.ended && !run->unwritten;
    run->unwritten = 0;
    if (queue(meter, segment))
        run->announced = true;
}

/* No table outlasts a change of the units, so none has the old price to take back. */
static void change_units(struct meter *meter, const struct units *old)
{
    const struct policy *policy = meter->totals->policy;
    usage_totals_set_grants(meter->totals, grants_create(NULL));
    GHashTableIter each;
    g_hash_table_iter_init(&each, meter->runs);
    for (struct run *run; g_hash_table_iter_next(&each, NULL, (void **)&run);) {
        run->cost = amounts_convert(&run->cost, old, &policy->units);
        if (run->spec && run->unwritten)
            cut(meter, run, false);
        struct run_spec **specs[] = {&run->spec, &run->foreseen};
        for (size_t s = 0; s < G_N_ELEMENTS(specs) && *specs[s]; s++) {
            struct run_spec *spec = run_spec_reprice(*specs[s], policy);
            run_spec_unref(*specs[s]);
            *specs[s] = spec;
        }
    }
}

void meter_follow(struct meter *meter, const struct policy *policy)
{
    struct policy *old = policy_ref(meter->totals->policy);
    holdings_destroy(meter->holdings);
    usage_totals_follow(meter->totals, policy);
    if (old && !units_alike(&old->units, &policy->units))
        change_units(meter, &old->units);
    policy_unref(old);
    meter->holdings = holdings_create(policy);
    GHashTableIter each;
    g_hash_table_iter_init(&each, meter->runs);
    for (struct run *run; (run = meter_next_running(&each));)
        hold(meter, run, 1);
}

static void charge_tables(GPtrArray *tables, const struct charged_run *run, time_t from, time_t to,
                          bool new_job)
{
    for (guint i = 0; i < tables->len; i++)
        usage_table_charge(tables->pdata[i], run, from, to, new_job);
}

static void charge(GPtrArray *tables, const struct run_spec *spec, time_t from, time_t to,
                   bool first)
{
    struct charged_run run = charged(spec);
    charge_tables(tables, &run, from, to, first && !spec->restart);
}

static void top_up(GPtrArray *tables, const struct charged_run *run, struct run_progress progress)
{
    if (!progress.ended || !end_state_ran(progress.state, progress.seconds))
        return;
    for (guint i = 0; i < tables->len; i++)
        usage_table_top_up(tables->pdata[i], run, progress.seconds);
}

/* A refund reaches the usage totals when they are next read from the ledger. */
static void end(struct meter *meter, struct run *run)
{
    run->progress.ended = true;
    struct charged_run whole = charged(run->spec);
    top_up(meter->totals->tables, &whole, run->progress);
    if (end_state_ran(run->progress.state, run->progress.seconds)) {
        struct amounts rest = price_top_up(whole.price, run->progress.seconds);
        amounts_add(&run->cost, &rest, 1.0 / 3600);
    }
    if (run->spec->policy->refunds[run->progress.state])
        run->cost = (struct amounts){0};
    cut(meter, run, false);
    count(meter, run, -1);
    g_clear_pointer(&run->spec, run_spec_unref);
}

void meter_charge_past(struct meter *meter, const struct charged_run *run,
                       struct run_progress progress, int64_t added, bool new_job)
{
    static const struct price nothing;
    struct charged_run paid = *run;
    if (progress.ended && meter->totals->policy->refunds[progress.state])
        paid.price = &nothing;
    charge_tables(meter->totals->tables, &paid, progress.until - added, progress.until, new_job);
    top_up(meter->totals->tables, &paid, progress);
}

static struct run_progress below_ceiling(const struct run *run, struct run_progress progress)
{
    if (progress.seconds > run->ceiling) {
        progress.until -= progress.seconds - run->ceiling;
        progress.seconds = run->ceiling;
    }
    return progress;
}

static bool has_outrun_limit(const struct run *run, struct run_progress progress, bool watched)
{
    if (!progress.open_ended || progress.ended || progress.seconds <= progress.allowed)
        return false;
    if (run->ceiling == UNLIMITED)
        return watched;
    return progress.seconds - run->doubted > DOUBT_SECONDS;
}

/* Slurm stamps a job that ended unheard with the time at which it hears of it. So a run that has
 * not been watched is charged no further than Slurm would have let it run. */
static void update_ceiling(struct run *run, struct run_progress progress, bool watched)
{
    int64_t allowed = progress.allowed;
    if (!allowed)
        allowed = UNLIMITED;
    /* The record of a job that has ended no longer says when it was due to end. */
    if (progress.ended && run->allowed != UNLIMITED)
        allowed = MAX(allowed, run->allowed);
    run->allowed = allowed;
    if (has_outrun_limit(run, progress, watched))
        run->runs_on = true;
    if (run->runs_on || allowed > run->ceiling)
        run->ceiling = UNLIMITED;
    if (!run->runs_on && !watched && progress.seconds + HEARING_SECONDS > allowed &&
        run->ceiling != allowed) {
        run->ceiling = allowed;
        run->doubted = progress.seconds;
    }
}

static void add_cost(struct run *run, int64_t seconds)
{
    for (int unit = 0; unit < UNITS_MAX; unit++)
        run->cost.of[unit] += run->spec->price.per_hour.of[unit] * (double)seconds / 3600;
}

void meter_advance(struct meter *meter, struct run *run, struct run_progress progress, time_t now)
{
    if (!run->spec)
        return;
    update_ceiling(run, progress, progress.seconds - run->progress.seconds <= UNWATCHED_SECONDS);
    progress = below_ceiling(run, progress);
    int64_t added = progress.seconds - run->progress.seconds;
    if (added <= 0) {
        /* Nothing is refunded when the clock is set back. */
        added = 0;
        progress.seconds = run->progress.seconds;
        progress.until = run->progress.until;
    } else if (run->unwritten && progress.until - added != run->progress.until) {
        cut(meter, run, false);
    }
    if (added || (progress.ended && !run->counted)) {
        charge(meter->totals->tables, run->spec, progress.until - added, progress.until,
               !run->counted);
        run->counted = true;
    }
    add_cost(run, added);
    run->unwritten += added;
    run->progress = progress;
    if (progress.ended) {
        end(meter, run);
        return;
    }
    int64_t left = CLAMP(progress.limit - progress.seconds, 0, FAR_AHEAD);
    if (run->ahead.start != now || run->ahead.end != now + left ||
        run->behind != progress.seconds) {
        commit(meter->totals->tables, run, -1);
        run->ahead = (struct period){now, now + left};
        run->behind = progress.seconds;
        commit(meter->totals->tables, run, 1);
    }
}

struct run *meter_begin(struct meter *meter, struct run_spec *spec)
{
    struct run *earlier = meter_run(meter, spec->job_id);
    if (earlier && earlier->spec && earlier->counted)
        end(meter, earlier);
    else if (earlier)
        meter_revoke(meter, earlier);
    struct run *run = g_new(struct run, 1);
    *run = (struct run){.job_id = spec->job_id,
                        .start = spec->start,
                        .spec = spec,
                        .progress = {.until = spec->start},
                        .allowed = UNLIMITED,
                        .ceiling = UNLIMITED};
    g_hash_table_replace(meter->runs, &run->job_id, run);
    count(meter, run, 1);
    return run;
}

struct run *meter_recover(struct meter *meter, struct run_spec *spec, struct run_progress progress)
{
    struct run *run = meter_begin(meter, spec);
    update_ceiling(run, progress, false);
    run->progress = below_ceiling(run, progress);
    run->progress.ended = false;
    run->recovered = true;
    run->counted = true;
    add_cost(run, run->progress.seconds);
    cut(meter, run, true);
    return run;
}

void meter_set_spec(struct meter *meter, struct run *run, struct run_spec *spec)
{
    if (run->unwritten)
        cut(meter, run, false);
    count(meter, run, -1);
    run_spec_unref(run->spec);
    run->spec = spec;
    count(meter, run, 1);
}

void meter_foresee(struct meter *meter, struct run *run, struct run_spec *spec)
{
    count(meter, run, -1);
    run_spec_unref(run->foreseen);
    run->foreseen = spec;
    count(meter, run, 1);
}

void meter_revoke(struct meter *meter, struct run *run)
{
    if (run->spec)
        count(meter, run, -1);
    g_hash_table_remove(meter->runs, &run->job_id);
}

bool meter_drop_unseen(struct meter *meter, unsigned seen)
{
    bool any = false;
    GHashTableIter each;
    g_hash_table_iter_init(&each, meter->runs);
    for (struct run *run; g_hash_table_iter_next(&each, NULL, (void **)&run);) {
        if (run->seen == seen)
            continue;
        if (run->spec) {
            end(meter, run);
            any = true;
        }
        g_hash_table_iter_remove(&each);
    }
    return any;
}

void meter_cut(struct meter *meter)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, meter->runs);
    for (struct run *run; (run = meter_next_running(&each));)
        if (run->unwritten)
            cut(meter, run, false);
}

GPtrArray *meter_take(struct meter *meter)
{
    GPtrArray *taken = meter->segments;
    meter->segments = g_ptr_array_new_with_free_func(segment_destroy);
    return taken;
}

void meter_put_back(struct meter *meter, GPtrArray *segments)
{
    g_autoptr(GPtrArray) later = meter->segments;
    g_ptr_array_set_free_func(later, NULL);
    meter->segments = segments;
    for (guint i = 0; i < later->len; i++)
        queue(meter, later->pdata[i]);
}

void meter_install(struct meter *meter, GPtrArray *tables)
{
    for (guint i = 0; i < meter->segments->len; i++) {
        const struct segment *segment = meter->segments->pdata[i];
        if (segment->recovered)
            continue;
        const struct run_spec *spec = segment->spec;
        struct price price =
            price_convert(&spec->price, &spec->policy->units, &meter->totals->policy->units);
        struct charged_run run = {&spec->facts, &price, spec->start};
        time_t until = segment->progress.until;
        charge_tables(tables, &run, until - segment->length, until,
                      segment->first && !spec->restart);
        top_up(tables, &run, segment->progress);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, meter->runs);
    for (struct run *run; (run = meter_next_running(&each));) {
        time_t until = run->progress.until;
        charge(tables, run->spec, until - run->unwritten, until, run->counted && !run->announced);
        commit(tables, run, 1);
    }
    usage_totals_install(meter->totals, tables);
}
