/* job_submit/stopwatch: loads the job_submit plugin that BENCH_PLUGIN names inside itself, and adds
 * a line for each submission to the file BENCH_TIMES: the thread's CPU time in nanoseconds, less
 * what reading the clock takes; whether the job was refused; and whether its owner was told
 * anything. Two plugins on either side would not do, as a refusal ends the chain. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "plugins/controller/slurm/slurm.h"

const char plugin_name[] = "Benchmark stopwatch";
const char plugin_type[] = "job_submit/stopwatch";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

static struct {
    int (*submit)(job_desc_msg_t *request, uint32_t caller, char **message);
} inner;
static plugin_context_t *context;
static FILE *times;

int init(void)
{
    static const char *names[] = {"job_submit"};
    const char *path = getenv("BENCH_TIMES");
    times = path ? fopen(path, "ae") : NULL;
    if (times)
        context = plugin_context_create("job_submit", getenv("BENCH_PLUGIN"), (void **)&inner,
                                        names, sizeof names);
    return context ? SLURM_SUCCESS : SLURM_ERROR;
}

void fini(void)
{
    if (context)
        plugin_context_destroy(context);
    if (times)
        fclose(times);
}

static long long cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int job_submit(job_desc_msg_t *request, uint32_t caller, char **message)
{
    cpu_ns(); /* the first reading is the slowest */
    long long idle = cpu_ns();
    long long start = cpu_ns();
    int code = inner.submit(request, caller, message);
    long long spent = cpu_ns() - start - (start - idle);
    fprintf(times, "%lld %d %d\n", spent, code != SLURM_SUCCESS, *message != NULL);
    fflush(times);
    return code;
}

int job_modify(void)
{
    return SLURM_SUCCESS;
}
