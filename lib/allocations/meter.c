/* The meter follows each run from its start to its end. */
#include "lib/allocations/meter.h"

#define FAR_AHEAD (INT64_C(100) * 365 * 24 * 3600)

/* Longer than a node takes to tell a new controller of a job that has ended. */
#define HEARING_SECONDS 60

/* A run that gains more seconds than this in one step was not being watched: the controller was
 * down or stalled, or its clock jumped. */
#define UNWATCHED_SECONDS 60

/* Longer than Slurm takes to hear of a job's end, or to miss its node. */
#define DOUBT_SECONDS 900

/* Seconds of one run, without a break and in one shape. */
struct stretch {
    struct shape *shape;
    int64_t length;
    struct progress progress; /* of the run, at the stretch's end */
    bool first, recovered;
    bool closing; /* it ends a run that the ledger has as open */
};

static void stretch_destroy(void *stretch)
{
    shape_unref(((struct stretch *)stretch)->shape);
    g_free(stretch);
}

static void run_destroy(void *run)
{
    shape_unref(((struct run *)run)->shape);
    shape_unref(((struct run *)run)->foreseen);
    g_free(run);
}

static struct holding standing_holding(const void *meter, const char *user)
{
    return holdings_of_user(((const struct meter *)meter)->holdings, user);
}

static struct usage standing_usage(const void *meter, const char *user, time_t at)
{
    const struct view *view = ((const struct meter *)meter)->book->overall;
    struct usage usage = {0};
    if (view)
        view_usage(view, user, at, &usage);
    return usage;
}

static bool standing_tally(const void *meter, const struct allocation *allocation,
                           const char *account, time_t at, struct tally *tally)
{
    const struct book *book = ((const struct meter *)meter)->book;
    return book_tally(book, book_view(book, allocation), allocation, account, at, tally);
}

struct meter *meter_create(const struct policy *policy)
{
    struct meter *meter = g_new0(struct meter, 1);
    meter->book = book_create();
    meter->standing = (struct standing){standing_holding, standing_usage, standing_tally, meter};
    meter->runs = g_hash_table_new_full(g_int_hash, g_int_equal, NULL, run_destroy);
    meter->stretches = g_ptr_array_new_with_free_func(stretch_destroy);
    meter_follow(meter, policy);
    return meter;
}

void meter_destroy(struct meter *meter)
{
    if (!meter)
        return;
    holdings_destroy(meter->holdings);
    book_destroy(meter->book);
    g_hash_table_unref(meter->runs);
    g_ptr_array_unref(meter->stretches);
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
        if (run->shape)
            return run;
    return NULL;
}

static void hold(struct meter *meter, const struct run *run, int sign)
{
    struct claim claim = shape_claim(run->shape);
    holdings_count(meter->holdings, &claim, sign);
    if (run->foreseen) {
        claim = shape_claim(run->foreseen);
        holdings_count(meter->holdings, &claim, sign);
    }
}

static void commit(GPtrArray *views, const struct run *run, int sign)
{
    const struct shape *shapes[] = {run->shape, run->foreseen};
    for (size_t s = 0; s < G_N_ELEMENTS(shapes) && shapes[s]; s++)
        for (guint i = 0; i < views->len; i++)
            view_commit(views->pdata[i], &shapes[s]->facts, &shapes[s]->price, run->ahead.start,
                        run->ahead.end, sign);
}

static void count(struct meter *meter, const struct run *run, int sign)
{
    hold(meter, run, sign);
    commit(meter->book->views, run, sign);
}

void meter_follow(struct meter *meter, const struct policy *policy)
{
    holdings_destroy(meter->holdings);
    book_follow(meter->book, policy);
    meter->holdings = holdings_create(policy);
    GHashTableIter each;
    g_hash_table_iter_init(&each, meter->runs);
    for (struct run *run; (run = meter_next_running(&each));)
        hold(meter, run, 1);
}

/* Takes `stretch`, and drops it if too many are waiting. An import can make up for a run that the
 * ledger lacks, but not for one that it has as open. */
static bool queue(struct meter *meter, struct stretch *stretch)
{
    if (meter->stretches->len < UNWRITTEN_MAX || stretch->recovered || stretch->closing) {
        g_ptr_array_add(meter->stretches, stretch);
        return true;
    }
    stretch_destroy(stretch);
    meter->dropped++;
    return false;
}

static void cut(struct meter *meter, struct run *run, bool recovered)
{
    struct stretch *stretch = g_new(struct stretch, 1);
    g_atomic_int_inc(&run->shape->references);
    *stretch = (struct stretch){.shape = run->shape,
                                .length = run->unwritten,
                                .progress = run->progress,
                                .first = run->counted && !run->announced,
                                .recovered = recovered,
                                .closing = run->announced && run->progress.ended};
    run->unwritten = 0;
    run->announced |= queue(meter, stretch);
}

static void end(struct meter *meter, struct run *run)
{
    run->progress.ended = true;
    cut(meter, run, false);
    count(meter, run, -1);
    g_clear_pointer(&run->shape, shape_unref);
}

static void charge(GPtrArray *views, const struct shape *shape, time_t from, time_t to, bool first)
{
    for (guint i = 0; i < views->len; i++)
        view_charge(views->pdata[i], &shape->facts, &shape->price, from, to,
                    first && !shape->restart);
}

static struct progress below_ceiling(const struct run *run, struct progress progress)
{
    if (progress.seconds > run->ceiling) {
        progress.until -= progress.seconds - run->ceiling;
        progress.seconds = run->ceiling;
    }
    return progress;
}

