/* Reading and setting a job's fields by name. */
#include "lib/job/field.h"

#include <math.h>
#include <string.h>

#define TEXT_MAX 1024 /* Slurm's own limit on most of a job's strings */

static bool within(int64_t number, int64_t low, int64_t high)
{
    return number >= low && number <= high;
}

static const char *check_text(enum field field, const char *text)
{
    size_t length = strlen(text);
    bool plain = true;
    for (size_t i = 0; i < length; i++)
        plain = plain && !g_ascii_iscntrl(text[i]);
    if (field == FIELD_GPU_TYPE)
        return plain && within((int64_t)length, 1, GPU_TYPE_SIZE - 1) && !strpbrk(text, ",:= ")
                   ? NULL
                   : "the name of one GPU type, of at most 63 characters";
    return plain && within((int64_t)length, 1, TEXT_MAX) ? NULL
                                                         : "one line of 1 to 1024 characters";
}

const char *field_check(const struct field_value *value)
{
    int64_t number = value->number;
    switch (fields[value->field].type) {
    case TYPE_TEXT:
        return value->text ? check_text(value->field, value->text) : NULL;
    case TYPE_FLAG:
        return within(number, 0, 1) ? NULL : "true or false";
    case TYPE_TIME:
        return number == UNLIMITED || within(number, 1, 0xfffffff0) ? NULL
                                                                    : "a time of a minute or more";
    case TYPE_SIZE:
        if (value->field == FIELD_MEMORY)
            return within(number, 0, INT64_C(1) << 40) ? NULL : "a size, or 0 for all of a node's";
        return within(number, 1, INT64_C(1) << 40) ? NULL : "a size of 1M or more";
    case TYPE_COUNT:
        break;
    }
    if (value->field == FIELD_NICE)
        return within(number, 0, 2147483645) ? NULL : "a whole number from 0 to 2147483645";
    if (value->field == FIELD_GPUS)
        return within(number, 0, 65533) ? NULL : "a whole number from 0 to 65533";
    return within(number, 1, 65533) ? NULL : "a whole number from 1 to 65533";
}

/* Where the job keeps a text that can be set; NULL for any other field. */
static char **text_of(const struct job *constant, enum field field)
{
    struct job *job = (struct job *)constant;
    switch (field) {
    case FIELD_ACCOUNT:
        return &job->account;
    case FIELD_PARTITION:
        return &job->partition;
    case FIELD_QOS:
        return &job->qos;
    case FIELD_RESERVATION:
        return &job->reservation;
    case FIELD_NAME:
        return &job->name;
    case FIELD_WORK_DIR:
        return &job->work_dir;
    case FIELD_CONSTRAINT:
        return &job->constraint;
    case FIELD_LICENSES:
        return &job->licenses;
    case FIELD_COMMENT:
        return &job->comment;
    default:
        return NULL;
    }
}

static bool gives_tasks(const struct job *job)
{
    return job->tasks > 0 || job->tasks_per_node > 0 || job->tasks_per_socket > 0 ||
           job->tasks_per_gpu > 0;
}

static bool asks_all_memory(const struct job *job)
{
    return job->memory_per_node == 0 || job->memory_per_cpu == 0;
}

bool field_given(const struct job *job, enum field field)
{
    switch (field) {
    case FIELD_ACCOUNT:
        return job->account && !job->account_implied;
    case FIELD_GPU_TYPE:
        return job_gpu_type(job) || job_share_type(job);
    case FIELD_INTERACTIVE:
        return job->interactive;
    case FIELD_EXCLUSIVE:
        return job->exclusive;
    case FIELD_ARRAY:
    case FIELD_ARRAY_TASKS:
        return job->array_tasks > 0;
    case FIELD_REQUEUE:
        return job->requeue != UNSET;
    case FIELD_TIME:
        return job->time != UNSET;
    case FIELD_NODES:
        return job->min_nodes != UNSET || job->nodelist;
    case FIELD_TASKS:
        return gives_tasks(job);
    case FIELD_CPUS:
        return gives_tasks(job) || job->cpus_per_task > 0 || job->cpus_per_gpu > 0 ||
               job->min_cpus_per_node > 0 || job->min_cpus > 0 || job->exclusive;
    case FIELD_GPUS:
        return job_asks_gpus(job) || job_asks_shares(job);
    case FIELD_ALL_MEMORY:
    case FIELD_MEMORY:
    case FIELD_MEMORY_PER_CPU:
    case FIELD_MEMORY_PER_GPU:
        return job->memory_per_node != UNSET || job->memory_per_cpu != UNSET ||
               job->memory_per_gpu > 0;
    case FIELD_CPUS_PER_TASK:
    case FIELD_CPUS_PER_GPU:
        return job->cpus_per_task > 0 || job->cpus_per_gpu > 0;
    case FIELD_NICE:
        return job->nice != 0;
    default: {
        char **text = text_of(job, field);
        return text && *text;
    }
    }
}

