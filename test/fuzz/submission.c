/* Fuzzes the judging of a job. The input is sbatch's options, then a line with those of an update.
 */
#include "test/fuzz/fuzz.h"

#include "tools/offline/sbatch_options.h"

/* The first component, or NULL. */
static struct job *read_options(const struct setting *setting, const char *text,
                                const struct job *base)
{
    g_autofree char *error = NULL;
    g_autoptr(GPtrArray) jobs =
        sbatch_options_read(text, base, setting->policy->zone, setting->now, &error);
    EXPECT(!jobs != !error);
    return jobs ? job_copy(jobs->pdata[0]) : NULL;
}

/* No spelling gets round the site's "three-days" and "eight-gpus". */
static void expect_within_limits(const struct setting *setting, const struct job *job)
{
    g_autoptr(GPtrArray) partitions = job_partitions(job, setting->cluster);
    EXPECT(partitions->len > 0);
    for (guint i = 0; i < partitions->len; i++) {
        struct reading reading;
        job_read(job, setting->cluster, partitions->pdata[i], setting->policy, &reading);
        EXPECT(reading.facts.time <= 3 * 24 * 60);
        EXPECT(gpu_list_total(&reading.least.gpus) <= 8);
        EXPECT(reading.least.nodes > 0 && reading.least.cpus > 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 2);
    if (!lines[0])
        return 0;
    struct trial trial = fuzz_trial();
    g_autoptr(job_t) base = fuzz_job();
    base->interactive = text[0] == ' ';
    g_autoptr(job_t) asked = read_options(&trial.setting, lines[0], base);
    g_autoptr(job_t) job = asked ? fuzz_judge(&trial, NULL, asked) : NULL;
    if (job)
        expect_within_limits(&trial.setting, job);

    g_autoptr(job_t) update = job && lines[1] ? read_options(&trial.setting, lines[1], job) : NULL;
    g_autoptr(job_t) updated = update ? fuzz_judge(&trial, job, update) : NULL;
    if (updated)
        expect_within_limits(&trial.setting, updated);
    trial_end(&trial);
    return 0;
}
