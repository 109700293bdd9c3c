/* Where Slurm keeps each of a job's fields, and how it reports a fault in one. */
#include "plugins/controller/slurm/fields.h"

/* The offset of a text in each of Slurm's structures, plus one; 0 where it is not there. */
struct slurm_field {
    int error_code;
    uint16_t in_request, in_record, in_details;
};

#define REQUEST(member) .in_request = (offsetof(job_desc_msg_t, member) + 1)
#define RECORD(member) .in_record = (offsetof(job_record_t, member) + 1)
#define DETAILS(member)                                                                            \
    .in_details = (offsetof(__typeof__(*((job_record_t *)0)->details), member) + 1)

/* The switch has no default, so that the compiler asks for each new field. */
static inline struct slurm_field slurm_field(enum field field)
{
    switch (field) {
    case FIELD_ACCOUNT:
        return (struct slurm_field){ESLURM_INVALID_ACCOUNT, REQUEST(account)};
    case FIELD_PARTITION:
        return (struct slurm_field){ESLURM_INVALID_PARTITION_NAME, REQUEST(partition)};
    case FIELD_QOS:
        return (struct slurm_field){ESLURM_INVALID_QOS, REQUEST(qos)};
    case FIELD_RESERVATION:
        return (struct slurm_field){ESLURM_RESERVATION_ACCESS, REQUEST(reservation),
                                    RECORD(resv_name)};
    case FIELD_NAME:
        return (struct slurm_field){ESLURM_ACCESS_DENIED, REQUEST(name), RECORD(name)};
    case FIELD_WORK_DIR:
        return (struct slurm_field){ESLURM_ACCESS_DENIED, REQUEST(work_dir), DETAILS(work_dir)};
    case FIELD_CONSTRAINT:
        return (struct slurm_field){ESLURM_INVALID_FEATURE, REQUEST(features), DETAILS(features)};
    case FIELD_LICENSES:
        return (struct slurm_field){ESLURM_INVALID_LICENSES, REQUEST(licenses), RECORD(licenses)};
    case FIELD_COMMENT:
        return (struct slurm_field){ESLURM_ACCESS_DENIED, REQUEST(comment), RECORD(comment)};
    case FIELD_GPU_TYPE:
    case FIELD_MIG:
    case FIELD_GPUS:
        return (struct slurm_field){.error_code = ESLURM_INVALID_GRES};
    case FIELD_ARRAY:
    case FIELD_ARRAY_TASKS:
        return (struct slurm_field){.error_code = ESLURM_INVALID_ARRAY};
    case FIELD_TIME:
        return (struct slurm_field){.error_code = ESLURM_INVALID_TIME_LIMIT};
    case FIELD_NODES:
        return (struct slurm_field){.error_code = ESLURM_INVALID_NODE_COUNT};
    case FIELD_TASKS:
        return (struct slurm_field){.error_code = ESLURM_BAD_TASK_COUNT};
    case FIELD_CPUS:
    case FIELD_CPUS_PER_TASK:
    case FIELD_CPUS_PER_GPU:
        return (struct slurm_field){.error_code = ESLURM_INVALID_CPU_COUNT};
    case FIELD_ALL_MEMORY:
    case FIELD_MEMORY:
    case FIELD_MEMORY_PER_CPU:
    case FIELD_MEMORY_PER_GPU:
        return (struct slurm_field){.error_code = ESLURM_INVALID_TASK_MEMORY};
    case FIELD_USER:
    case FIELD_GROUP:
    case FIELD_INTERACTIVE:
    case FIELD_EXCLUSIVE:
    case FIELD_REQUEUE:
    case FIELD_NICE:
    case FIELD_COUNT:
        break;
    }
    return (struct slurm_field){.error_code = ESLURM_ACCESS_DENIED};
}

char **field_in_request(const job_desc_msg_t *request, enum field field)
{
    struct slurm_field place = slurm_field(field);
    if (!place.in_request)
        return NULL;
    return G_STRUCT_MEMBER_P(request, place.in_request - 1);
}

const char *field_in_record(const job_record_t *record, enum field field)
{
    struct slurm_field place = slurm_field(field);
    if (place.in_record)
        return G_STRUCT_MEMBER(const char *, record, place.in_record - 1);
    if (place.in_details && record->details)
        return G_STRUCT_MEMBER(const char *, record->details, place.in_details - 1);
    return NULL;
}

int field_error_code(enum field field)
{
    return slurm_field(field).error_code;
}
