/* Under AuthInfo=use_client_ids (Slurm 23.11 on), the controller may have no directory. A job then
 * carries its owner's name and groups from the login node, and these hand them to the names cache.
 * Without that setting they do nothing. */
#ifndef PLUGINS_CONTROLLER_SLURM_CLIENT_IDENTITY_H
#define PLUGINS_CONTROLLER_SLURM_CLIENT_IDENTITY_H

#include "plugins/controller/slurm/slurm.h"

bool client_identities_are_used(void);

void client_identity_from_request(const job_desc_msg_t *request);
void client_identity_from_record(const job_record_t *record);

#endif
