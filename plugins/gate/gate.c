/* burst_buffer/sitepolicy: the gate. It manages no buffer. This slot is the only one in which Slurm
 * lets a plugin refuse a start without a race, and it sees each run begin and end. */
#include <time.h>

#include "plugins/controller/controller.h"

const char plugin_name[] = "Site policy gate";
const char plugin_type[] = "burst_buffer/sitepolicy";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

enum stage {
    STAGE_NOT_STARTED = -1,
    STAGE_DONE = 1
};

/* Slurm exports it, but declares it only in its private headers. */
char *slurm_xstrdup(const char *text);

/* Nothing starts here the first time, as slurmscriptd may load the plugin too. */
int init(void)
{
    sitepolicy_gate_reloaded();
    return SLURM_SUCCESS;
}

void fini(void)
{
    sitepolicy_detach(SITEPOLICY_GATE);
}

int bb_p_load_state(bool first)
{
    if (first) {
        sitepolicy_attach(SITEPOLICY_GATE);
        sitepolicy_jobs_loaded();
    }
    return SLURM_SUCCESS;
}

int bb_p_reconfig(void)
{
    sitepolicy_reconfigured();
    return SLURM_SUCCESS;
}

#if SLURM_SINCE(23, 2)
char *bb_p_get_status(uint32_t argc, char **argv, uint32_t uid, uint32_t gid)
{
    (void)gid;
    return sitepolicy_query(argc, argv, &uid);
}
#else
char *bb_p_get_status(uint32_t argc, char **argv)
{
    return sitepolicy_query(argc, argv, NULL);
}
#endif

int bb_p_job_validate(job_desc_msg_t *request, uid_t caller, char **message)
{
    (void)caller;
    sitepolicy_request_arrived(request);
    if (!request->burst_buffer || !*request->burst_buffer)
        return SLURM_SUCCESS;
    /* sbatch copies the file of --bbf into the script, where it is only a comment. salloc and srun
     * send it as they do --bb. */
    const char *fault = "This cluster has no burst buffer. Remove --bb.";
    if (!request->script)
        fault = "This cluster has no burst buffer. Remove --bb or --bbf.";
    if (message && !*message)
        *message = slurm_xstrdup(fault);
    return ESLURM_INVALID_BURST_BUFFER_REQUEST;
}

int bb_p_job_validate2(struct job_record *record, char **message)
{
    return sitepolicy_job_created(record, message);
}

/* If Slurm is only testing the job, a refusal would skip its own check that the job can ever run.
 */
int bb_p_job_test_stage_in(struct job_record *record, bool test_only)
{
    if (test_only || sitepolicy_may_start(record))
        return STAGE_DONE;
    return STAGE_NOT_STARTED;
}

int bb_p_job_begin(struct job_record *record)
{
    if (!sitepolicy_begin(record))
        return SLURM_ERROR;
    return SLURM_SUCCESS;
}

int bb_p_job_revoke_alloc(struct job_record *record)
{
    sitepolicy_revoke(record);
    return SLURM_SUCCESS;
}

int bb_p_job_start_stage_out(struct job_record *record)
{
    sitepolicy_end(record);
    return SLURM_SUCCESS;
}

int bb_p_job_cancel(struct job_record *record)
{
    sitepolicy_end(record);
    return SLURM_SUCCESS;
}

char *bb_p_build_het_job_script(char *script, uint32_t component)
{
    (void)component;
    return slurm_xstrdup(script);
}

/* What follows is about buffers, of which there are none. The functions take no arguments, where
 * Slurm passes ones that differ by release and that they would not read. */

int bb_p_job_test_post_run(void)
{
    return STAGE_DONE;
}

int bb_p_job_test_stage_out(void)
{
    return STAGE_DONE;
}

time_t bb_p_job_get_est_start(void)
{
    return time(NULL);
}

uint64_t bb_p_get_system_size(void)
{
    return 0;
}

int bb_p_state_pack(void)
{
    return SLURM_SUCCESS;
}

int bb_p_job_try_stage_in(void)
{
    return SLURM_SUCCESS;
}

void bb_p_job_set_tres_cnt(void)
{
}

int bb_p_run_script(void)
{
    return SLURM_SUCCESS;
}

char *bb_p_xlate_bb_2_tres_str(void)
{
    return NULL;
}
