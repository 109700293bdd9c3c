/* Submits jobs through libslurm, one after another: sbatch would spend most of its time starting.
 * Run as root, which may submit in anyone's name. */
#include <stdio.h>

#include "test/bench/request.h"
#include "tools/common/command.h"

#define POLL_US 5000
#define START_WAIT_US (90 * G_TIME_SPAN_SECOND)

static const struct command command = {
    .name = "client",
    .summary =
        "Submits a job for each line of standard input:\n"
        "  UID MINUTES NODES CPUS-PER-TASK MEGABYTES GPUS-PER-NODE NICE\n"
        "A 0 leaves the option out. Prints the jobs accepted, those refused, and the seconds.",
    .example = "echo 2001 60 1 8 51200 4 0 | client --await",
    .failure = "a line could not be read, or a job did not start",
};

static gboolean await;

static const GOptionEntry options[] = {
    {"await", 0, 0, G_OPTION_ARG_NONE, &await, "Also wait until each job has started", NULL},
    {0},
};

/* Returns the job's id, or 0 if it is refused. */
static uint32_t submit(job_desc_msg_t *request)
{
    submit_response_msg_t *response = NULL;
    if (slurm_submit_batch_job(request, &response) != SLURM_SUCCESS || !response)
        return 0;
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(25, 11, 0)
    uint32_t id = response->step_id.job_id;
#else
    uint32_t id = response->job_id;
#endif
    slurm_free_submit_response_response_msg(response);
    return id;
}

static bool is_pending(uint32_t id)
{
    job_info_msg_t *jobs = NULL;
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(26, 5, 0)
    slurm_step_id_t job = SLURM_STEP_ID_INITIALIZER;
    job.job_id = id;
#else
    uint32_t job = id;
#endif
    bool pending = slurm_load_job(&jobs, job, SHOW_ALL) != SLURM_SUCCESS ||
                   (jobs->job_array->job_state & JOB_STATE_BASE) == JOB_PENDING;
    slurm_free_job_info_msg(jobs);
    return pending;
}

static bool starts(uint32_t id)
{
    gint64 deadline = g_get_monotonic_time() + START_WAIT_US;
    while (id && g_get_monotonic_time() < deadline) {
        if (!is_pending(id))
            return true;
        g_usleep(POLL_US);
    }
    return false;
}

int main(int argc, char **argv)
{
    command_start(command.name);
    command_parse(&command, options, argc, argv);
    slurm_init(NULL);
    int accepted = 0;
    int refused = 0;
    gint64 began = g_get_monotonic_time();
    for (char line[256]; fgets(line, sizeof line, stdin);) {
        job_desc_msg_t request;
        if (!request_from_line(line, &request))
            return fail("this line lacks a number: %s", line);
        uint32_t id = submit(&request);
        ++*(id ? &accepted : &refused);
        if (await && !starts(id))
            return fail("this job was refused, or did not start: %s", line);
    }
    printf("%d %d %f\n", accepted, refused,
           (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC);
    return EXIT_SUCCESS;
}
