/* Fuzzes a simulation, from a file of past jobs in either form. */
#include "test/fuzz/fuzz.h"

#include "lib/simulate/simulate.h"
#include "tools/formats/conf_machine.h"
#include "tools/sitepolicy/simulate/trace.h"

static const struct machine *site_machine(void)
{
    static struct slurm_conf *conf;
    static struct machine *machine;
    if (!machine) {
        g_autoptr(GPtrArray) lines = fuzz_errors();
        conf = slurm_conf_load("site/slurm.conf", lines);
        machine = conf_machine(conf, lines, lines);
    }
    return machine;
}

static void run(const struct workload *workload, const struct context *context)
{
    struct site site = {.policy = (struct policy *)context->policy};
    struct results *results = simulate(&(struct simulation_input){
        .workload = workload, .machine = site_machine(), .site = &site, .associations = true});
    guint settled = 0;
    for (guint i = 0; i < workload->jobs->len; i++) {
        if (results->jobs[i].fate != FATE_STARTED)
            continue;
        EXPECT(results->jobs[i].start >= workload_job(workload, i)->eligible);
        settled++;
    }
    for (guint i = 0; i < results->setbacks->len; i++)
        settled += ((const struct setback *)results->setbacks->pdata[i])->jobs->len;
    EXPECT(settled == workload->jobs->len);
    results_destroy(results);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *file = fmemopen((void *)data, size, "r");
    if (!file)
        return 0;
    struct offline_judge judge = fuzz_trial();
    struct progress_bar no_progress = {0};
    struct trace_source source = {file, "jobs.txt", judge.context.policy, site_machine()->cluster,
                                  &no_progress};
    g_autoptr(GError) error = NULL;
    g_autoptr(trace_t) trace = trace_read(&source, &error);
    EXPECT(!trace != !error);
    if (trace)
        run(trace->workload, &judge.context);
    offline_judge_end(&judge);
    fclose(file);
    return 0;
}
