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

    struct offline_judge judge = fuzz_trial();
    judge.context.policy = policy;
    judge.context.hooks = NULL;
    g_autoptr(job_t) job = fuzz_job();
    job->options.explain = true;
    g_autoptr(job_t) plain = fuzz_judge(&judge, NULL, job);
    job->partition = g_strdup("gpu,mig");
    job->time = 90;
    job->max_nodes = 4;
    job->min_nodes = 1;
    gpu_list_add(&job->gpus[GPUS_PER_NODE], NULL, 2);
    job_destroy(fuzz_judge(&judge, NULL, job));
    if (plain)
        job_destroy(fuzz_judge(&judge, plain, job));
    offline_judge_end(&judge);
    policy_unref(policy);
    return 0;
}
