/* What the controller library exports to the three plugins that link it. Slurm's records are
 * opaque here, so that the plugins need none of its private headers. */
#ifndef PLUGINS_CONTROLLER_CONTROLLER_H
#define PLUGINS_CONTROLLER_CONTROLLER_H

#include <slurm/slurm.h>
#include <stdbool.h>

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

/* job_submit. `message` is NULL where Slurm cannot send one. */
int sitepolicy_submit(job_desc_msg_t *request, uint32_t caller, char **message);
int sitepolicy_modify(job_desc_msg_t *request, struct job_record *record, uint32_t caller,
                      char **message);

#endif
