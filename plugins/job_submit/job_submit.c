/* job_submit/sitepolicy: hands each submission and update to the controller library. */
#include "plugins/controller/controller.h"
#include "plugins/controller/slurm/slurm.h"

const char plugin_name[] = "Site policy job submit plugin";
const char plugin_type[] = "job_submit/sitepolicy";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

int init(void)
{
    sitepolicy_attach(SITEPOLICY_SUBMIT);
    return SLURM_SUCCESS;
}

void fini(void)
{
    sitepolicy_detach(SITEPOLICY_SUBMIT);
}

int job_submit(job_desc_msg_t *request, uint32_t caller, char **message)
{
    return sitepolicy_submit(request, caller, message);
}

#if SLURM_SINCE(23, 2)
int job_modify(job_desc_msg_t *request, job_record_t *record, uint32_t caller, char **message)
{
    return sitepolicy_modify(request, record, caller, message);
}
#else
int job_modify(job_desc_msg_t *request, job_record_t *record, uint32_t caller)
{
    return sitepolicy_modify(request, record, caller, NULL);
}
#endif
