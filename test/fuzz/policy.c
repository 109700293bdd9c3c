/* Fuzzes the policy's parser, and judges a few jobs under each policy that it accepts. */
#include "test/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_autoptr(GPtrArray) errors = fuzz_errors();
    struct policy *policy = policy_parse(POLICY_FILE, text, size, errors);
    EXPECT(!policy == (errors->len > 0));
    if (!policy)
        return 0;

    struct trial trial = fuzz_trial();
    trial.setting.policy = policy;
    trial.setting.hooks = NULL;
    g_autoptr(job_t) job = fuzz_job();
    job->options.explain = true;
    g_autoptr(job_t) plain = fuzz_judge(&trial, NULL, job);
    job->partition = g_strdup("gpu,mig");
    job->time = 90;
    job->max_nodes = 4;
    job->min_nodes = 1;
    gpu_list_add(&job->gpus[GPUS_PER_NODE], NULL, 2);
    job_destroy(fuzz_judge(&trial, NULL, job));
    if (plain)
        job_destroy(fuzz_judge(&trial, plain, job));
    trial_end(&trial);
    policy_unref(policy);
    return 0;
}
