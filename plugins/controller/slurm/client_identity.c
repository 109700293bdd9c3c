/* The identity that Slurm carries in a job, under AuthInfo=use_client_ids. */
#include "plugins/controller/slurm/client_identity.h"

#include <glib.h>

#include "plugins/controller/runtime/names.h"

bool client_identities_are_used(void)
{
    return SLURM_SINCE(23, 11) && xstrstr(slurm_conf.authinfo, "use_client_ids");
}

#if SLURM_SINCE(23, 11)

/* When root submits in another user's name, the identity is root's. */
static void learn(const identity_t *identity, uint32_t owner, uint32_t job_id)
{
    if (!identity || identity->fake || identity->uid != owner || !identity->pw_name ||
        !client_identities_are_used())
        return;
    size_t group_count = identity->gr_names ? (size_t)identity->ngids : 0;
    names_learn(owner, identity->pw_name, identity->gr_names, group_count, job_id);
}

void client_identity_from_request(const job_desc_msg_t *request)
{
    learn(request->id, request->user_id, NAMES_NEW_JOB);
}

void client_identity_from_record(const job_record_t *record)
{
    /* A task gets its own id only when it is split off, which may be long after its submission. */
    uint32_t job_id = record->array_job_id ? record->array_job_id : record->job_id;
    learn(record->id, record->user_id, job_id);
}

#else

void client_identity_from_request(const job_desc_msg_t *request G_GNUC_UNUSED)
{
}

void client_identity_from_record(const job_record_t *record G_GNUC_UNUSED)
{
}

#endif
