/* What the controller library exports to the three plugins that link it. Slurm's records are
 * opaque here, so that the plugins need none of its private headers. */
#ifndef PLUGINS_CONTROLLER_CONTROLLER_H
#define PLUGINS_CONTROLLER_CONTROLLER_H

#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <stdbool.h>

/* Whether we are being built for that Slurm or a later one. Slurm also changes its private
 * interfaces within a release series, so some differences need the third number. */
#define SLURM_SINCE_MICRO(year, month, micro)                                                      \
    (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(year, month, micro))
#define SLURM_SINCE(year, month) SLURM_SINCE_MICRO(year, month, 0)

struct job_record;

enum sitepolicy_part {
    SITEPOLICY_SUBMIT,
    SITEPOLICY_PRIORITY,
    SITEPOLICY_GATE,
    SITEPOLICY_PARTS,
};

/* Each plugin says when it comes and goes. Outside slurmctld these do nothing. */
void sitepolicy_attach(enum sitepolicy_part part);
void sitepolicy_detach(enum sitepolicy_part part);

/* Slurm has read its saved jobs, or holds its locks until it has: metering can start. */
void sitepolicy_jobs_loaded(void);
void sitepolicy_reconfigured(void);
void sitepolicy_gate_reloaded(void);

/* job_submit. `message` is NULL where Slurm cannot send one. */
int sitepolicy_submit(job_desc_msg_t *request, uint32_t caller, char **message);
int sitepolicy_modify(job_desc_msg_t *request, struct job_record *record, uint32_t caller,
                      char **message);

/* The gate. */
void sitepolicy_request_arrived(job_desc_msg_t *request);
int sitepolicy_job_created(struct job_record *record, char **message);
bool sitepolicy_may_start(struct job_record *record);
bool sitepolicy_begin(struct job_record *record);
void sitepolicy_revoke(struct job_record *record);
void sitepolicy_end(struct job_record *record);

/* The query channel. `caller_uid` is NULL where Slurm does not say who asks. The answer is Slurm's
 * to free. */
char *sitepolicy_query(uint32_t argc, char **argv, const uint32_t *caller_uid);

/* The entry points of the stock priority plugin, in the order of their names in multifactor.c. */
struct multifactor {
    uint32_t (*set)(uint32_t last, struct job_record *record);
    void (*reconfig)(bool clear);
    void (*set_assoc_usage)(void *association);
    void (*job_end)(struct job_record *record);
#if SLURM_SINCE(24, 5)
    void *(*list_factors)(uid_t uid);
#else
    void *(*list_factors)(void *request, uid_t uid);
#endif
#if !SLURM_SINCE(25, 11)
    double (*fairshare_factor)(long double usage, long double shares);
#endif
#if SLURM_SINCE(23, 2)
    uint32_t (*recover)(uint32_t boost);
#endif
#if SLURM_SINCE_MICRO(23, 11, 6)
    void (*thread_start)(void);
#endif
};

/* NULL, with the cause in the log, if it cannot be loaded. */
const struct multifactor *sitepolicy_multifactor_load(void);
void sitepolicy_multifactor_unload(void);

/* Gives a new or changed job its points, and returns its priority. */
uint32_t sitepolicy_priority(uint32_t last, struct job_record *record);

#endif