bool field_stated(const struct estimate *estimate, enum field field)
{
    const struct job *job = estimate->job;
    switch (field) {
    case FIELD_USER:
        return true;
    case FIELD_GROUP:
        return job->groups && *job->groups;
    case FIELD_MIG:
        return estimate->facts.mig;
    case FIELD_TIME:
        return job->time != UNSET && job->time != UNLIMITED;
    case FIELD_ALL_MEMORY:
        return asks_all_memory(job);
    case FIELD_MEMORY:
        return asks_all_memory(job) ? estimate->facts.exclusive : field_given(job, field);
    default:
        return field_given(job, field);
    }
}

double field_measure(const struct estimate *estimate, const struct job_size *size, enum field field)
{
    const struct job *job = estimate->job;
    double gpus = gpu_list_amount(&size->gpus);
    /* A ratio that the job states is not blurred by Slurm's rounding to whole cores. */
    bool shared = !estimate->facts.exclusive;
    switch (field) {
    case FIELD_TIME:
        return estimate->facts.time == UNLIMITED ? INFINITY : (double)estimate->facts.time;
    case FIELD_NODES:
        return (double)size->nodes;
    case FIELD_TASKS:
        return (double)size->tasks;
    case FIELD_CPUS:
        return (double)size->cpus;
    case FIELD_GPUS:
        return (double)gpu_list_rounded(&size->gpus);
    case FIELD_MEMORY:
        return (double)size->memory;
    case FIELD_CPUS_PER_TASK:
        return (double)MAX(job->cpus_per_task, 1);
    case FIELD_CPUS_PER_GPU:
        return gpus > 0 ? (double)size->cpus / gpus : NAN;
    case FIELD_MEMORY_PER_CPU:
        return shared && job->memory_per_cpu > 0
                   ? (double)job->memory_per_cpu
                   : (double)size->total_memory / (double)MAX(size->cpus, 1);
    case FIELD_MEMORY_PER_GPU:
        return gpus > 0 ? (double)size->total_memory / gpus : NAN;
    case FIELD_ARRAY_TASKS:
        return (double)job->array_tasks;
    default:
        return NAN;
    }
}

static const char *get_text(const struct estimate *estimate, enum field field)
{
    const struct job *job = estimate->job;
    switch (field) {
    case FIELD_USER:
        return job->user;
    case FIELD_GROUP:
        return job->groups ? job->groups[0] : NULL;
    case FIELD_PARTITION:
        return job->partition ? job->partition : estimate->facts.partition;
    case FIELD_GPU_TYPE:
        return field_given(job, field) ? estimate->facts.gpu_types : NULL;
    default:
        return *text_of(job, field);
    }
}

static int64_t get_number(const struct estimate *estimate, enum field field)
{
    const struct job *job = estimate->job;
    if (field == FIELD_EXCLUSIVE)
        return estimate->facts.exclusive;
    if (field == FIELD_REQUEUE)
        return job->requeue;
    if (fields[field].type == TYPE_FLAG)
        return field_stated(estimate, field);
    if (field == FIELD_TIME)
        return job->time;
    if (field == FIELD_NICE)
        return job->nice;
    if (fields[field].type == TYPE_SIZE && !field_given(job, field))
        return UNSET;
    double figure = field_measure(estimate, &estimate->most, field);
    return isnan(figure) ? UNSET : (int64_t)ceil(figure);
}

struct field_value field_get(const struct estimate *estimate, enum field field)
{
    if (fields[field].type == TYPE_TEXT)
        return (struct field_value){field, (char *)get_text(estimate, field), UNSET};
    return (struct field_value){field, NULL, get_number(estimate, field)};
}

