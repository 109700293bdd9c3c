/* job_submit/probe: takes a measurement inside slurmctld when a job is named after one, writes it
 * to the log as "probe: NAME FIGURE", and refuses the job. */
#include <dlfcn.h>
#include <malloc.h>
#include <string.h>
#include <time.h>

#include "plugins/controller/slurm.h"

const char plugin_name[] = "Benchmark probe";
const char plugin_type[] = "job_submit/probe";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

struct pass {
    bool (*add_usage)(job_record_t *record, time_t *start);
    int (*weigh)(job_record_t *record, time_t *start);
    time_t start;
};

static int visit(void *record, void *context)
{
    struct pass *pass = context;
    if (pass->add_usage(record, &pass->start))
        pass->weigh(record, &pass->start);
    return 0;
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* multifactor's pass over the queue, by its own functions. It makes one itself only at the start,
 * and with slurmdbd every few minutes. */
static void *time_stock_pass(void *unused)
{
    static const slurmctld_lock_t locks = {.job = WRITE_LOCK, .node = READ_LOCK, .part = READ_LOCK};
    void *stock = dlopen("priority_multifactor.so", RTLD_LAZY | RTLD_NOLOAD);
    struct pass pass = {.start = time(NULL)};
    *(void **)&pass.add_usage = stock ? dlsym(stock, "decay_apply_new_usage") : NULL;
    *(void **)&pass.weigh = stock ? dlsym(stock, "decay_apply_weighted_factors") : NULL;
    if (pass.add_usage && pass.weigh) {
        lock_slurmctld(locks);
        double start = seconds();
        list_for_each(job_list, visit, &pass);
        double held = seconds() - start;
        unlock_slurmctld(locks);
        info("probe: stock-pass %f", held);
    } else {
        error("probe: cannot find multifactor's functions");
    }
    if (stock)
        dlclose(stock);
    return unused;
}

int job_submit(job_desc_msg_t *request)
{
    pthread_t thread;
    if (!xstrcmp(request->name, "heap")) {
        struct mallinfo2 heap = mallinfo2();
        info("probe: heap %zu", heap.uordblks + heap.hblkhd);
    } else if (xstrcmp(request->name, "stock-pass") != 0) {
        return SLURM_SUCCESS;
    } else if (pthread_create(&thread, NULL, time_stock_pass, NULL) == 0) {
        pthread_detach(thread);
    }
    return ESLURM_ACCESS_DENIED;
}

int job_modify(void)
{
    return SLURM_SUCCESS;
}
