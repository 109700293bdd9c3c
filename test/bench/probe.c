/* job_submit/probe: runs an errand inside slurmctld when a job is named after one, writes its
 * result to the log as "probe: NAME FIGURE", and refuses the job. */
#include <dlfcn.h>
#include <malloc.h>
#include <stdio.h>
#include <time.h>

#include "plugins/controller/slurm/slurm.h"
#include "test/bench/request.h"

const char plugin_name[] = "Benchmark probe";
const char plugin_type[] = "job_submit/probe";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

struct pass {
    bool (*add_usage)(job_record_t *record, time_t *start);
    int (*weigh)(job_record_t *record, time_t *start);
    time_t start;
};

static int visit(void *record, void *user_data)
{
    struct pass *pass = user_data;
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

static void *weigh_heap(void *unused)
{
    struct mallinfo2 heap = mallinfo2();
    info("probe: heap %zu", heap.uordblks + heap.hblkhd);
    return unused;
}

/* Slurm keeps or frees what a request points to. */
static job_desc_msg_t *copy_request(const job_desc_msg_t *model)
{
    job_desc_msg_t *request = xmalloc(sizeof *request);
    *request = *model;
    request->alloc_node = xstrdup("localhost");
    request->name = xstrdup(model->name);
    request->script = xstrdup(model->script);
    request->work_dir = xstrdup(model->work_dir);
    request->std_out = xstrdup(model->std_out);
    request->tres_per_node = xstrdup(model->tres_per_node);
    request->environment = xcalloc(model->env_size + 1, sizeof(char *));
    for (uint32_t i = 0; i < model->env_size; i++)
        request->environment[i] = xstrdup(model->environment[i]);
    request->het_job_offset = NO_VAL;
    return request;
}

/* What Slurm does for a submission, plugins included, once it has read it from the network. */
static bool submit(const job_desc_msg_t *model)
{
    static const slurmctld_lock_t locks = {.conf = READ_LOCK,
                                           .job = WRITE_LOCK,
                                           .node = WRITE_LOCK,
                                           .part = READ_LOCK,
                                           .fed = READ_LOCK};
    job_desc_msg_t *request = copy_request(model);
    job_record_t *record = NULL;
    char *message = NULL;
    lock_slurmctld(locks);
    if (validate_job_create_req(request, 0, &message) == SLURM_SUCCESS)
        job_allocate(request, 0, false, NULL, 0, 0, false, &record, &message,
                     SLURM_PROTOCOL_VERSION);
    bool queued = record && IS_JOB_PENDING(record);
    unlock_slurmctld(locks);
    xfree(message);
    slurm_free_job_desc_msg(request);
    return queued;
}

/* Submits the jobs in the file BENCH_JOBS, many times faster than a client could. */
static void *load_queue(void *unused)
{
    const char *path = getenv("BENCH_JOBS");
    FILE *jobs = path ? fopen(path, "re") : NULL;
    int queued = 0;
    job_desc_msg_t model;
    for (char line[256]; jobs && fgets(line, sizeof line, jobs) && request_from_line(line, &model);)
        queued += submit(&model);
    if (jobs)
        fclose(jobs);
    info("probe: load %d", queued);
    return unused;
}

int job_submit(job_desc_msg_t *request)
{
    void *(*errand)(void *) = !xstrcmp(request->name, "stock-pass") ? time_stock_pass
                              : !xstrcmp(request->name, "heap")     ? weigh_heap
                              : !xstrcmp(request->name, "load")     ? load_queue
                                                                    : NULL;
    pthread_t thread;
    if (errand && pthread_create(&thread, NULL, errand, NULL) == 0)
        pthread_detach(thread);
    return errand ? ESLURM_ACCESS_DENIED : SLURM_SUCCESS;
}

int job_modify(void)
{
    return SLURM_SUCCESS;
}
