/* What the rows of fields.def name as their `set`. Each also clears whatever other option would
 * contradict the new value. Private to lib/job: others call field_set. */
#ifndef LIB_JOB_SETTERS_H
#define LIB_JOB_SETTERS_H

#include "lib/job/field.h"

void job_set_account(struct job *job, const struct field_value *value);
void job_set_gpu_type(struct job *job, const struct field_value *value);
void job_set_gpus(struct job *job, const struct field_value *value);
void job_set_exclusive(struct job *job, const struct field_value *value);
void job_set_requeue(struct job *job, const struct field_value *value);
void job_set_time(struct job *job, const struct field_value *value);
void job_set_nodes(struct job *job, const struct field_value *value);
void job_set_all_memory(struct job *job, const struct field_value *value);
void job_set_memory(struct job *job, const struct field_value *value);
void job_set_memory_per_cpu(struct job *job, const struct field_value *value);
void job_set_memory_per_gpu(struct job *job, const struct field_value *value);
void job_set_cpus_per_task(struct job *job, const struct field_value *value);
void job_set_cpus_per_gpu(struct job *job, const struct field_value *value);
void job_set_nice(struct job *job, const struct field_value *value);

#endif