static void set_gpu_type(struct job *job, const char *type)
{
    char own[GPU_TYPE_SIZE]; /* `type` may point into the job */
    g_strlcpy(own, type ? type : "", sizeof own);
    bool counted = false;
    for (int scope = 0; scope < GPU_SCOPES; scope++) {
        int64_t count = gpu_list_total(&job->gpus[scope]);
        job->gpus[scope].length = 0;
        if (count > 0)
            counted = gpu_list_add(&job->gpus[scope], own, count);
    }
    /* --ntasks-per-gpu alone implies a count, which must be spelled out to carry a type. */
    if (!counted && *own && job->tasks_per_gpu > 0)
        gpu_list_add(&job->gpus[GPUS_PER_JOB], own,
                     job->tasks > 0 ? MAX(job->tasks / job->tasks_per_gpu, 1)
                                    : MAX(job->min_nodes, 1));
}

static void set_gpus(struct job *job, int64_t count)
{
    g_autofree char *type = g_strdup(job_gpu_type(job));
    for (int scope = 0; scope < GPU_SCOPES; scope++)
        job->gpus[scope].length = 0;
    memset(job->shares, 0, sizeof job->shares);
    if (count <= 0) {
        job->tasks_per_gpu = job->cpus_per_gpu = job->memory_per_gpu = UNSET;
        return;
    }
    /* Slurm wants a GPU on each of a job's nodes. */
    int64_t nodes = MAX(job->min_nodes, job->nodelist ? g_strv_length(job->nodelist) : 1);
    gpu_list_add(&job->gpus[GPUS_PER_JOB], type, MAX(count, nodes));
}

static void set_memory(struct job *job, int64_t *form, int64_t megabytes)
{
    job->memory_per_node = job->memory_per_cpu = job->memory_per_gpu = UNSET;
    *form = megabytes;
}

static void set_cpus(struct job *job, int64_t *form, int64_t cpus)
{
    job->cpus_per_task = job->cpus_per_gpu = job->min_cpus = job->min_cpus_per_node = UNSET;
    *form = cpus;
}

static void set_text(struct job *job, enum field field, const char *value)
{
    char **text = text_of(job, field);
    if (!text)
        return;
    char *copy = value && field == FIELD_ACCOUNT ? g_ascii_strdown(value, -1) : g_strdup(value);
    g_free(*text);
    *text = copy;
    if (field == FIELD_ACCOUNT)
        job->account_implied = false;
}

void field_set(struct job *job, const struct field_value *value)
{
    int64_t number = value->number;
    switch (value->field) {
    case FIELD_GPU_TYPE:
        set_gpu_type(job, value->text);
        break;
    case FIELD_EXCLUSIVE:
        job->exclusive = number == 1;
        break;
    case FIELD_REQUEUE:
        job->requeue = number;
        break;
    case FIELD_ALL_MEMORY:
        if (number == 1 || asks_all_memory(job))
            set_memory(job, &job->memory_per_node, number == 1 ? 0 : UNSET);
        break;
    case FIELD_TIME:
        job->time = number;
        if (number != UNSET && job->time_min > number)
            job->time_min = number;
        break;
    case FIELD_NODES:
        job->min_nodes = job->max_nodes = number;
        break;
    case FIELD_GPUS:
        set_gpus(job, number);
        break;
    case FIELD_MEMORY:
        set_memory(job, &job->memory_per_node, number);
        break;
    case FIELD_MEMORY_PER_CPU:
        set_memory(job, &job->memory_per_cpu, number);
        break;
    case FIELD_MEMORY_PER_GPU: /* Slurm refuses it of a job without GPUs */
        if (job_asks_gpus(job))
            set_memory(job, &job->memory_per_gpu, number);
        break;
    case FIELD_CPUS_PER_TASK:
        set_cpus(job, &job->cpus_per_task, number);
        break;
    case FIELD_CPUS_PER_GPU:
        if (job_asks_gpus(job))
            set_cpus(job, &job->cpus_per_gpu, number);
        break;
    case FIELD_NICE:
        job->nice = number == UNSET ? 0 : number;
        break;
    default:
        set_text(job, value->field, value->text);
    }
}

bool field_holds(const struct job *job, const struct field_value *value)
{
    if (value->field == FIELD_ACCOUNT && job->account && value->text)
        return !g_ascii_strcasecmp(job->account, value->text);
    if (fields[value->field].type == TYPE_TEXT && value->field != FIELD_GPU_TYPE) {
        char **text = text_of(job, value->field);
        return !text || !g_strcmp0(*text, value->text);
    }
    struct job probe = *job; /* shares the strings, which this field does not touch */
    field_set(&probe, value);
    return job_equal(job, &probe);
}
