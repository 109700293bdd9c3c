/* The names by which policies and Lua rules speak of a job, and where each may be used. */
#ifndef LIB_JOB_FIELD_H
#define LIB_JOB_FIELD_H

#include "lib/job/estimate.h"

enum field {
    FIELD_USER,
    FIELD_GROUP,
    FIELD_ACCOUNT,
    FIELD_PARTITION,
    FIELD_QOS,
    FIELD_RESERVATION,
    FIELD_NAME,
    FIELD_WORK_DIR,
    FIELD_GPU_TYPE,
    FIELD_CONSTRAINT,
    FIELD_LICENSES,
    FIELD_COMMENT,
    FIELD_MIG,
    FIELD_INTERACTIVE,
    FIELD_EXCLUSIVE,
    FIELD_ARRAY,
    FIELD_REQUEUE,
    FIELD_ALL_MEMORY, /* --mem=0 */
    FIELD_TIME,
    FIELD_NODES,
    FIELD_TASKS,
    FIELD_CPUS,
    FIELD_GPUS,
    FIELD_MEMORY,
    FIELD_CPUS_PER_TASK,
    FIELD_CPUS_PER_GPU,
    FIELD_MEMORY_PER_CPU,
    FIELD_MEMORY_PER_GPU,
    FIELD_ARRAY_TASKS,
    FIELD_NICE,
    FIELD_COUNT,
};

enum field_type {
    TYPE_TEXT,
    TYPE_FLAG,
    TYPE_COUNT,
    TYPE_TIME, /* minutes */
    TYPE_SIZE, /* megabytes */
};

enum field_use {
    USE_WHEN = 1 << 0,    /* in `when` and `unless`: exactly those in struct job_facts */
    USE_SET = 1 << 1,     /* in `default` and `set`, and assigned by Lua */
    USE_APPEND = 1 << 2,  /* in `append` */
    USE_REQUIRE = 1 << 3, /* in `require` */
    USE_FORBID = 1 << 4,  /* in `forbid` */
    USE_BOUND = 1 << 5,   /* in `min` and `max` */
};

struct field_info {
    const char *name;
    enum field_type type;
    unsigned uses;
};

extern const struct field_info fields[FIELD_COUNT];

/* A flag is the number 0 or 1. */
struct field_value {
    enum field field;
    char *text;
    int64_t number;
};

/* FIELD_COUNT if there is none of that name. */
enum field field_named(const char *name);

/* Whether the value is of a range that its field can be set to; if not, returns what it must be,
 * as in "a whole number from 1 to 65533". */
const char *field_check(const struct field_value *value);

/* Whether the job states the field. No time limit and --time=0 state none. */
bool field_stated(const struct estimate *estimate, enum field field);

/* Whether the job gives the field any value at all, --time=0 and --mem=0 included, so that a
 * default must leave it alone. */
bool field_given(const struct job *job, enum field field);

/* The field's value in the job, with totals and ratios worked out. `text` is borrowed. Time and
 * memory are UNSET unless the job gives them, as is a ratio to GPUs where there are none. */
struct field_value field_get(const struct estimate *estimate, enum field field);

/* The figure that a USE_BOUND field has at one of the reading's sizes, with the partition's
 * defaults; NAN for a ratio to GPUs where there are none. */
double field_measure(const struct estimate *estimate, const struct job_size *size,
                     enum field field);

/* Sets a USE_SET field to a value that passed field_check, or unsets it (NULL or UNSET), and
 * clears whatever other spelling would contradict it. A GPU type does nothing to a job that asks
 * for no GPU. */
void field_set(struct job *job, const struct field_value *value);

/* Whether field_set would change nothing. */
bool field_holds(const struct job *job, const struct field_value *value);

#endif
