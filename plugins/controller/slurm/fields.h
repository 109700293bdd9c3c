/* Where Slurm keeps each of a job's fields, and how it reports a fault in one. */
#ifndef PLUGINS_CONTROLLER_SLURM_FIELDS_H
#define PLUGINS_CONTROLLER_SLURM_FIELDS_H

#include "lib/job/field.h"
#include "plugins/controller/slurm/slurm.h"

/* Where a request has a TEXT_FIELD; NULL for any other field. */
char **field_in_request(const job_desc_msg_t *request, enum field field);

/* The record's text for such a field. NULL if it has none, and for the account, the partition and
 * the QOS, which take more than a copy. */
const char *field_in_record(const job_record_t *record, enum field field);

/* The error code for a refusal. `field` is FIELD_COUNT if no field is at fault. */
int field_error_code(enum field field);

#endif
