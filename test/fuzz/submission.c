/* Fuzzes the judging of a job. The input is sbatch's options, then a line with those of an update.
 */
#include "test/fuzz/fuzz.h"

#include "tools/formats/sbatch_options.h"

/* The first component, or NULL. */
static struct job *read_options(const struct context *context, const char *text,
                                const struct job *base)
{
    g_autofree char *error = NULL;
    g_autoptr(GPtrArray) jobs =
        sbatch_options_read(text, base, context->policy->zone, context->now, &error);
    EXPECT(!jobs != !error);
    return jobs ? job_copy(jobs->pdata[0]) : NULL;
}

/* No spelling gets round the site's "three-days" and "eight-gpus". */
static void expect_within_limits(const struct context *context, const struct job *job)
{
    g_autoptr(GPtrArray) partitions = job_partitions(job, context->cluster);
    EXPECT(partitions->len > 0);
    for (guint i = 0; i < partitions->len; i++) {
        struct estimate estimate;
        context_estimate(context, job, partitions->pdata[i], &estimate);
        EXPECT(estimate.facts.time <= 3 * 24 * 60);
        EXPECT(gpu_list_total(&estimate.least.gpus) <= 8);
        EXPECT(estimate.least.nodes > 0 && estimate.least.cpus > 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 2);
    if (!lines[0])
        return 0;
    struct offline_judge judge = fuzz_trial();
    g_autoptr(job_t) base = fuzz_job();
    base->interactive = text[0] == ' ';
    g_autoptr(job_t) asked = read_options(&judge.context, lines[0], base);
    g_autoptr(job_t) job = asked ? fuzz_judge(&judge, NULL, asked) : NULL;
    if (job)
        expect_within_limits(&judge.context, job);

    g_autoptr(job_t) update = job && lines[1] ? read_options(&judge.context, lines[1], job) : NULL;
    g_autoptr(job_t) updated = update ? fuzz_judge(&judge, job, update) : NULL;
    if (updated)
        expect_within_limits(&judge.context, updated);
    offline_judge_end(&judge);
    return 0;
}
