/* priority/sitepolicy: Slurm's multifactor plugin, with the policy's points as each job's site
 * factor. sshare loads it too, outside slurmctld. */
#include "plugins/controller/controller.h"

const char plugin_name[] = "Site policy priority plugin";
const char plugin_type[] = "priority/sitepolicy";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

static const struct multifactor *stock;

int init(void)
{
    stock = sitepolicy_multifactor_load();
    if (!stock)
        return SLURM_ERROR;
    sitepolicy_attach(SITEPOLICY_PRIORITY);
#if !SLURM_SINCE(23, 2)
    sitepolicy_jobs_loaded();
#endif
    return SLURM_SUCCESS;
}

void fini(void)
{
    sitepolicy_detach(SITEPOLICY_PRIORITY);
    sitepolicy_multifactor_unload();
}

uint32_t priority_p_set(uint32_t last, struct job_record *record)
{
    return sitepolicy_priority(last, record);
}

void priority_p_reconfig(bool clear)
{
    stock->reconfig(clear);
    sitepolicy_reconfigured();
}

void priority_p_set_assoc_usage(void *association)
{
    stock->set_assoc_usage(association);
}

void priority_p_job_end(struct job_record *record)
{
    stock->job_end(record);
}

#if SLURM_SINCE(24, 5)
void *priority_p_get_priority_factors_list(uid_t uid)
{
    return stock->list_factors(uid);
}
#else
void *priority_p_get_priority_factors_list(void *request, uid_t uid)
{
    return stock->list_factors(request, uid);
}
#endif

#if !SLURM_SINCE(25, 11)
double priority_p_calc_fs_factor(long double usage, long double shares)
{
    return stock->fairshare_factor(usage, shares);
}
#endif

#if SLURM_SINCE(23, 2)
uint32_t priority_p_recover(uint32_t boost)
{
    uint32_t given = stock->recover(boost);
    sitepolicy_jobs_loaded();
    return given;
}
#endif

#if SLURM_SINCE_MICRO(23, 11, 6)
void priority_p_thread_start(void)
{
    stock->thread_start();
}
#endif
