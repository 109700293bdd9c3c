/* Runs the simulations of a comparison on all cores, and tells a real change from noise. */
#include "lib/simulate/comparison.h"

#include <math.h>

#include "lib/simulate/statistics.h"

#define PROGRESS_INTERVAL (G_USEC_PER_SEC / 10)

struct trial {
    enum side side;
    struct simulation_input input;
    struct site *site; /* its own, as a Lua host serves one thread at a time */
};

struct crew {
    const struct comparison_input *input;
    struct comparison *comparison;
    GAsyncQueue *finished; /* of struct trial */
};

static int32_t *waits_of(const struct workload *workload, const struct results *results)
{
    int32_t *waits = g_new(int32_t, workload->jobs->len);
    for (guint i = 0; i < workload->jobs->len; i++) {
        waits[i] = UNSET;
        if (results->jobs[i].fate == FATE_STARTED)
            waits[i] = (int32_t)result_wait(workload, results, i);
    }
    return waits;
}

static void run_trial(void *data, void *user_data)
{
    struct trial *trial = data;
    struct crew *crew = user_data;
    struct comparison *comparison = crew->comparison;
    struct results *results = simulate(&trial->input);
    comparison->waits[trial->side][trial->input.seed] = waits_of(comparison->workload, results);
    if (trial->input.seed)
        results_destroy(results);
    else
        comparison->results[trial->side] = results;
    g_async_queue_push(crew->finished, trial);
}

static void trial_destroy(void *data)
{
    struct trial *trial = data;
    site_destroy(trial->site);
    g_free(trial);
}

static GPtrArray *make_trials(const struct comparison_input *input, atomic_int_fast64_t *progress,
                              GPtrArray *errors)
{
    g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func(trial_destroy);
    for (unsigned seed = 0; seed <= input->seeds; seed++) {
        for (enum side side = 0; side < SIDES && input->sources[side]; side++) {
            struct site *site = site_create(input->sources[side], errors);
            if (!site)
                return NULL;
            struct trial *trial = g_new(struct trial, 1);
            *trial = (struct trial){.side = side,
                                    .site = site,
                                    .input = {.workload = input->workload,
                                              .machine = input->machine,
                                              .site = site,
                                              .associations = input->associations[side],
                                              .seed = seed,
                                              .exact = input->exact,
                                              .progress = progress}};
            g_ptr_array_add(trials, trial);
        }
    }
    return g_steal_pointer(&trials);
}

struct comparison *comparison_run(const struct comparison_input *input, GPtrArray *errors)
{
    atomic_int_fast64_t settled = 0;
    g_autoptr(GPtrArray) trials = make_trials(input, &settled, errors);
    if (!trials)
        return NULL;
    struct comparison *comparison = g_new0(struct comparison, 1);
    comparison->workload = input->workload;
    comparison->runs = input->seeds + 1;
    for (enum side side = 0; side < SIDES; side++)
        comparison->waits[side] = g_new0(int32_t *, comparison->runs);

    g_autoptr(GAsyncQueue) finished = g_async_queue_new();
    struct crew crew = {input, comparison, finished};
    GThreadPool *pool =
        g_thread_pool_new(run_trial, &crew, (int)g_get_num_processors(), TRUE, NULL);
    for (guint i = 0; i < trials->len; i++)
        g_thread_pool_push(pool, trials->pdata[i], NULL);
    double all = (double)trials->len * MAX(input->workload->jobs->len, 1);
    for (guint left = trials->len; left;) {
        if (g_async_queue_timeout_pop(finished, PROGRESS_INTERVAL))
            left--;
        if (input->show_progress)
            input->show_progress((double)settled / all, input->user_data);
    }
    g_thread_pool_free(pool, FALSE, TRUE);
    return comparison;
}

void comparison_destroy(struct comparison *comparison)
{
    if (!comparison)
        return;
    for (enum side side = 0; side < SIDES; side++) {
        for (unsigned run = 0; run < comparison->runs; run++)
            g_free(comparison->waits[side][run]);
        g_free(comparison->waits[side]);
        results_destroy(comparison->results[side]);
    }
    g_free(comparison);
}

void comparison_noise(const struct comparison *comparison, enum side side, double *lowest,
                      double *highest)
{
    *lowest = INFINITY;
    *highest = 0;
    for (unsigned run = 0; run < comparison->runs; run++) {
        const int32_t *waits = comparison->waits[side][run];
        double total = 0;
        int64_t started = 0;
        for (guint i = 0; i < comparison->workload->jobs->len; i++) {
            if (waits[i] != UNSET) {
                total += waits[i];
                started++;
            }
        }
        *lowest = fmin(*lowest, total / (double)MAX(started, 1));
        *highest = fmax(*highest, total / (double)MAX(started, 1));
    }
}

static enum fortune classify(const struct group_change *figures)
{
    double margin =
        fmax(CHANGE_SECONDS, CHANGE_SHARE * fmax(figures->mean_before, figures->mean_after));
    bool waits_longer = figures->mean_after > figures->mean_before + margin;
    bool waits_less = figures->mean_after < figures->mean_before - margin;
    if (figures->not_run_after > figures->not_run_before)
        return FORTUNE_LOSES;
    if (figures->not_run_after < figures->not_run_before && waits_longer)
        return FORTUNE_UNCLEAR;
    if (figures->not_run_after < figures->not_run_before || waits_less)
        return FORTUNE_WINS;
    if (waits_longer)
        return FORTUNE_LOSES;
    return FORTUNE_UNCLEAR;
}

static struct group_change change_in_run(const struct comparison *comparison, unsigned run,
                                         const GArray *members)
{
    struct group_change figures = {0};
    int64_t both = 0;
    for (guint i = 0; i < members->len; i++) {
        guint job = g_array_index(members, guint, i);
        int32_t before = comparison->waits[SIDE_AGAINST][run][job];
        int32_t after = comparison->waits[SIDE_CANDIDATE][run][job];
        if (before == UNSET)
            figures.not_run_before++;
        if (after == UNSET)
            figures.not_run_after++;
        if (before == UNSET || after == UNSET)
            continue;
        figures.mean_before += before;
        figures.mean_after += after;
        both++;
    }
    figures.mean_before /= (double)MAX(both, 1);
    figures.mean_after /= (double)MAX(both, 1);
    figures.fortune = classify(&figures);
    return figures;
}

struct group_change comparison_change(const struct comparison *comparison, const GArray *members)
{
    struct group_change figures = change_in_run(comparison, 0, members);
    if (comparison->runs == 1)
        figures.fortune = FORTUNE_UNCLEAR;
    for (unsigned run = 1; run < comparison->runs && figures.fortune != FORTUNE_UNCLEAR; run++)
        if (change_in_run(comparison, run, members).fortune != figures.fortune)
            figures.fortune = FORTUNE_UNCLEAR;
    return figures;
}
