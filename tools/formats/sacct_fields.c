/* Maps the fields of a job to sacct's columns. */
#include "tools/formats/sacct_fields.h"

static struct sacct_source in_either(enum sacct_column column, enum sacct_column alternative)
{
    return (struct sacct_source){SOURCE_COLUMN, column, alternative};
}

static struct sacct_source in_column(enum sacct_column column)
{
    return in_either(column, column);
}

/* The switch has no default, so that the compiler asks for each new field. */
struct sacct_source sacct_source_of(enum field field)
{
    switch (field) {
    case FIELD_ACCOUNT:
        return in_column(SACCT_ACCOUNT);
    case FIELD_PARTITION:
        return in_column(SACCT_PARTITION);
    case FIELD_QOS:
        return in_column(SACCT_QOS);
    case FIELD_RESERVATION:
        return in_column(SACCT_RESERVATION);
    case FIELD_NAME:
        return in_column(SACCT_JOB_NAME);
    case FIELD_WORK_DIR:
        return in_column(SACCT_WORK_DIR);
    case FIELD_CONSTRAINT:
        return in_column(SACCT_CONSTRAINTS);
    case FIELD_TIME:
        return in_either(SACCT_TIME_LIMIT, SACCT_TIME_LIMIT_RAW);
    case FIELD_GPUS:
    case FIELD_GPU_TYPE:
    case FIELD_MIG:
    case FIELD_CPUS_PER_GPU:
    case FIELD_MEMORY:
    case FIELD_MEMORY_PER_CPU:
    case FIELD_MEMORY_PER_GPU:
        return in_either(SACCT_ALLOC_TRES, SACCT_REQ_TRES);

    case FIELD_USER:
    case FIELD_GROUP:
    case FIELD_ARRAY:
    case FIELD_NODES:
    case FIELD_CPUS:
        return (struct sacct_source){.kind = SOURCE_DERIVED};

    case FIELD_LICENSES:
    case FIELD_COMMENT:
    case FIELD_INTERACTIVE:
    case FIELD_EXCLUSIVE:
    case FIELD_REQUEUE:
    case FIELD_ALL_MEMORY:
    case FIELD_TASKS:
    case FIELD_CPUS_PER_TASK:
    case FIELD_ARRAY_TASKS:
    case FIELD_NICE:
    case FIELD_COUNT:
        break;
    }
    return (struct sacct_source){.kind = SOURCE_NONE};
}

const char *sacct_field_text(const struct sacct_row *row, enum field field)
{
    struct sacct_source source = sacct_source_of(field);
    if (source.kind != SOURCE_COLUMN)
        return NULL;
    return row->text[source.column];
}
