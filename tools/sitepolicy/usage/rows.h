/* Adds up usage into the rows of a report. It does not know where the usage was read from. */
#ifndef TOOLS_SITEPOLICY_USAGE_ROWS_H
#define TOOLS_SITEPOLICY_USAGE_ROWS_H

#include "lib/job/end_state.h"
#include "lib/policy/unit.h"

#define JOB_ROWS_MAX 5000000

enum grouping {
    BY_ACCOUNT,
    BY_USER,
    BY_PARTITION,
    BY_JOB,
    BY_MONTH,
    BY_QOS,
    BY_ALLOCATION,
    BY_PARENT,
    GROUPINGS,
};

/* As --by takes them, and as keys in CSV and JSON. NULL-terminated. */
extern const char *const grouping_names[GROUPINGS + 1];
extern const char *const grouping_headings[GROUPINGS];

/* What a row stands for, in the order of its columns. None comes twice. */
struct groupings {
    int count;
    enum grouping of[GROUPINGS];
};

bool groupings_have(const struct groupings *by, enum grouping grouping);
char *groupings_text(const struct groupings *by, const char *separator); /* "account,user" */

/* A name for each grouping but BY_JOB, or "" for none. Names are compared by their address, so they
 * must come from row_name. */
struct row_key {
    const char *of[GROUPINGS];
};

/* `text` may be NULL. */
const char *row_name(const char *text);

/* Some usage: a part that is to be added, or a row that is the sum of such. */
struct usage_row {
    const struct row_key *key;
    struct amounts cost; /* in seconds of each unit, and not in hours */
    int64_t seconds;
    int64_t jobs;
    bool moved; /* a transfer had a part in it */

    /* Only with BY_JOB. */
    bool running;
    uint8_t state;                                /* enum end_state */
    float refunded;                               /* percent */
    uint32_t job_id, array_job_id, array_task_id; /* `job_id` is 0 for a charge */
    time_t start;
    const char *name;
};

void usage_row_add(struct usage_row *sum, const struct usage_row *part);

struct rows *rows_create(const struct groupings *by);
void rows_destroy(struct rows *rows);

/* Copies what it needs. Returns false if that would make more than JOB_ROWS_MAX rows by job. */
bool rows_add(struct rows *rows, const struct usage_row *part);

/* Call it once, after the last part. Returns the rows (struct usage_row) in order, without those
 * that transfers have emptied. They last as long as `rows`. */
GArray *rows_finish(struct rows *rows);

#endif
