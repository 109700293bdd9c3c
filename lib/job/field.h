/* The names by which policies and Lua rules speak of a job, and where each may be used. */
#ifndef LIB_JOB_FIELD_H
#define LIB_JOB_FIELD_H

#include "lib/job/estimate.h"

enum field {
#define FIELD(id, ...) id,
#include "lib/job/fields.def"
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

/* How a condition's globs are matched against a text. */
enum field_match {
    MATCH_ANY_CASE = 1 << 0,
    MATCH_LIST = 1 << 1,     /* the text is a comma list, whose names are matched one by one */
    MATCH_COMMAS = 1 << 2,   /* the text is free, so a comma in a glob is no mistake */
    MATCH_GROUPS = 1 << 3,   /* the fact is a NULL-terminated list of texts */
    MATCH_IN_PLACE = 1 << 4, /* the fact is an array of char, and not a pointer */
};

/* A flag is the number 0 or 1. */
struct field_value {
    enum field field;
    char *text;
    int64_t number;
};

/* A row of fields.def. */
struct field_info {
    const char *name;
    enum field_type type;
    unsigned uses;   /* enum field_use */
    unsigned match;  /* enum field_match */
    uint16_t in_job; /* the offset of a TEXT_FIELD in struct job; 0 for any other */
    uint16_t fact;   /* the offset of a USE_WHEN field in struct job_facts */

    /* Each may be NULL. The function below that calls it says what then holds. */
    bool (*given)(const struct job *job);
    bool (*stated)(const struct estimate *estimate);
    const char *(*text)(const struct estimate *estimate);
    int64_t (*number)(const struct estimate *estimate);
    double (*measure)(const struct estimate *estimate, const struct job_size *size);
    void (*set)(struct job *job, const struct field_value *value);

    /* For messages to the people who submit jobs. */
    const char *noun;    /* "Set the ... to" */
    const char *option;  /* what states it */
    const char *missing; /* the fault under `require` */
    const char *present; /* the fault under `forbid` */

    /* For `sitepolicy describe`. */
    const char *phrase, *phrase_end; /* how a condition reads after "jobs", around its values */
    const char *opposite;            /* the same for a flag that is false */
    const char *forbidden;           /* what follows "They may not" */
};

extern const struct field_info fields[FIELD_COUNT];

/* Where the job keeps a TEXT_FIELD; NULL for any other field. */
char **field_in_job(const struct job *job, enum field field);

/* Where the facts keep a FACT_FIELD, which they borrow from a job; NULL for any other field. */
const char **field_in_facts(struct job_facts *facts, enum field field);

/* FIELD_COUNT if there is none of that name. */
enum field field_named(const char *name);

/* Whether the value is of a range that its field can be set to; if not, returns what it must be,
 * as in "a whole number from 1 to 65533". */
const char *field_check(const struct field_value *value);

/* Whether the job states the field. No time limit and --time=0 state none. With no `stated` in
 * its row, this is field_given. */
bool field_stated(const struct estimate *estimate, enum field field);

/* Whether the job gives the field any value at all, --time=0 and --mem=0 included, so that a
 * default must leave it alone. With no `given`, only a TEXT_FIELD can be given. */
bool field_given(const struct job *job, enum field field);

/* The field's value in the job, with totals and ratios worked out. `text` is borrowed. Time and
 * memory are UNSET unless the job gives them, as is a ratio to GPUs where there are none. With no
 * `text` or `number`, a text is the job's own, a flag is field_stated, and a figure is measured. */
struct field_value field_get(const struct estimate *estimate, enum field field);

/* The figure that a USE_BOUND field has at one of the estimate's sizes, with the partition's
 * defaults; NAN for a ratio to GPUs where there are none. */
double field_measure(const struct estimate *estimate, const struct job_size *size,
                     enum field field);

/* Sets a USE_SET field to a value that passed field_check, or unsets it (NULL or UNSET), and
 * clears whatever other spelling would contradict it. A GPU type does nothing to a job that asks
 * for no GPU. With no `set`, the text is replaced. */
void field_set(struct job *job, const struct field_value *value);

/* Whether field_set would change nothing. */
bool field_holds(const struct job *job, const struct field_value *value);

#endif