static bool has_outrun_limit(const struct run *run, struct progress progress, bool watched)
{
    if (!progress.open_ended || progress.ended || progress.seconds <= progress.allowed)
        return false;
    if (run->ceiling == UNLIMITED)
        return watched;
    return progress.seconds - run->doubted > DOUBT_SECONDS;
}

/* Slurm stamps a job that ended unheard with the time at which it hears of it. So a run that has
 * not been watched is charged no further than Slurm would have let it run. */
static void review_ceiling(struct run *run, struct progress progress, bool watched)
{
    int64_t allowed = progress.allowed ? progress.allowed : UNLIMITED;
    /* The record of a job that has ended no longer says when it was due to end. */
    if (progress.ended && run->allowed != UNLIMITED)
        allowed = MAX(allowed, run->allowed);
    run->allowed = allowed;
    run->runs_on |= has_outrun_limit(run, progress, watched);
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
    for (enum currency c = 0; c < CURRENCIES; c++)
        run->cost.of[c] += run->shape->price.of[c] * (double)seconds / 3600;
}

void meter_advance(struct meter *meter, struct run *run, struct progress progress, time_t now)
{
    if (!run->shape)
        return;
    review_ceiling(run, progress, progress.seconds - run->progress.seconds <= UNWATCHED_SECONDS);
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
        charge(meter->book->views, run->shape, progress.until - added, progress.until,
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
    if (run->ahead.start != now || run->ahead.end != now + left) {
        commit(meter->book->views, run, -1);
        run->ahead = (struct period){now, now + left};
        commit(meter->book->views, run, 1);
    }
}

struct run *meter_begin(struct meter *meter, struct shape *shape)
{
    struct run *earlier = meter_run(meter, shape->job_id);
    if (earlier && earlier->shape && earlier->counted)
        end(meter, earlier);
    else if (earlier)
        meter_revoke(meter, earlier);
    struct run *run = g_new(struct run, 1);
    *run = (struct run){.job_id = shape->job_id,
                        .start = shape->start,
                        .shape = shape,
                        .progress = {.until = shape->start},
                        .allowed = UNLIMITED,
                        .ceiling = UNLIMITED};
    g_hash_table_replace(meter->runs, &run->job_id, run);
    count(meter, run, 1);
    return run;
}

struct run *meter_recover(struct meter *meter, struct shape *shape, struct progress progress)
{
    struct run *run = meter_begin(meter, shape);
    review_ceiling(run, progress, false);
    run->progress = below_ceiling(run, progress);
    run->progress.ended = false;
    run->counted = true;
    add_cost(run, run->progress.seconds);
    cut(meter, run, true);
    return run;
}

void meter_reshape(struct meter *meter, struct run *run, struct shape *shape)
{
    if (run->unwritten)
        cut(meter, run, false);
    count(meter, run, -1);
    shape_unref(run->shape);
    run->shape = shape;
    count(meter, run, 1);
}

void meter_foresee(struct meter *meter, struct run *run, struct shape *shape)
{
    count(meter, run, -1);
    shape_unref(run->foreseen);
    run->foreseen = shape;
    count(meter, run, 1);
}

void meter_revoke(struct meter *meter, struct run *run)
{
    if (run->shape)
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
        if (run->shape) {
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
    GPtrArray *taken = meter->stretches;
    meter->stretches = g_ptr_array_new_with_free_func(stretch_destroy);
    return taken;
}

void meter_put_back(struct meter *meter, GPtrArray *stretches)
{
    g_autoptr(GPtrArray) later = meter->stretches;
    g_ptr_array_set_free_func(later, NULL);
    meter->stretches = stretches;
    for (guint i = 0; i < later->len; i++)
        queue(meter, later->pdata[i]);
}

bool stretches_write(const GPtrArray *stretches, struct ledger *ledger, bool *stale, GError **error)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_full(stretches->len, g_free);
    int64_t expected = 0;
    bool recovered = false;
    for (guint i = 0; i < stretches->len; i++) {
        const struct stretch *stretch = stretches->pdata[i];
        const struct shape *shape = stretch->shape;
        struct ledger_entry *entry = g_new(struct ledger_entry, 1);
        *entry = (struct ledger_entry){.job_id = shape->job_id,
                                       .start = shape->start,
                                       .array_job_id = shape->array_job_id,
                                       .array_task_id = shape->array_task_id,
                                       .restart = shape->restart,
                                       .facts = shape->facts,
                                       .cores = shape->size.cores,
                                       .price = shape->price,
                                       .seconds = stretch->progress.seconds,
                                       .until = stretch->progress.until,
                                       .ended = stretch->progress.ended};
        g_ptr_array_add(entries, entry);
        expected += stretch->length;
        recovered |= stretch->recovered;
    }
    int64_t added = 0;
    if (!ledger_write(ledger, entries, &added, error))
        return false;
    *stale |= recovered || added != expected;
    return true;
}

void meter_install(struct meter *meter, GPtrArray *views)
{
    for (guint i = 0; i < meter->stretches->len; i++) {
        const struct stretch *stretch = meter->stretches->pdata[i];
        time_t until = stretch->progress.until;
        if (!stretch->recovered)
            charge(views, stretch->shape, until - stretch->length, until, stretch->first);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, meter->runs);
    for (struct run *run; (run = meter_next_running(&each));) {
        time_t until = run->progress.until;
        charge(views, run->shape, until - run->unwritten, until, run->counted && !run->announced);
        commit(views, run, 1);
    }
    book_install(meter->book, views);
}
