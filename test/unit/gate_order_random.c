/* Seeded queues under ordered caps: no job waits past its bound, and none waits for ever. The jobs
 * are tried in a random order, which is worse than any scheduler. */
#include "lib/gate/order.h"
#include "test/unit/gate_fixture.h"

#define JOBS 60
#define SEEDS 12
#define STEP 600

struct trial_job {
    struct queued_job queued;
    int64_t gpus, cpus;
    time_t arrives, runs, limit;
    time_t bound; /* 0 while it has none */
    struct run *run;
    bool ended;
};

struct trial {
    struct context context;
    GRand *random;
    bool shared; /* a cap has all users' jobs */
    struct trial_job jobs[JOBS];
    int ended, late, passed, bounded;
};

static void make_job(struct trial *trial, uint32_t index)
{
    static const char *const users[] = {"alice", "bob"};
    GRand *random = trial->random;
    struct trial_job *job = &trial->jobs[index];
    job->gpus = g_rand_int_range(random, 1, 3);
    if (!g_rand_int_range(random, 0, 5))
        job->gpus = g_rand_int_range(random, 5, 9);
    job->cpus = g_rand_int_range(random, 1, 13);
    job->arrives = JANUARY + (time_t)STEP * g_rand_int_range(random, 0, 30);
    job->runs = (time_t)STEP * g_rand_int_range(random, 1, 6);
    job->limit = job->runs + (time_t)STEP * g_rand_int_range(random, 0, 3);
    g_autofree char *words =
        g_strdup_printf("partition=gpu nodes=1 gres=gpu:a100:%d tasks=%d time=%d", (int)job->gpus,
                        (int)job->cpus, (int)job->limit / 60);
    job->queued = ranked_of(&trial->context, index + 1, words);
    job->queued.rank.priority = (uint32_t)g_rand_int_range(random, 1, 4);
    job->queued.components->job->user = users[g_rand_boolean(random)];
}

static bool is_queued(const struct trial *trial, const struct trial_job *job)
{
    return !job->run && job->arrives <= trial->context.now;
}

static bool same_user(const struct trial_job *a, const struct trial_job *b)
{
    return a->queued.components->job->user == b->queued.components->job->user;
}

/* Worked out afresh from the running jobs, with none of the gate's code. */
static bool fits_at(const struct trial *trial, const struct trial_job *job, time_t at)
{
    int64_t gpus = job->gpus;
    int64_t cpus = job->cpus;
    for (const struct trial_job *other = trial->jobs; other < trial->jobs + JOBS; other++) {
        if (!other->run || other->ended || other->run->start + other->limit <= at)
            continue;
        if (same_user(job, other))
            gpus += other->gpus;
        cpus += other->cpus;
    }
    return gpus <= 8 && (!trial->shared || cpus <= 40);
}

static bool is_outranked(const struct trial *trial, const struct trial_job *job)
{
    for (const struct trial_job *other = trial->jobs; other < trial->jobs + JOBS; other++)
        if (is_queued(trial, other) && (trial->shared || same_user(job, other)) &&
            rank_compare(&other->queued.rank, &job->queued.rank) < 0)
            return true;
    return false;
}

static void update_bound(struct trial *trial, struct trial_job *job)
{
    if (is_outranked(trial, job)) {
        job->bound = 0;
        return;
    }
    time_t room = trial->context.now;
    while (!fits_at(trial, job, room))
        room += STEP;
    if (job->bound && room > job->bound)
        trial->late++;
    if (!job->bound && room > trial->context.now)
        trial->bounded++;
    if (job->bound || room > trial->context.now)
        job->bound = room;
}

static void start(struct trial *trial, struct trial_job *job)
{
    const struct context *context = &trial->context;
    assert_true(fits_at(trial, job, context->now));
    if (is_outranked(trial, job))
        trial->passed++;
    const struct claim *claim = job->queued.claims;
    struct run_spec model = {.job_id = job->queued.id,
                             .start = context->now,
                             .facts = *claim->facts,
                             .size = *claim->size};
    job->run = meter_begin(context->meter, run_spec_create(context->policy, &model));
    meter_advance(context->meter, job->run,
                  (struct run_progress){.until = context->now, .limit = job->limit}, context->now);
    order_withdraw(context->order, job->queued.id);
}

/* Starts one job, if any may start. */
static bool start_any(struct trial *trial)
{
    struct obstacle obstacle;
    for (struct trial_job *job = trial->jobs; job < trial->jobs + JOBS; job++) {
        if (!is_queued(trial, job))
            continue;
        has_to_wait(&trial->context, &job->queued, &obstacle);
        update_bound(trial, job);
    }
    int first = g_rand_int_range(trial->random, 0, JOBS);
    for (int i = 0; i < JOBS; i++) {
        struct trial_job *job = &trial->jobs[(first + i) % JOBS];
        if (is_queued(trial, job) && !has_to_wait(&trial->context, &job->queued, &obstacle)) {
            start(trial, job);
            return true;
        }
    }
    return false;
}

static void take_step(struct trial *trial)
{
    for (struct trial_job *job = trial->jobs; job < trial->jobs + JOBS; job++) {
        if (job->run && !job->ended && job->run->start + job->runs <= trial->context.now) {
            end_run(&trial->context, job->run, job->runs);
            job->ended = true;
            trial->ended++;
        }
    }
    while (start_any(trial))
        continue;
    for (const struct trial_job *job = trial->jobs; job < trial->jobs + JOBS; job++)
        if (is_queued(trial, job) && job->bound && job->bound <= trial->context.now)
            trial->late++;
    trial->context.now += STEP;
}

/* Returns the counts of all seeds together. */
static struct trial *run_trials(const char *order, bool shared)
{
    g_autofree char *all = g_strdup_printf(
        ", {'name': 'pool', 'per': 'all', 'order': '%s', 'max': {'cpus': 40}}", order);
    g_autofree char *policy =
        g_strdup_printf("'caps': [{'name': 'eight', 'order': '%s', 'max': {'gpus': 8}}%s]", order,
                        shared ? all : "");
    struct trial *trial = g_new0(struct trial, 1);
    trial->shared = shared;
    for (guint32 seed = 1; seed <= SEEDS; seed++) {
        trial->context = context_create(policy);
        trial->random = g_rand_new_with_seed(seed);
        trial->ended = 0;
        for (uint32_t i = 0; i < JOBS; i++) {
            trial->jobs[i] = (struct trial_job){0};
            make_job(trial, i);
        }
        for (int steps = 0; trial->ended < JOBS; steps++) {
            assert_true(steps < JOBS * 10);
            take_step(trial);
        }
        for (int i = 0; i < JOBS; i++)
            queued_job_clear(&trial->jobs[i].queued);
        g_rand_free(trial->random);
        context_clear(&trial->context);
    }
    return trial;
}

static void the_first_in_line_is_never_late_and_others_still_pass(void **state G_GNUC_UNUSED)
{
    for (int shared = 0; shared < 2; shared++) {
        g_autofree struct trial *trial = run_trials("priority", shared);
        assert_int_equal(trial->late, 0);
        assert_true(trial->bounded > SEEDS * 10 && trial->passed > SEEDS * 10);
    }
}

static void without_order_the_same_queues_make_jobs_late(void **state G_GNUC_UNUSED)
{
    g_autofree struct trial *trial = run_trials("any", false);
    assert_true(trial->late > SEEDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_in_line_is_never_late_and_others_still_pass),
        cmocka_unit_test(without_order_the_same_queues_make_jobs_late),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
