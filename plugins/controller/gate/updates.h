/* What an update means for the gate, whatever the rules say of it. Call these before Slurm applies
 * the update, with the job write lock and the state. */
#ifndef PLUGINS_CONTROLLER_GATE_UPDATES_H
#define PLUGINS_CONTROLLER_GATE_UPDATES_H

#include "lib/policy/context.h"
#include "lib/policy/verdict.h"
#include "plugins/controller/slurm/slurm.h"

/* As gate_decide_resize, if the update takes nodes from a running job; otherwise NULL. `asked` is
 * the job as updated. */
struct verdict *update_check_resize(const struct context *context, const job_record_t *record,
                                    const job_desc_msg_t *request, const struct job *asked);

/* As census_admit_update, if the job is queued and the policy has `max.queued`; otherwise NULL. */
struct verdict *update_check_queued(const struct context *context, const job_record_t *record,
                                    const struct job *before, const struct job *after);

/* For an update that we let through. */
void update_note(job_record_t *record, const job_desc_msg_t *request, bool by_operator);

#endif
